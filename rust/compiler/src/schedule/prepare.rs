//! Computes once what no element changes. A setup plan runs the function as far as it needs to for one element,
//! and its results become inputs of the main plan. If the setup raises any condition, the runtime uses the plain
//! plan instead, so errors and warnings stay where they were.

use crate::form::Form;
use crate::form::ResultLayout;
use crate::ir::{Def, Fact, Op, Stmt, Ty, Var, VarSet, has_notes};
use crate::passes;
use crate::plan::{Plan, Prepared};

const MOST_VALUES: usize = 48;

pub fn prepared(plan: &Plan) -> Option<Prepared> {
    let mut program = plan.program.clone();
    passes::tabulate_for_all_elements(&mut program);
    let (program, vars) = (&program, &program.vars);
    let mut varying = VarSet::default();
    let mut moved = Vec::new();
    for (place, stmt) in program.main.block.iter().enumerate() {
        let varies = |var: &Var| varying.contains(var) || *vars.def(*var) == Def::Element;
        let own = std::slice::from_ref(stmt);
        if program.effects(own).draws || has_notes(vars, own) || stmt.reads(vars).iter().any(varies) {
            varying.extend(stmt.results());
        } else if stmt.is_heavy(vars) || stmt.results().iter().any(|&result| vars.ty(result).is_array()) {
            moved.push(place);
        }
    }
    let last = *moved.last().filter(|_| moved.iter().any(|&place| program.main.block[place].is_heavy(vars)))?;
    let kept =
        || program.main.block.iter().enumerate().filter(|(place, _)| !moved.contains(place)).map(|(_, stmt)| stmt);
    let read: VarSet = kept().flat_map(|stmt| stmt.reads(vars)).chain(program.main.results.iter().copied()).collect();
    let mut passed: Vec<Var> = moved.iter().flat_map(|&place| program.main.block[place].results()).collect();
    passed.retain(|var| read.contains(var));
    if passed.len() > MOST_VALUES {
        return None;
    }

    let mut setup = program.clone();
    setup.main.block.truncate(last + 1);
    setup.main.results.clone_from(&passed);
    passes::remove_dead_code(&mut setup);
    let layout = ResultLayout::rows(Form::Null, passed.iter().map(|&var| vars.ty(var)));
    let setup = plan.with_result(setup, layout)?;

    let mut main = program.clone();
    main.main.block = kept().cloned().collect();
    let inputs: Vec<Var> =
        passed.iter().enumerate().map(|(slot, &var)| receive(&mut main, var, usize::MAX - slot)).collect();
    passes::simplify(&mut main);
    passes::remove_dead_code(&mut main);
    let mut main = plan.rewritten(main)?;
    main.input_vars.extend(inputs);
    Some(Prepared { setup, main })
}

/// Makes `var` come from a new input, which it returns. A kernel takes no Bool or complex scalar as it is.
fn receive(program: &mut crate::ir::Program, var: Var, number: usize) -> Var {
    let vars = &mut program.vars;
    let (carrier, op) = match vars.ty(var) {
        Ty::Bool => (Ty::Int, Op::Less),
        Ty::Complex => (Ty::Complexes, Op::Load),
        _ => return vars.make_input(var, number),
    };
    let (input, zero) = (vars.global(carrier, Def::Input(number), Fact::unknown(carrier)), vars.int(0));
    *vars.def_mut(var) = Def::Op(op, if op == Op::Less { [zero, input, zero] } else { [input, zero, input] });
    program.main.block.insert(0, Stmt::Let(var));
    input
}
