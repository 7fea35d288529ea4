//! Sums that carry more precision and range than R's long double, as a pair of reals.
//!
//! The first is the rounded sum over 2^32, which no vector is long enough to overflow. The second adds up, unscaled,
//! what each step rounded away (Knuth's two-sum), so tiny terms lose nothing to the scaling. Fused multiply-adds make
//! the scaling free. `emit/cl/sums.cl` has the same steps for a device; these fold constants.

use super::{Builder, Op, Var, Vars};

const WIDE: f64 = 4_294_967_296.0;

impl Builder {
    /// The pair for a sum of one term.
    pub fn exact_start(&mut self, term: Var) -> Var {
        let (high, unscale) = (self.with(Op::Multiply, term, 1.0 / WIDE), self.real(-WIDE));
        let low = self.op(Op::Fma, [high, unscale, term]);
        self.binary(Op::MakeComplex, high, low)
    }
}

impl Vars {
    /// The inverse of [`Builder::exact_start`].
    pub fn first_exact_term(&self, pair: Var) -> Option<Var> {
        let [high, low, _] = self.made_by(pair, Op::MakeComplex)?;
        let [scaled, unscale, term] = self.made_by(low, Op::Fma)?;
        (scaled == high && self.as_real(unscale) == Some(-WIDE)).then_some(term)
    }
}

pub fn add([high, low]: [f64; 2], term: f64) -> [f64; 2] {
    let rounded = term.mul_add(1.0 / WIDE, high);
    let taken = rounded - high;
    // Which NaN an operation passes on is up to the machine, and the first is what R's sum gives.
    let kept = [high, term].into_iter().find(|part| part.is_nan()).unwrap_or(rounded);
    [kept, low + (high - (rounded - taken)).mul_add(WIDE, taken.mul_add(-WIDE, term))]
}

pub fn quotient(sum: [f64; 2], over: f64) -> f64 {
    if sum[0].is_nan() {
        return sum[0];
    }
    let [high, low] = if sum[0].is_finite() { add([sum[0], 0.0], sum[1]) } else { sum };
    let rough = high / over;
    let correction = (-rough).mul_add(over, high).mul_add(WIDE, low) / over;
    if correction.is_finite() { rough.mul_add(WIDE, correction) } else { rough * WIDE }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(terms: &[f64], over: f64) -> f64 {
        quotient(terms.iter().fold([0.0; 2], |sum, &term| add(sum, term)), over)
    }

    #[test]
    fn a_sum_keeps_its_digits_at_both_ends_of_the_range() {
        assert_eq!(mean(&[1e16, 1.0, 1.0, -1e16], 1.0), 2.0);
        assert_eq!(mean(&[1e308, 1e308, -1e308], 1.0), 1e308);
        assert_eq!(mean(&[1e308, 1e308], 1.0), f64::INFINITY);
        for value in [0.1, 1.7e308, 3e-305, 5e-324] {
            assert_eq!(mean(&[value; 5000], 5000.0), value);
        }
    }
}
