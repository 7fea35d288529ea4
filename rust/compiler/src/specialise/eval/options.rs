//! Keeps a twin to the options that it was written for.
//!
//! R's functions differ in what they make of `na.rm = NA` or of two values for a flag, so such a call goes to R's source
//! or to R. What an option is, its default shows, and the tags `@single` and `@open` say the rest.

use gpuapply_syntax::{Expr, ExprKind, Param};

use super::Evaluator;
use super::arguments::Matched;
use super::usage::call_to;
use crate::ir::{Op, Var};
use crate::prelude::{self, Traits};
use crate::specialise::flow::Flow;
use crate::specialise::import::bare_name;
use crate::specialise::value::{Closure, Type, Vector};

#[derive(Clone, Copy)]
enum OptionKind {
    Flag,
    Text,
    Single,
}

impl OptionKind {
    fn of(param: &Param, traits: &Traits) -> Option<OptionKind> {
        let is_text = |expr: &Expr| matches!(expr.kind, ExprKind::String(_));
        let first_choice = |expr: &Expr| call_to(expr, "c")?.args.first()?.value.clone();
        match &param.default {
            _ if traits.open.contains(&&*param.name) => None,
            _ if traits.single.contains(&&*param.name) => Some(OptionKind::Single),
            Some(default) if matches!(default.kind, ExprKind::Logical(Some(_))) => Some(OptionKind::Flag),
            Some(default) if is_text(default) || first_choice(default).as_ref().is_some_and(is_text) => {
                Some(OptionKind::Text)
            }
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
}

pub(super) fn is_option(twin: &Closure, formal: &str) -> bool {
    let traits = prelude::traits(&twin.source.name).filter(|_| prelude::is_public(&twin.source.name));
    let param = twin.function.params.iter().find(|param| &*param.name == formal);
    param.zip(traits).is_some_and(|(param, traits)| OptionKind::of(param, traits).is_some())
}

impl Evaluator<'_, '_> {
    /// An option that is odd for every element is refused, and one that is odd for some leaves those to R.
    pub(super) fn check_options(&mut self, twin: &Closure, traits: &Traits, matched: &Matched) -> Flow<()> {
        for (param, arg) in twin.function.params.iter().zip(&matched.formals) {
            let Some(given) = arg.as_ref().and_then(|arg| arg.value.as_vector()) else { continue };
            let Some(kind) = OptionKind::of(param, traits) else { continue };
            let name = || format!("`{}` of `{}`", param.name, bare_name(&twin.source.name));
            let mut require = |this: &mut Self, is_odd: Var| match this.known_bool(is_odd) {
                Some(false) => Ok(()),
                Some(true) => this.refuse(format!("{} can be compiled only as {}.", name(), kind.wanted()), None),
                None => this.leave_if(is_odd, &format!("{} was not {}", name(), kind.wanted())),
            };
            self.check_option(kind, given, &mut require)?;
        }
        Ok(())
    }

    fn check_option(
        &mut self,
        kind: OptionKind,
        given: &Vector,
        require: &mut dyn FnMut(&mut Self, Var) -> Flow<()>,
    ) -> Flow<()> {
        let is_plain = given.attribute("class").is_none();
        let has_right_type = match kind {
            // Some take `FALSE` or a list in place of their text.
            OptionKind::Text => given.ty >= Type::Character || given.ty == Type::Logical,
            // Some flags have a third value, as in `simplify = "array"`.
            OptionKind::Flag | OptionKind::Single => is_plain && given.ty != Type::List && given.ty != Type::Complex,
        };
        let has_wrong_type = self.ir().bool(!has_right_type);
        require(self, has_wrong_type)?;
        if matches!(kind, OptionKind::Text) {
            return Ok(());
        }
        let has_wrong_length = self.ir().is_not(given.length, 1);
        require(self, has_wrong_length)?;
        if matches!(kind, OptionKind::Flag) && given.ty != Type::Character {
            let cell = self.cell_at(given, 0);
            let is_neither = if given.ty == Type::Logical {
                self.is_na(cell, Type::Logical)
            } else {
                let (is_false, is_true) = (self.ir().with(Op::Equal, cell, 0), self.ir().with(Op::Equal, cell, 1));
                let is_either = self.ir().or(is_false, is_true);
                self.ir().not(is_either)
            };
            require(self, is_neither)?;
        }
        Ok(())
    }
}
