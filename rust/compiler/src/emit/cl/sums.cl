// Sums and products with more precision and range than a real has. `ir/exact.rs` describes the pair.
#define WIDE REAL(0x1p32)
#define NARROW REAL(0x1p-32)

static inline real2 exact_add(real2 sum, real term) {
  const real rounded = fma(term, NARROW, sum.x), taken = rounded - sum.x;
  const real lost = sum.y + fma(sum.x - (rounded - taken), WIDE, fma(taken, -WIDE, term));
  if (sizeof(real) == 8 || !isfinite(lost)) return (real2)(rounded, lost);
  // Floats lose so much that their losses would stall in turn.
  const real settled = fma(lost, NARROW, rounded);
  return (real2)(settled, fma(settled - rounded, -WIDE, lost));
}

// The high words of all the terms so far, joined by OR and by AND.
typedef struct { uint any, all; } Signs;
#define NO_SIGNS (Signs){0, ~0u}
#define BOTH_SIGNS (Signs){~0u, 0}

static inline real2 add_any(real2 sum, const real* terms, int count) {
#pragma unroll
  for (int k = 0; k < count; k++) sum = exact_add(sum, terms[k]);
  return sum;
}

// The same bits by Dekker's shorter two-sum, for doubles that are each smaller than the sum.
static inline real2 add_smaller(real2 sum, const real* terms, int count) {
#pragma unroll
  for (int k = 0; k < count; k++) {
    const real rounded = fma(terms[k], NARROW, sum.x);
    sum = (real2)(rounded, sum.y + fma(rounded - sum.x, -WIDE, terms[k]));
  }
  return sum;
}

// Terms of one sign were that small if they did not double the sum.
static inline bool is_near(real2 after, real2 before) { return as_uint2(after.x).y - as_uint2(before.x).y < 1u << 20; }

// Once signs have differed the shorter way is not tried, since neighbours would part ways.
static inline real2 exact_add_batch(real2 sum, const real* terms, int count, Signs* signs) {
#pragma unroll
  for (int k = 0; k < count; k++) {
    signs->any |= as_uint2(terms[k]).y;
    signs->all &= as_uint2(terms[k]).y;
  }
  if ((signs->any ^ signs->all) >> 31 == 0) {
    const real2 quick = add_smaller(sum, terms, count);
    if (is_near(quick, sum)) return quick;
  }
  return add_any(sum, terms, count);
}

static inline real2 exact_add_parts(real2 sum, real2 term) { return exact_add((real2)(sum.x, sum.y + term.y), term.x); }

static inline real2 exact_join(real2 a, real2 b) {
  const real rounded = a.x + b.x, taken = rounded - a.x;
  return (real2)(rounded, fma((a.x - (rounded - taken)) + (b.x - taken), WIDE, a.y + b.y));
}

// The factor is a power of two. NVIDIA's compiler would not drop a product with 1.
static inline real exact_times(real2 sum, real factor) {
  if (factor == 1) return isfinite(sum.x) ? fma(sum.x, WIDE, sum.y) : sum.x;
  return isfinite(sum.x) ? fma(sum.x, WIDE * factor, sum.y * factor) : sum.x;
}

BULKY real exact_quotient(real2 sum, real over) {
  if (isfinite(sum.x)) sum = exact_add((real2)(sum.x, 0), sum.y);
  const real rough = sum.x / over, correction = fma(fma(-rough, over, sum.x), WIDE, sum.y) / over;
  return isfinite(correction) ? fma(rough, WIDE, correction) : rough * WIDE;
}

// Kahan's sum, for floats where wider reals would be added plainly: x is the sum, and y what it has too much.
static inline real2 steady_add(real2 sum, real a, real b) {
  const real term = fma(a, b, -sum.y), rounded = sum.x + term;
  return (real2)(rounded, isfinite(rounded) ? (rounded - sum.x) - term : 0);
}

static inline int whole_total(long sum) { return abs(sum) > INT_MAX ? NA_INTEGER : (int)sum; }

// The number (high + low) * 2^exponent.
typedef struct { real high, low; long exponent; } Product;

BULKY Product product_join(Product a, Product b) {
  const real rough = fabs(a.high * b.high);
  if (!(rough > SMALLEST_SAFE && rough < 1 / SMALLEST_SAFE)) {
    if (a.high == 0 || b.high == 0 || !isfinite(a.high) || !isfinite(b.high)) return (Product){a.high * b.high, 0, 0};
    const int from_a = ilogb(a.high), from_b = ilogb(b.high);
    a = (Product){ldexp(a.high, -from_a), ldexp(a.low, -from_a), a.exponent + from_a};
    b = (Product){ldexp(b.high, -from_b), ldexp(b.low, -from_b), b.exponent + from_b};
  }
  const real high = a.high * b.high;
  return (Product){high, fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -high))), a.exponent + b.exponent};
}

BULKY real product_total(Product p) {
  const real rounded = p.low == 0 ? p.high : p.high + p.low;
  return p.exponent == 0 ? rounded : ldexp(rounded, (int)clamp(p.exponent, -9999L, 9999L));
}
