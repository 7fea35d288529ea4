//! Names the object behind a refusal inside a package's method, since the user's code may never mention it, as with a
//! column of a data frame.

use super::Evaluator;
use crate::specialise::codegen::CALL_IT_OUTSIDE;
use crate::specialise::flow::Stop;
use crate::specialise::value::Value;

const CULPRIT: &str = "The method was called for";

/// The bits of these are not those of the doubles that hold them, so `unclass()` would give rubbish.
pub(super) const INTEGER64: &str = "integer64";
pub(super) const CONVERT_INTEGER64: &str = "Convert it with as.numeric() before the call; that is exact up to 2^53.";

impl Evaluator<'_, '_> {
    /// `stop`, with what is known about the one of the `operands` that a method was chosen for.
    pub(super) fn blame_object(&self, mut stop: Stop, operands: &[Value]) -> Stop {
        let (Stop::Refused(obstacle), Some(object)) = (&mut stop, operands.iter().find(|value| value.is_object()))
        else {
            return stop;
        };
        let problem = &mut obstacle.problem;
        if problem.hint.as_deref() != Some(CALL_IT_OUTSIDE) || problem.reason.contains(CULPRIT) {
            return stop;
        }
        if let Some(name) = self.importer.name_of(object) {
            problem.reason = format!("{} {CULPRIT} `{name}`.", problem.reason);
        }
        if self.explicit_classes(object).iter().any(|class| class == INTEGER64) {
            problem.hint = Some(CONVERT_INTEGER64.into());
        }
        stop
    }
}
