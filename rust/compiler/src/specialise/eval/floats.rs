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

fn is_text(code: &Expr, wanted: &str) -> bool {
    matches!(&code.kind, ExprKind::String(Some(text)) if &**text == wanted)
}

impl Evaluator<'_, '_> {
    pub(super) fn check_suits_floats(&mut self, closure: &Closure, args: &[Arg]) -> Flow<()> {
        let (Scope::Host(node), true) = (closure.scope, self.vars().are_single()) else { return Ok(()) };
        let Some(home) = self.importer.home(node) else { return Ok(()) };
        let name = home.name.as_deref().unwrap_or_default().trim_end_matches(".default");
        let mut lists = DIFFERENCES.iter().filter(|(package, _)| *package == home.package);
        let is_listed = lists.any(|(_, names)| names.split(' ').any(|listed| listed == name));
        // A complex step subtracts nothing.
        if !is_listed || args.iter().any(|arg| arg.code.as_ref().is_some_and(|(code, _)| is_text(code, "complex"))) {
            return Ok(());
        }
        self.refuse(
            format!("`{}::{name}` takes differences, which keep few digits or none in single precision.", home.package),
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
