//! Refuses the code that gpuMagic gave another meaning than R does, so that no old script changes its answer quietly.

use std::rc::Rc;

use super::Evaluator;
use super::arguments::{Matched, match_arguments};
use super::usage::Usage;
use super::views::{Sharing, VIEW_MAKERS, Write};
use crate::host::Passing;
use crate::inputs::{Node, Path};
use crate::specialise::codegen::Positions;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Opaque, Place, Source, Value};

/// What stands for `.opencl` and `.opencl_NAME`, which pasted their arguments into the kernel.
pub fn raw_opencl(name: &str) -> Option<Value> {
    (name == ".opencl" || name.starts_with(".opencl_")).then(|| {
        let reason = format!("`{name}` pastes OpenCL C into the kernel, which has no meaning in R.");
        let hint = "Write the step in R, as in `r <- sqrt(r)`, or launch a kernel of your own with .kernel().";
        Value::Opaque(Rc::new(Opaque { reason, hint: Some(hint.into()), is_function: true, code: None }))
    })
}

impl Evaluator<'_, '_> {
    /// Checks the user's function in `caller` when it calls the library's `function`.
    pub(super) fn check_views(&mut self, function: &str, caller: FrameId) -> Flow<()> {
        let user = self.frames[caller].closure.clone().filter(|user| !user.source.is_prelude());
        let Some(user) = user.filter(|_| VIEW_MAKERS.contains(&function)) else { return Ok(()) };
        let Some((read, write)) = Sharing::of(&user.function).stale_read else { return Ok(()) };
        let reason = format!(
            "`{read}` is read after `{}` has changed. In gpuMagic that changed `{read}` too, but in R subRef() and \
             t_nocpy() make copies.",
            write.name
        );
        let hint =
            "Assign to the matrix itself, as in `A[i, j] <- value`, and take `A[i, j]` or `t(A)` where you use it.";
        self.refuse_write(&user.source, &write, reason, hint)
    }

    /// gpuMagic read `subRef(A, k)` as elements on a device, but as rows in plain R.
    pub(super) fn check_view_subscripts(&mut self, function: &str, matched: &Matched) -> Flow<()> {
        let ("subRef", [Some(parent), Some(subscript), None]) = (function, &matched.formals[..]) else { return Ok(()) };
        let columns = parent.value.as_vector().and_then(|parent| parent.dim()?.get(1).copied());
        if subscript.value == Value::Missing || columns.is_none_or(|columns| self.known_int(columns) == Some(1)) {
            return Ok(());
        }
        self.refuse_for_good(
            "With one subscript, gpuMagic's subRef() picked elements of a matrix, but in R it picks rows.".into(),
            "Write `A[k]` for elements, or `A[k, , drop = FALSE]` for rows.",
        )
    }

    /// Checks that `FUN`, whose node this is, does not assign to a matrix that is on the device.
    pub(super) fn check_resident_writes(&mut self, function: &Value, node: Node) -> Flow<()> {
        let Value::Closure(function) = function else { return Ok(()) };
        if function.source.is_prelude() {
            return Ok(());
        }
        let call = self.importer.call();
        let formals: Vec<&str> = function.function.params.iter().map(|param| &*param.name).collect();
        let positions: Vec<Value> = (0..call.arguments.len()).map(|at| self.text(&at.to_string())).collect();
        let named = call.arguments.iter().zip(&positions).map(|(argument, position)| Arg {
            name: argument.name.as_deref().map(Into::into),
            ..Arg::of(position.clone())
        });
        let Ok(matched) = match_arguments(&formals, named.collect()) else { return Ok(()) };
        let usage = self.usage(&*function.function, Usage::of_function);
        for (name, write) in Sharing::of(&function.function).writes {
            let path = match formals.iter().position(|formal| **formal == *name) {
                Some(formal) => {
                    let given = matched.formals[formal].as_ref();
                    let at = given.and_then(|arg| positions.iter().position(|position| *position == arg.value));
                    at.filter(|&at| call.arguments[at].passing == Passing::Whole).map(Path::Argument)
                }
                None if usage.replaced.contains(&name) => None,
                None => Some(Path::Variable { closure: node, name: name.to_string(), functions_only: false }),
            };
            if path.and_then(|path| self.importer.find(path)).is_some_and(|node| self.importer.is_resident(node)) {
                let reason =
                    format!("This writes into the gpuMatrix `{name}`, but a function cannot change its inputs.");
                let hint = "Return the values instead, or write into a local copy under another name. \
                            .kernel() can change a gpuMatrix in place.";
                return self.refuse_write(&function.source, &write, reason, hint);
            }
        }
        Ok(())
    }

    fn refuse_write(&mut self, source: &Rc<Source>, write: &Write, reason: String, hint: &str) -> Flow<()> {
        self.at(Place { source: source.clone(), span: write.span }, |this| this.refuse_for_good(reason, hint))
    }
}
