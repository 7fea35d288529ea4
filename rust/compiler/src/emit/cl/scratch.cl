// An element's scratch is two runs of cells, one of integers and one of reals. On a GPU, the cells of `lanes`
// neighbouring work-items alternate, so that they load together. A team has one scratch for all its members.
#define INTS(index) ints[CELL(index)]
#define REALS(index) reals[CELL(index)]

// The place of one array. It keeps its room when it is reused.
typedef struct { int at, room, length; } Slot;

// Finds room for `cells` at the top of a run, which may pass the run's end. The slot on top grows where it is.
static inline Slot with_room(Slot slot, long cells, long* top) {
  const bool on_top = slot.at + (long)slot.room == *top;
  const long at = on_top ? slot.at : *top, room = on_top ? cells : max(cells, 2L * slot.room);
  *top = at + room;
  return (Slot){(int)at, (int)room, slot.length};
}

#define RESERVE_IN_LINE(CELLS, slot, cells) \
  if ((cells) > slot.room) { \
    slot = with_room(slot, cells, &CELLS##_top); \
    if (CELLS##_top > CELLS##_room) goto out_of_scratch; \
  } \
  slot.length = (cells)

// Slots that a call changes stay in memory, which spares a driver much work.
APART void reserve(Slot* slot, long cells, long* top) {
  if (cells > slot->room) *slot = with_room(*slot, cells, top);
  slot->length = cells;
}

#define RESERVE_BY_CALL(CELLS, slot, cells) \
  reserve(&slot, cells, &CELLS##_top); \
  if (CELLS##_top > CELLS##_room) goto out_of_scratch

#define SWAP(a, b) { const Slot held = a; a = b; b = held; }
