// A GPU's exp for doubles, whose usual case has no branch. The polynomial is Chebyshev's fit, and the error is under
// one unit in the last place.
static inline bool is_modest_exponent(double x) { return (as_int2(x).y & 0x7FFFFFFF) < 0x40862000; }

static inline double modest_exp(double x) {
  const double rounded = fma(x, 0x1.71547652b82fep0, 0x1.8p52), n = rounded - 0x1.8p52;
  const double r = fma(n, -0x1.abc9e3b39803fp-56, fma(n, -0x1.62e42fefa39efp-1, x));
  double p = fma(fma(fma(0x1.af38a9b0ec855p-26, r, 0x1.289185613a3d6p-22), r, 0x1.71de0dae63bb3p-19), r, 0x1.a019b90d2ae7ap-16);
  p = fma(fma(fma(p, r, 0x1.a01a01a7c41d5p-13), r, 0x1.6c16c1788bd90p-10), r, 0x1.11111111109b3p-7);
  p = fma(fma(fma(p, r, 0x1.5555555553d63p-5), r, 0x1.5555555555556p-3), r, 0x1.0000000000001p-1);
  const uint2 bits = as_uint2(fma(fma(p, r, 1.0), r, 1.0));
  return as_double((uint2)(bits.x, bits.y + (as_uint2(rounded).x << 20)));
}

APART double drivers_exp(double x) { return KEEP_NAN(exp, x); }

static inline double any_exp(double x) { return is_modest_exponent(x) ? modest_exp(x) : x < -746 ? 0 : drivers_exp(x); }
