//! The routines that a kernel calls, and which of them a driver must not inline. Left to itself it inlines
//! everything, and its build time grows faster than the code.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxBuildHasher;

use super::Emitter;
use super::expressions::c_type;
use crate::ir::{Def, Op, Program, Stmt, walk};

/// The most code, in simple instructions, that further copies of one function may add.
const MOST_COPIED: usize = 400;
const DRAW_SIZE: usize = 40;
const POWER_SIZE: usize = 200;

/// The functions that stay apart.
#[derive(Default)]
pub struct Outlined {
    /// The routines that the element's code can reach, each after those that it calls, and whether it stays apart.
    pub routines: Vec<(usize, bool)>,
    pub draw: bool,
    pub power: bool,
}

impl Outlined {
    pub fn of(program: &Program) -> Outlined {
        let bodies: Vec<_> =
            program.routines.iter().map(|routine| &routine.body.block).chain([&program.main.block]).collect();
        let (mut calls, main) = (DiGraphMap::<usize, usize, FxBuildHasher>::default(), program.routines.len());
        calls.add_node(main);
        for (caller, body) in bodies.iter().enumerate() {
            walk(body, &mut |stmt| {
                if let Stmt::Call { routine, .. } = *stmt {
                    let sites = calls.edge_weight(caller, routine).copied().unwrap_or(0);
                    calls.add_edge(caller, routine, sites + 1);
                }
            });
        }
        let order: Vec<usize> = DfsPostOrder::new(&calls, main).iter(&calls).collect();
        let is_copied_too_much = |sites: usize, size: usize| sites.saturating_sub(1) * size > MOST_COPIED;
        let (mut outlined, mut inlined_size, mut draws, mut powers) =
            (Outlined::default(), vec![0; bodies.len()], 0, 0);
        for &routine in &order {
            let mut size = 0;
            walk(bodies[routine], &mut |stmt| {
                draws += usize::from(matches!(stmt, Stmt::Draw(_)));
                powers +=
                    usize::from(matches!(stmt, Stmt::Let(var) if program.vars.made_by(*var, Op::Power).is_some()));
                size += match stmt {
                    Stmt::Let(var) => {
                        if let Def::Op(op, _) = program.vars.def(*var) {
                            op.cost()
                        } else {
                            1
                        }
                    }
                    Stmt::Call { routine, .. } => inlined_size[*routine],
                    Stmt::Draw(_) => DRAW_SIZE,
                    _ => 1,
                };
            });
            let sites = order.iter().filter_map(|&caller| calls.edge_weight(caller, routine)).sum();
            let stays_apart = is_copied_too_much(sites, size);
            inlined_size[routine] = if stays_apart { 4 } else { size };
            outlined.routines.extend((routine != main).then_some((routine, stays_apart)));
        }
        Outlined {
            draw: is_copied_too_much(draws, DRAW_SIZE),
            power: is_copied_too_much(powers, POWER_SIZE),
            ..outlined
        }
    }
}

impl Emitter<'_> {
    pub fn linkage(&self, stays_apart: bool) -> &'static str {
        if (stays_apart || self.is_in_pieces) && !self.target.plain { "APART" } else { "static" }
    }

    pub fn routine(&mut self, number: usize, stays_apart: bool) {
        let routine = &self.plan.program.routines[number];
        let random = routine.draws.then(|| "Random* random".to_string());
        let params: Vec<String> = routine.params.iter().map(|&param| self.parameter(param)).chain(random).collect();
        let (result, params) =
            (routine.body.results[0], if params.is_empty() { "void".into() } else { params.join(", ") });
        let (linkage, ty) = (self.linkage(stays_apart), c_type(self.vars.ty(result)));
        self.line(format!("{linkage} {ty} {}({params}) {{", self.routine_name(number)));
        self.block(&routine.body.block, None);
        let result = self.value(result);
        self.lines(&format!("return {result};\n}}\n\n"));
    }
}
