// What one member of a team, or one group, has made of its share of a loop.
typedef struct { real a, b; long c; } Partial;

enum { SUM, EXACT_SUM, PRODUCT, LEAST, GREATEST, LEAST_INT, GREATEST_INT, WHICH_LEAST, WHICH_GREATEST, FAILURE };

static inline Partial combine(int op, Partial x, Partial y) {
  if (op == SUM) return (Partial){x.a + y.a, 0, x.c + y.c};
  if (op == PRODUCT) {
    const Product product = product_join((Product){x.a, x.b, x.c}, (Product){y.a, y.b, y.c});
    return (Partial){product.high, product.low, product.exponent};
  }
  if (op == EXACT_SUM) {
    const real2 sum = exact_join((real2)(x.a, x.b), (real2)(y.a, y.b));
    return (Partial){sum.x, sum.y, 0};
  }
  const bool beats = op == LEAST || op == WHICH_LEAST || op == FAILURE ? y.a < x.a : y.a > x.a;
  const bool wins =
      op == LEAST || op == GREATEST ? beats || (isnan(y.a) && !is_na(x.a))
    : op == LEAST_INT ? y.c < x.c
    : op == GREATEST_INT ? y.c == NA_INTEGER || (y.c > x.c && x.c != NA_INTEGER)
    : op == FAILURE ? beats
    : y.c != 0 && (x.c == 0 || beats || (y.a == x.a && y.c < x.c));
  return wins ? y : x;
}

// Every member must call this, and gets the whole team's value. The order of combining is fixed.
static inline Partial team_reduce(int op, Partial own, local Partial* cells) {
#if TEAM > 1
  const int member = get_local_id(0);
  cells[member] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < FAN_IN) {
    for (int k = member + FAN_IN; k < TEAM; k += FAN_IN) own = combine(op, own, cells[k]);
    cells[TEAM + member] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  own = cells[TEAM];
  for (int k = 1; k < FAN_IN; k++) own = combine(op, own, cells[TEAM + k]);
#endif
  return own;
}

// A member's share of the values that the groups of an earlier launch left.
static inline Partial gather_parts(int op, Partial own, global const Partial* partials, int parts) {
  for (int k = get_local_id(0); k < parts; k += TEAM) own = combine(op, own, partials[k]);
  return own;
}
