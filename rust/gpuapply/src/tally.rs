//! What is kept of many numbers in order to give their sum, mean or extremes. The sum is exact, as an integer with a
//! place for every bit of any double (Kulisch, 2013), so no order of adding can change it.

pub const NA_REAL: f64 = f64::from_bits(0x7FF0_0000_0000_07A2);

/// Each has 32 bits of the sum, and room for the carries of 2^31 terms.
const LIMBS: usize = 68;
/// The power of two of the lowest bit.
const LOWEST_BIT: i32 = -1074;

/// How [`Call::reduce`](crate::Call::reduce) combines the elements' numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduction {
    /// The exact sum, rounded once.
    Sum,
    /// The exact mean, rounded once.
    Mean,
    /// The least.
    Min,
    /// The greatest.
    Max,
}

/// It is laid out as `tally.cl` writes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    limbs: [i64; LIMBS],
    least: f64,
    greatest: f64,
    /// Two if there was an `NA`, else one if there was a NaN.
    gap: i64,
}

pub fn widened(value: i32) -> f64 {
    if value == i32::MIN { NA_REAL } else { f64::from(value) }
}

impl Default for Tally {
    fn default() -> Tally {
        Tally { limbs: [0; LIMBS], least: f64::INFINITY, greatest: f64::NEG_INFINITY, gap: 0 }
    }
}

impl Tally {
    pub const WORDS: usize = LIMBS + 3;

    pub(crate) fn from_words(words: &[i64]) -> Tally {
        let [least, greatest] = [LIMBS, LIMBS + 1].map(|at| f64::from_bits(words[at] as u64));
        Tally { limbs: std::array::from_fn(|at| words[at]), least, greatest, gap: words[LIMBS + 2] }
    }

    /// [`WORDS`](Self::WORDS) doubles that lose nothing, for R to keep.
    pub fn to_numbers(&self) -> impl Iterator<Item = f64> {
        carried(self.limbs).map(|limb| limb as f64).into_iter().chain([self.least, self.greatest, self.gap as f64])
    }

    pub fn from_numbers(numbers: &[f64]) -> Tally {
        let limbs = std::array::from_fn(|at| numbers[at] as i64);
        Tally { limbs, least: numbers[LIMBS], greatest: numbers[LIMBS + 1], gap: numbers[LIMBS + 2] as i64 }
    }

    pub fn add(&mut self, number: f64) {
        let bits = number.to_bits();
        if number.is_nan() {
            self.gap = self.gap.max(1 + i64::from(bits as u32 == NA_REAL.to_bits() as u32));
            return;
        }
        self.reach(number, number);
        if number.is_finite() {
            let biased = (bits >> 52 & 0x7FF) as usize;
            let (digits, place) = (bits & ((1 << 52) - 1) | u64::from(biased > 0) << 52, biased.max(1) - 1);
            let (shifted, sign) = (u128::from(digits) << (place % 32), if number < 0.0 { -1 } else { 1 });
            (0..3).for_each(|at| self.limbs[place / 32 + at] += sign * i64::from((shifted >> (32 * at)) as u32));
        }
    }

    pub fn merge(&mut self, other: &Tally) {
        self.limbs.iter_mut().zip(other.limbs).for_each(|(own, more)| *own += more);
        self.reach(other.least, other.greatest);
        self.gap = self.gap.max(other.gap);
    }

    fn reach(&mut self, least: f64, greatest: f64) {
        self.least = std::cmp::min_by(self.least, least, f64::total_cmp);
        self.greatest = std::cmp::max_by(self.greatest, greatest, f64::total_cmp);
    }

    /// `count` numbers were added.
    pub fn value(&self, reduction: Reduction, count: usize) -> f64 {
        match reduction {
            _ if self.gap > 0 => [f64::NAN, NA_REAL][self.gap as usize - 1],
            Reduction::Min => self.least,
            Reduction::Max => self.greatest,
            _ if self.least == f64::NEG_INFINITY && self.greatest == f64::INFINITY => f64::NAN,
            _ if self.least == f64::NEG_INFINITY => self.least,
            _ if self.greatest == f64::INFINITY => self.greatest,
            Reduction::Sum => self.quotient(1),
            Reduction::Mean if count == 0 => f64::NAN,
            Reduction::Mean => self.quotient(count as u128),
        }
    }

    fn quotient(&self, divisor: u128) -> f64 {
        let is_negative = carried(self.limbs)[LIMBS - 1] < 0;
        let limbs = carried(self.limbs.map(|limb| if is_negative { -limb } else { limb }));
        // Long division, until the quotient has more bits than a double or is too small to be one.
        let (mut quotient, mut rest, mut next) = (0u128, 0u128, LIMBS as i32);
        while quotient >> 64 == 0 && next > -4 {
            next -= 1;
            rest = rest << 32 | usize::try_from(next).map_or(0, |at| limbs[at] as u128);
            (quotient, rest) = (quotient << 32 | (rest / divisor), rest % divisor);
        }
        let is_inexact = rest > 0 || limbs[..next.max(0) as usize].iter().any(|&limb| limb > 0);
        let power = LOWEST_BIT + 32 * next;
        let size = (quotient | u128::from(is_inexact)) as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2);
        if is_negative { -size } else { size }
    }
}

/// The same sum, with 32 bits in every limb but the last, which has the sign.
fn carried(mut limbs: [i64; LIMBS]) -> [i64; LIMBS] {
    for at in 0..LIMBS - 1 {
        limbs[at + 1] += limbs[at] >> 32;
        limbs[at] &= 0xFFFF_FFFF;
    }
    limbs
}

#[cfg(test)]
mod tests {
    use super::Reduction::*;
    use super::*;

    fn of(numbers: &[f64], reduction: Reduction) -> f64 {
        let (mut first, mut second) = (Tally::default(), Tally::default());
        for (at, &number) in numbers.iter().enumerate() {
            if at % 2 == 0 { &mut first } else { &mut second }.add(number);
        }
        first.merge(&Tally::from_numbers(&second.to_numbers().collect::<Vec<_>>()));
        first.value(reduction, numbers.len())
    }

    #[test]
    fn a_sum_is_exact_over_the_whole_range() {
        assert_eq!(of(&[1e308, 5e-324, 1e308, -1e308, -1e308], Sum), 5e-324);
        assert_eq!(of(&[1e100, -0.1, -1e100], Sum), -0.1);
        assert_eq!(of(&[f64::MAX, f64::MAX], Sum), f64::INFINITY);
        assert_eq!(of(&[f64::MAX, f64::MAX], Mean), f64::MAX);
        assert_eq!(of(&[3.0, -3.0], Sum), 0.0);
    }

    #[test]
    fn rounding_is_to_the_nearest_and_sees_every_bit() {
        let half = f64::EPSILON / 2.0;
        assert_eq!(of(&[1.0, half], Sum), 1.0);
        assert_eq!(of(&[1.0, half, 1e-300], Sum), 1.0 + f64::EPSILON);
        assert_eq!(of(&[1.0, 0.0, 0.0], Mean), 1.0 / 3.0);
        assert_eq!(of(&[0.1; 7], Mean), 0.1);
    }

    #[test]
    fn gaps_and_infinities_are_as_in_r() {
        assert_eq!(of(&[f64::NAN, NA_REAL, 1.0], Max).to_bits(), NA_REAL.to_bits());
        assert!(of(&[f64::INFINITY, f64::NEG_INFINITY], Sum).is_nan());
        assert_eq!(of(&[f64::NEG_INFINITY, 2.0], Mean), f64::NEG_INFINITY);
        assert_eq!([Min, Max].map(|reduction| of(&[2.0, -5.0, 7.0], reduction)), [-5.0, 7.0]);
    }
}
