// Where R's arithmetic differs from OpenCL C's.
#define NA_INTEGER INT_MIN

static inline bool is_na(real x) { return isnan(x) && NAN_PAYLOAD(x) == 1954; }

// Some drivers return a NaN of their own, which would turn NA into NaN.
#define KEEP_NAN(f, x) (isnan(x) ? (x) : f(x))

static inline bool add_overflows(int a, int b) { return abs((long)a + b) > INT_MAX; }
static inline bool multiply_overflows(int a, int b) { return abs((long)a * b) > INT_MAX; }

static inline int hash_bits(uint bits) {
  bits *= 0x9E3779B1u;
  bits ^= bits >> 15;
  return bits * 0x85EBCA6Bu >> 1;
}

static inline int hash_real(real x) {
  const ulong bits = isnan(x) || x == 0 ? 0 : TO_BITS(x);
  return hash_bits((uint)bits ^ hash_bits(bits >> 32));
}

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
  if (y == safe_trunc(y) && fabs(y) <= 1024) {
    const real result = whole_power(x, (int)y);
    if (fabs(result) > SMALLEST_SAFE && fabs(result) < 1 / SMALLEST_SAFE) return result;
  }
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

// A fraction of 2^32 as a float. It is cut short and not rounded, since sample() takes the leading bits of a draw.
static inline real leading_bits(uint fraction) { return (real)(fraction & ~(0xFFu >> clz(fraction))) * REAL(0x1p-32); }

// The numbers that are given at the launch.
#define INT_LITERAL(k) as_int((uint)literals[k])
#define REAL_LITERAL(k) FROM_BITS(literals[k])
