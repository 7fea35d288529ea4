//! Evaluates expressions.

use std::rc::Rc;

use gpuapply_syntax::{Expr, ExprKind, Span};

use super::Evaluator;
use crate::ir::{NA_INTEGER, NA_REAL_BITS, Op};
use crate::specialise::codegen::Positions;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Closure, FrameId, Origin, Place, Scope, Type, Value};

/// Lists that hold themselves twice over double with each step, and every part is compiled separately.
const MOST_PARTS: usize = 20_000;

/// The library's extreme literals stand for "huge" and "tiny", which must not become infinity and zero.
fn within_floats(literal: f64) -> f64 {
    if literal.is_finite() && literal != 0.0 {
        literal.clamp(f32::MIN_POSITIVE.into(), f32::MAX.into())
    } else {
        literal
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn eval(&mut self, expr: &Expr, frame: FrameId) -> Flow<Value> {
        self.eval_as(expr, frame, true)
    }

    /// If the value is not `used`, anything may be returned.
    pub(super) fn eval_as(&mut self, expr: &Expr, frame: FrameId, used: bool) -> Flow<Value> {
        let na = f64::from_bits(NA_REAL_BITS);
        Ok(match &expr.kind {
            ExprKind::Null => Value::Null,
            ExprKind::Logical(value) => self.constant(Type::Logical, value.map_or(NA_INTEGER, i32::from)),
            ExprKind::Integer(Some(value)) if self.frames[frame].source.origin == Origin::User => {
                let number = self.loose_number(f64::from(*value)).unwrap_or_else(|| self.ir().int(*value));
                self.scalar(Type::Integer, number)
            }
            ExprKind::Integer(value) => self.constant(Type::Integer, value.unwrap_or(NA_INTEGER)),
            ExprKind::Double(Some(value)) if self.frames[frame].source.origin == Origin::User => {
                let number = self.loose_number(*value).map(|count| self.ir().unary(Op::ToReal, count));
                let number = number.unwrap_or_else(|| self.vars_mut().literal(*value));
                self.scalar(Type::Double, number)
            }
            ExprKind::Double(value) => {
                let is_fitted = self.vars().are_single() && self.frames[frame].source.is_prelude();
                let number =
                    self.ir().real(value.map_or(na, |value| if is_fitted { within_floats(value) } else { value }));
                self.scalar(Type::Double, number)
            }
            ExprKind::Imaginary(value) => {
                let (real, imaginary) =
                    (self.ir().real(value.map_or(na, |_| 0.0)), self.ir().real(value.unwrap_or(na)));
                let number = self.ir().binary(Op::MakeComplex, real, imaginary);
                self.scalar(Type::Complex, number)
            }
            ExprKind::String(text) => self.texts([text.as_deref()]).into(),
            ExprKind::Symbol(name) => self.at_place(expr.span, frame, false, |this| this.read(name, frame))?,
            ExprKind::Function(function) => {
                let source = self.frames[frame].source.clone();
                let scope = Scope::Frame(frame);
                Value::Closure(Rc::new(Closure::new(function.clone(), scope, source)))
            }
            ExprKind::Call(call) => self.at_place(expr.span, frame, true, |this| this.eval_call(call, frame, used))?,
        })
    }

    fn at_place(
        &mut self,
        span: Span,
        frame: FrameId,
        is_call: bool,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if is_call {
            self.count_step();
        }
        self.check_effort()?;
        self.at(Place { source: self.frames[frame].source.clone(), span }, |this| {
            body(this).and_then(|value| if is_call { this.of_bounded_size(value) } else { Ok(value) })
        })
    }

    fn of_bounded_size(&self, value: Value) -> Flow<Value> {
        if value.parts(MOST_PARTS) > MOST_PARTS {
            return self.refuse(format!("A list here has more than {MOST_PARTS} parts of different forms."), None);
        }
        Ok(value)
    }
}
