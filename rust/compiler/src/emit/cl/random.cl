// R's "L'Ecuyer-CMRG" generator: MRG32k3a (L'Ecuyer 1999), with streams 2^127 steps apart.
// Each modulus is 2^32 less a small gap, so the high word times the gap folds into the low one without a division.
#define STREAM_GAP_A 209u
#define STREAM_GAP_B 22853u

// The last three values of each component, oldest first.
typedef struct { uint a0, a1, a2, b0, b1, b2; } Stream;

static inline ulong stream_fold(ulong value, uint gap) {
  return (ulong)(uint)(value >> 32) * gap + (uint)value;
}

// The residue of a value whose high word times the gap is below 2^31.
static inline uint stream_residue(ulong value, uint gap) {
  uint excess = (uint)(value >> 32) * gap + gap;
  uint sum = (uint)value + excess;
  // With one gap too many added, the sum wraps exactly when the folded value reaches the modulus.
  return sum < excess ? sum : sum - gap;
}

static inline uint stream_dot(global const uint* row, uint x, uint y, uint z, uint gap) {
  ulong sum = stream_fold((ulong)row[0] * x, gap) + stream_fold((ulong)row[1] * y, gap) +
              stream_fold((ulong)row[2] * z, gap);
  return stream_residue(stream_fold(sum, gap), gap);
}

static inline Stream stream_jump(Stream s, global const uint* jump) {
  return (Stream){
      stream_dot(jump, s.a0, s.a1, s.a2, STREAM_GAP_A), stream_dot(jump + 3, s.a0, s.a1, s.a2, STREAM_GAP_A),
      stream_dot(jump + 6, s.a0, s.a1, s.a2, STREAM_GAP_A), stream_dot(jump + 9, s.b0, s.b1, s.b2, STREAM_GAP_B),
      stream_dot(jump + 12, s.b0, s.b1, s.b2, STREAM_GAP_B), stream_dot(jump + 15, s.b0, s.b1, s.b2, STREAM_GAP_B)};
}

// The table holds the states of elements 0 to 255. Then, for each higher byte of an element's number and each value
// of that byte, come the jump matrices of both components, row by row.
BULKY Stream stream_start(uint element, global const uint* table) {
  global const uint* near = table + 6 * (element & 255);
  Stream s = {near[0], near[1], near[2], near[3], near[4], near[5]};
  table += 6 * 256;
  for (element >>= 8; element != 0; element >>= 8, table += 18 * 256) s = stream_jump(s, table + 18 * (element & 255));
  return s;
}

// The state after some draws. The table has a jump for each value of each 12 bits of their number.
BULKY Stream stream_leap(Stream s, ulong draws, global const uint* table) {
  for (; draws != 0; draws >>= 12, table += 18 << 12) s = stream_jump(s, table + 18 * (draws & 4095));
  return s;
}

static inline real stream_uniform(Stream* s) {
  // Taking the oldest value from the modulus, which is 0 - gap in 32 bits, keeps both terms positive.
  ulong wide_a = (ulong)s->a1 * 1403580u + (ulong)(0u - STREAM_GAP_A - s->a0) * 810728u;
  ulong wide_b = (ulong)s->b2 * 527612u + (ulong)(0u - STREAM_GAP_B - s->b0) * 1370589u;
  uint a = stream_residue(wide_a, STREAM_GAP_A);
  uint b = stream_residue(stream_fold(wide_b, STREAM_GAP_B), STREAM_GAP_B);
  s->a0 = s->a1;
  s->a1 = s->a2;
  s->a2 = a;
  s->b0 = s->b1;
  s->b1 = s->b2;
  s->b2 = b;
  uint mixed = a > b ? a - b : a - b - STREAM_GAP_A;
  if (sizeof(real) == 4) return leading_bits(mixed + mul_hi(mixed, STREAM_GAP_A - 1));
  return (real)mixed * REAL(2.328306549295727688e-10);
}
