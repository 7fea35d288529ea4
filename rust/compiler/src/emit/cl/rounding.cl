// PoCL rounds by way of an int. For a NaN or a huge number that is undefined, and if its optimiser can see such a
// value it deletes the code around it. Numbers from WHOLE_FROM on have no fraction, so they never reach the driver.
#define ROUNDING(name, f) static inline real name(real x) { return fabs(x) < WHOLE_FROM ? f(x) : x; }
ROUNDING(safe_floor, floor)
ROUNDING(safe_ceil, ceil)
ROUNDING(safe_trunc, trunc)
ROUNDING(safe_rint, rint)
#undef floor
#undef ceil
#undef trunc
#undef rint
#define floor safe_floor
#define ceil safe_ceil
#define trunc safe_trunc
#define rint safe_rint
