//! The last step of `.reduce`, in which the parts of a run come together.

use extendr_api::prelude::*;
use gpuapply::Reduction;
use gpuapply::embed::Tally;

use crate::failure::answer;
use crate::request::numbers;
use crate::sexp::Sexp;

/// Combines `count` results of `width` cells. Some are in `tallies`, and the others lie end to end in `values`.
#[extendr]
fn reduce_totals(how: &str, tallies: Robj, values: Robj, width: f64, count: f64) -> Robj {
    answer(|| {
        let reduction = match how {
            "sum" => Reduction::Sum,
            "mean" => Reduction::Mean,
            "min" => Reduction::Min,
            _ => Reduction::Max,
        };
        let (width, mut cells) = (width as usize, vec![Tally::default(); width as usize]);
        for (at, own) in numbers(Sexp::from(&tallies)).chunks(Tally::WORDS).enumerate() {
            cells[at % width].merge(&Tally::from_numbers(own));
        }
        numbers(Sexp::from(&values)).into_iter().enumerate().for_each(|(at, value)| cells[at % width].add(value));
        Ok(cells.iter().map(|cell| cell.value(reduction, count as usize)).collect::<Vec<_>>().into())
    })
}

extendr_module! {
    mod totals;
    fn reduce_totals;
}
