//! Checks that a program is well formed: every variable and label in scope, and types agreeing across jumps.

use super::{Body, Label, Program, Stmt, Ty, Var, VarSet, Vars};

struct Verifier<'a> {
    vars: &'a Vars,
    in_scope: VarSet,
    labels: Vec<(Label, Vec<Var>)>,
}

pub fn verify(program: &Program) -> Result<(), String> {
    let check = |params: &[Var], body: &Body| {
        let mut verifier = Verifier { vars: &program.vars, in_scope: VarSet::default(), labels: Vec::new() };
        verifier.block(params, &body.block, &body.results)
    };
    program.routines.iter().try_for_each(|routine| check(&routine.params, &routine.body))?;
    check(&[], &program.main)
}

impl Verifier<'_> {
    fn block(&mut self, params: &[Var], block: &[Stmt], yields: &[Var]) -> Result<(), String> {
        let mut defined = params.to_vec();
        self.in_scope.extend(params);
        for stmt in block {
            self.read(&stmt.operands(self.vars))?;
            self.statement(stmt)?;
            for result in stmt.results() {
                if !self.in_scope.insert(result) {
                    return Err(format!("{result:?} is defined twice"));
                }
                defined.push(result);
            }
        }
        self.read(yields)?;
        for var in defined {
            self.in_scope.remove(&var);
        }
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<(), String> {
        let depth = self.labels.len();
        match stmt {
            Stmt::Pending(_) => return Err("a jump is still pending".into()),
            Stmt::Check { failed: condition, .. } | Stmt::If { condition, .. }
                if self.vars.ty(*condition) != Ty::Bool =>
            {
                return Err(format!("the condition {condition:?} is not a Bool"));
            }
            Stmt::Region { label, results, .. } => self.labels.push((*label, results.clone())),
            Stmt::Loop { label, params, args, .. } => {
                self.agree(args, params)?;
                self.labels.push((*label, params.clone()));
            }
            Stmt::Recursive { label, params, args, results, .. } => {
                self.agree(args, params)?;
                self.labels.push((*label, results.clone()));
            }
            Stmt::Jump { label, args: values } | Stmt::Recurse { label, results: values, .. } => {
                let found = self.labels.iter().find(|(open, _)| open == label);
                self.agree(values, &found.ok_or(format!("{label:?} is not in scope"))?.1)?;
            }
            Stmt::For(each) => {
                for carried in &each.carried {
                    self.agree(&[carried.init, carried.next, carried.result], &[carried.param; 3])?;
                }
            }
            _ => {}
        }
        stmt.blocks().try_for_each(|block| self.block(&stmt.params(), block, &stmt.yields()))?;
        self.labels.truncate(depth);
        Ok(())
    }

    fn read(&self, operands: &[Var]) -> Result<(), String> {
        match operands.iter().find(|&&var| !self.vars.is_global(var) && !self.in_scope.contains(&var)) {
            Some(var) => Err(format!("{var:?} = {:?} is not in scope", self.vars.def(*var))),
            None => Ok(()),
        }
    }

    fn agree(&self, given: &[Var], wanted: &[Var]) -> Result<(), String> {
        let types = |vars: &[Var]| vars.iter().map(|&var| self.vars.ty(var)).collect::<Vec<_>>();
        if types(given) == types(wanted) { Ok(()) } else { Err(format!("{given:?} do not fit {wanted:?}")) }
    }
}
