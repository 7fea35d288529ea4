//! Spares a search for an extreme most of its exact sums, as in `which.min(colSums((x - y)^2))`. A plain sum of terms
//! that are not negative is close to the exact one, so it gives a bound. The exact sum is computed only in the few
//! passes whose bound does not lose to the best so far, and the result is the same to the last bit.

use crate::ir::{Block, Builder, Def, Fact, Fold, FoldOp, For, Math, Op, Program, Stmt, Ty, Var, VarSet, Vars};

/// The most by which a plain sum of the longest vector can be off: as a share, and where products underflow.
const RELATIVE_ERROR: f64 = 1.0 / 1_048_576.0;
const ABSOLUTE_ERROR: f64 = 1e-290;
/// In a shorter search, too many passes improve on the best.
const FEWEST_PASSES: f64 = 32.0;

pub fn screen_extremes(program: &mut Program) {
    // Division and square roots of floats need not be correctly rounded, so they might not keep a bound.
    if program.vars.are_single() {
        return;
    }
    let mut ir = Builder::new(std::mem::take(&mut program.vars));
    let has_changed = screen_in(&mut ir, &mut program.main.block);
    program.vars = ir.vars;
    if has_changed {
        // This also gives the copy of a loop its own variables.
        super::simplify(program);
        super::remove_dead_code(program);
    }
}

fn screen_in(ir: &mut Builder, block: &mut Block) -> bool {
    let mut has_changed = false;
    for stmt in block {
        stmt.blocks_mut().for_each(|inner| has_changed |= screen_in(ir, inner));
        let Stmt::For(each) = stmt else { continue };
        for at in 0..each.folds.len() {
            if let Some(candidate) = Candidate::find(&ir.vars, each, at) {
                candidate.screen(ir, each, at);
                has_changed = true;
            }
        }
        if let Some((candidate, hurdle)) = (0..each.body.len()).find_map(|at| Hurdle::find(&ir.vars, each, at)) {
            candidate.screen_at(ir, each, &hurdle);
            has_changed = true;
        }
    }
    has_changed
}

enum Terms {
    Listed(Vec<Var>),
    /// The place in the body of the loop that adds them up, and that loop with nothing but this sum.
    Folded(usize, For),
}

/// A value of the form `f(sum(terms) / over)`, where `f` never falls and nothing else needs the sum.
struct Candidate {
    terms: Terms,
    over: Var,
    /// The steps of `f`, from the outside in: each one's variable, and the operand that leads to the sum.
    steps: Vec<(Var, usize)>,
}

impl Candidate {
    fn find(vars: &Vars, each: &For, at: usize) -> Option<Candidate> {
        let Fold { op, value, .. } = each.folds[at];
        let is_extreme = matches!(op, FoldOp::Least | FoldOp::Greatest | FoldOp::WhichLeast | FoldOp::WhichGreatest);
        if !is_extreme || vars.ty(value) != Ty::Real || vars.fact(each.length).high < FEWEST_PASSES {
            return None;
        }
        Candidate::of(vars, each, value, &needed_without(vars, each, at, &[]))
    }

    /// `needed` is what a pass needs for other things than `value`.
    fn of(vars: &Vars, each: &For, value: Var, needed: &VarSet) -> Option<Candidate> {
        let mut own: VarSet = each.body.iter().flat_map(Stmt::results).collect();
        own.retain(|var| !needed.contains(var));
        let (quotient, steps) = rising_path(vars, value, &own)?;
        let [pair, over, _] = vars.made_by(quotient, Op::ExactQuotient)?;
        let terms = listed_terms(vars, pair).or_else(|| folded_terms(vars, &each.body, pair))?;
        (own.contains(&pair) && vars.fact(over).low >= 0.0).then_some(Candidate { terms, over, steps })
    }

    /// Writes the test of whether the value is surely beyond `limit`; a NaN on either side is beyond nothing. Also gives
    /// the loop for the exact sum, if the body's now makes a plain one.
    fn loses(self, ir: &mut Builder, each: &mut For, mut limit: Var, seeks_least: bool) -> (Var, Option<For>) {
        let (rough, exact_loop) = match self.terms {
            Terms::Listed(terms) => (plain_sum(ir, &terms), None),
            Terms::Folded(place, exact) => (fold_plainly(ir, &mut each.body[place], exact.folds[0]), Some(exact)),
        };
        let mut bound = if seeks_least { lower_bound(ir, rough) } else { widened(ir, rough, 1.0) };
        bound = ir.binary(Op::Divide, bound, self.over);
        let is_root = |&(step, _): &(Var, usize)| ir.vars.made_by(step, Op::Math(Math::Sqrt)).is_some();
        // A square costs less than a root, and the bound's slack covers its rounding.
        if seeks_least && matches!(&self.steps[..], [only] if is_root(only)) && ir.vars.as_real(self.over) == Some(1.0)
        {
            limit = ir.binary(Op::Multiply, limit, limit);
        } else {
            for &(step, side) in self.steps.iter().rev() {
                let Def::Op(op, operands) = *ir.vars.def(step) else { unreachable!("a step is an operation") };
                bound = ir.op(op, operands.map(|operand| if operand == operands[side] { bound } else { operand }));
            }
        }
        (if seeks_least { ir.binary(Op::Less, limit, bound) } else { ir.binary(Op::Less, bound, limit) }, exact_loop)
    }

    /// Makes the value infinite in the passes in which it is surely beyond the limit.
    fn screen_at(self, ir: &mut Builder, each: &mut For, hurdle: &Hurdle) {
        let (start, &Hurdle { value, place, limit, seeks_least }) = (ir.mark(), hurdle);
        let (loses, exact_loop) = self.loses(ir, each, limit, seeks_least);
        let screening = ir.take(start);
        let needed = needed_besides(&ir.vars, each, value, &screening);
        let later = each.body.split_off(place + 1);
        let is_exact_work = |stmt: &Stmt| movable(&ir.vars, stmt).is_some_and(|var| !needed.contains(&var));
        let (mut exact, rest): (Block, Block) = std::mem::take(&mut each.body).into_iter().partition(is_exact_work);
        let exact_value = ir.vars.add(Ty::Real, ir.vars.def(value).clone(), ir.vars.fact(value));
        exact.pop();
        let exact = exact_loop.map(Stmt::from).into_iter().chain(exact).chain([Stmt::Let(exact_value)]).collect();
        let (model, far) =
            (ir.vars.bound(Ty::Real, Fact::REAL), ir.real(f64::INFINITY * if seeks_least { 1.0 } else { -1.0 }));
        let chosen = ir.either(loses, [(Vec::new(), vec![far]), (exact, vec![exact_value])], &[model])[0];
        ir.vars.make_alias(value, chosen);
        let choice = ir.take(start).into_iter().chain([Stmt::Let(value)]);
        each.body = rest.into_iter().chain(screening).chain(choice).chain(later).collect();
    }

    fn screen(self, ir: &mut Builder, each: &mut For, at: usize) {
        let (fold, start) = (each.folds[at], ir.mark());
        let seeks_least = matches!(fold.op, FoldOp::Least | FoldOp::WhichLeast);
        let so_far = ir.vars.bound(Ty::Real, Fact::REAL);
        let (loses, exact_loop) = self.loses(ir, each, so_far, seeks_least);
        let may_win = ir.not(loses);
        let when = ir.and(fold.when, may_win);
        let screening = ir.take(start);

        let needed = needed_without(&ir.vars, each, at, &screening);
        let is_exact_work = |stmt: &Stmt| movable(&ir.vars, stmt).is_some_and(|var| !needed.contains(&var));
        let (exact, rest): (Block, Block) = std::mem::take(&mut each.body).into_iter().partition(is_exact_work);
        let exact = exact_loop.map(Stmt::from).into_iter().chain(exact).collect();
        let nothing = ir.vars.undefined(Ty::Real);
        let value = ir.either(when, [(exact, vec![fold.value]), (Vec::new(), vec![nothing])], &[fold.value])[0];
        each.body = rest.into_iter().chain(screening).chain(ir.take(start)).collect();
        each.folds[at] = Fold { value, when, so_far: Some(so_far), ..fold };
    }
}

/// A comparison in a loop's body. A pass in which `value` is beyond `limit` needs to know no more about it.
struct Hurdle {
    value: Var,
    /// Where the body computes the value.
    place: usize,
    limit: Var,
    seeks_least: bool,
}

impl Hurdle {
    fn find(vars: &Vars, each: &For, at: usize) -> Option<(Candidate, Hurdle)> {
        let test = movable(vars, &each.body[at]).filter(|_| vars.fact(each.length).high >= FEWEST_PASSES)?;
        let [low, high, _] = vars.made_by(test, Op::Less).filter(|[low, ..]| vars.ty(*low) == Ty::Real)?;
        let place_of = |var: Var| each.body.iter().position(|stmt| stmt.results().contains(&var));
        let (value, limit) = if place_of(low) < place_of(high) { (high, low) } else { (low, high) };
        // Most passes lose to a limit that the loop itself tightens.
        let is_carried = each.carried.iter().any(|carried| carried.param == limit);
        let place = place_of(value).filter(|_| is_carried && !each.yields().contains(&value))?;
        let loses_if = [true, false].into_iter().find(|&truth| !is_read_if(vars, &each.body, value, (test, truth)))?;
        let candidate = Candidate::of(vars, each, value, &needed_besides(vars, each, value, &[]))?;
        Some((candidate, Hurdle { value, place, limit, seeks_least: (value == high) == loses_if }))
    }
}

/// Whether the block reads `value`, but for the test and to see if it is NaN, when the test has this outcome.
fn is_read_if(vars: &Vars, block: &[Stmt], value: Var, (test, outcome): (Var, bool)) -> bool {
    let truth = |condition: Var| match vars.made_by(condition, Op::Not) {
        Some([inner, ..]) => (inner == test).then_some(!outcome),
        None => (condition == test).then_some(outcome),
    };
    for stmt in block {
        let reads = match stmt {
            Stmt::Let(var) => match *vars.def(*var) {
                Def::Op(Op::IsNan, _) => false,
                Def::Op(Op::Select, [condition, yes, no]) if truth(condition).is_some() => {
                    value == if truth(condition) == Some(true) { yes } else { no }
                }
                _ => *var != test && vars.operands(*var).contains(&value),
            },
            Stmt::If { condition, then, otherwise } if truth(*condition).is_some() => {
                let taken = if truth(*condition) == Some(true) { then } else { otherwise };
                let reads = is_read_if(vars, taken, value, (test, outcome));
                if matches!(taken.last(), Some(Stmt::Jump { .. })) {
                    return reads;
                }
                reads
            }
            Stmt::Region { body, .. } => is_read_if(vars, body, value, (test, outcome)),
            _ => stmt.reads(vars).contains(&value),
        };
        if reads {
            return true;
        }
    }
    false
}

/// What a pass needs if `added` joins its body, and `value` comes from elsewhere.
fn needed_besides(vars: &Vars, each: &For, value: Var, added: &[Stmt]) -> VarSet {
    let mut needed: VarSet = added.iter().flat_map(|stmt| stmt.reads(vars)).chain(each.yields()).collect();
    for stmt in each.body.iter().rev() {
        if movable(vars, stmt).is_none_or(|var| var != value && needed.contains(&var)) {
            needed.extend(stmt.reads(vars));
        }
    }
    needed.remove(&value);
    needed
}

/// The variable of a statement that may run later, or not at all.
fn movable(vars: &Vars, stmt: &Stmt) -> Option<Var> {
    let Stmt::Let(var) = *stmt else { return None };
    (stmt.is_total(vars) && !vars.ty(var).is_array()).then_some(var)
}

/// What a pass needs if `added` follows its body, and one fold goes without its value.
fn needed_without(vars: &Vars, each: &For, at: usize, added: &[Stmt]) -> VarSet {
    let mut needed: VarSet = added.iter().flat_map(|stmt| stmt.reads(vars)).collect();
    let mut yields = each.yields();
    yields.iter().position(|&var| var == each.folds[at].value).map(|own| yields.swap_remove(own));
    needed.extend(yields);
    for stmt in each.body.iter().rev() {
        if movable(vars, stmt).is_none_or(|var| needed.contains(&var)) {
            needed.extend(stmt.reads(vars));
        }
    }
    needed
}

/// The exact quotient from which `value` comes by steps that never fall, and those steps.
fn rising_path(vars: &Vars, value: Var, own: &VarSet) -> Option<(Var, Vec<(Var, usize)>)> {
    let Def::Op(op, [a, b, _]) = *vars.def(*own.get(&value)?) else { return None };
    let is_positive = |var: Var| vars.fact(var).is_finite() && vars.fact(var).low > 0.0;
    let sides: &[usize] = match op {
        Op::ExactQuotient => return Some((value, Vec::new())),
        Op::Math(Math::Sqrt) => &[0],
        _ if a == b => &[],
        Op::Add => &[0, 1],
        Op::Subtract => &[0],
        Op::Multiply | Op::Divide if is_positive(b) => &[0],
        Op::Multiply if is_positive(a) => &[1],
        _ => &[],
    };
    // A second exact sum in the other operand would be computed in every pass.
    let is_cheap = |other: Var| op.arity() == 1 || !own.contains(&other) || rising_path(vars, other, own).is_none();
    sides.iter().find_map(|&side| {
        let (quotient, mut steps) = rising_path(vars, [a, b][side], own)?;
        // The root of a negative value is NaN, which its upper bound would not show.
        let may_be_nan = op == Op::Math(Math::Sqrt) && !steps.iter().all(|&step| keeps_sign(vars, step));
        steps.insert(0, (value, side));
        (!may_be_nan && is_cheap([b, a][side])).then_some((quotient, steps))
    })
}

/// Whether a step of a rising path makes no negative value from one that is not.
fn keeps_sign(vars: &Vars, (step, side): (Var, usize)) -> bool {
    match *vars.def(step) {
        Def::Op(Op::Add, operands) => vars.fact(operands[1 - side]).low >= 0.0,
        _ => vars.made_by(step, Op::Subtract).is_none(),
    }
}

fn is_plain_term(vars: &Vars, term: Var) -> bool {
    vars.ty(term) == Ty::Real && vars.fact(term).low >= 0.0
}

fn listed_terms(vars: &Vars, mut pair: Var) -> Option<Terms> {
    let mut terms = Vec::new();
    while let Some([before, term, _]) = vars.made_by(pair, Op::ExactAdd) {
        terms.push(term);
        pair = before;
    }
    terms.push(vars.first_exact_term(pair)?);
    terms.reverse();
    terms.iter().all(|&term| is_plain_term(vars, term)).then_some(Terms::Listed(terms))
}

fn folded_terms(vars: &Vars, body: &[Stmt], pair: Var) -> Option<Terms> {
    let place = body.iter().position(|stmt| stmt.results().contains(&pair))?;
    let Stmt::For(inner) = &body[place] else { return None };
    let fold = *inner.folds.iter().find(|fold| fold.result == pair && fold.op == FoldOp::ExactSum)?;
    // The plain loop runs first, and makes the checks.
    let unchecked: Block = inner.body.iter().filter(|stmt| !matches!(stmt, Stmt::Check { .. })).cloned().collect();
    // Costly terms hide the cost of the sum, and would be computed twice.
    let is_cheap = |stmt: &Stmt| match *stmt {
        Stmt::Let(var) => !vars.ty(var).is_array() && matches!(vars.def(var), Def::Op(op, _) if !op.is_costly()),
        _ => false,
    };
    let applies = inner.carried.is_empty() && unchecked.iter().all(is_cheap) && is_plain_term(vars, fold.value);
    applies.then(|| Terms::Folded(place, For { folds: vec![fold], ..For::new(inner.length, inner.index, unchecked) }))
}

fn plain_sum(ir: &mut Builder, terms: &[Var]) -> Var {
    terms[1..].iter().fold(terms[0], |total, &term| match ir.vars.made_by(term, Op::Multiply) {
        Some([a, b, _]) => ir.op(Op::Fma, [a, b, total]),
        None => ir.binary(Op::Add, total, term),
    })
}

/// Replaces a loop's exact sum by a plain one.
fn fold_plainly(ir: &mut Builder, stmt: &mut Stmt, exact: Fold) -> Var {
    let (Stmt::For(inner), start) = (stmt, ir.mark()) else { unreachable!("a fold belongs to a loop") };
    let (op, term) = match ir.vars.made_by(exact.value, Op::Multiply) {
        Some([a, b, _]) => (FoldOp::Dot, ir.binary(Op::MakeComplex, a, b)),
        None => (FoldOp::Sum, exact.value),
    };
    inner.body.extend(ir.take(start));
    inner.folds.retain(|fold| fold.result != exact.result);
    ir.add_fold(inner, op, term, Fact::REAL, exact.when)
}

fn widened(ir: &mut Builder, sum: Var, direction: f64) -> Var {
    let (factor, shift) = (ir.real(1.0 + direction * RELATIVE_ERROR), ir.real(direction * ABSOLUTE_ERROR));
    ir.op(Op::Fma, [sum, factor, shift])
}

/// A plain sum may overflow where the exact one does not.
fn lower_bound(ir: &mut Builder, sum: Var) -> Var {
    let (overflows, largest) = (ir.exceeds(sum, f64::MAX), ir.real(f64::MAX));
    let capped = ir.select(overflows, largest, sum);
    widened(ir, capped, -1.0)
}
