//! The functions that are written in Rust. Everything else is in the prelude, on top of these.

mod arithmetic;
mod assignment;
mod attributes;
mod combine;
mod control;
mod folds;
mod formula;
mod labels;
mod language;
mod lists;
mod logic;
mod maths;
mod paste;
mod primitives;
mod product;
mod ranges;
mod recycling;
mod scopes;
mod signals;
mod stores;
mod subassign;
mod subassign_item;
mod subscripts;
mod subset;
mod tabulate;
mod text;
mod types;
mod unlist;

use std::rc::Rc;
use std::sync::LazyLock;

use gpuapply_syntax::{Call, Expr};
use rustc_hash::FxHashMap;

use super::arguments::{Matched, match_arguments};
use super::frames::FrameId;
use super::value::{Arg, Value};
use super::{Flow, Specialiser};
use crate::prelude;

/// Gets the call as written, its frame, and whether its value is used.
type Special = fn(&mut Specialiser<'_, '_>, &Rc<Call>, FrameId, bool) -> Flow<Value>;
type Strict = fn(&mut Specialiser<'_, '_>, &Invocation) -> Flow<Value>;

#[derive(Clone, Copy, Debug)]
pub enum Run {
    Special(Special),
    /// Runs once for each combination of the alternatives of its arguments.
    Split(Strict),
    /// Takes unions as they are.
    Whole(Strict),
}

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    topic: &'static str,
    formals: Vec<&'static str>,
    pub run: Run,
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Builtin) -> bool {
        self.name == other.name
    }
}

/// Names and formals, each separated by spaces, and the code that they share.
type Table = &'static [(&'static str, &'static str, Run)];

const TABLES: &[(&str, Table)] = &[
    ("control", control::TABLE),
    ("control", assignment::TABLE),
    ("control", signals::TABLE),
    ("functions", language::TABLE),
    ("functions", formula::TABLE),
    ("operators", arithmetic::TABLE),
    ("operators", logic::TABLE),
    ("operators", product::TABLE),
    ("elementary", maths::TABLE),
    ("subscripts", subset::TABLE),
    ("subscripts", subassign::TABLE),
    ("subscripts", subassign_item::TABLE),
    ("vectors", combine::TABLE),
    ("vectors", unlist::TABLE),
    ("vectors", ranges::TABLE),
    ("lists", lists::TABLE),
    ("attributes", attributes::TABLE),
    ("types", types::TABLE),
    ("text", text::TABLE),
    ("text", paste::TABLE),
    ("functions", scopes::TABLE),
    ("private", tabulate::TABLE),
    ("private", primitives::TABLE),
    ("private", folds::TABLE),
    ("private", labels::TABLE),
];

static BUILTINS: LazyLock<FxHashMap<&'static str, Builtin>> = LazyLock::new(|| {
    let mut builtins = FxHashMap::default();
    for &(topic, table) in TABLES {
        for &(names, formals, run) in table {
            for name in names.split(' ') {
                builtins.insert(name, Builtin { name, topic, formals: formals.split_whitespace().collect(), run });
            }
        }
    }
    builtins
});

pub fn find_builtin(name: &str) -> Option<&'static Builtin> {
    BUILTINS.get(name)
}

/// The names and topics of those that users can call.
pub fn builtin_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_public = |name: &str| name == "...length" || !name.starts_with(['.', '#']);
    BUILTINS.values().filter(move |builtin| is_public(builtin.name)).map(|builtin| (builtin.name, builtin.topic))
}

/// A call of a strict built-in. Indexing gives a formal's value, which is `Missing` if there is none.
pub struct Invocation {
    pub name: &'static str,
    formals: Vec<Value>,
    pub dots: Vec<Arg>,
    pub frame: FrameId,
}

impl std::ops::Index<usize> for Invocation {
    type Output = Value;

    fn index(&self, formal: usize) -> &Value {
        &self.formals[formal]
    }
}

const OPERATORS: [&str; 16] = ["+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "!"];
const DISPATCHED: [&str; 10] = ["is.na", "[", "[[", "$", "[<-", "[[<-", "$<-", "dim", "dimnames", "as.character"];

impl Specialiser<'_, '_> {
    pub fn call_builtin(&mut self, builtin: &'static Builtin, mut args: Vec<Arg>, frame: FrameId) -> Flow<Value> {
        let (Run::Split(run) | Run::Whole(run)) = builtin.run else {
            return self.refuse(format!("`{}` can only be compiled where it is called directly.", builtin.name), None);
        };
        args.iter_mut().try_for_each(|arg| self.evaluate(arg))?;
        // The last argument of `[<-` and its kin is the value, whatever its name.
        if builtin.formals.ends_with(&["...", "value"])
            && args.iter().all(|arg| arg.name.as_deref() != Some("value"))
            && let [_, .., last] = &mut args[..]
        {
            last.name = Some("value".into());
        }
        let matched = match match_arguments(&builtin.formals, args) {
            Ok(matched) => matched,
            Err(mismatch) => return self.mismatch(mismatch, Some(builtin.name)),
        };
        let invoke = |this: &mut Self, values: &[Value]| {
            let Matched { dots, .. } = matched.with_values(values);
            let call =
                Invocation { name: builtin.name, formals: values[..builtin.formals.len()].to_vec(), dots, frame };
            this.check_dispatch(builtin.name, values, frame)?;
            this.call_method(builtin, &call)?.map_or_else(|| run(this, &call), Ok)
        };
        let mut values = matched.values();
        self.see_through_classes(builtin.name, &mut values)?;
        if matches!(builtin.run, Run::Whole(_)) {
            invoke(self, &values)
        } else {
            self.split_all(&values, &mut { invoke })
        }
    }

    /// Calls the prelude's method, if an operand has a class for which there is one.
    fn call_method(&mut self, builtin: &Builtin, call: &Invocation) -> Flow<Option<Value>> {
        let is_operator = OPERATORS.contains(&call.name);
        if !is_operator && !DISPATCHED.contains(&call.name) {
            return Ok(None);
        }
        let operands = call.formals.iter().take(1 + usize::from(is_operator)).filter_map(Value::as_vector);
        let generic = if is_operator { "Ops" } else { call.name };
        let methods = operands.flat_map(|operand| self.classes(operand)).map(|class| format!("{generic}.{class}"));
        let method = match methods.collect::<Vec<_>>().into_iter().find(|method| prelude::defines(method)) {
            None => return Ok(None),
            Some(method) if method == "[.data.frame" && call.dots.len() == 1 => ".frame_columns".into(),
            Some(method) if method == "[<-.data.frame" && call.dots.len() == 1 => ".frame_replace_columns".into(),
            Some(method) => method,
        };
        let mut args = Vec::new();
        for (&formal, value) in builtin.formals.iter().zip(&call.formals) {
            match formal {
                "..." => args.extend(call.dots.iter().cloned()),
                _ if *value == Value::Missing => {}
                "drop" | "exact" | "value" => args.push(Arg::named(formal, value.clone())),
                _ => args.push(Arg::of(value.clone())),
            }
        }
        if is_operator {
            args.push(Arg::named("op", self.text(call.name)));
        }
        let method = self.library(&method)?.unwrap_or_else(|| self.unsupported_function(&method));
        let frame = self.library_frame();
        self.call(&method, args, frame).map(Some)
    }

    /// The expressions of a call that must have exactly `N` arguments.
    fn operands<'c, const N: usize>(&mut self, call: &'c Call) -> Flow<[&'c Expr; N]> {
        let given: Vec<&Expr> = call.args.iter().filter_map(|arg| arg.value.as_ref()).collect();
        given.try_into().or_else(|_| self.refuse("This call cannot be compiled with these arguments.", None))
    }

    /// The arguments of a special function, matched but not evaluated.
    fn match_lazily(&mut self, call: &Call, frame: FrameId, formals: &[&str]) -> Flow<Matched> {
        let name = call.callee.as_symbol().map_or("the function", |name| name);
        let args = self.arguments(&call.args, frame, false)?;
        match_arguments(formals, args).or_else(|mismatch| self.mismatch(mismatch, Some(name)))
    }

    /// The value of an argument from `match_lazily`.
    fn value_of(&mut self, arg: Option<&Arg>) -> Flow<Value> {
        let Some(mut arg) = arg.cloned() else { return Ok(Value::Missing) };
        self.evaluate(&mut arg)?;
        Ok(arg.value)
    }
}
