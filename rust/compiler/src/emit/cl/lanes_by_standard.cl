// As lanes_by_clang.cl, with OpenCL's functions.
#define ANY(mask) any(mask)

static inline int GREATEST_LANE(Ints values) {
  int most = values[0];
  for (int lane = 1; lane < WIDTH; lane++) most = max(most, values[lane]);
  return most;
}

#define ABSOLUTE fabs
#define FLOOR(x) SAFELY(floor, x)
#define CEIL(x) SAFELY(ceil, x)
#define TRUNC(x) SAFELY(trunc, x)
#define RINT(x) SAFELY(rint, x)
