//! Writes trees as S-expressions, in the same notation as `oracle.R`.

pub mod random;

use gpuapply_syntax::{Expr, ExprKind};

pub fn dump(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Null => "NULL".into(),
        ExprKind::Logical(value) => literal("logical", value.map(i32::from)),
        ExprKind::Integer(value) => literal("integer", *value),
        ExprKind::Double(value) => literal("double", value.map(bits)),
        ExprKind::Imaginary(value) => literal("complex", value.map(bits)),
        ExprKind::String(value) => literal("character", value.as_deref().map(escape)),
        ExprKind::Symbol(name) => escape(name),
        ExprKind::Call(call) => {
            let args: String = call.args.iter().map(|arg| slot(arg.name.as_deref(), arg.value.as_ref())).collect();
            format!("({}{args})", dump(&call.callee))
        }
        ExprKind::Function(function) => {
            let params: String =
                function.params.iter().map(|param| slot(Some(&param.name), param.default.as_ref())).collect();
            format!("(function [{params}] {})", dump(&function.body))
        }
    }
}

fn literal(kind: &str, value: Option<impl ToString>) -> String {
    value.map_or(format!("{kind}:NA"), |value| format!("{kind}<{}>", value.to_string()))
}

fn bits(value: f64) -> String {
    if value.is_nan() { "NaN".into() } else { format!("{:016x}", value.to_bits()) }
}

fn escape(text: &str) -> String {
    text.chars().map(|c| if c.is_ascii_graphic() { c.into() } else { format!("\\{:x};", u32::from(c)) }).collect()
}

fn slot(name: Option<&str>, value: Option<&Expr>) -> String {
    format!(" {}{}", name.map(|name| escape(name) + "=").unwrap_or_default(), value.map(dump).unwrap_or_default())
}
