//! The other private primitives of the prelude; its README describes each.

use super::stores::scatter;
use super::subset::gather;
use crate::ir::{Fact, Math, Op, Stmt, Ty, Var};
use crate::specialise::codegen::{Generates, Trials, Tried};
use crate::specialise::eval::Run::{Split, Whole};
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Data, Type, Value, Vector};

pub const TABLE: Table = &[
    (".keep", "x mask @reads_cells", Split(keep)),
    (
        ".at",
        "x i j @reads_cells",
        Split(|this, call| locate(this, call).and_then(|(vector, index)| this.item(&vector, index))),
    ),
    (".at<-", "x i j value @reads_cells", Split(set_at)),
    (
        ".bare",
        "x @reads_cells",
        Split(|_, call| Ok(call[0].as_vector().map_or(call[0].clone(), |vector| vector.bare().into()))),
    ),
    (".like", "x y", Split(like)),
    (".rarely", "condition", Split(rarely)),
    (".refuse .unsupported", "reason hint", Split(refuse)),
    (".leave_to_r", "reason", Split(leave)),
    (".if_possible", "f", Split(if_possible)),
    (".constant", "x", Split(constant)),
    (
        ".is_fixed",
        "x",
        Split(|this, call| this.trial(|this| constant(this, call)).map(|known| this.flag(known.kept().is_some()))),
    ),
    (
        ".is_constant",
        "x",
        Whole(|this, call| {
            let is_constant = call[0] == Value::Null || call[0].as_vector().is_some_and(|x| this.is_constant(x));
            Ok(this.flag(is_constant))
        }),
    ),
    (".log .atan2 .hypot .fma .rint .erfc .ldexp .ilogb .complex", "...", Split(machine_function)),
    (
        ".r_version",
        "",
        Whole(|this, _| {
            let version = this.r_version();
            Ok(this.constant(Type::Integer, version))
        }),
    ),
    (".is_single", "", Whole(|this, _| Ok(this.vars().are_single()).map(|is_single| this.flag(is_single)))),
    (".crew", "", Whole(|this, _| Ok(this.ask_crew()).map(|crew| this.text(crew.name())))),
    (".has_met", "event meets", Split(has_met)),
    (".is_same", "x y", Whole(|this, call| Ok(this.flag(call[0] == call[1])))),
    (".demand", "n whole", Split(demand)),
    (".padded", "x n", Split(padded)),
    (".lengthened", "x n", Split(lengthened)),
    (".any_order", "n", Split(|this, call| this.call_library("seq_len", vec![call[0].clone()]))),
    (".lesser", "x y", Split(|this, call| extreme_of_two(this, call, Op::Min))),
    (".greater", "x y", Split(|this, call| extreme_of_two(this, call, Op::Max))),
    (".hash", "x", Split(hash)),
    (".uniform", "", Whole(uniform)),
    (".set_seed", "seed @acts", Split(set_seed)),
];

fn keep(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (vector, mask) = (this.vector(&call[0])?, this.atomic(&call[1])?);
    let positions = this.positions_to(vector.length);
    let source = if vector.ty == Type::List { &positions } else { &*vector };
    let kept = this.filter(source.ty, vector.length, &[&mask], &mut |this, index| {
        let flag = this.cell(&mask, index);
        Ok((this.cell(source, index), this.is_true(flag)))
    })?;
    Ok(if vector.ty == Type::List { gather(this, &vector, vector.length, &kept)? } else { kept }.into())
}

fn locate(this: &mut Evaluator, call: &Invocation) -> Flow<(std::rc::Rc<Vector>, Var)> {
    let vector = this.vector(&call[0])?;
    let mut index_from = |position: &Value| {
        let (ty, cell) = this.single(position)?;
        let position = if ty == Type::Double { this.ir().unary(Op::ToInt, cell) } else { cell };
        // The prelude promises that the position is not NA, so any test for that which it carries can go.
        let position = this.ir().without_na(position);
        Ok(this.ir().with(Op::Subtract, position, 1))
    };
    let row = index_from(&call[1])?;
    let index = match (&call[2], vector.dim()) {
        (Value::Missing, _) => row,
        (column, Some(&[rows, ..])) => {
            index_from(column).map(|column| this.ir().op(Op::Offset, [row, column, rows]))?
        }
        _ => return this.fail("incorrect number of dimensions"),
    };
    Ok((vector, index))
}

fn set_at(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (vector, index) = locate(this, call)?;
    let (ty, cell) = this.single(&call[3])?;
    let (vector, one) = (this.coerce(&vector, vector.ty.max(ty))?, this.ir().int(1));
    let cell = this.coerce_cell(cell, ty, vector.ty)?;
    Ok(scatter(this, &vector, one, &mut |_, _| Ok((index, cell)))?.into())
}

fn extreme_of_two(this: &mut Evaluator, call: &Invocation, op: Op) -> Flow<Value> {
    let (ty, x) = this.single(&call[0])?;
    let y = this.single_as(&call[1], ty)?;
    let extreme = this.ir().binary(op, x, y);
    Ok(this.scalar(ty, extreme))
}

fn demand(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let [length, whole] = [this.single_as(&call[0], Type::Integer)?, this.single_as(&call[1], Type::Integer)?];
    let demand = this.ir().demand(length, whole);
    Ok(this.scalar(Type::Integer, demand))
}

fn padded(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (vector, length) = (this.atomic(&call[0])?, this.single_as(&call[1], Type::Integer)?);
    Ok(Vector::new(vector.ty, length, Data::Array(this.array_of(&vector)?)).into())
}

fn lengthened(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (vector, length) = (this.atomic(&call[0])?, this.single_as(&call[1], Type::Integer)?);
    let array = this.array_of(&vector)?;
    Ok(Vector::new(vector.ty, length, Data::Array(this.ir().binary(Op::Resize, array, length))).into())
}

fn has_met(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (event, meets) = (this.known_text(&call[0])?, this.known_flag(&call[1], false)?);
    let has_met = this.has_met(event, meets);
    Ok(this.flag(has_met))
}

fn like(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (values, model) = (this.vector(&call[0])?, this.vector(&call[1])?);
    Ok(values.bare().with_attributes_of(&model).into())
}

fn rarely(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let condition = this.single_as(&call[0], Type::Logical)?;
    let holds = this.is_true(condition);
    let holds = this.rarely(holds, "the library's odd case does not occur")?;
    let holds = this.logical_of(holds);
    Ok(this.scalar(Type::Logical, holds))
}

fn refuse(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let reason = this.known_text(&call[0])?;
    let hint = if matches!(call[1], Value::Missing | Value::Null) { None } else { Some(this.known_text(&call[1])?) };
    if call.name == ".refuse" {
        this.refuse(reason, hint.as_deref())
    } else {
        Ok(Value::opaque(reason, hint.as_deref()))
    }
}

/// What the function gives, or a stand-in that is refused, for the same reason, only if it is used.
fn if_possible(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    match this.trial(|this| this.call_with(&call[0], &[], call.frame))? {
        Tried::Kept(value) => Ok(value),
        Tried::Refused(obstacle) if obstacle.is_final => Err(Stop::Refused(obstacle)),
        Tried::Refused(obstacle) => Ok(Value::opaque(obstacle.problem.reason, obstacle.problem.hint.as_deref())),
        Tried::Declined => Err(Stop::Declined),
    }
}

fn leave(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (reason, always) = (this.known_text(&call[0])?, this.ir().bool(true));
    this.leave_if(always, &reason).map(|()| Value::Null)
}

fn constant(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if call[0] == Value::Null {
        return Ok(Value::Null);
    }
    let vector = this.atomic(&call[0])?;
    let cells = this.known(&vector)?;
    Ok(this.items(vector.ty, cells).with_attributes_of(&vector).into())
}

fn machine_function(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (op, ty) = match call.name {
        ".log" => (Op::Math(Math::Log), Type::Double),
        ".rint" => (Op::Math(Math::Rint), Type::Double),
        ".erfc" => (Op::Math(Math::Erfc), Type::Double),
        ".atan2" => (Op::Atan2, Type::Double),
        ".hypot" => (Op::Hypot, Type::Double),
        ".fma" => (Op::Fma, Type::Double),
        ".ldexp" => (Op::Ldexp, Type::Double),
        ".ilogb" => (Op::Ilogb, Type::Integer),
        _ => (Op::MakeComplex, Type::Complex),
    };
    let mut cells = Vec::new();
    for (at, arg) in call.dots.iter().enumerate() {
        cells.push(this.single_as(&arg.value, if op == Op::Ldexp && at == 1 { Type::Integer } else { Type::Double })?);
    }
    if cells.len() != op.arity() {
        return this.refuse(format!("The library gives `{}` the wrong number of arguments.", call.name), None);
    }
    let result = this.ir().op(op, [0, 1, 2].map(|at| *cells.get(at).unwrap_or(&cells[0])));
    Ok(this.scalar(ty, result))
}

fn hash(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (ty, cell) = this.single(&call[0])?;
    if ty == Type::Character {
        this.observe_string(cell)?;
    }
    let hash = this.ir().unary(Op::Hash, cell);
    Ok(this.scalar(Type::Integer, hash))
}

fn uniform(this: &mut Evaluator, _: &Invocation) -> Flow<Value> {
    let draw = this
        .ir()
        .vars
        .bound(Ty::Real, Fact { whole: false, ..Fact::between(f64::MIN_POSITIVE, 1.0 - f64::EPSILON / 2.0) });
    this.ir().push(Stmt::Draw(draw));
    this.bindings_mut().note_draw();
    Ok(this.scalar(Type::Double, draw))
}

fn set_seed(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    if this.is_seeded() {
        return this
            .refuse("`set.seed` inside the function cannot be combined with `.seed`.", Some("Use one or the other."));
    }
    let seed = this.single_as(&call[0], Type::Integer)?;
    this.ir().push(Stmt::Seed(seed));
    this.bindings_mut().note_draw();
    Ok(Value::Null)
}
