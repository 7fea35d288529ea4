//! Which names a piece of code mentions and assigns, read from its syntax.

use gpuapply_syntax::{Call, Expr, ExprKind, Function, Name};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

type Names = IndexSet<Name, FxBuildHasher>;

const CALL_INSPECTORS: [&str; 10] = [
    "missing",
    "nargs",
    "hasArg",
    "substitute",
    ".written_text",
    ".written_call",
    "match.call",
    "UseMethod",
    "NextMethod",
    "standardGeneric",
];

#[derive(Debug, Default)]
pub struct Usage {
    /// Assigned in this frame, not in functions defined inside it.
    pub assigned: Names,
    /// Those of them that are assigned in part, as in `x[i] <- 0`.
    pub updated: Names,
    /// Those of them that are assigned whole.
    pub replaced: Names,
    /// Assigned with `<<-` at any depth.
    pub assigned_from_inside: Names,
    pub mentions: FxHashMap<Name, usize>,
    /// Whether it asks how its arguments were given.
    pub inspects_call: bool,
}

impl Usage {
    pub fn of_function(function: &Function) -> Usage {
        let mut usage = Usage::default();
        usage.visit_function(function, true);
        usage.inspects_call = CALL_INSPECTORS.iter().any(|&name| usage.mentions.contains_key(name));
        usage
    }

    pub fn of_call(call: &Call) -> Usage {
        let mut usage = Usage::default();
        usage.visit_call(call, true);
        usage
    }

    pub fn of_expr(expr: &Expr) -> Usage {
        let mut usage = Usage::default();
        usage.visit(expr, true);
        usage
    }

    pub fn changes(&self, name: &Name) -> bool {
        self.assigned.contains(name) || self.assigned_from_inside.contains(name)
    }

    fn visit_function(&mut self, function: &Function, own_frame: bool) {
        for expr in function.params.iter().filter_map(|param| param.default.as_ref()).chain([&function.body]) {
            self.visit(expr, own_frame);
        }
    }

    fn visit(&mut self, expr: &Expr, own_frame: bool) {
        match &expr.kind {
            ExprKind::Symbol(name) => *self.mentions.entry(name.clone()).or_default() += 1,
            ExprKind::Function(function) => self.visit_function(function, false),
            ExprKind::Call(call) => self.visit_call(call, own_frame),
            _ => {}
        }
    }

    fn visit_call(&mut self, call: &Call, own_frame: bool) {
        let target = call.args.first().and_then(|arg| arg.value.as_ref());
        match (symbol(&call.callee).map(|name| &**name), target.and_then(assigned_name)) {
            (Some("<-" | "=" | "for"), Some(name)) if own_frame => {
                self.assigned.insert(name.clone());
                let in_part = target.is_some_and(|target| matches!(target.kind, ExprKind::Call(_)));
                if in_part { &mut self.updated } else { &mut self.replaced }.insert(name.clone());
            }
            (Some("<<-"), Some(name)) => drop(self.assigned_from_inside.insert(name.clone())),
            _ => {}
        }
        self.visit(&call.callee, own_frame);
        call.args.iter().filter_map(|arg| arg.value.as_ref()).for_each(|value| self.visit(value, own_frame));
    }
}

/// Whether the function mentions the variable before a statement of its body has given it a value.
pub fn may_read_unset(function: &Function, name: &Name) -> bool {
    let mentions = |expr: &Expr| Usage::of_expr(expr).mentions.contains_key(name);
    let defaults = function.params.iter().filter_map(|param| param.default.as_ref());
    let statements = call_to(&function.body, "{").into_iter().flat_map(|body| &body.args).flat_map(|arg| &arg.value);
    defaults.chain(statements).chain([&function.body]).find(|expr| mentions(expr)).is_some_and(|first| {
        let assignment = call_to(first, "<-").or_else(|| call_to(first, "="));
        let sides: Vec<&Expr> = assignment.iter().flat_map(|call| &call.args).flat_map(|arg| &arg.value).collect();
        !matches!(sides[..], [target, source] if symbol(target) == Some(name) && !mentions(source))
    })
}

pub fn symbol(expr: &Expr) -> Option<&Name> {
    if let ExprKind::Symbol(name) = &expr.kind { Some(name) } else { None }
}

/// The number in a name such as `..2`.
pub fn dots_position(name: &str) -> Option<usize> {
    name.strip_prefix("..")?.parse().ok()
}

/// The call, if `expr` calls the function written as `name`.
pub fn call_to<'e>(expr: &'e Expr, name: &str) -> Option<&'e Call> {
    match &expr.kind {
        ExprKind::Call(call) if symbol(&call.callee).is_some_and(|callee| &**callee == name) => Some(call),
        _ => None,
    }
}

/// The variable at the root of an assignment's left side.
pub fn assigned_name(target: &Expr) -> Option<&Name> {
    match &target.kind {
        ExprKind::Symbol(name) | ExprKind::String(Some(name)) => Some(name),
        ExprKind::Call(call) => assigned_name(call.args.first()?.value.as_ref()?),
        _ => None,
    }
}
