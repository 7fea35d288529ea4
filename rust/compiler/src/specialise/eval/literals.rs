//! Constants as R text.

use gpuapply_syntax::{Expr, ExprKind, Span, deparse_exactly};

use crate::ir::{NA_INTEGER, NA_REAL_BITS, Var};
use crate::specialise::codegen::Codegen;
use crate::specialise::value::{Data, Type, Vector};

pub(super) fn quoted_name(name: &str) -> String {
    deparse_exactly(&Expr { kind: ExprKind::Symbol(name.into()), span: Span::default() })
}

/// R code for a vector whose cells are constants, without its attributes.
pub(super) fn cells_as_text(code: &mut Codegen, vector: &Vector) -> Option<String> {
    let length = code.known_length(vector).filter(|_| code.is_constant(vector))?;
    if let Data::Range { first, step, .. } = vector.data {
        let [first, step] = [first, step].map(|part| code.vars().as_int(part));
        return Some(format!("seq.int({}L, by = {}L, length.out = {length}L)", first?, step?));
    }
    let mut cells = vec![format!("{}()", vector.ty.name())];
    for at in 0..length {
        let cell = code.cell_at(vector, at);
        cells.push(match vector.ty {
            Type::Complex => {
                let [real, imaginary] = code.parts(cell).map(|part| cell_as_text(code, part, Type::Double));
                format!("complex(real = {}, imaginary = {})", real?, imaginary?)
            }
            ty => cell_as_text(code, cell, ty)?,
        });
    }
    Some(format!("c({})", cells.join(", ")))
}

fn cell_as_text(code: &Codegen, cell: Var, ty: Type) -> Option<String> {
    let integer = || code.vars().as_int(cell).map(|value| Some(value).filter(|&value| value != NA_INTEGER));
    let kind = match ty {
        Type::Logical => ExprKind::Logical(integer()?.map(|value| value != 0)),
        Type::Integer => ExprKind::Integer(integer()?),
        Type::Character => ExprKind::String(code.strings().text(code.vars().as_int(cell)?)?.map(Into::into)),
        _ => {
            let is_na = |value: &f64| value.is_nan() && value.to_bits() as u32 == NA_REAL_BITS as u32;
            ExprKind::Double(Some(code.vars().as_real(cell)?).filter(|value| !is_na(value)))
        }
    };
    Some(deparse_exactly(&Expr { kind, span: Span::default() }))
}
