// An atomic read would queue all of a GPU's work-items at one address, and a stale value does no harm.
POLL_LINKAGE bool is_raised(volatile global int* stop) { return *stop; }
POLL_LINKAGE bool is_unwanted(volatile global int* stop, volatile global int* cut_off, int mark) { return *stop || *cut_off > mark; }
