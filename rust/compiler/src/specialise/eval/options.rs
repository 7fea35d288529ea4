//! Keeps a twin to the options that it was written for.
//!
//! R's functions differ in what they make of `na.rm = NA` or of two values for a flag, so R computes an element that
//! makes such a call. What an option is, its default shows, and the tags `@single` and `@open` say the rest.

use gpuapply_syntax::{Expr, ExprKind, Param};

use super::Evaluator;
use super::arguments::Matched;
use super::usage::call_to;
use crate::ir::Op;
use crate::prelude::{self, Traits};
use crate::specialise::flow::Flow;
use crate::specialise::import::bare_name;
use crate::specialise::value::{Closure, Type, Value, Vector};

/// The twins of the distributions take any value for these, as R does.
const LENIENT_FLAGS: [&str; 3] = ["log", "lower.tail", "log.p"];

#[derive(Clone, Copy, PartialEq)]
enum OptionKind {
    Flag,
    Text,
    Single,
}

impl OptionKind {
    fn of(param: &Param, traits: &Traits) -> Option<OptionKind> {
        let name = &*param.name;
        let is_text = |expr: &Expr| matches!(expr.kind, ExprKind::String(_));
        let lists_texts = |expr: &Expr| Some(is_text(call_to(expr, "c")?.args.first()?.value.as_ref()?));
        match &param.default {
            _ if traits.open.contains(&name) || LENIENT_FLAGS.contains(&name) => None,
            _ if traits.single.contains(&name) => Some(OptionKind::Single),
            Some(default) if matches!(default.kind, ExprKind::Logical(Some(_))) => Some(OptionKind::Flag),
            Some(default) if is_text(default) || lists_texts(default) == Some(true) => Some(OptionKind::Text),
            _ => None,
        }
    }

    fn wanted(self) -> &'static str {
        match self {
            OptionKind::Flag => "TRUE or FALSE",
            OptionKind::Text => "text",
            OptionKind::Single => "one plain value",
        }
    }

    fn takes_type_of(self, given: &Vector) -> bool {
        match self {
            // Some take `FALSE` or a list in place of their text.
            OptionKind::Text => given.ty >= Type::Character || given.ty == Type::Logical,
            // Some flags have a third value, as in `simplify = "array"`.
            _ => {
                !matches!(given.ty, Type::List | Type::Complex)
                    && given.attribute("class").or(given.attribute("dim")).is_none()
            }
        }
    }
}

/// A list of choices takes `NULL` for its first, but no single option has a meaning for it.
fn is_odd_as_null(param: &Param, traits: &Traits) -> bool {
    let is_single = |default: &Expr| {
        matches!(
            default.kind,
            ExprKind::Logical(Some(_)) | ExprKind::String(_) | ExprKind::Double(_) | ExprKind::Integer(_)
        )
    };
    let is_nullable = param.default.as_ref().is_some_and(|default| matches!(default.kind, ExprKind::Null));
    !is_nullable && (traits.single.contains(&&*param.name) || param.default.as_ref().is_some_and(is_single))
}

pub(super) fn is_option(twin: &Closure, formal: &str) -> bool {
    let traits = prelude::traits(&twin.source.name).filter(|_| prelude::is_public(&twin.source.name));
    let param = twin.function.params.iter().find(|param| &*param.name == formal);
    param.zip(traits).is_some_and(|(param, traits)| OptionKind::of(param, traits).is_some())
}

impl Evaluator<'_, '_> {
    pub(super) fn check_options(&mut self, twin: &Closure, traits: &Traits, matched: &Matched) -> Flow<()> {
        for (param, arg) in twin.function.params.iter().zip(&matched.formals) {
            if arg.as_ref().is_some_and(|arg| arg.value == Value::Null) && is_odd_as_null(param, traits) {
                return self.leave(&format!("`{}` of `{}` was NULL", param.name, bare_name(&twin.source.name)));
            }
            let given = arg.as_ref().and_then(|arg| arg.value.as_vector());
            if let Some((given, kind)) = given.zip(OptionKind::of(param, traits)) {
                let event = format!("`{}` of `{}` was not {}", param.name, bare_name(&twin.source.name), kind.wanted());
                self.check_option(kind, given, &event)?;
            }
        }
        Ok(())
    }

    fn check_option(&mut self, kind: OptionKind, given: &Vector, event: &str) -> Flow<()> {
        let has_wrong_type = self.ir().bool(!kind.takes_type_of(given));
        self.leave_if(has_wrong_type, event)?;
        if kind == OptionKind::Text {
            return Ok(());
        }
        let has_wrong_length = self.ir().is_not(given.length, 1);
        self.leave_if(has_wrong_length, event)?;
        if kind == OptionKind::Single || given.ty == Type::Character {
            return Ok(());
        }
        let cell = self.cell_at(given, 0);
        let is_neither = if given.ty == Type::Logical {
            self.is_na(cell, Type::Logical)
        } else {
            let (is_false, is_true) = (self.ir().with(Op::Equal, cell, 0), self.ir().with(Op::Equal, cell, 1));
            let is_either = self.ir().or(is_false, is_true);
            self.ir().not(is_either)
        };
        self.leave_if(is_neither, event)
    }
}
