// Adds up shares of a launch's results as tally.rs does. It reads numbers as bits, and so needs no doubles.

#define LIMBS 68
#define INFINITE 0x7FF0000000000000L

static long bits_of_integer(int value) {
  if (value == INT_MIN) return INFINITE | 1954;
  if (value == 0) return 0;
  const ulong size = abs(value), shift = clz(size);
  return (value < 0 ? LONG_MIN : 0) | (long)((1086 - shift) << 52) | (long)(size << shift << 1 >> 12);
}

// Integers that compare as the doubles do, and the way back.
static long ordered(long bits) { return bits < 0 ? bits ^ LONG_MAX : bits; }

// A share is `run` consecutive rows if `step` is one, and otherwise every `step`th row.
kernel void tally(global const int* cells, int are_doubles, int rows, int width, int shares, int run, int step,
    global const uchar* skipped, int skips, global long* tallies) {
  const size_t id = get_global_id(0);
  if (id >= (size_t)shares * width) return;
  const int share = id / width, cell = id % width;
  const long end = step == 1 ? min((share + 1L) * run, (long)rows) : rows;
  long limbs[LIMBS], least = ordered(INFINITE), greatest = ordered(LONG_MIN | INFINITE), gap = 0;
  for (int k = 0; k < LIMBS; k++) limbs[k] = 0;
  for (long row = (long)share * run; row < end; row += step) {
    if (skips && skipped[row]) continue;
    const long at = row * width + cell;
    const long bits = are_doubles ? ((global const long*)cells)[at] : bits_of_integer(cells[at]);
    const long size = bits & LONG_MAX;
    if (size > INFINITE) { gap = max(gap, (uint)bits == 1954 ? 2L : 1L); continue; }
    least = min(least, ordered(bits));
    greatest = max(greatest, ordered(bits));
    if (size == INFINITE) continue;
    const int biased = size >> 52, place = max(biased, 1) - 1, limb = place / 32, shift = place % 32;
    const ulong digits = (size & ((1L << 52) - 1)) | (biased > 0 ? 1L << 52 : 0L), high = digits >> (32 - shift);
    const long sign = bits < 0 ? -1 : 1;
    limbs[limb] += sign * (uint)(digits << shift);
    limbs[limb + 1] += sign * (uint)high;
    limbs[limb + 2] += sign * (long)(high >> 32);
  }
  global long* const own = tallies + id * (LIMBS + 3);
  for (int k = 0; k < LIMBS; k++) own[k] = limbs[k];
  own[LIMBS] = ordered(least);
  own[LIMBS + 1] = ordered(greatest);
  own[LIMBS + 2] = gap;
}
