// A CPU's elementary functions and a GPU's power, which pass a NaN through. They are written once, for a Number that is a
// double or a vector of them, so both give the same bits. The series are Taylor's, but for that of erfc.
static inline Number own_fma(Number a, Number b, Number c) { return fma(a, b, c); }

static inline Number own_cubic(Number x, double a, double b, double c, double d) {
  return own_fma(x * x, own_fma(x, d, c), own_fma(x, b, a));
}

static inline Number own_abs(Number x) { return AS_NUMBER(AS_BITS(x) & 0x7FFFFFFFFFFFFFFFUL); }

static inline Number own_with_sign(Number size, Number x) { return AS_NUMBER(AS_BITS(size) | (AS_BITS(x) & 1UL << 63)); }

// Adding 1.5 * 2^52 rounds to a whole number, which the low bits then hold.
#define ROUNDER 0x1.8p52
// The first part of log 2 is short enough for its product with an exponent to be exact.
#define LOG_TWO 0x1.62e42feep-1
#define LOG_TWO_REST 0x1.a39ef35793c76p-33

// (exp(r) - 1 - r) / r^2, for r within log(2) / 2 of zero.
static inline Number own_exp_series(Number r) {
  const Number r4 = (r * r) * (r * r), high = own_cubic(r, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
  const Number rest = own_fma(r4, high, own_cubic(r, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880));
  return own_fma(r4, rest, own_cubic(r, 0.5, 1.0 / 6, 1.0 / 24, 1.0 / 120));
}

// x 2^n, for the n in `rounded`. Two factors reach the subnormal numbers and infinity.
static inline Number own_scaled(Number x, Number rounded) {
  const Bits power = AS_BITS(rounded) + 2046UL, first = power >> 1;
  return x * AS_NUMBER(first << 52) * AS_NUMBER((power - first) << 52);
}

// exp(x + rest) / 2^n - 1 as the sum of the result and `small`, for a tiny `rest` and the n that it leaves in `rounded`.
static inline Number own_exp_parts(Number x, Number rest, Number* rounded, Number* small) {
  const Number bounded = x < -746.0 ? -746.0 : x > 710.0 ? 710.0 : x;
  *rounded = own_fma(bounded, 0x1.71547652b82fep0, ROUNDER);
  const Number n = *rounded - ROUNDER, near = own_fma(n, -LOG_TWO, bounded), off = own_fma(n, -LOG_TWO_REST, rest);
  const Number r = near + off, lost = (near - r) + off;
  *small = own_fma(r * r, own_exp_series(r), own_fma(lost, r, lost));
  return r;
}

// Where the exact value is a double, this gives it.
static inline Number own_exp_of_pair(Number x, Number rest) {
  Number rounded, small;
  const Number r = own_exp_parts(x, rest, &rounded, &small), sum = 1.0 + r;
  return own_scaled(sum + (((1.0 - sum) + r) + small), rounded);
}

static inline Number own_exp(Number x) { return own_exp_of_pair(x, -0.0); }

static inline Number own_expm1(Number x) {
  Number rounded, small;
  const Number r = own_exp_parts(x < -40.0 ? -40.0 : x, 0.0, &rounded, &small);
  // The one, over 2^n, is taken from a one first.
  const Number whole = 1.0 - own_scaled(1.0, ROUNDER - (rounded - ROUNDER)), sum = whole + r;
  return x == 0.0 ? x : own_scaled(sum + (((whole - sum) + r) + small), rounded);
}

static inline Number own_tanh(Number x) {
  const Number size = own_abs(x), t = own_expm1(2.0 * (size > 20.0 ? 20.0 : size));
  return own_with_sign(t / (t + 2.0), x);
}

// The log of a positive, finite x as the sum of the result and `small`, which comes with a tiny term to add. With
// x = 2^e m, log m = 2 atanh(s) for s = (m - 1) / (m + 1).
static inline Number own_log_parts(Number x, Number* small) {
  // From the mantissa of sqrt(2) on, the exponent is one more.
  const Bits bits = AS_BITS(x < 0x1p-1022 ? x * 0x1p54 : x) + (0x3FF0000000000000UL - 0x3FE6A09E667F3BCDUL);
  const Number e = AS_NUMBER(bits >> 52 | 0x4330000000000000UL) - (x < 0x1p-1022 ? 0x1p52 + 1077 : 0x1p52 + 1023);
  const Number f = AS_NUMBER((bits & 0x000FFFFFFFFFFFFFUL) + 0x3FE6A09E667F3BCDUL) - 1.0, inverse = 1.0 / (2.0 + f);
  // Twice s, and what rounding took from it.
  const Number u = (f + f) * inverse, lost = own_fma(-u, f, 2.0 * (f - u)) * inverse, z = u * u, z4 = (z * z) * (z * z);
  const Number high = own_cubic(z, 1.0 / 11264, 1.0 / 53248, 1.0 / 245760, 1.0 / 1114112);
  const Number rest = own_fma(z4, own_fma(z, 1.0 / 22020096, 1.0 / 4980736), high);
  const Number series = own_fma(z4, rest, own_cubic(z, 1.0 / 12, 1.0 / 80, 1.0 / 448, 1.0 / 2304));
  const Number whole = e * LOG_TWO, sum = whole + u;
  *small = own_fma(u * z, series, own_fma(e, LOG_TWO_REST, own_fma(0.25 * z, lost, lost) + *small) + ((whole - sum) + u));
  return sum;
}

// With `share` times x added to x.
static inline Number own_log_near(Number x, Number share) {
  const Number sum = own_log_parts(x, &share);
  return x > 0.0 ? (x < (double)INFINITY ? sum + share : x) : x == 0.0 ? -(double)INFINITY : x < 0.0 ? (double)NAN : x;
}

static inline Number own_log(Number x) { return own_log_near(x, -0.0); }

static inline Number own_log1p(Number x) {
  const Number sum = 1.0 + x, lost = x < 1.0 ? x - (sum - 1.0) : 1.0 - (sum - x);
  return own_abs(x) < 0x1p-27 ? own_fma(-0.5 * x, x, x) : own_log_near(sum, lost / sum);
}

// NaN unless x is positive and the power is a normal number. Its error grows with y times the log of x's mantissa, so
// that must be small too.
static inline Number own_modest_power(Number x, Number y) {
  Number small = 0.0;
  const Number sum = own_log_parts(x, &small), logarithm = sum + small, product = y * logarithm;
  const Number rest = own_fma(y, (sum - logarithm) + small, own_fma(y, logarithm, -product));
  const Number of_mantissa = own_fma(own_fma(logarithm, 0x1.71547652b82fep0, ROUNDER) - ROUNDER, -LOG_TWO, logarithm);
  const Number accurate = own_abs(y * of_mantissa) < 16.0 ? own_exp_of_pair(product, rest) : (double)NAN;
  const Number power = own_abs(product) < 700.0 ? accurate : (double)NAN;
  return x > 0.0 ? (x < (double)INFINITY ? power : (double)NAN) : (double)NAN;
}

// sin(x + turns pi / 2), or NaN if x is large.
static inline Number own_wave(Number x, ulong turns) {
  const Number rounded = own_fma(x, 0x1.45f306dc9c883p-1, ROUNDER), n = rounded - ROUNDER;
  const Number near = own_fma(n, -0x1.921fb54442d18p0, x), off = n * -0x1.1a62633145c07p-54, r = near + off, taken = r - near;
  const Number lost = ((near - (r - taken)) + (off - taken)) + own_fma(n, 0x1.f1976b7ed8fbcp-110, own_fma(n, -0x1.1a62633145c07p-54, -off));
  const Number z = r * r, z4 = (z * z) * (z * z), rough = 1.0 - 0.5 * z;
  const Number odd = own_fma(z4, own_cubic(z, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000),
                             own_cubic(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880));
  const Number even = own_fma(z4, own_cubic(z, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000, -1.0 / 6402373705728000),
                              own_cubic(z, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800));
  const Number sine = r + own_fma(r * z, odd, lost * rough);
  const Number cosine = rough + (((1.0 - rough) - 0.5 * z) + own_fma(z * z, even, own_fma(-0.5, own_fma(r, r, -z), -r * lost)));
  const Bits quarter = AS_BITS(rounded) + turns;
  const Number wave = AS_NUMBER(AS_BITS((quarter & 1UL) == 0UL ? sine : cosine) ^ (quarter & 2UL) << 62);
  return own_abs(x) < 0x1p20 ? wave : (double)NAN;
}

static inline Number own_sin(Number x) { return x == 0.0 ? x : own_or_drivers_sin(own_wave(x, 0), x); }
static inline Number own_cos(Number x) { return own_or_drivers_cos(own_wave(x, 1), x); }

// As Shepherd and Laframboise (1981): (1 + 2x) exp(x^2) erfc(x) is smooth in (x - 4) / (x + 4). The polynomial is
// Chebyshev's fit for x up to 28.
static inline Number own_erfc(Number x) {
  const Number size = own_abs(x) > 28.0 ? 28.0 : own_abs(x), inverse = 1.0 / (size + 4.0), rough = (size - 4.0) * inverse;
  const Number t = own_fma(own_fma(-rough, size, own_fma(-4.0, rough + 1.0, size)), inverse, rough), t4 = (t * t) * (t * t);
  Number fit = own_cubic(t, -7.71541861441783e-09, -1.3670989863347383e-08, -1.8206098680308682e-09, 0.0);
  fit = own_fma(fit, t4, own_cubic(t, 3.0135049944875397e-07, -8.351619688696847e-07, 6.270727157198311e-08, 1.1534943745754157e-07));
  fit = own_fma(fit, t4, own_cubic(t, 0.000150622243948303, -2.4403169244974074e-05, -1.1224789135154701e-05, 5.7178872846321855e-06));
  fit = own_fma(fit, t4, own_cubic(t, -0.016197734059115006, 0.005031969755895426, -0.00075777334141333, -0.00019925550755614952));
  fit = own_fma(fit, t4, own_cubic(t, -0.10103906603635213, 0.09373283499679412, -0.06633036581152939, 0.03716751556249286));
  fit = own_fma(own_fma(own_fma(own_fma(fit, t, 0.06809705425473732), t, 0.01537965210262074), t, -0.1396211168405629), t, 1.2329951186255526);
  const Number square = size * size, tail = fit / own_fma(2.0, size, 1.0) * own_exp_of_pair(-square, own_fma(-size, size, square));
  return size < 0x1p-27 ? own_fma(x, -0x1.20dd750429b6dp0, 1.0) : x < 0.0 ? 2.0 - tail : tail;
}
