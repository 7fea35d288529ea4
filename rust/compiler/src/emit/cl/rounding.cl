// PoCL rounds by way of an int. For a NaN or a huge number that is undefined, and if its optimiser can see such a
// value it deletes the code around it. Numbers from WHOLE_FROM on have no fraction, so they never reach the driver.
#define SAFELY(f, x) (fabs(x) < WHOLE_FROM ? f(x) : x)
static inline real safe_floor(real x) { return SAFELY(floor, x); }
static inline real safe_ceil(real x) { return SAFELY(ceil, x); }
static inline real safe_trunc(real x) { return SAFELY(trunc, x); }
static inline real safe_rint(real x) { return SAFELY(rint, x); }
