//! Marks a function's argument and value for `passes/derive`, and compiles the rules that it will need.

use super::super::Run::Split;
use super::super::calls::formals_of;
use super::super::{Evaluator, Invocation, Table};
use crate::ir::{DIRECTIONS, Derivative, Fact, Op, Stmt, Ty, VALUE_ITSELF, Var, count_statements, walk};
use crate::prelude;
use crate::site::Assumption;
use crate::specialise::codegen::{Branches, Codegen, Emitter, Generates, Mode, Parameter, Trials};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Origin, Type, Value, Vector};

/// No derivative is taken where two varying numbers tie. The prelude looks to both sides in a kernel without it.
const NO_TIES: Assumption = Assumption(u64::from_be_bytes(*b"no ties."));
const SPECIAL_POINT: &str =
    "a derivative was wanted where a number that depends on the parameter is exactly one that the code tests for";
/// Beyond this many statements for all directions together, a loop over the directions builds much sooner.
const MOST_STATEMENTS: usize = 12_000;

pub const TABLE: Table = &[
    (".slopes", "f x seeds", Split(slopes)),
    (".formal_names", "f", Split(formal_names)),
    (".is_differentiated", "", Split(|this, _| Ok(this.mode().derivatives > 0).map(|it| this.flag(it)))),
];

fn slopes(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let x = this.atomic(&call[1])?;
    let seeds = if call[2] == Value::Missing { None } else { Some(this.atomic(&call[2])?) };
    let count = if seeds.is_some() { Some(1) } else { this.known_int(x.length).map(|count| count as usize) };
    let Some(count) = count.filter(|&count| count <= DIRECTIONS) else { return Ok(Value::Null) };
    let marked = this.trial(|this| {
        let number = this.new_derivative();
        let varied = vary(this, &x, seeds.as_deref(), number)?;
        let (start, depth) = (this.checkpoint(), this.mode().derivatives + 1);
        let mode = Mode { derivatives: depth, ..this.mode() };
        let value = this.in_mode(mode, |this| this.call_with(&call[0], &[varied.into()], call.frame))?;
        let draws = this.effects_since(start).draws;
        if this.bindings().has_reassigned_since(start.bindings) {
            return this
                .refuse("A function that assigns outside itself cannot be differentiated.", Some("Remove `<<-`."));
        }
        if draws && seeds.is_some() {
            let reason = "This derivative runs the function several times, and so the function may not draw or print.";
            return this.refuse(reason, Some("Draw beforehand, and pass the numbers in."));
        }
        let code = this.ir().since(start.code);
        if !draws && count > 1 && count * count_statements(code) > MOST_STATEMENTS {
            return Err(Stop::Declined);
        }
        let called = routines_called(code);
        (0..depth).try_fold(called, |called, _| state_rules(this, called))?;
        let is_final = note_sites(this, number, draws)?;
        let fields = [this.flag(is_final), this.constant(Type::Integer, depth.into())];
        this.split(&value, &mut |this, value| {
            let (cells, mut all) = (this.atomic(value)?, fields.to_vec());
            for direction in [VALUE_ITSELF].into_iter().chain(0..count) {
                let direction = this.ir().direction(number, direction);
                let mut slope = |this: &mut Evaluator, cell: Var| Ok(this.ir().binary(Op::Slope, cell, direction));
                all.push(this.map(&cells, Type::Double, &mut slope)?.with_attributes_of(&cells).into());
            }
            Ok(this.list(all).into())
        })
    })?;
    Ok(marked.unless_refused()?.unwrap_or(Value::Null))
}

/// Each cell varies in a direction of its own, or all in one by their `seeds`.
fn vary(this: &mut Codegen, x: &Vector, seeds: Option<&Vector>, number: usize) -> Flow<Vector> {
    let mut cell = |this: &mut Codegen, index: Var| {
        let (seed, direction) = match seeds {
            Some(seeds) => (this.cell(seeds, index), 0),
            None => (this.ir().real(1.0), this.known_int(index).unwrap_or(0) as usize),
        };
        let (cell, direction) = (this.cell(x, index), this.ir().direction(number, direction));
        Ok(this.ir().op(Op::Vary, [cell, seed, direction]))
    };
    Ok(this.generate(Type::Double, x.length, &[], &mut cell)?.with_attributes_of(x))
}

/// Says whether the slopes will need no look to both sides.
fn note_sites(this: &mut Codegen, number: usize, draws: bool) -> Flow<bool> {
    let site_of = |this: &mut Codegen, check: &dyn Fn(&mut Codegen, Var) -> Flow<()>| {
        let site = this.probe(|this| {
            let (mark, failed) = (this.ir().mark(), this.vars_mut().bound(Ty::Bool, Fact::unknown(Ty::Bool)));
            check(this, failed)?;
            Ok(if let [.., Stmt::Check { site, .. }] = this.ir().since(mark) { Some(*site) } else { None })
        })?;
        site.flatten().map_or_else(|| this.refuse("A derivative cannot be taken here.", None), Ok)
    };
    let special_point = site_of(this, &|this, failed| this.leave_if(failed, SPECIAL_POINT))?;
    let tie = match (draws, this.may_assume(NO_TIES)) {
        (true, _) => Some(special_point),
        (false, true) => Some(site_of(this, &|this, failed| this.assume(NO_TIES, failed))?),
        (false, false) => None,
    };
    this.derivatives_mut().all[number] = Derivative { special_point, tie, draws };
    Ok(tie.is_some())
}

fn routines_called(block: &[Stmt]) -> Vec<usize> {
    let mut called = Vec::new();
    walk(block, &mut |stmt| called.extend(if let Stmt::Call { routine, .. } = *stmt { Some(routine) } else { None }));
    called.sort_unstable();
    called.dedup();
    called
}

/// Compiles the prelude's rules for these routines, and gives the routines that those call.
fn state_rules(this: &mut Evaluator, routines: Vec<usize>) -> Flow<Vec<usize>> {
    let mut called = Vec::new();
    for routine in routines {
        let signature = this.routine(routine).0.clone();
        let name = format!(".slope_{}", signature.name.trim_start_matches('.'));
        let Some(rule) = prelude::defines(&name).then(|| this.twin(&name)).transpose()?.flatten() else { continue };
        let formals = formals_of(&rule).into_iter().skip(2).zip(&signature.parameters);
        let passed = formals.filter(|(_, parameter)| matches!(parameter, Parameter::Passed(_) | Parameter::Count));
        for (at, (formal, _)) in passed.enumerate().filter(|(_, (_, it))| **it == Parameter::Passed(Type::Double)) {
            let compiled = this.probe(|this| {
                let (mark, mut args) = (this.ir().mark(), vec![this.text(formal)]);
                args.extend(
                    [Parameter::Passed(Type::Double)].iter().chain(&signature.parameters).map(|it| this.stand_in(it)),
                );
                this.call_library(&name, args)?;
                Ok(routines_called(this.ir().since(mark)))
            })?;
            if let Some(&[rule]) = compiled.as_deref() {
                this.derivatives_mut().rules.insert((routine, at), rule);
                called.extend(routines_called(&this.routine(rule).1.body.block));
            }
        }
    }
    Ok(called)
}

/// A derivative that the prelude made has the formals of its function.
fn formal_names(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let closure = match &call[0] {
        Value::Closure(closure) => Some(closure.clone()),
        Value::Library(name) => this.twin(name)?,
        _ => None,
    };
    match closure {
        Some(closure)
            if closure.source.origin == Origin::Prelude && &*closure.source.name == ".derivative_function" =>
        {
            this.read_from(closure.scope, &"formals".into())
        }
        Some(closure) => Ok(this.texts(formals_of(&closure).into_iter().chain(["..."]).map(Some)).into()),
        None => Ok(this.text("...")),
    }
}
