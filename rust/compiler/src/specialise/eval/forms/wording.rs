//! The text of a warning. R words it for the first element only, but working it out can fail, warn or draw in any.

use crate::specialise::codegen::Defers;
use crate::specialise::eval::Evaluator;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Value};

/// Functions that only put their arguments into words.
const WORDING: &str = "paste paste0 sprintf gettext gettextf ngettext format formatC prettyNum toString sQuote dQuote \
                       shQuote as.character toupper tolower trimws deparse deparse1";
const MAKING_WARNINGS: [&str; 2] = ["simpleWarning", "warningCondition"];

/// The value of one argument of `stop` or `warning`, which is an unknown string if it is text that cannot be compiled.
pub(super) fn value_of_part(this: &mut Evaluator, part: &Arg) -> Flow<Value> {
    if let Some(value) = this.first_way(|this| this.value_of(Some(part)))? {
        return Ok(value);
    }
    match part.code.as_ref().and_then(|(expr, _)| expr.as_call()?.callee.as_symbol()) {
        Some(name) if is_wording(name) => work_out(this, part).map(|()| this.wording("", false)),
        _ => this.value_of(Some(part)),
    }
}

fn is_wording(name: &str) -> bool {
    WORDING.split(' ').any(|listed| listed == name)
}

/// Evaluates one part of the text for its effects. What cannot be compiled is left to R.
pub(super) fn work_out(this: &mut Evaluator, part: &Arg) -> Flow<()> {
    if this.first_way(|this| this.value_of(Some(part)))?.is_some() {
        return Ok(());
    }
    let written = part.code.as_ref().and_then(|(expr, frame)| Some((expr.as_call()?, *frame)));
    let only_words = |name: &str| is_wording(name) || MAKING_WARNINGS.contains(&name);
    let Some((call, frame)) = written.filter(|(call, _)| call.callee.as_symbol().is_some_and(only_words)) else {
        return this.leave("it gives a warning whose text cannot be worked out on a device");
    };
    this.arguments(&call.args, frame, false)?.iter().try_for_each(|inner| work_out(this, inner))
}
