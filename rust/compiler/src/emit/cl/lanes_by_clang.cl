// Clang's own operations on vectors are single instructions, where PoCL's functions take them apart.
#define ANY(mask) (__builtin_reduce_or(mask) != 0)
#define GREATEST_LANE __builtin_reduce_max
#define ABSOLUTE __builtin_elementwise_abs
#define FLOOR __builtin_elementwise_floor
#define CEIL __builtin_elementwise_ceil
#define TRUNC __builtin_elementwise_trunc
#define RINT __builtin_elementwise_roundeven
