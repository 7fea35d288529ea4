//! The calls of native code in R's own functions, where the prelude has what that code does.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call};

use crate::prelude;
use crate::specialise::codegen::Branches;
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::dispatch::Caller;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::twins::with_classes_shown;
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Origin, Value};

pub const TABLE: Table =
    &[("base::.Internal", "@acts", Special(internal)), ("base::.Call base::.External", "@acts", Special(foreign))];

fn internal(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [inner] = this.operands(call)?;
    let Some(inner) = inner.as_call() else { return this.fail("invalid .Internal() argument") };
    native(this, call, &format!(".internal_{}", inner.callee.as_symbol().unwrap_or_default()), &inner.args, frame)
}

fn foreign(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let routine = call.args.first().and_then(|arg| arg.value.as_ref()?.as_symbol()).unwrap_or_default();
    let name = match &this.frames[frame].source.origin {
        Origin::Package(package) => format!(".{package}_{routine}"),
        _ => String::new(),
    };
    native(this, call, &name, call.args.get(1..).unwrap_or_default(), frame)
}

fn native(this: &mut Evaluator, call: &Call, name: &str, written: &[Written], frame: FrameId) -> Flow<Value> {
    if !prelude::defines(name) {
        let form = call.callee.as_symbol().unwrap_or(".Call");
        let reason =
            format!("`{form}` runs compiled code that exists only on the host, which cannot be done on a device.");
        return this.refuse_for_good(reason, "Write this step in R, or compute it before the call.");
    }
    let mut args = this.arguments(written, frame, false)?;
    args.iter_mut().try_for_each(|arg| this.evaluate(arg))?;
    let values: Vec<Value> = args.iter().map(|arg| arg.value.clone()).collect();
    this.split_all(&values, &mut |this, values| {
        args.iter_mut().zip(values).for_each(|(arg, value)| arg.value = value.clone());
        // Native code does not dispatch.
        this.hide_classes(args.iter_mut(), &|_| true);
        let value = this.call_default(name, args.clone(), Caller { frame, is_prelude: true }, None)?;
        Ok(with_classes_shown(&value))
    })
}
