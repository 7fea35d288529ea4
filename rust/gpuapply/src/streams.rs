//! Where each element's random stream starts: MRG32k3a (L'Ecuyer 1999), cut into streams and substreams as by
//! L'Ecuyer, Simard, Chen and Kelton (2002) and R's `parallel` package.

use std::array::from_fn;
use std::iter::successors;
use std::sync::LazyLock;

/// The last three values of each component, oldest first, as in `.Random.seed`.
type State = [u32; 6];

const MODULI: [u32; 2] = [4_294_967_087, 4_294_944_443];
const STREAM_LOG2: u32 = 127;
const SUBSTREAM_LOG2: u32 = 76;
/// Kernels take an element's number a byte at a time.
const RADIX: usize = 256;
const LEAP_BITS: u32 = 12;
/// Enough for 2^17 draws in each pass of the longest loop.
const LEAP_DIGITS: u32 = 4;

/// A move along the generator's cycle: one 3 by 3 matrix for each component, row by row.
#[derive(Clone, Copy)]
struct Jump([[u32; 9]; 2]);

impl Jump {
    const NONE: Self = Self([[1, 0, 0, 0, 1, 0, 0, 0, 1]; 2]);
    const STEP: Self = Self([
        [0, 1, 0, 0, 0, 1, MODULI[0] - 810_728, 1_403_580, 0],
        [0, 1, 0, 0, 0, 1, MODULI[1] - 1_370_589, 0, 527_612],
    ]);

    fn then(&self, next: &Self) -> Self {
        Self(from_fn(|part| from_fn(|cell| next.dot(part, cell / 3, |k| self.0[part][3 * k + cell % 3]))))
    }

    fn doubled(self, times: u32) -> Self {
        (0..times).fold(self, |jump, _| jump.then(&jump))
    }

    fn apply(&self, state: &State) -> State {
        from_fn(|word| self.dot(word / 3, word % 3, |k| state[word / 3 * 3 + k]))
    }

    fn dot(&self, part: usize, row: usize, column: impl Fn(usize) -> u32) -> u32 {
        // With constant divisors, the compiler need not divide.
        let residue = |n: u64| if part == 0 { n % u64::from(MODULI[0]) } else { n % u64::from(MODULI[1]) };
        residue((0..3).map(|k| residue(u64::from(self.0[part][3 * row + k]) * u64::from(column(k)))).sum()) as u32
    }
}

static NEXT_SUBSTREAM: LazyLock<Jump> = LazyLock::new(|| Jump::STEP.doubled(SUBSTREAM_LOG2));
static NEXT_STREAM: LazyLock<Jump> = LazyLock::new(|| Jump::STEP.doubled(STREAM_LOG2));

/// The jump for each value of each of the three higher bytes of an element's number.
static FAR_JUMPS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    (1..4)
        .flat_map(|byte| {
            let unit = NEXT_STREAM.doubled(byte * RADIX.ilog2());
            successors(Some(Jump::NONE), move |jump| Some(jump.then(&unit))).take(RADIX)
        })
        .flat_map(|jump| jump.0.into_iter().flatten())
        .collect()
});

/// The table that `stream_leap` reads in a kernel: a jump for each value of each digit of a number of draws.
pub(crate) fn leap_table() -> Vec<u32> {
    let of_digit = |digit: u32| {
        let unit = Jump::STEP.doubled(digit * LEAP_BITS);
        successors(Some(Jump::NONE), move |jump| Some(jump.then(&unit))).take(1 << LEAP_BITS)
    };
    (0..LEAP_DIGITS).flat_map(of_digit).flat_map(|jump| jump.0.into_iter().flatten()).collect()
}

/// The table that `stream_start` reads in a kernel, where `first` is the stream of element zero: the states of the
/// first 256 elements, then the jumps that lead from them to all others.
pub(crate) fn stream_table(first: [u32; 6]) -> Vec<u32> {
    let near = successors(Some(first), |state| Some(NEXT_STREAM.apply(state))).take(RADIX);
    near.flatten().chain(FAR_JUMPS.iter().copied()).collect()
}

/// The stream of element zero under `future.seed = seed`: one substream on from `set.seed(seed, "L'Ecuyer-CMRG")`.
pub fn first_stream(seed: i32) -> [u32; 6] {
    let scramble = |word: u32| word.wrapping_mul(69_069).wrapping_add(1);
    let mut word = (0..50).fold(seed as u32, |word, _| scramble(word));
    let seeded = from_fn(|_| {
        word = scramble(word);
        while word >= MODULI[1] {
            word = scramble(word);
        }
        word
    });
    NEXT_SUBSTREAM.apply(&seeded)
}

/// The state `count` streams after `state`.
pub fn skip_streams(state: [u32; 6], count: u64) -> [u32; 6] {
    let powers = successors(Some(*NEXT_STREAM), |jump| Some(jump.then(jump)));
    let bits = (0..u64::BITS - count.leading_zeros()).map(|bit| (count >> bit) & 1 == 1);
    bits.zip(powers).fold(state, |state, (is_set, jump)| if is_set { jump.apply(&state) } else { state })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the table as kernels do.
    fn stream_of(element: u32, table: &[u32]) -> State {
        let [low, higher @ ..] = element.to_le_bytes().map(usize::from);
        higher.iter().enumerate().fold(from_fn(|word| table[6 * low + word]), |state, (byte, value)| {
            let start = 6 * RADIX + 18 * (RADIX * byte + value);
            Jump(from_fn(|part| from_fn(|cell| table[start + 9 * part + cell]))).apply(&state)
        })
    }

    #[test]
    fn first_streams_are_those_of_r() {
        assert_eq!(first_stream(42), [2423402294, 1968597656, 3789300514, 1055078269, 658163990, 1090264187]);
        assert_eq!(first_stream(-1), [650434433, 1033303526, 3704597917, 1192756673, 3384735526, 3388681229]);
        assert_eq!(first_stream(0), [2941471510, 1624336640, 627421325, 1708384105, 4249255833, 1969995427]);
    }

    #[test]
    fn seeding_skips_words_beyond_the_modulus() {
        assert_eq!(first_stream(150_246), [3974771144, 2555944296, 2596634370, 2436009773, 4033909625, 1492016231]);
    }

    #[test]
    fn the_table_leads_to_the_streams_of_r() {
        let table = stream_table(first_stream(42));
        for (element, expected) in [
            (0, first_stream(42)),
            (1, [3791484339, 3431749317, 3314387812, 2487806243, 2377877820, 4168865854]),
            (255, [1676414915, 3661728042, 3647517483, 1202570726, 4167687434, 1457021196]),
            (256, [1462589136, 2051864837, 568781230, 1479235324, 3341221534, 965071271]),
            (70_000, [3028962826, 1282748725, 82365037, 2815668470, 1931961487, 3765431566]),
        ] {
            assert_eq!(stream_of(element, &table), expected, "element {element}");
            assert_eq!(skip_streams(first_stream(42), element.into()), expected, "element {element}");
        }
    }

    #[test]
    fn neighbours_are_one_stream_apart_across_every_carry() {
        let table = stream_table(first_stream(7));
        for element in [1 << 8, 1 << 16, 1 << 24, 0x1234_5678, (1 << 31) - 1, 1 << 31] {
            assert_eq!(stream_of(element, &table), NEXT_STREAM.apply(&stream_of(element - 1, &table)));
        }
    }
}
