//! Type and shape inference by abstract interpretation: runs the user's function on abstract values, inlining
//! every call, and writes down as IR what cannot be decided until an element runs.
//!
//! Each layer imports only those before it: `flow`, `value`, `codegen`, `import`, `eval`, `builtins`, `refusals`.

mod builtins;
mod codegen;
mod eval;
mod flow;
mod import;
mod refusals;
mod value;

use std::sync::LazyLock;

use self::codegen::Codegen;
use self::eval::{Builtins, Evaluator};
use self::flow::Stop;
use self::import::Importer;
use crate::form::ResultLayout;
use crate::inputs::{Input, Inquiry, Question};
use crate::ir::Program;
use crate::refusal::Refusal;
use crate::site::Options;
use crate::strings::StringTable;

const MOST_RESTARTS: usize = 64;

static BUILTINS: LazyLock<Builtins> =
    LazyLock::new(|| Builtins::new(&[eval::forms::TABLES, builtins::TABLES].concat(), refusals::advise));

pub struct Specialised {
    pub program: Program,
    pub inputs: Vec<Input>,
    pub strings: StringTable,
    pub result: ResultLayout,
    pub described_inputs: Vec<(String, String)>,
    pub described_result: String,
}

/// The names and topics of the built-ins that users can call.
pub fn builtin_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILTINS.public_names()
}

pub fn specialise(inquiry: &mut Inquiry<'_>, options: &Options) -> Result<Specialised, Refusal> {
    inquiry.generics = BUILTINS.generics();
    let code = Codegen::new(options, inquiry.r_version(), inquiry.peek_number_style());
    let mut evaluator = Evaluator::new(code, Importer::new(inquiry), &BUILTINS, options.seeded);
    for _ in 0..MOST_RESTARTS {
        let outcome = evaluator.run_element().and_then(|value| Ok((evaluator.lay_out_result(value.as_ref())?, value)));
        match outcome {
            Ok(((result, written), value)) => {
                let (code, mut importer) = evaluator.finish();
                let described_inputs = importer.describe_inputs(&code);
                let described_result = value.map_or("always an error".into(), |value| code.describe(&value));
                if code.has_used_style() {
                    inquiry.ask(Question::NumberStyle);
                }
                let (program, inputs, strings) = code.finish(written);
                return Ok(Specialised { program, inputs, strings, result, described_inputs, described_result });
            }
            Err(Stop::Refused(_)) if evaluator.changes_apartness() || evaluator.start_deferring() => {
                evaluator = evaluator.restarted()
            }
            Err(Stop::Refused(found)) => return Err(refusals::with_other_problems(&mut evaluator, found.problem)),
            Err(Stop::Restart | Stop::Diverged | Stop::Declined) => evaluator = evaluator.restarted(),
        }
    }
    Err(Refusal::because("The function needs too many of its inputs to be known before it runs."))
}
