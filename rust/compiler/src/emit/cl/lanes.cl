// A CPU's vectors. In a mask, all the bits of a lane are set or none is.
#define AS(type, x) __builtin_astype(x, type)
#define TO(type, x) __builtin_convertvector(x, type)
#define as_reals(x) AS(Reals, x)
#define as_ulongs(x) AS(Ulongs, x)
typedef Ints Mask;
typedef struct { Reals x, y; } Pairs;
// R's vectors are aligned only as their cells are.
typedef Reals __attribute__((aligned(8))) LooseReals;
typedef Ints __attribute__((aligned(4))) LooseInts;

#define EVERY_LANE _Pragma("unroll") for (int lane = 0; lane < WIDTH; lane++)
#define EACH_LANE(mask) _Pragma("nounroll") for (int lane = 0; lane < WIDTH; lane++) if ((mask)[lane])

static inline Ints pick_ints(Mask mask, Ints yes, Ints no) { return mask ? yes : no; }
static inline Reals pick_reals(Mask mask, Reals yes, Reals no) { return TO(Longs, mask) ? yes : no; }

static inline Pairs pick_pairs(Mask mask, Pairs yes, Pairs no) {
  return (Pairs){pick_reals(mask, yes.x, no.x), pick_reals(mask, yes.y, no.y)};
}

static inline Pairs pairs_of(real2 pair) { return (Pairs){(Reals)(pair.x), (Reals)(pair.y)}; }

// Of values from zero up.
static inline int highest(Mask mask, Ints values) { return GREATEST_LANE(values & mask); }

static inline int first_lane(Mask mask) { return WIDTH - highest(mask, WIDTH - IOTA); }

#define OR_DRIVERS(f) \
  const Mask is_left = TO(Mask, own != own); \
  if (ANY(is_left)) EACH_LANE(is_left) own[lane] = KEEP_NAN(f, x[lane]); \
  return own
static inline Reals lanes_or_drivers_sin(Reals own, Reals x) { OR_DRIVERS(sin); }
static inline Reals lanes_or_drivers_cos(Reals own, Reals x) { OR_DRIVERS(cos); }

// The host then repeats the launch without lanes.
#define WITHOUT_LANES atomic_max(NO_LANES, 1); atomic_max(CUT_OFF, INT_MAX)

#define ALL_INTS(index) ((global Ints*)ints)[(uint)(index)]
#define ALL_REALS(index) ((global Reals*)reals)[(uint)(index)]

// As RESERVE, but no lane loses its cells.
#define GROW(CELLS, ALL, slot, cells) \
  if ((cells) > slot.room) { \
    const Slot old = slot; \
    RESERVE(CELLS, slot, cells); \
    if (slot.at != old.at) _Pragma("nounroll") for (int k = 0; k < old.room; k++) ALL(slot.at + k) = ALL(old.at + k); \
  }

#define SWAP_LANES(a, b) { SWAP(a, b) const Ints lengths = a##_lengths; a##_lengths = b##_lengths; b##_lengths = lengths; }

// As SWAP_LANES, but not for the lanes that wait.
#define EXCHANGE(CELLS, ALL, Vector, pick, a, b) \
  if (!ANY(wanted & ~on)) SWAP_LANES(a, b) else { \
    const Ints lengths = a##_lengths; \
    const int most = highest(on, lengths < b##_lengths ? b##_lengths : lengths); \
    GROW(CELLS, ALL, a, most) \
    GROW(CELLS, ALL, b, most) \
    _Pragma("nounroll") for (int k = 0; k < most; k++) { \
      const Vector held = ALL(a.at + k); \
      ALL(a.at + k) = pick(on, ALL(b.at + k), held); \
      ALL(b.at + k) = pick(on, held, ALL(b.at + k)); \
    } \
    a##_lengths = pick_ints(on, b##_lengths, lengths); \
    b##_lengths = pick_ints(on, lengths, b##_lengths); \
  }
