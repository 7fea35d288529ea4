//! The first of the calls that elements made for their output.

use crate::job::{Saying, Session};
use crate::notes::{Notes, codes_read};

/// One more than R/output.R replays, so that it can tell when there were too many.
const MOST_KEPT: usize = 10_001;

/// In order.
#[derive(Default)]
pub struct Transcript(Vec<Saying>);

impl Transcript {
    /// Reads a launch's list, whose last entry is before `last` in the pool. `element_of` gives nothing for an item that
    /// will run again. Returns the elements whose output holds text that cannot be made.
    pub fn hear(
        &mut self,
        (pool, mut last): (&[i32], usize),
        element_of: impl Fn(usize) -> Option<usize>,
        notes: &mut Notes,
        session: &mut dyn Session,
    ) -> Vec<usize> {
        let (mut entries, limit) = (Vec::new(), self.0.get(MOST_KEPT - 1).map_or(usize::MAX, |last| last.element));
        while last > 0 {
            let (at, entry) = (last, &pool[last - 1..]);
            entries.extend(element_of(entry[1] as usize).filter(|&it| it < limit).map(|it| (it, at, entry[2])));
            last = entry[0] as usize;
        }
        entries.sort_unstable();
        entries.truncate(MOST_KEPT);
        notes.word(codes_read(|text| entries.iter().for_each(|entry| drop(notes.call(entry.2, text)))), session);
        let mut unworded = Vec::new();
        for (element, _, code) in entries {
            match notes.call(code, &|code| notes.text(code)) {
                Some((wording, arguments)) => {
                    self.0.push(Saying { element, function: wording.function.clone(), arguments })
                }
                None => unworded.push(element),
            }
        }
        self.0.sort_by_key(|saying| saying.element);
        self.0.truncate(MOST_KEPT);
        unworded.dedup();
        unworded
    }

    pub fn up_to(&mut self, element: usize) -> Vec<Saying> {
        self.0.drain(..).take_while(|saying| saying.element <= element).collect()
    }
}
