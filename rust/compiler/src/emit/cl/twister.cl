// R's default generator: MT19937 (Matsumoto and Nishimura 1998), seeded as by set.seed().
// Word 0 of the state is the position, and words 1 to 624 are the register. Each draw renews one word, where R renews
// all at every 624th draw: the values are the same, and work-items never wait for each other's renewals.

static inline void twister_seed(global int* state, int stride, int seed) {
  // R discards 51 steps of x -> 69069 x + 1, which come to this one.
  uint word = (uint)seed * 2116588437u + 3459174471u;
  state[0] = 0;
  for (int k = 0; k < 624; k++) {
    word = word * 69069u + 1u;
    state += stride;
    *state = as_int(word);
  }
}

static inline real twister_uniform(global int* state, int stride) {
  global int* words = state + stride;
  int here = state[0];
  int next = here == 623 ? 0 : here + 1;
  int far = here < 227 ? here + 397 : here - 227;
  uint joined = ((uint)words[(long)here * stride] & 0x80000000u) | ((uint)words[(long)next * stride] & 0x7fffffffu);
  uint word = (uint)words[(long)far * stride] ^ (joined >> 1) ^ ((joined & 1u) != 0 ? 0x9908b0dfu : 0u);
  words[(long)here * stride] = as_int(word);
  state[0] = next;
  word ^= word >> 11;
  word ^= (word << 7) & 0x9d2c5680u;
  word ^= (word << 15) & 0xefc60000u;
  word ^= word >> 18;
  if (sizeof(real) == 4 && word != 0) return leading_bits(word);
  // R never returns zero, but half of 1 / (2^32 - 1).
  return word == 0 ? REAL(1.1641532185403985e-10) : (real)word * REAL(2.3283064365386963e-10);
}
