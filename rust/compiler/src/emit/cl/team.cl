// What one member of a team, or one group, has made of its share of a loop.
typedef struct { real a, b; long c; } Partial;

// GREATEST_INT lets NA win, and HIGHEST_INT compares as the machine does.
enum { SUM, LEAST, GREATEST, EXACT_SUM, PRODUCT, WHICH_LEAST, WHICH_GREATEST, COUNT, LEAST_INT, GREATEST_INT, HIGHEST_INT, FAILURE };

static inline Partial combine(int op, Partial x, Partial y) {
  if (op == SUM) return (Partial){x.a + y.a, 0, 0};
  if (op == COUNT) return (Partial){0, 0, x.c + y.c};
  if (op == PRODUCT) {
    const Product product = product_join((Product){x.a, x.b, x.c}, (Product){y.a, y.b, y.c});
    return (Partial){product.high, product.low, product.exponent};
  }
  if (op == EXACT_SUM) {
    const real2 sum = exact_join((real2)(x.a, x.b), (real2)(y.a, y.b));
    return (Partial){sum.x, sum.y, 0};
  }
  const bool beats = op == LEAST || op == WHICH_LEAST ? y.a < x.a : y.a > x.a;
  const bool wins =
      op == LEAST || op == GREATEST ? beats || (isnan(y.a) && !is_na(x.a))
    : op == LEAST_INT || op == FAILURE ? y.c < x.c
    : op == HIGHEST_INT ? y.c > x.c
    : op == GREATEST_INT ? y.c == NA_INTEGER || (y.c > x.c && x.c != NA_INTEGER)
    : y.c != 0 && (x.c == 0 || beats || (y.a == x.a && y.c < x.c));
  return wins ? y : x;
}

// A member's share of the values that the groups of an earlier launch left.
static inline Partial gather_parts(int op, Partial own, global const Partial* partials, int parts) {
  for (int k = get_local_id(0); k < parts; k += TEAM) own = combine(op, own, partials[k]);
  return own;
}

#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
