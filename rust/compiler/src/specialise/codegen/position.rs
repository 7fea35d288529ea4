//! Where in the R code the kernel has got to, which refusals and checks point at, and how much work that has taken.

use std::hash::{BuildHasher, Hash};

use gpuapply_syntax::Span;
use rustc_hash::FxBuildHasher;

use super::{Codegen, Emitter};
use crate::Assumption;
use crate::ir::Var;
use crate::refusal::{Location, Problem};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Origin, Place};

/// The deepest nesting of calls, counting those inside the functions that are inlined.
const DEEPEST: usize = 700;

const MOST_STEPS: usize = 4_000_000;
/// Trials that are taken back count too.
pub(super) const MOST_VARIABLES: Var = Var(3_000_000);

#[derive(Default)]
pub(super) struct Position {
    /// The innermost expression being evaluated, and the innermost one in the user's own code.
    here: Span,
    user: Option<Place>,
    depth: usize,
    steps: usize,
}

pub trait Positions: Emitter {
    /// Runs `body` as the code at `place`.
    fn at<T>(&mut self, place: Place, body: impl FnOnce(&mut Self) -> T) -> T {
        let position = &mut self.code().position;
        let outer = std::mem::replace(&mut position.here, place.span);
        let outer_user = (place.source.origin == Origin::User).then(|| position.user.replace(place));
        position.depth += 1;
        let result = body(self);
        let position = &mut self.code().position;
        position.depth -= 1;
        position.here = outer;
        if let Some(outer_user) = outer_user {
            position.user = outer_user;
        }
        result
    }
}

impl<E: Emitter> Positions for E {}

impl Codegen {
    pub fn here(&self) -> Span {
        self.position.here
    }

    pub(super) fn location(&self) -> Option<Location> {
        self.position.user.as_ref().map(Place::location)
    }

    pub fn refuse<T>(&self, reason: impl Into<String>, hint: Option<&str>) -> Flow<T> {
        let problem = Problem { reason: reason.into(), hint: hint.map(Into::into), location: self.location() };
        Err(Stop::Refused(Box::new(problem)))
    }

    /// Names an assumption made at this place in a way that holds from one compilation to the next.
    pub fn assumption(&self, about: impl Hash) -> Assumption {
        let user = self.position.user.as_ref().map(|place| (&place.source.name, place.span));
        Assumption(FxBuildHasher.hash_one((user, self.position.here, about)))
    }

    pub fn count_step(&mut self) {
        self.position.steps += 1;
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.position.steps > MOST_STEPS || self.ir.vars.watermark() > MOST_VARIABLES
    }

    /// Refuses a function that has taken too much work to compile.
    pub fn check_effort(&self) -> Flow<()> {
        match self.position.depth > DEEPEST {
            true => self.refuse_as("nested too deeply"),
            false if self.is_exhausted() => self.refuse_as("too large"),
            false => Ok(()),
        }
    }

    pub(super) fn refuse_as<T>(&self, quality: &str) -> Flow<T> {
        self.refuse(format!("With every call inlined, the function is {quality} to compile."), None)
    }
}
