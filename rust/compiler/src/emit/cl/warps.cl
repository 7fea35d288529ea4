// As collectives.cl, for NVIDIA's warps, whose 32 lanes can read each other's registers.
#define TEAM_CELLS (TEAM / 32)

static inline uint word_of_lane(uint own, int lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(own) : "r"(lane));
  return own;
}

static inline ulong bits_of_lane(ulong own, int lane, bool is_wide) {
  return word_of_lane(own, lane) | (is_wide ? (ulong)word_of_lane(own >> 32, lane) << 32 : 0);
}

// Only the fields that the operation uses are sent.
static inline Partial of_lane(int op, Partial own, int lane) {
  if (op < COUNT) own.a = FROM_BITS((real_bits)bits_of_lane(TO_BITS(own.a), lane, sizeof(real) == 8));
  if (op == EXACT_SUM || op == PRODUCT) own.b = FROM_BITS((real_bits)bits_of_lane(TO_BITS(own.b), lane, sizeof(real) == 8));
  if (op == PRODUCT || op == COUNT || op == FAILURE) own.c = bits_of_lane(own.c, lane, true);
  else if (op > PRODUCT) own.c = (int)word_of_lane(own.c, lane);
  return own;
}

BULKY Partial team_reduce(int op, Partial own, local Partial* cells) {
  const int member = get_local_id(0);
#pragma unroll
  for (int step = 16; step > 0; step /= 2) own = combine(op, own, of_lane(op, own, member ^ step));
  if (TEAM == 32) return of_lane(op, own, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member % 32 == 0) cells[member / 32] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  own = cells[0];
  for (int k = 1; k < TEAM / 32; k++) own = combine(op, own, cells[k]);
  return own;
}

static inline bool team_any(bool own, local Partial* cells) {
  uint any = own;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }" : "+r"(any) : : "memory");
  return any;
}

BULKY Partial team_scan(int op, Partial own, Partial* total, local Partial* cells) {
  const int member = get_local_id(0), lane = member % 32;
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    const Partial earlier = of_lane(op, own, lane - step);
    if (lane >= step) own = combine(op, earlier, own);
  }
  const Partial within = of_lane(op, own, lane - 1);
  Partial before = *total;
  if (TEAM == 32) {
    *total = combine(op, before, of_lane(op, own, 31));
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 31) cells[member / 32] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TEAM / 32; k++) {
      if (k == member / 32) before = *total;
      *total = combine(op, *total, cells[k]);
    }
  }
  return lane == 0 ? before : combine(op, before, within);
}
