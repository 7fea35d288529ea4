//! How compiling an expression can end, other than with a value.

use crate::refusal::Problem;

#[derive(Debug)]
pub enum Stop {
    /// The code that was emitted jumps away or ends the element.
    Diverged,
    Refused(Box<Obstacle>),
    /// The innermost trial should be taken back, since another way is better.
    Declined,
    /// Something was learned that the code so far did not allow for.
    Restart,
}

/// A refusal on its way out, with what decides whether another way is worth trying.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub problem: Problem,
    /// How many expressions outside the prelude were open.
    pub depth: usize,
    /// No other way may be tried, as for an effect of the user's code, which running it once in R would not reproduce.
    pub is_final: bool,
}

pub type Flow<T> = Result<T, Stop>;

/// `None` if the code never reaches its end.
pub fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(stop) => Err(stop),
    }
}
