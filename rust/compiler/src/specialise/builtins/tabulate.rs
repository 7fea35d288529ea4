//! The primitives that make a vector by calling a function of the prelude for each cell.

use super::recycling::recycled_length;
use crate::inputs::SHORT;
use crate::ir::{Carried, Fact, Op, Ty, Var};
use crate::specialise::codegen::{Branches, Codegen, Defers, Emitter, Generates, Mode, Trials};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{Data, Type, Value, Vector};

pub const TABLE: Table = &[
    (".generate", "n f", Split(generate)),
    (".generate_matrix", "nrow ncol f", Split(generate_matrix)),
    (".elementwise", "f ... @reads_cells", Split(elementwise)),
    (".scan", "x init f shown @reads_cells", Split(scan)),
];

/// Gives a scalar for an index, counted from zero, by calling a function of the prelude.
type Compute<'f, 'i, 'h> = &'f mut dyn FnMut(&mut Evaluator<'i, 'h>, Var) -> Flow<Value>;

fn tabulate<'i, 'h>(
    this: &mut Evaluator<'i, 'h>,
    length: Var,
    operands: &[&Vector],
    compute: Compute<'_, 'i, 'h>,
) -> Flow<Vector> {
    let length = this.ir().settled(length);
    let Some(count) = this.unrolled(length, operands).filter(|&count| count > 0) else {
        return in_a_loop(this, length, compute);
    };
    if let Some(vector) = this.trial(|this| one_by_one(this, count, true, compute))?.unless_refused()? {
        return Ok(vector);
    }
    // Some code can be compiled only where the index is a constant.
    this.first_way(|this| in_a_loop(this, length, compute))?.map_or_else(|| one_by_one(this, count, false, compute), Ok)
}

/// If it `may_decline`, it does so once the first cells show that this takes too much code.
fn one_by_one<'i, 'h>(
    this: &mut Evaluator<'i, 'h>,
    count: usize,
    may_decline: bool,
    compute: Compute<'_, 'i, 'h>,
) -> Flow<Vector> {
    let (mut cells, start) = (Vec::new(), this.checkpoint());
    for at in 0..count as i32 {
        let index = this.ir().int(at);
        cells.push(compute(this, index).and_then(|value| this.single_of_one_type(&value))?);
        let varies = |&(ty, cell): &(Type, Var)| ty != Type::Character && !this.vars().is_constant(cell);
        // A long vector is here only in the hope of constants, but the function may read more than its operands.
        let is_in_vain = count > SHORT && cells.last().is_some_and(varies);
        let is_large = at == 1 && cells.iter().all(varies) && this.is_too_long_to_unroll(start, 2, count);
        if may_decline && (is_in_vain || is_large) {
            return Err(Stop::Declined);
        }
    }
    let ty = cells.iter().map(|&(ty, _)| ty).max().unwrap_or(Type::Logical);
    let cells = cells.into_iter().map(|(own, cell)| this.coerce_cell(cell, own, ty)).collect::<Flow<_>>()?;
    Ok(this.items(ty, cells))
}

fn in_a_loop<'i, 'h>(this: &mut Evaluator<'i, 'h>, length: Var, compute: Compute<'_, 'i, 'h>) -> Flow<Vector> {
    let mut cell_at =
        |this: &mut Evaluator<'i, 'h>, index| compute(this, index).and_then(|value| this.single_of_one_type(&value));
    let mut each_cell = |this: &mut Evaluator<'i, 'h>| {
        this.each_pass(length, &mut |this, index| cell_at(this, index).map(|(ty, cell)| (ty, cell, this.fact(cell))))
    };
    if this.known_int(length) == Some(0) {
        // The loop is compiled only to learn the type.
        let mut ty = Type::Double;
        let tried = this.trial::<()>(|this| {
            ty = each_cell(this)?.1.map_or(ty, |(ty, ..)| ty);
            Err(Stop::Declined)
        })?;
        return tried.unless_refused().map(|_| this.items(ty, Vec::new()));
    }
    let (mut each, made) = each_cell(this)?;
    let (ty, cell, fact) = made.unwrap_or_else(|| (Type::Double, this.vars_mut().undefined(Ty::Real), Fact::NOTHING));
    let array = this.ir().add_output(&mut each, cell, fact, None).array;
    this.ir().push(each);
    Ok(this.made_by_loop(ty, length, array))
}

fn count(this: &mut Codegen, value: &Value) -> Flow<Var> {
    let (ty, cell) = this.single(value)?;
    let count = if ty == Type::Double { this.ir().unary(Op::ToInt, cell) } else { cell };
    this.ir().refine(count, Fact::LENGTH);
    Ok(count)
}

fn position(this: &mut Codegen, index: Var) -> Value {
    let position = this.ir().with(Op::Add, index, 1);
    this.scalar(Type::Integer, position)
}

fn generate(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let length = count(this, &call[0])?;
    let make = |this: &mut Evaluator, index: Var| {
        let i = position(this, index);
        this.call_with(&call[1], &[i], call.frame)
    };
    // Constant strings stay constants for longer, since text can be built only from those.
    let (positions, mut is_text) = (this.positions_to(length), false);
    if this.unrolled(length, &[]).is_none()
        && this.unrolled(length, &[&positions]).is_some()
        && !this.mode().constants_only
    {
        let (first, mode) = (this.ir().int(0), Mode { constants_only: true, ..this.mode() });
        let cell = this.in_mode(mode, |this| this.probe(|this| make(this, first)))?;
        is_text = matches!(cell, Some(Value::Vector(cell)) if cell.ty == Type::Character && this.is_constant(&cell));
    }
    let operands = [&positions];
    let vector = tabulate(this, length, &operands[..usize::from(is_text)], &mut |this, index| make(this, index))?;
    Ok(vector.into())
}

fn generate_matrix(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (rows, columns) = (count(this, &call[0])?, count(this, &call[1])?);
    let length = this.multiply_lengths(rows, columns)?;
    let vector = tabulate(this, length, &[], &mut |this, index| {
        let [row, column] = [Op::Remainder, Op::Divide].map(|op| this.ir().binary(op, index, rows));
        this.ir().refine(column, Fact { limit: Some((columns, -1)), ..Fact::LENGTH });
        let place = [position(this, row), position(this, column)];
        this.call_with(&call[2], &place, call.frame)
    })?;
    let dim = [rows, columns].map(|extent| this.ir().settled(extent));
    Ok(vector.with("dim", Some(this.items(Type::Integer, dim.into()))).into())
}

fn elementwise(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let mut operands: Vec<Vector> =
        call.dots.iter().map(|arg| this.atomic(&arg.value).map(|vector| (*vector).clone())).collect::<Flow<_>>()?;
    let mut longest = this.items(Type::Logical, Vec::new());
    longest.length = this.ir().int(1);
    for operand in &mut operands {
        longest.length = recycled_length(this, &mut longest.bare(), operand)?;
    }
    let (length, operands) = (longest.length, operands.iter().collect::<Vec<_>>());
    let result = tabulate(this, length, &operands, &mut |this, index| {
        let cell_of = |operand: &&Vector| {
            let cell = this.recycled(operand, index, length);
            this.scalar(operand.ty, cell)
        };
        let cells: Vec<Value> = operands.iter().map(cell_of).collect();
        this.call_with(&call[0], &cells, call.frame)
    })?;
    with_first_attributes(this, &result, &operands)
}

fn with_first_attributes(this: &mut Codegen, result: &Vector, operands: &[&Vector]) -> Flow<Value> {
    if operands.iter().all(|operand| operand.attributes.is_empty()) {
        return Ok(result.clone().into());
    }
    let mut as_long = this.ir().binary(Op::Equal, operands[0].length, result.length);
    if this.known_bool(as_long).is_none() && this.known_length(operands[0]) == Some(1) {
        as_long = this.rarely(as_long, "a single value meets a longer vector")?;
    }
    this.branch(as_long, &mut |this, as_long| match as_long {
        true => Ok(result.clone().with_attributes_of(operands[0]).into()),
        false => with_first_attributes(this, result, &operands[1..]),
    })
}

fn scan(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (vector, init) = (this.atomic(&call[0])?, this.atomic(&call[1])?);
    let Some(width) = this.known_length(&init) else { return this.refuse("A scan's state has no fixed length.", None) };
    let cells = |this: &mut Evaluator, state: &Vector| (0..width).map(|at| this.cell_at(state, at)).collect::<Vec<_>>();
    let ty = if call[3] == Value::Missing { init.ty } else { Type::Double };
    // The next state, and the cell that it gives.
    let step = |this: &mut Evaluator, state: &[Var], index: Var| {
        let args = [this.items(init.ty, state.to_vec()).into(), this.item(&vector, index)?];
        let next = this.call_with(&call[2], &args, call.frame)?;
        let shown = if call[3] == Value::Missing {
            next.clone()
        } else {
            this.call_with(&call[3], std::slice::from_ref(&next), call.frame)?
        };
        let next = if width == 1 {
            vec![this.single_of_any(&next, init.ty)?]
        } else {
            this.atomic(&next).map(|next| cells(this, &next))?
        };
        Ok((next, this.single_of_any(&shown, ty)?))
    };
    let state = cells(this, &init);
    if let Some(count) = this.unrolled(vector.length, &[&vector]) {
        let mut state = state.clone();
        let mut next_cell = |this: &mut Evaluator, index: Var| {
            let (next, cell) = step(this, &state, index)?;
            state = next;
            if count > SHORT && !this.vars().is_constant(cell) { Err(Stop::Declined) } else { Ok(cell) }
        };
        let listed = this.trial(|this| this.generate(ty, vector.length, &[&vector], &mut next_cell))?;
        if let Some(scanned) = listed.unless_refused()? {
            return Ok(scanned.into());
        }
    }
    let params: Vec<Var> = (0..width).map(|_| this.vars_mut().bound(init.ty.cell(), init.ty.fact())).collect();
    let (mut each, made) = this.each_pass(vector.length, &mut |this, index| step(this, &params, index))?;
    let (nexts, cell) = made.unwrap_or_else(|| (this.undefined_like(&params), this.vars_mut().undefined(ty.cell())));
    for ((param, init), next) in params.into_iter().zip(state).zip(nexts) {
        each.carried.push(Carried { param, init, next, result: this.vars_mut().bound_like(param) });
    }
    let array = this.ir().add_output(&mut each, cell, ty.fact(), None).array;
    this.ir().push(each);
    Ok(Vector::new(ty, vector.length, Data::Array(array)).into())
}
