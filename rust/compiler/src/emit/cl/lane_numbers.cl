// As numbers.cl, sums.cl and random.cl, to the bit, for a CPU's vectors of doubles.
static inline Mask lanes_are_na(Reals x) { return TO(Mask, x != x) & (TO(Ints, AS(Longs, x)) == 1954); }

static inline Mask passes_integers(Reals x) { return TO(Mask, ABSOLUTE(x) > (real)INT_MAX); }

// No CPU divides vectors of integers, and a double's quotient of two never rounds up to a whole number.
static inline Ints lanes_quotient(Ints a, Ints b) { return TO(Ints, TO(Reals, a) / TO(Reals, b < 1 ? 1 : b)); }

static inline Ints lanes_saturated(Reals x) {
  const Reals least = (real)INT_MIN, most = (real)INT_MAX;
  return TO(Ints, x < least ? least : x > most ? most : x == x ? x : 0.0);
}

#define IS_FINITE(x) (ABSOLUTE(x) < (real)INFINITY)

static inline Pairs lanes_exact_add(Pairs sum, Reals term) {
  const Reals rounded = fma(term, (Reals)NARROW, sum.x), taken = rounded - sum.x;
  return (Pairs){rounded, sum.y + fma(sum.x - (rounded - taken), (Reals)WIDE, fma(taken, (Reals)-WIDE, term))};
}

static inline Pairs lanes_exact_add_parts(Pairs sum, Pairs term) {
  return lanes_exact_add((Pairs){sum.x, sum.y + term.y}, term.x);
}

static inline Reals lanes_exact_times(Pairs sum, real factor) {
  return IS_FINITE(sum.x) ? fma(sum.x, (Reals)(WIDE * factor), sum.y * factor) : sum.x;
}

static inline Reals lanes_exact_quotient(Pairs sum, Reals over) {
  sum = pick_pairs(TO(Mask, IS_FINITE(sum.x)), lanes_exact_add((Pairs){sum.x, (Reals)0}, sum.y), sum);
  const Reals rough = sum.x / over, correction = fma(fma(-rough, over, sum.x), (Reals)WIDE, sum.y) / over;
  return IS_FINITE(correction) ? fma(rough, (Reals)WIDE, correction) : rough * WIDE;
}

static inline Pairs lanes_exact_multiply(Pairs a, Pairs b) {
  const Reals high = a.x * b.x, low = fma(a.x, b.x, -high) + fma(a.x, b.y, a.y * b.x), sum = high + low;
  return (Pairs){sum, low - (sum - high)};
}

APART Reals lanes_power(Reals x, Reals y, Mask on) {
  const Mask is_root = on & TO(Mask, (y == 0.5) & (x > 0.0));
  if (!ANY(on & ~is_root)) return sqrt(x);
  const Mask is_whole = on & TO(Mask, (y == TRUNC(y)) & (ABSOLUTE(y) <= 1024.0));
  Pairs result = {(Reals)1, (Reals)0}, square = {x, (Reals)0};
  for (Ints left = TO(Ints, pick_reals(is_whole, ABSOLUTE(y), 0)); ANY(left > 0); left >>= 1) {
    result = pick_pairs((left & 1) != 0, lanes_exact_multiply(result, square), result);
    square = lanes_exact_multiply(square, square);
  }
  const Reals rough = 1 / result.x;
  Reals power = y >= 0.0 ? result.x : fma(fma(-rough, result.y, fma(-rough, result.x, (Reals)1)), rough, rough);
  Mask is_done = is_whole & TO(Mask, (ABSOLUTE(power) > SMALLEST_SAFE) & (ABSOLUTE(power) < 1 / SMALLEST_SAFE));
  if (!ANY(on & ~is_done)) return power;
  power = pick_reals(is_done, power, pick_reals(is_root, sqrt(x), lanes_modest_power(x, y)));
  is_done |= TO(Mask, power == power);
  if (ANY(on & ~is_done)) EACH_LANE(on & ~is_done) power[lane] = r_power(x[lane], y[lane]);
  return power;
}

// A stream for each lane. The values are residues of either sign, so that every product and sum is exact.
typedef struct { Reals a0, a1, a2, b0, b1, b2; } Flock;

#define MODULUS_A (0x1p32 - STREAM_GAP_A)
#define MODULUS_B (0x1p32 - STREAM_GAP_B)

static inline void set_stream(Flock* flock, int lane, Stream s) {
  flock->a0[lane] = s.a0, flock->a1[lane] = s.a1, flock->a2[lane] = s.a2;
  flock->b0[lane] = s.b0, flock->b1[lane] = s.b1, flock->b2[lane] = s.b2;
}

#define UNSIGNED(residue, modulus) (residue < 0.0 ? residue + modulus : residue)

static inline Stream stream_of(const Flock* f, int lane) {
  return (Stream){UNSIGNED(f->a0[lane], MODULUS_A), UNSIGNED(f->a1[lane], MODULUS_A), UNSIGNED(f->a2[lane], MODULUS_A),
                  UNSIGNED(f->b0[lane], MODULUS_B), UNSIGNED(f->b1[lane], MODULUS_B), UNSIGNED(f->b2[lane], MODULUS_B)};
}

static inline Reals nearest_residue(Reals x, real modulus) {
  return fma(fma(x, (Reals)(1 / modulus), (Reals)0x1.8p52) - 0x1.8p52, (Reals)-modulus, x);
}

static inline Reals lanes_uniform(Flock* f, Mask on) {
  const Reals a = nearest_residue(fma(f->a1, (Reals)1403580.0, f->a0 * -810728.0), MODULUS_A);
  const Reals b = nearest_residue(fma(f->b2, (Reals)527612.0, f->b0 * -1370589.0), MODULUS_B);
  f->a0 = pick_reals(on, f->a1, f->a0), f->a1 = pick_reals(on, f->a2, f->a1), f->a2 = pick_reals(on, a, f->a2);
  f->b0 = pick_reals(on, f->b1, f->b0), f->b1 = pick_reals(on, f->b2, f->b1), f->b2 = pick_reals(on, b, f->b2);
  const Reals mixed = UNSIGNED(a, MODULUS_A) - UNSIGNED(b, MODULUS_B);
  return (mixed > 0.0 ? mixed : mixed + MODULUS_A) * 2.328306549295727688e-10;
}
