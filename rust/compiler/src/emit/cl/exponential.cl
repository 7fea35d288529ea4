// exp without a branch or a call, so that a CPU can overlap and vectorise the passes of a loop. It is within an ulp.
static inline double inline_exp(double x) {
  const double bounded = x < -746 ? -746 : x > 710 ? 710 : x;
  // Adding 1.5 * 2^52 rounds to a whole number, which the low bits then hold.
  const double shifted = mad(bounded, 0x1.71547652b82fep0, 0x1.8p52), n = shifted - 0x1.8p52;
  // The first part of log 2 is short enough for its product with n to be exact.
  const double r = mad(n, -0x1.a39ef35793c76p-33, bounded - n * 0x1.62e42feep-1), r2 = r * r, r4 = r2 * r2;
  const double low = mad(r2, mad(r, 1.0 / 120, 1.0 / 24), mad(r, 1.0 / 6, 0.5));
  const double middle = mad(r2, mad(r, 1.0 / 362880, 1.0 / 40320), mad(r, 1.0 / 5040, 1.0 / 720));
  const double high = mad(r2, mad(r, 1.0 / 6227020800, 1.0 / 479001600), mad(r, 1.0 / 39916800, 1.0 / 3628800));
  const double series = 1 + mad(r2, mad(r4, mad(r4, high, middle), low), r);
  // Two factors reach the subnormal numbers and infinity.
  const int power = (int)as_long(shifted), first = power >> 1;
  return series * as_double((ulong)(first + 1023) << 52) * as_double((ulong)(power - first + 1023) << 52);
}
