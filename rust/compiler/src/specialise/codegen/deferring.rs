//! Paths that cannot be compiled but that no element may take: the odd cases in a package's code, and the forms that
//! a value might have. Once the function has been refused as it stands, each such refusal waits for an element.

use super::trial::{Trials, Tried};
use super::{Codegen, Emitter, Mode};
use crate::specialise::flow::{Flow, Obstacle, Stop};
use crate::specialise::value::Value;

#[derive(Default)]
pub(super) struct Deferrals {
    is_on: bool,
    /// Whether a refusal has come through such a path.
    could_help: bool,
    deferred: Vec<Obstacle>,
}

impl Deferrals {
    pub fn restarted(self) -> Deferrals {
        Deferrals { is_on: self.is_on, ..Deferrals::default() }
    }
}

impl Codegen {
    /// Whether it is worth starting again, now with refusals deferred.
    pub fn start_deferring(&mut self) -> bool {
        let helps = self.deferrals.could_help && !self.deferrals.is_on && !self.is_exhausted();
        self.deferrals.is_on |= helps;
        helps
    }
}

pub trait Defers: Emitter {
    /// Runs code that chooses among paths with `optional_path`. It is refused if none of them leads anywhere.
    fn among_paths(&mut self, choose: impl FnOnce(&mut Self) -> Flow<Value>) -> Flow<Value> {
        let (taken, known) = (self.code().exits.taken(), self.code().deferrals.deferred.len());
        let outcome = choose(self);
        let code = self.code();
        match (outcome, code.deferrals.deferred.drain(known..).next()) {
            (Err(Stop::Diverged), Some(first)) if !code.exits.has_left_since(taken) => {
                Err(Stop::Refused(Box::new(first)))
            }
            (outcome, _) => outcome,
        }
    }

    fn optional_path(&mut self, path: impl FnOnce(&mut Self) -> Flow<Value>) -> Flow<Value> {
        let mode = self.code().mode;
        if !self.code().deferrals.is_on || mode.has_other_way || mode.in_routine {
            let outcome = path(self);
            self.code().deferrals.could_help |= matches!(outcome, Err(Stop::Refused(_)));
            return outcome;
        }
        match self.trial(path)? {
            Tried::Kept(value) => Ok(value),
            Tried::Declined => Err(Stop::Declined),
            Tried::Refused(obstacle) => {
                let code = self.code();
                code.deferrals.deferred.push((*obstacle).clone());
                code.refuse_when_reached(obstacle.problem)
            }
        }
    }

    /// Tries `body`, which must compile on every path, since the caller has another way.
    fn first_way<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        let mode = Mode { has_other_way: true, ..self.code().mode };
        self.in_mode(mode, |this| this.trial(body)).map(Tried::kept)
    }
}

impl<E: Emitter> Defers for E {}
