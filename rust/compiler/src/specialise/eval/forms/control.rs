//! Braces, conditions and loops.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, Name};

use crate::inputs::SHORT;
use crate::ir::{For, Op, Var};
use crate::site::SiteKind;
use crate::specialise::codegen::{Branches, Defers, ExitKind, Exits, LONGEST_UNROLLED};
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::settling::LoopText;
use crate::specialise::eval::table::Run::Special;
use crate::specialise::eval::table::Table;
use crate::specialise::eval::usage::{Usage, call_to, symbol};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Arg, FrameId, Origin, Type, Value, Vector};

pub const TABLE: Table = &[
    ("{", "", Special(braces)),
    (
        "(",
        "",
        Special(|this, call, frame, used| this.operands(call).and_then(|[inner]| this.eval_as(inner, frame, used))),
    ),
    ("if", "", Special(if_else)),
    ("for", "@framed", Special(for_loop)),
    ("while repeat", "@framed", Special(while_loop)),
    ("break", "@framed", Special(|this, _, frame, _| this.exit(ExitKind::Break, frame, Value::Null))),
    ("next", "@framed", Special(|this, _, frame, _| this.exit(ExitKind::Next, frame, Value::Null))),
    ("return return_nocpy", "@framed", Special(leave_function)),
    ("&&", "", Special(|this, call, frame, _| short_circuit(this, call, frame, false))),
    ("||", "", Special(|this, call, frame, _| short_circuit(this, call, frame, true))),
    ("switch", "...", Special(switch)),
];

fn braces(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, used: bool) -> Flow<Value> {
    let mut value = Value::Null;
    for (at, statement) in call.args.iter().enumerate().filter_map(|(at, arg)| Some((at, arg.value.as_ref()?))) {
        value = this.eval_statement(statement, frame, used && at + 1 == call.args.len())?;
    }
    Ok(value)
}

fn leave_function(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let value = if call.args.is_empty() {
        Value::Null
    } else {
        this.operands(call).and_then(|[value]| this.eval(value, frame))?
    };
    this.exit(ExitKind::Return, frame, value)
}

/// A condition's truth, whether it is `NA` instead, and the error for that.
struct Condition {
    truth: Var,
    missing: Var,
    complaint: &'static str,
}

impl Condition {
    fn evaluate(this: &mut Evaluator, expr: &Expr, frame: FrameId) -> Flow<Condition> {
        let mut complaint = "missing value where TRUE/FALSE needed";
        let value = this.eval(expr, frame)?;
        let logical = this.split(&value, &mut |this, value| {
            let vector = this.atomic(value)?;
            let (empty, long) = (this.ir().with(Op::Equal, vector.length, 0), this.ir().exceeds(vector.length, 1));
            this.fail_if(empty, "argument is of length zero")?;
            this.fail_if(long, "the condition has length > 1")?;
            if vector.ty != Type::Logical {
                complaint = "argument is not interpretable as logical";
            }
            let cell = this.cell_at(&vector, 0);
            let cell = this.coerce_cell(cell, vector.ty, Type::Logical)?;
            Ok(this.scalar(Type::Logical, cell))
        })?;
        let (_, cell) = this.single(&logical)?;
        let missing = if this.mode().quiet { this.ir().bool(false) } else { this.is_na(cell, Type::Logical) };
        Ok(Condition { truth: this.is_true(cell), missing, complaint })
    }

    fn check(&self, this: &mut Evaluator) -> Flow<()> {
        this.signal(self.missing, SiteKind::Error, self.complaint, false)
    }
}

fn if_else(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, used: bool) -> Flow<Value> {
    let part = |at: usize| call.args.get(at).and_then(|arg| arg.value.as_ref());
    let Some(test) = part(0) else { return this.fail("argument is of length zero") };
    let condition = Condition::evaluate(this, test, frame)?;
    condition.check(this)?;
    let arm = |this: &mut Evaluator, truth: bool| {
        let value = part(if truth { 1 } else { 2 }).map_or(Ok(Value::Null), |arm| this.eval_as(arm, frame, used))?;
        Ok(if used { value } else { Value::Null })
    };
    if !matches!(this.frames[frame].source.origin, Origin::Package(_)) || this.known_bool(condition.truth).is_some() {
        return this.branch(condition.truth, &mut |this, truth| arm(this, truth));
    }
    this.among_paths(|this| {
        this.branch(condition.truth, &mut |this, truth| this.optional_path(|this| arm(this, truth)))
    })
}

fn pass(this: &mut Evaluator, body: &Expr, frame: FrameId) -> Flow<()> {
    this.with_exit(ExitKind::Next, frame, &mut |this| this.eval_as(body, frame, false).map(|_| Value::Null)).map(drop)
}

fn while_loop(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let (test, body) = match call.args.len() {
        1 => (None, this.operands::<1>(call)?[0]),
        _ => this.operands(call).map(|[test, body]| (Some(test), body))?,
    };
    let text = LoopText { frame, usage: this.usage(&**call, Usage::of_call), variable: None };
    this.with_exit(ExitKind::Break, frame, &mut |this| {
        this.endless_loop(&text, &mut |this| {
            if let Some(test) = test {
                let condition = Condition::evaluate(this, test, frame)?;
                let ends = this.ir().not(condition.truth);
                // An `NA` is not true, so only the pass that ends the loop need look for it.
                this.branch(ends, &mut |this, ends| match ends {
                    true => condition.check(this).and_then(|()| this.exit(ExitKind::Break, frame, Value::Null)),
                    false => Ok(Value::Null),
                })?;
            }
            pass(this, body, frame)
        })
    })
}

fn for_loop(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [variable, sequence, body] = this.operands(call)?;
    let Some(name) = symbol(variable) else { return this.fail("non-symbol loop variable") };
    let text = LoopText { frame, usage: this.usage(&**call, Usage::of_call), variable: Some(name.clone()) };
    let any_order = this.frames[frame].source.is_prelude() && call_to(sequence, ".any_order").is_some();
    let sequence = this.eval(sequence, frame)?;
    this.split(&sequence, &mut |this, sequence| {
        let mut vector = this.vector(sequence)?;
        if this.inherits(&vector, "factor") {
            let labels = this.call_library("as.character", vec![sequence.clone()])?;
            vector = this.vector(&labels)?;
        }
        this.assign(frame, name, Value::Null);
        let looped = |this: &mut Evaluator| counted(this, &text, name, &vector, body, any_order);
        let Some(length) = this.known_length(&vector).filter(|&length| length <= LONGEST_UNROLLED as usize) else {
            return looped(this);
        };
        let unrolled = |this: &mut Evaluator, budget| unrolled(this, frame, name, &vector, length, body, budget);
        if length <= 1 || vector.fields().is_some() || (vector.ty == Type::Character && this.is_constant(&vector)) {
            return unrolled(this, u32::MAX);
        }
        let budget = this.unrolled_size();
        let small = if length <= SHORT { this.first_way(|this| unrolled(this, budget))? } else { None };
        if let Some(value) = small {
            return Ok(value);
        }
        // Some code, such as naming a result, can be compiled only where the counter is a constant.
        this.first_way(looped)?.map_or_else(|| unrolled(this, u32::MAX), Ok)
    })
}

fn counted(
    this: &mut Evaluator,
    text: &LoopText,
    name: &Name,
    vector: &Vector,
    body: &Expr,
    any_order: bool,
) -> Flow<Value> {
    this.with_exit(ExitKind::Break, text.frame, &mut |this| {
        let (each, _) = this.counted_loop(vector.length, Some(text), &mut |this, index| {
            let item = this.item(vector, index)?;
            this.assign(text.frame, name, item);
            pass(this, body, text.frame)
        })?;
        this.ir().push(For { any_order, ..each });
        Ok(Value::Null)
    })
}

fn unrolled(
    this: &mut Evaluator,
    frame: FrameId,
    name: &Name,
    vector: &Vector,
    length: usize,
    body: &Expr,
    budget: u32,
) -> Flow<Value> {
    let start = this.vars().watermark().0;
    this.with_exit(ExitKind::Break, frame, &mut |this| {
        for at in 0..length {
            let index = this.ir().int(at as i32);
            let item = this.item(vector, index)?;
            this.assign(frame, name, item);
            pass(this, body, frame)?;
            if (this.vars().watermark().0 - start) / (at as u32 + 1) > budget / length as u32 {
                return Err(Stop::Declined);
            }
        }
        Ok(Value::Null)
    })
}

/// `&&`, which `FALSE` decides, or `||`, which `TRUE` does.
fn short_circuit(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, decisive: bool) -> Flow<Value> {
    let [left, right] = this.operands(call)?;
    let operand = |this: &mut Evaluator, expr: &Expr| {
        let value = this.eval(expr, frame)?;
        let logical = this.split(&value, &mut |this, value| {
            let vector = this.atomic(value)?;
            if *value == Value::Null || vector.ty == Type::Character {
                return this.fail("invalid 'x' type in 'x && y'");
            }
            // Versions of R differ on a longer operand: some warn and some stop.
            let long = this.ir().exceeds(vector.length, 1);
            this.leave_if(long, "`&&` or `||` was given more than one value")?;
            let (present, first) = (this.ir().exceeds(vector.length, 0), this.ir().int(0));
            let cell = this.cell_if(&vector, first, present);
            let (cell, na) = (this.coerce_cell(cell, vector.ty, Type::Logical)?, this.na(Type::Logical));
            let cell = this.ir().select(present, cell, na);
            Ok(this.scalar(Type::Logical, cell))
        })?;
        this.single(&logical).map(|(_, cell)| cell)
    };
    let first = operand(this, left)?;
    let decided = this.ir().with(Op::Equal, first, i32::from(decisive));
    this.branch(decided, &mut |this, decided| {
        if decided {
            return Ok(this.flag(decisive));
        }
        let second = operand(this, right)?;
        let both = this.connect(first, second, decisive);
        Ok(this.scalar(Type::Logical, both))
    })
}

fn switch(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let mut cases = this.arguments(&call.args, frame, false)?;
    if cases.is_empty() {
        return this.fail("'EXPR' is missing");
    }
    let selector = this.value_of(Some(&cases.remove(0)))?;
    this.split(&selector, &mut |this, selector| {
        let vector = this.atomic(selector)?;
        let other = this.ir().is_not(vector.length, 1);
        this.fail_if(other, "EXPR must be a length 1 vector")?;
        let cell = this.cell_at(&vector, 0);
        if vector.ty == Type::Character {
            if cases.iter().filter(|case| case.name.is_none()).count() > 1 {
                return this.fail("duplicate 'switch' defaults");
            }
            this.observe_string(cell)?;
            return switch_on_text(this, cell, &cases, 0);
        }
        if this.inherits(&vector, "factor") {
            return this.refuse(
                "`switch` on a factor uses its codes.",
                Some("Convert it with as.character() or as.integer()."),
            );
        }
        let number = this.coerce_cell(cell, vector.ty, Type::Integer)?;
        let (low, high) = (this.ir().with(Op::Less, number, 1), this.ir().exceeds(number, cases.len() as i32));
        let outside = this.ir().or(low, high);
        let outside = this.rarely(outside, "a switch has a case for its number")?;
        this.branch(outside, &mut |this, outside| match outside {
            true => Ok(Value::Null),
            false => this.switch(number, 1..cases.len() + 1, &mut |this, at| match this.value_of(cases.get(at - 1))? {
                Value::Missing => this.fail("empty alternative in numeric switch"),
                value => Ok(value),
            }),
        })
    })
}

fn switch_on_text(this: &mut Evaluator, code: Var, cases: &[Arg], from: usize) -> Flow<Value> {
    let Some((at, name)) = cases.iter().enumerate().skip(from).find_map(|(at, case)| Some((at, case.name.as_ref()?)))
    else {
        return value_of_case(this, cases.iter().find(|case| case.name.is_none()));
    };
    let wanted = this.strings_mut().code(Some(name));
    let mut matches = this.ir().with(Op::Equal, code, wanted);
    if &**name == "NA" {
        let missing = this.is_na(code, Type::Character);
        matches = this.ir().or(matches, missing);
    }
    this.branch(matches, &mut |this, matches| match matches {
        true => value_of_case(this, cases[at..].iter().find(|case| case.value != Value::Missing)),
        false => switch_on_text(this, code, cases, at + 1),
    })
}

fn value_of_case(this: &mut Evaluator, case: Option<&Arg>) -> Flow<Value> {
    match this.value_of(case)? {
        Value::Missing if case.is_none() => Ok(Value::Null),
        Value::Missing => this.fail_as_missing(),
        value => Ok(value),
    }
}
