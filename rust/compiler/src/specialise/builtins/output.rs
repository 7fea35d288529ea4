//! Calls that R makes after the run: for text, and for output.

use crate::ir::Stmt;
use crate::specialise::codegen::{Generates, Search};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value};

pub const TABLE: Table = &[(".worded", ".function .n ...", Split(worded)), (".say", ".function ...", Split(say))];

fn worded(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (function, length) = (this.known_text(&call[0])?, this.single_as(&call[1], Type::Integer)?);
    let noted = this.noted_call(&function, &call.dots)?;
    Ok(this.generate(Type::Character, length, &[], &mut |this, index| Ok(this.noted_pick(noted, index)))?.into())
}

fn say(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let function = this.known_text(&call[0])?;
    if function == "message" {
        let classes = ["simpleMessage", "message", "condition"].map(String::from);
        if matches!(this.find_handler(this.mode(), &classes, false), Search::Found(..)) {
            let hint = "Signal a condition with warning(), or set a variable.";
            return this.refuse("A handler would be given this message, which R words only after the run.", Some(hint));
        }
        if this.mode().silent {
            return Ok(Value::Null);
        }
    }
    let noted = this.noted_call(&function, &call.dots)?;
    this.ir().push(Stmt::Say(noted));
    this.bindings_mut().note_draw();
    Ok(Value::Null)
}
