//! Where in the R code the kernel has got to, which refusals and checks point at, and how much work that has taken.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use gpuapply_syntax::Span;
use rustc_hash::FxBuildHasher;

use super::{Codegen, Emitter};
use crate::ir::Var;
use crate::refusal::{Location, Problem};
use crate::site::Assumption;
use crate::specialise::flow::{Flow, Obstacle, Stop};
use crate::specialise::value::{BindingId, Data, Origin, Place, Source, Value};

/// The deepest nesting of calls, counting those inside the functions that are inlined.
const DEEPEST: usize = 700;

const MOST_STEPS: usize = 4_000_000;
/// Trials that are taken back count too.
pub(super) const MOST_VARIABLES: Var = Var(3_000_000);

pub const CALL_IT_OUTSIDE: &str =
    "Call it outside the function and pass in the result, or write it with those in gpuFunctions().";

#[derive(Default)]
pub(super) struct Position {
    /// The innermost expression being evaluated, and the innermost one in the user's own code.
    here: Span,
    user: Option<Place>,
    /// The package's function through which the user's code led here.
    through: Option<Rc<Source>>,
    depth: usize,
    depth_outside_prelude: usize,
    steps: usize,
}

pub trait Positions: Emitter {
    /// Runs `body` as the code at `place`.
    fn at<T>(&mut self, place: Place, body: impl FnOnce(&mut Self) -> T) -> T {
        let (Codegen { position, ir, .. }, source) = (self.code(), &place.source);
        let provenance = &mut ir.vars.provenance;
        let outer_spot = provenance.here;
        if source.origin == Origin::User && (place.span.start as usize) < source.text.len() {
            provenance.here = Some(provenance.spot(&source.name, &source.text, place.span.start));
        }
        let outer = std::mem::replace(&mut position.here, place.span);
        let is_outside = usize::from(!place.source.is_prelude());
        let outer_blame = match place.source.origin {
            Origin::User => Some((position.user.replace(place), position.through.take())),
            Origin::Package(_) if position.through.is_none() => {
                Some((position.user.clone(), position.through.replace(place.source)))
            }
            _ => None,
        };
        position.depth += 1;
        position.depth_outside_prelude += is_outside;
        let result = body(self);
        self.code().ir.vars.provenance.here = outer_spot;
        let position = &mut self.code().position;
        position.depth -= 1;
        position.depth_outside_prelude -= is_outside;
        position.here = outer;
        if let Some(blame) = outer_blame {
            (position.user, position.through) = blame;
        }
        result
    }
}

impl<E: Emitter> Positions for E {}

impl Codegen {
    pub fn here(&self) -> Span {
        self.position.here
    }

    pub fn name_after(&mut self, value: &Value, binding: BindingId) {
        if let Some((name, is_users)) = self.bindings.name_of(binding).cloned() {
            self.name_cells(value, &name, is_users);
        }
    }

    /// Notes what R calls the variables that hold a value's cells.
    pub fn name_cells(&mut self, value: &Value, name: &str, is_users: bool) {
        let cells = match value.as_vector().map(|vector| &vector.data) {
            Some(Data::Items(items)) => &items[..],
            Some(Data::Array(array)) => std::slice::from_ref(array),
            _ => &[],
        };
        cells.iter().for_each(|&cell| self.ir.vars.provenance.name(cell, name, is_users));
    }

    pub(super) fn location(&self) -> Option<Location> {
        self.position.user.as_ref().map(Place::location)
    }

    pub fn refuse<T>(&self, reason: impl Into<String>, hint: Option<&str>) -> Flow<T> {
        Err(Stop::Refused(self.obstacle(reason.into(), hint)))
    }

    /// Refuses code that is not to be compiled from R's source, or computed by R, instead.
    pub fn refuse_for_good<T>(&self, reason: String, hint: &str) -> Flow<T> {
        let obstacle = self.obstacle(reason, Some(hint));
        Err(Stop::Refused(Box::new(Obstacle { is_final: self.is_in_users_code(), ..*obstacle })))
    }

    fn obstacle(&self, reason: String, hint: Option<&str>) -> Box<Obstacle> {
        // Advice on how to rewrite a package's code would be of no use.
        let (reason, hint) = match &self.position.through {
            Some(function) => (
                format!("`{}` cannot be compiled for this call. Inside it: {reason}", function.name),
                Some(CALL_IT_OUTSIDE),
            ),
            None => (reason, hint),
        };
        let problem = Problem { reason, hint: hint.map(Into::into), location: self.location() };
        Box::new(Obstacle { problem, depth: self.position.depth_outside_prelude, is_final: false })
    }

    /// Whether no package's code lies between the user's and this place.
    pub fn is_in_users_code(&self) -> bool {
        self.position.through.is_none()
    }

    /// Whether the refusal points at the same place in the user's code as one made here would.
    pub fn points_here(&self, obstacle: &Obstacle) -> bool {
        obstacle.problem.location == self.location()
    }

    /// Whether it was the library itself that refused the call being compiled, and no code that the call led to.
    pub fn arose_here(&self, obstacle: &Obstacle) -> bool {
        obstacle.depth == self.position.depth_outside_prelude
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
