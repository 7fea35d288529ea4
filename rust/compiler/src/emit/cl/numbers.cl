// Where R's arithmetic differs from OpenCL C's.
#define NA_INTEGER INT_MIN

static inline bool is_na(real x) { return isnan(x) && NAN_PAYLOAD(x) == 1954; }

// Some drivers return a NaN of their own, which would turn NA into NaN.
#define KEEP_NAN(f, x) (isnan(x) ? (x) : f(x))

// For the large arguments that `elementary.cl` leaves to the driver.
static inline real own_or_drivers_sin(real own, real x) { return own == own ? own : KEEP_NAN(sin, x); }
static inline real own_or_drivers_cos(real own, real x) { return own == own ? own : KEEP_NAN(cos, x); }

static inline bool add_overflows(int a, int b) { return abs((long)a + b) > INT_MAX; }
static inline bool multiply_overflows(int a, int b) { return abs((long)a * b) > INT_MAX; }

static inline int hash_bits(uint bits) {
  bits *= 0x9E3779B1u;
  bits ^= bits >> 15;
  return bits * 0x85EBCA6Bu >> 1;
}

static inline int hash_real(real x) {
  const ulong bits = isnan(x) || x == 0 ? 0 : TO_BITS(x);
  return hash_bits((uint)bits ^ hash_bits(bits >> 32));
}

// A fraction of 2^32 as a float. It is cut short and not rounded, since sample() takes the leading bits of a draw.
static inline real leading_bits(uint fraction) { return (real)(fraction & ~(0xFFu >> clz(fraction))) * REAL(0x1p-32); }

// The numbers that are given at the launch.
#define REAL_LITERAL(k) FROM_BITS(LITERALS[k])
