// A CPU's exp and log, which have no branch or call and pass a NaN through. They are written once, for a Number that
// is a double or a vector of them, so both give the same bits. Each is within an ulp.
static inline Number own_fma(Number a, Number b, Number c) { return fma(a, b, c); }

static inline Number own_exp(Number x) {
  const Number bounded = x < -746.0 ? -746.0 : x > 710.0 ? 710.0 : x;
  // Adding 1.5 * 2^52 rounds to a whole number, which the low bits then hold.
  const Number shifted = own_fma(bounded, 0x1.71547652b82fep0, 0x1.8p52), n = shifted - 0x1.8p52;
  // The first part of log 2 is short enough for its product with n to be exact.
  const Number r = own_fma(n, -0x1.a39ef35793c76p-33, own_fma(n, -0x1.62e42feep-1, bounded)), r2 = r * r, r4 = r2 * r2;
  const Number low = own_fma(r2, own_fma(r, 1.0 / 120, 1.0 / 24), own_fma(r, 1.0 / 6, 0.5));
  const Number middle = own_fma(r2, own_fma(r, 1.0 / 362880, 1.0 / 40320), own_fma(r, 1.0 / 5040, 1.0 / 720));
  const Number high = own_fma(r2, own_fma(r, 1.0 / 6227020800, 1.0 / 479001600), own_fma(r, 1.0 / 39916800, 1.0 / 3628800));
  const Number series = 1.0 + own_fma(r2, own_fma(r4, own_fma(r4, high, middle), low), r);
  // Two factors reach the subnormal numbers and infinity.
  const Bits power = AS_BITS(shifted) + 2046UL, first = power >> 1;
  return series * AS_NUMBER(first << 52) * AS_NUMBER((power - first) << 52);
}

// The log of a positive, finite x plus a tiny `share` of x. With x = 2^e m, log m = 2 atanh(s) for s = (m - 1) / (m + 1).
static inline Number own_log_within(Number x, Number share) {
  // From this mantissa on, which is that of sqrt(2), the exponent is one more.
  const Bits bits = AS_BITS(x < 0x1p-1022 ? x * 0x1p54 : x) + (0x3FF0000000000000UL - 0x3FE6A09E667F3BCDUL);
  const Number e = AS_NUMBER(bits >> 52 | 0x4330000000000000UL) - (x < 0x1p-1022 ? 0x1p52 + 1077 : 0x1p52 + 1023);
  const Number f = AS_NUMBER((bits & 0x000FFFFFFFFFFFFFUL) + 0x3FE6A09E667F3BCDUL) - 1.0, inverse = 1.0 / (2.0 + f);
  // Twice s, and what rounding took from it.
  const Number u = (f + f) * inverse, lost = own_fma(-u, f, 2.0 * (f - u)) * inverse, z = u * u, z2 = z * z, z4 = z2 * z2;
  const Number low = own_fma(z2, own_fma(z, 1.0 / 2304, 1.0 / 448), own_fma(z, 1.0 / 80, 1.0 / 12));
  const Number middle = own_fma(z2, own_fma(z, 1.0 / 1114112, 1.0 / 245760), own_fma(z, 1.0 / 53248, 1.0 / 11264));
  const Number series = own_fma(z4, own_fma(z4, own_fma(z, 1.0 / 22020096, 1.0 / 4980736), middle), low);
  const Number whole = e * 0x1.62e42feep-1, sum = whole + u;
  const Number small = own_fma(e, 0x1.a39ef35793c76p-33, lost + share) + ((whole - sum) + u);
  return sum + own_fma(u * z, series, small);
}

// `usual` if x is positive and finite.
static inline Number own_log_or_edge(Number x, Number usual) {
  return x > 0.0 ? (x < (double)INFINITY ? usual : x) : x == 0.0 ? -(double)INFINITY : x < 0.0 ? (double)NAN : x;
}

static inline Number own_log(Number x) { return own_log_or_edge(x, own_log_within(x, -0.0)); }

static inline Number own_log1p(Number x) {
  const Number sum = 1.0 + x, lost = x < 1.0 ? x - (sum - 1.0) : 1.0 - (sum - x);
  return sum == 1.0 ? x : own_log_or_edge(sum, own_log_within(sum, lost / sum));
}
