//! Evaluates code among the columns of a table that is being made or changed.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, deparse};

use super::scopes::{among_frame, evaluate_among, held_by, without_code};
use crate::specialise::codegen::{ExitKind, Exits};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::Usage;
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Type, Value};

pub const TABLE: Table =
    &[(".variables_among", "", Special(variables_among)), (".tidy_value", "", Special(tidy_value))];

/// After these, the text does not tell in which order variables came to be.
const CONTROL: [&str; 7] = ["if", "for", "while", "repeat", "switch", "tryCatch", "try"];

/// Runs a lazy argument with the items of a list as variables, and gives all the variables, oldest first.
fn variables_among(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [data, name] = this.operands(call)?;
    let Value::Promise(promise) = held_by(this, name, frame)? else {
        return this.refuse("The code for `within` must be written in the call.", None);
    };
    let fields = this.eval(data, frame).and_then(|data| this.as_arguments(&data))?;
    let mut usage = Usage::of_expr(&promise.expr);
    let is_new = |name: &&_| fields.iter().all(|field| field.name.as_ref() != Some(name));
    let is_unordered = usage.assigned.iter().filter(is_new).count() > 1
        && CONTROL.iter().any(|&name| usage.mentions.contains_key(name));
    if is_unordered || usage.mentions.contains_key("return") {
        return this
            .refuse("`within` makes new columns under a condition or in a loop.", Some("Use `d$name <- value`."));
    }
    let inner = among_frame(this, fields, &promise.expr, promise.frame);
    // Every variable is read at the end, so no loop may forget one.
    usage.mentions.values_mut().for_each(|count| *count += 1);
    this.frames[inner].usage = Rc::new(usage);
    this.with_exit(ExitKind::Return, inner, &mut |this| {
        this.eval_as(&promise.expr, inner, false)?;
        let mut variables = Vec::from_iter(this.frames[inner].variables.clone());
        variables.retain(|(_, binding)| *this.bindings().get(*binding) != Value::Unbound);
        variables.sort_by_key(|(_, binding)| *binding);
        if variables.iter().any(|(_, binding)| this.bindings().may_be_unbound(*binding)) {
            return this.refuse("`within` makes a column for some elements only.", Some("Give it a value first."));
        }
        let values = variables.iter().map(|(_, binding)| this.bindings().get(*binding).clone()).collect();
        let names = this.texts(variables.iter().map(|(name, _)| Some(&**name)));
        Ok(this.list(values).with("names", Some(names)).into())
    })
}

/// Evaluates the `k`th of the dots with the items of a list as variables.
fn tidy_value(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [data, position, dots] = this.operands(call)?;
    let fields = this.eval(data, frame).and_then(|data| this.as_arguments(&data))?;
    let position = this.eval(position, frame).and_then(|position| this.single_as(&position, Type::Integer))?;
    let (Value::Dots(args), Some(position)) = (held_by(this, dots, frame)?, this.known_int(position)) else {
        return this.refuse("The columns of this table are not known until the function runs.", None);
    };
    match &args[position as usize - 1].value {
        Value::Promise(promise) if is_injected(&promise.expr) => {
            this.refuse("rlang's `!!`, `{{`, `:=` and pronouns cannot be compiled.", Some("Use plain variables."))
        }
        Value::Promise(promise) => evaluate_among(this, fields, &promise.expr, promise.frame),
        held => without_code(this, held),
    }
}

/// In plain R, these forms have other meanings.
fn is_injected(expr: &Expr) -> bool {
    let mentions = Usage::of_expr(expr).mentions;
    let text: String = deparse(expr).split_whitespace().collect();
    text.contains("!!")
        || text.contains("{{")
        || [":=", ".data", ".env"].iter().any(|&name| mentions.contains_key(name))
}
