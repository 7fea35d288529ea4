//! What calls have in common when they differ only by an edited number or by the size of an input.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{Answer, Guards, Question};

pub struct Likeness {
    /// Stands for the text of the functions without their numbers.
    pub skeleton: u64,
    /// Those numbers, and the sizes of the inputs. A size that is not compiled in is infinite.
    pub numbers: Vec<f64>,
}

impl Guards {
    pub fn likeness(&self) -> Likeness {
        let (mut hasher, mut numbers) = (FxHasher::default(), Vec::new());
        let is_numeral = |c: char| c.is_ascii_digit() || c == '.';
        for asked in &self.asked {
            match asked {
                (_, Answer::Source(text)) => {
                    text.split(is_numeral).filter(|words| !words.is_empty()).for_each(|words| words.hash(&mut hasher));
                    numbers.extend(text.split(|c| !is_numeral(c)).filter_map(|numeral| numeral.parse::<f64>().ok()));
                }
                (Question::Size(..), Answer::Exactly(size)) => numbers.push(*size as f64),
                (Question::Size(..), _) => numbers.push(f64::INFINITY),
                _ => {}
            }
        }
        numbers.len().hash(&mut hasher);
        Likeness { skeleton: hasher.finish(), numbers }
    }
}
