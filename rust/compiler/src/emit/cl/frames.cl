// Moves on to the frame for a deeper call, making it if no call has been this deep.
#define PUSH_FRAME(call) { \
  int next = call##_frame < 0 ? call##_first : INTS(call##_frame); \
  if (next < 0) { \
    next = (int)INTS_top; \
    INTS_top += call##_integers; \
    REALS_top += call##_reals; \
    if (INTS_top > INTS_room || REALS_top > REALS_room) goto out_of_scratch; \
    for (int k = 3; k < call##_integers; k++) INTS(next + k) = 0; \
    INTS(next) = -1; \
    INTS(next + 1) = call##_frame; \
    INTS(next + 2) = (int)REALS_top - call##_reals; \
    if (call##_frame < 0) call##_first = next; else INTS(call##_frame) = next; \
  } \
  call##_frame = next; \
}

#define SWAP_SAVED(slot, index) { \
  const Slot held = {INTS(index), INTS(index + 1), INTS(index + 2)}; \
  INTS(index) = slot.at; \
  INTS(index + 1) = slot.room; \
  INTS(index + 2) = slot.length; \
  slot = held; \
}
