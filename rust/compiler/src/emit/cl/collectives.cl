// Every member must call these. The order of combining is fixed, and all get the same bits.
#define TEAM_CELLS (TEAM + FAN_IN)

BULKY Partial team_reduce(int op, Partial own, local Partial* cells) {
#if TEAM > 1
  const int member = get_local_id(0);
  cells[member] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < FAN_IN) {
    for (int k = member + FAN_IN; k < TEAM; k += FAN_IN) own = combine(op, own, cells[k]);
    cells[TEAM + member] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  own = cells[TEAM];
  for (int k = 1; k < FAN_IN; k++) own = combine(op, own, cells[TEAM + k]);
#endif
  return own;
}

// It is a barrier too.
static inline bool team_any(bool own, local Partial* cells) {
#if TEAM > 1
  SYNC;
#endif
  return team_reduce(COUNT, (Partial){0, 0, own}, cells).c != 0;
}

// Gives `total` with the values of the members before this one, and adds those of all to it.
BULKY Partial team_scan(int op, Partial own, Partial* total, local Partial* cells) {
  const int member = get_local_id(0), span = TEAM / FAN_IN;
  cells[member] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < FAN_IN) {
    own = cells[member * span];
    for (int k = 1; k < span; k++) own = combine(op, own, cells[member * span + k]);
    cells[TEAM + member] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Partial before = *total;
  for (int k = 0; k < FAN_IN; k++) {
    if (k == member / span) before = *total;
    *total = combine(op, *total, cells[TEAM + k]);
  }
  for (int k = member / span * span; k < member; k++) before = combine(op, before, cells[k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return before;
}
