// A GPU's exp and NVIDIA's log and log1p for doubles, whose usual cases have no branch. The polynomials are
// Chebyshev's fits, and the errors are under one unit in the last place.
constant double fitted[] = {
    0x1.71547652b82fep0, -0x1.62e42fefa39efp-1, -0x1.abc9e3b39803fp-56,
    0x1.af38a9b0ec855p-26, 0x1.289185613a3d6p-22, 0x1.71de0dae63bb3p-19, 0x1.a019b90d2ae7ap-16, 0x1.a01a01a7c41d5p-13,
    0x1.6c16c1788bd90p-10, 0x1.11111111109b3p-7, 0x1.5555555553d63p-5, 0x1.5555555555556p-3, 0x1.0000000000001p-1,
    0x1.62e42fefa3800p-1, 0x1.ef35793c76730p-45,
    0x1.2b5f68a50d903p-18, 0x1.39fdcceb4bb45p-16, 0x1.7462b91b8df65p-14, 0x1.c71c62d5e53e0p-12, 0x1.2492492dfd86cp-9,
    0x1.9999999995273p-7, 0x1.5555555555558p-4};
enum { LOG2_E, MINUS_LOG_2, EXP_TERMS = 3, SHORT_LOG_2 = 13, LOG_TERMS = 15 };

static inline bool is_modest_exponent(double x) { return (as_int2(x).y & 0x7FFFFFFF) < 0x40862000; }

static inline double modest_exp(double x) {
  constant double *const c = fitted + unseen(0), *const term = c + EXP_TERMS;
  const double rounded = fma(x, c[LOG2_E], 0x1.8p52), n = rounded - 0x1.8p52;
  const double r = fma(n, c[MINUS_LOG_2 + 1], fma(n, c[MINUS_LOG_2], x));
  double p = fma(fma(fma(term[0], r, term[1]), r, term[2]), r, term[3]);
  p = fma(fma(fma(p, r, term[4]), r, term[5]), r, term[6]);
  p = fma(fma(fma(p, r, term[7]), r, term[8]), r, term[9]);
  const uint2 bits = as_uint2(fma(fma(p, r, 1.0), r, 1.0));
  return as_double((uint2)(bits.x, bits.y + (as_uint2(rounded).x << 20)));
}

APART double drivers_exp(double x) { return KEEP_NAN(exp, x); }

BULKY double any_exp(double x) { return is_modest_exponent(x) ? modest_exp(x) : x < -746 ? 0 : drivers_exp(x); }

static inline bool is_positive_normal(double x) { return as_uint2(x).y - 0x00100000u < 0x7FE00000u; }

// The exponent of a positive, normal x, in its place in the high word. From the mantissa of sqrt(2) on it is one more.
static inline int scale_of(double x) { return as_int((as_uint2(x).y - 0x3FE6A09Fu) & 0xFFF00000u); }

// The log of 2^e (1 + f) is e log 2 + 2 atanh(u / 2) for u = 2 f / (2 + f). A tiny `rest` is added to it.
static inline double scaled_log(int scale, double f, double rest) {
  constant double *const c = fitted + unseen(0), *const term = c + LOG_TERMS;
  const double e = scale >> 20;
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(f + 2.0));
  const double miss = fma(-(f + 2.0), inverse, 1.0);
  inverse = fma(fma(miss, miss, miss), inverse, inverse);
  const double u = (f + f) * inverse, z = u * u, sum = fma(e, c[SHORT_LOG_2], u);
  // What rounding took from u and from the sum.
  const double lost = fma(fma(-u, f, fma(-2.0, u, f + f)), inverse, fma(e, c[SHORT_LOG_2], -sum) + u);
  double p = fma(fma(fma(term[0], z, term[1]), z, term[2]), z, term[3]);
  p = fma(fma(fma(p, z, term[4]), z, term[5]), z, term[6]);
  return sum + fma(u * z, p, fma(e, c[SHORT_LOG_2 + 1], lost + rest));
}

static inline double normal_log(double x) {
  return scaled_log(scale_of(x), as_double((uint2)(as_uint2(x).x, as_uint2(x).y - scale_of(x))) - 1.0, -0.0);
}

APART double drivers_log(double x) { return log(x); }

BULKY double any_log(double x) { return is_positive_normal(x) ? normal_log(x) : x == 0 ? -INFINITY : drivers_log(x); }

// Between -1 and 2^53, but not minus zero.
static inline bool is_modest_increase(double x) {
  return (as_uint2(x).y < 0x43400000u) | (as_uint2(x).y - 0x80000001u < 0x3FEFFFFFu);
}

static inline double modest_log1p(double x) {
  const int scale = scale_of(1.0 + x);
  const double down = as_double((uint2)(0, 0x3FF00000 - scale)), f = fma(x, down, down - 1.0);
  // That is rounded only for an x a little below a half, where the log's slope in f is about 1.375.
  return scaled_log(scale, f, 1.375 * fma(x, down, (down - 1.0) - f));
}

APART double drivers_log1p(double x) { return KEEP_NAN(log1p, x); }

BULKY double any_log1p(double x) { return is_modest_increase(x) ? modest_log1p(x) : drivers_log1p(x); }
