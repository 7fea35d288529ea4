//! The text of a warning. R words it for the first element only, but working it out can fail, warn or draw in any.

use crate::specialise::codegen::Defers;
use crate::specialise::eval::Evaluator;
use crate::specialise::flow::Flow;
use crate::specialise::value::Arg;

/// Functions that only put their arguments into words.
const WORDING: &str = "paste paste0 sprintf gettext gettextf ngettext format formatC prettyNum toString sQuote dQuote \
                       shQuote as.character toupper tolower trimws deparse deparse1 simpleWarning warningCondition";

/// Evaluates one part of the text for its effects. What cannot be compiled is left to R.
pub(super) fn work_out(this: &mut Evaluator, part: &Arg) -> Flow<()> {
    if this.first_way(|this| this.value_of(Some(part)))?.is_some() {
        return Ok(());
    }
    let written = part.code.as_ref().and_then(|(expr, frame)| Some((expr.as_call()?, *frame)));
    let is_wording = |name: &str| WORDING.split(' ').any(|listed| listed == name);
    let Some((call, frame)) = written.filter(|(call, _)| call.callee.as_symbol().is_some_and(is_wording)) else {
        let always = this.ir().bool(true);
        return this.leave_if(always, "it gives a warning whose text cannot be worked out on a device");
    };
    this.arguments(&call.args, frame, false)?.iter().try_for_each(|inner| work_out(this, inner))
}
