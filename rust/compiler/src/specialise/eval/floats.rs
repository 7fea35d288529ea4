//! What the source of packages takes for granted about doubles, and is not so in single precision.

use gpuapply_syntax::{Call, Expr, ExprKind};

use super::Evaluator;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Closure, FrameId, Origin, Scope, Value};

/// By package, the functions that take differences over steps which are chosen for doubles.
const DIFFERENCES: &[(&str, &str)] = &[
    ("numDeriv", "genD grad hessian jacobian"),
    ("pracma", "fderiv grad hessdiag hessian hessvec jacobian laplacian numderiv numdiff taylor"),
];

/// Whether the function, named with its package, magnifies the last digits of what it is given.
pub(super) fn takes_differences(name: &str) -> bool {
    let Some((package, name)) = name.split_once("::") else { return false };
    DIFFERENCES.iter().any(|(own, names)| *own == package && names.split(' ').any(|listed| listed == name))
}

fn is_text(code: &Expr, wanted: &str) -> bool {
    matches!(&code.kind, ExprKind::String(Some(text)) if &**text == wanted)
}

impl Evaluator<'_, '_> {
    pub(super) fn check_suits_floats(&mut self, closure: &Closure, args: &[Arg]) -> Flow<()> {
        let (Scope::Host(node), true) = (closure.scope, self.vars().are_single()) else { return Ok(()) };
        let Some(home) = self.importer.home(node) else { return Ok(()) };
        let name = home.name.as_deref().unwrap_or_default().trim_end_matches(".default");
        let name = format!("{}::{name}", home.package);
        // A complex step subtracts nothing.
        let is_complex = args.iter().any(|arg| arg.code.as_ref().is_some_and(|(code, _)| is_text(code, "complex")));
        if !takes_differences(&name) || is_complex {
            return Ok(());
        }
        self.refuse(
            format!("`{name}` takes differences, which keep few digits or none in single precision."),
            Some("Use gpuGrad(), gpuJacobian() or gpuHessian()."),
        )
    }

    /// The value of a package's `getOption("ts.eps")`, where that would be finer than floats can tell times apart.
    pub(super) fn tolerance_for_floats(&mut self, name: &str, call: &Call, frame: FrameId) -> Flow<Option<Value>> {
        let option = call.args.first().and_then(|arg| arg.value.as_ref());
        let is_asked = name == "getOption" && option.is_some_and(|code| is_text(code, "ts.eps"));
        if is_asked && self.vars().are_single() && self.frames[frame].source.origin != Origin::User {
            return self.call_library(".series_float_tolerance", Vec::new()).map(Some);
        }
        Ok(None)
    }
}
