//! gpuMagic's `subRef` and `t_nocpy` gave views that shared memory with their parent; in R they give copies. This
//! follows a function's syntax to find the reads for which that would matter.

use gpuapply_syntax::{Call, Expr, ExprKind, Function, Name, Span};
use indexmap::IndexMap;

use super::usage::{Usage, assigned_name, call_to, symbol};

pub const VIEW_MAKERS: [&str; 2] = ["subRef", "t_nocpy"];
const SHAPE_READERS: [&str; 6] = ["nrow", "ncol", "NROW", "NCOL", "dim", "length"];

/// An assignment to the variable `name`.
#[derive(Clone)]
pub struct Write {
    pub name: Name,
    pub span: Span,
}

#[derive(Default)]
pub struct Sharing {
    /// The first variable that is read after a write to another would have changed it, with that write.
    pub stale_read: Option<(Name, Write)>,
    /// The first write to each variable's memory, directly or through a view.
    pub writes: IndexMap<Name, Write>,
}

#[derive(Clone, Default)]
struct View {
    /// The variables whose memory it may show.
    parents: Vec<Name>,
    /// The variables in its subscripts, which gpuMagic read at each use.
    subscripts: Vec<Name>,
}

/// What may hold at one point in the function.
#[derive(Clone, Default)]
struct State {
    views: IndexMap<Name, View>,
    stale: IndexMap<Name, Write>,
}

impl State {
    fn join(&mut self, other: State) {
        self.stale.extend(other.stale);
        for (name, view) in other.views {
            let known = self.views.entry(name).or_default();
            add_new(&mut known.parents, view.parents);
            add_new(&mut known.subscripts, view.subscripts);
        }
    }

    /// The variables that own the memory behind `name`.
    fn owners(&self, name: &Name) -> Vec<Name> {
        self.views.get(name).map_or_else(|| vec![name.clone()], |view| view.parents.clone())
    }
}

fn add_new(names: &mut Vec<Name>, more: impl IntoIterator<Item = Name>) {
    for name in more {
        if !names.contains(&name) {
            names.push(name);
        }
    }
}

#[derive(Default)]
struct Walk {
    found: Sharing,
    state: State,
    /// The state at each `break` and `next` so far in the innermost loop.
    jumps: State,
    loop_depth: usize,
}

impl Sharing {
    pub fn of(function: &Function) -> Sharing {
        let mut walk = Walk::default();
        walk.visit(&function.body);
        walk.found
    }
}

/// The name of the function called, with or without its package.
fn callee_name(call: &Call) -> Option<&str> {
    let qualified = call_to(&call.callee, "::").and_then(|call| call.args.last()?.value.as_ref());
    qualified.unwrap_or(&call.callee).as_symbol()
}

fn operands(call: &Call) -> Vec<&Expr> {
    call.args.iter().filter_map(|arg| arg.value.as_ref()).collect()
}

impl Walk {
    /// Each loop is walked twice, so the work doubles with each level. Deeper loops rely on an outer second pass.
    const DEEPEST_REPEATED_LOOP: usize = 8;

    fn visit(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Symbol(name) => {
                if let (None, Some(write)) = (&self.found.stale_read, self.state.stale.get(name)) {
                    self.found.stale_read = Some((name.clone(), write.clone()));
                }
            }
            ExprKind::Function(function) => {
                let (outer, writes) = (self.state.clone(), self.found.writes.clone());
                for param in &function.params {
                    self.state.views.shift_remove(&param.name);
                    self.state.stale.shift_remove(&param.name);
                }
                self.visit(&function.body);
                (self.state, self.found.writes) = (outer, writes);
            }
            ExprKind::Call(call) => self.visit_call(call, expr.span),
            _ => {}
        }
    }

    fn visit_call(&mut self, call: &Call, span: Span) {
        match (callee_name(call).unwrap_or_default(), &operands(call)[..]) {
            ("<-" | "=" | "<<-", [target, value]) => self.visit_assignment(target, value, span),
            ("if", [condition, yes, no @ ..]) => {
                self.visit(condition);
                let before = self.state.clone();
                self.visit(yes);
                let after = std::mem::replace(&mut self.state, before);
                no.iter().for_each(|no| self.visit(no));
                self.state.join(after);
            }
            ("for", [variable, values, body]) => {
                self.visit(values);
                self.visit_loop(
                    symbol(variable).map(|name| Write { name: name.clone(), span: variable.span }),
                    &[body],
                );
            }
            ("while" | "repeat", parts) => self.visit_loop(None, parts),
            ("break" | "next", _) => self.jumps.join(std::mem::take(&mut self.state)),
            ("return" | "return_nocpy" | "stop", values) => {
                values.iter().for_each(|value| self.visit(value));
                self.state = State::default();
            }
            ("$", [record, _]) => self.visit(record),
            (name, [only]) if SHAPE_READERS.contains(&name) && symbol(only).is_some() => {}
            (_, values) => values.iter().for_each(|value| self.visit(value)),
        }
    }

    fn visit_loop(&mut self, counter: Option<Write>, parts: &[&Expr]) {
        let outer_jumps = std::mem::take(&mut self.jumps);
        self.loop_depth += 1;
        for _ in 0..1 + usize::from(self.loop_depth <= Self::DEEPEST_REPEATED_LOOP) {
            let before = self.state.clone();
            counter.clone().into_iter().for_each(|write| self.write(write));
            parts.iter().for_each(|part| self.visit(part));
            self.state.join(before);
            self.state.join(std::mem::take(&mut self.jumps));
        }
        self.loop_depth -= 1;
        self.jumps = outer_jumps;
    }

    fn visit_assignment(&mut self, target: &Expr, value: &Expr, span: Span) {
        self.visit(value);
        let Some(name) = assigned_name(target).cloned() else { return };
        let mut part = target;
        while let Some(call) = part.as_call() {
            let Some((&inner, subscripts)) = operands(call).split_first().map(|(first, rest)| (first, rest.to_vec()))
            else {
                break;
            };
            subscripts.iter().filter(|_| callee_name(call) != Some("$")).for_each(|subscript| self.visit(subscript));
            part = inner;
        }
        if target.as_call().is_none() {
            self.state.stale.shift_remove(&name);
            if let Some(view) = self.view_made_by(value).filter(|view| !view.parents.contains(&name)) {
                self.state.views.insert(name, view);
                return;
            }
        }
        self.write(Write { name, span });
    }

    fn view_made_by(&self, expr: &Expr) -> Option<View> {
        let call = expr.as_call().filter(|call| callee_name(call).is_some_and(|name| VIEW_MAKERS.contains(&name)))?;
        let named = call.args.iter().position(|arg| matches!(arg.name.as_deref(), Some("variable" | "x")));
        let at = named.or_else(|| call.args.iter().position(|arg| arg.name.is_none()))?;
        let parent = call.args[at].value.as_ref()?;
        let mut view = match symbol(parent) {
            Some(name) => {
                View { parents: self.state.owners(name), ..self.state.views.get(name).cloned().unwrap_or_default() }
            }
            None => self.view_made_by(parent)?,
        };
        let subscripts = call.args.iter().enumerate().filter(|(position, _)| *position != at);
        for subscript in subscripts.filter_map(|(_, arg)| arg.value.as_ref()) {
            add_new(&mut view.subscripts, Usage::of_expr(subscript).mentions.into_keys());
        }
        Some(view)
    }

    fn write(&mut self, write: Write) {
        let owners = self.state.owners(&write.name);
        let is_affected = |view: &View| {
            view.subscripts.contains(&write.name) || view.parents.iter().any(|parent| owners.contains(parent))
        };
        let views = self.state.views.iter().filter(|(_, view)| is_affected(view)).map(|(name, _)| name);
        for name in views.chain(&owners).filter(|name| **name != write.name) {
            self.state.stale.insert(name.clone(), write.clone());
        }
        for owner in owners {
            self.found.writes.entry(owner).or_insert_with(|| write.clone());
        }
    }
}
