// Claims cells of a pool. Once it is twice full the count stops, so that it cannot wrap round.
static inline uint claim(global int* used, int room, int cells) {
  return atomic_add(used, (uint)atomic_or(used, 0) / 2 > room ? 0 : cells);
}

// Gives the note's code. If the pool is too small, the launch is repeated.
APART int note(global int* status, global int* pool, int room, int before, int low, int high) {
  const uint at = claim(status + NOTES_USED, room, 3);
  if ((long)at + 3 <= room) { pool[at] = before; pool[at + 1] = low; pool[at + 2] = high; }
  return at <= FIRST_NOTE - LAST_NOTE ? FIRST_NOTE - (int)at : -1;
}

#define NOTE(before, low, high) note(status, int_pool, int_pool_room, before, low, high)
#define NOTE_REAL(before, x) NOTE(before, (int)TO_BITS(x), (int)((ulong)TO_BITS(x) >> 32))

// Adds a call to the launch's list of output: the place of the entry before plus one, the item, and the call's code.
APART void say(global int* status, global int* pool, int room, int item, int call) {
  const uint at = claim(status + NOTES_USED, room, 3);
  if ((long)at + 3 > room) return;
  pool[at] = atomic_xchg(status + LAST_SAID, at + 1);
  pool[at + 1] = item;
  pool[at + 2] = call;
}

#define SAY(call) say(status, int_pool, int_pool_room, item, call)
