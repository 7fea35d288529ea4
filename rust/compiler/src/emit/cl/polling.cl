// An atomic read would queue all of a GPU's work-items at one address, and a stale value does no harm.
#define PEEK(cell) *(volatile global int*)(cell)
#define IS_UNWANTED (PEEK(stop) || PEEK(CUT_OFF) > MARK)
