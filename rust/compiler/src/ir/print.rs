//! The IR as text, for tests and for debugging passes.

use std::fmt::{self, Formatter};

use super::{Def, Program, Stmt, Var};
use crate::site::{Site, SiteKind};

impl fmt::Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for routine in &self.routines {
            writeln!(f, "routine {}({})", routine.name, self.list(&routine.params))?;
            self.print(f, &routine.body.block, 1)?;
            writeln!(f, "  result {}", self.list(&routine.body.results))?;
        }
        self.print(f, &self.main.block, 0)?;
        writeln!(f, "result {}", self.list(&self.main.results))
    }
}

impl Program {
    fn name(&self, var: Var) -> String {
        match self.vars.def(var) {
            _ if !self.vars.is_global(var) => format!("v{}", var.0),
            Def::Bool(value) => value.to_string(),
            Def::Int(value) => value.to_string(),
            Def::Real(bits) => format!("{:?}", f64::from_bits(*bits)),
            _ => self.definition(var),
        }
    }

    fn definition(&self, var: Var) -> String {
        match self.vars.def(var) {
            Def::Op(op, _) => format!("{op:?}({})", self.list(self.vars.operands(var))),
            Def::Pack(items) => format!("[{}]", self.list(items)),
            other => format!("{other:?}"),
        }
    }

    fn list(&self, vars: &[Var]) -> String {
        vars.iter().map(|&var| self.name(var)).collect::<Vec<_>>().join(", ")
    }

    fn print(&self, f: &mut Formatter<'_>, block: &[Stmt], depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for stmt in block {
            let (params, operands) = (self.list(&stmt.params()), self.list(&stmt.operands(&self.vars)));
            let text = match stmt {
                Stmt::Let(var) => self.definition(*var),
                Stmt::Check { site, .. } => match &self.sites[*site] {
                    Site { kind: SiteKind::Retry(_), .. } => format!("check {operands}: Retry"),
                    Site { kind, message, .. } => format!("check {operands}: {kind:?} {message:?}"),
                },
                Stmt::If { .. } => format!("if {operands}"),
                Stmt::Region { label, .. } => format!("region L{}", label.0),
                Stmt::Loop { label, .. } => format!("loop L{} ({params}) from ({operands})", label.0),
                Stmt::For(_) => format!("for ({params}) from ({operands})"),
                Stmt::Jump { label, .. } => format!("jump L{} ({operands})", label.0),
                Stmt::Recursive { label, .. } => format!("recursive L{} ({params}) from ({operands})", label.0),
                Stmt::Recurse { label, .. } => format!("recurse L{} ({operands})", label.0),
                Stmt::Call { routine, .. } => format!("{}({operands})", self.routines[*routine].name),
                Stmt::Draw(_) => "draw".into(),
                Stmt::Seed(_) => format!("seed {operands}"),
                Stmt::Say(_) => format!("say {operands}"),
                Stmt::Pending(id) => format!("pending {id}"),
            };
            let results = self.list(&stmt.results());
            writeln!(f, "{indent}{results}{}{text}", if results.is_empty() { "" } else { " = " })?;
            for (position, inner) in stmt.blocks().enumerate() {
                if position > 0 && !inner.is_empty() {
                    writeln!(f, "{indent}else")?;
                }
                self.print(f, inner, depth + 1)?;
            }
            if let Stmt::For(each) = stmt {
                let folds: Vec<_> = each.folds.iter().map(|fold| fold.op).collect();
                writeln!(f, "{indent}  yield {} {folds:?}", self.list(&stmt.yields()))?;
            }
        }
        Ok(())
    }
}
