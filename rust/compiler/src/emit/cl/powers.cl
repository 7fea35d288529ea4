// Powers and their inverses, as R has them.
static inline real2 exact_multiply(real2 a, real2 b) {
  const real high = a.x * b.x, low = fma(a.x, b.x, -high) + fma(a.x, b.y, a.y * b.x), sum = high + low;
  return (real2)(sum, low - (sum - high));
}

// A driver's pow may be an ulp out where the power is exact, as 10^15 is, so whole powers are multiplied out.
static inline real whole_power(real x, int n) {
  real2 result = (real2)(1, 0), square = (real2)(x, 0);
  for (uint left = abs(n); left; left >>= 1) {
    if (left & 1) result = exact_multiply(result, square);
    if (left > 1) square = exact_multiply(square, square);
  }
  if (n >= 0) return result.x;
  const real rough = 1 / result.x;
  return fma(fma(-rough, result.y, fma(-rough, result.x, 1)), rough, rough);
}

POWER_LINKAGE real r_power(real x, real y) {
  if (x == 1 || y == 0) return 1;
  if (isnan(x) || isnan(y)) return isnan(x) ? x : y;
  if (x == 0) return y > 0 ? 0 : INFINITY;
  if (y == REAL(0.5) && x > 0) return sqrt(x);
  if (y == safe_trunc(y) && fabs(y) <= 1024) {
    const real result = whole_power(x, (int)y);
    if (fabs(result) > SMALLEST_SAFE && fabs(result) < 1 / SMALLEST_SAFE) return result;
  }
  // Nor may a fractional one, such as 81^0.25, be left to the driver.
  const real modest = MODEST_POWER(x, y);
  if (modest == modest) return modest;
  if (x < 0 && (isinf(y) || y != safe_trunc(y))) return NAN;
  return isinf(x) && y < 0 ? 0 : pow(x, y);
}

// These are exact at powers of the base, so that floor(log10(1000)) is 3.
static inline real r_log10(real x) {
  const real y = log10(x), n = safe_rint(y);
  return fabs(y - n) < REAL(1e-6) && fabs(n) < 290 && whole_power(10, (int)n) == x ? n : y;
}

static inline real r_log2(real x) {
  const real y = log2(x), n = safe_rint(y);
  return fabs(y - n) < REAL(1e-6) && ldexp((real)1, (int)n) == x ? n : y;
}
