//! Numbers as text and back, under the caller's options.

use std::cell::Cell;

use gpuapply_syntax::{Expr, deparse_simply, deparse_with_scipen, format_double};

use super::Codegen;
use crate::inputs::NumberStyle;
use crate::ir::{Fact, Math, NA_INTEGER, Op, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::Type;
use crate::strings::{LARGEST_SPELLED, SPELLED_ZERO, UNKNOWN_STRING};
use crate::wording::LAST_NOTE;

/// With no `scipen`, R prints a double that is a multiple of this in scientific notation when that is shorter.
const ROUND_NUMBER: i32 = 100_000;
/// A penalty that decides the notation of any number.
const DECISIVE_SCIPEN: i32 = 999;

#[derive(Default)]
pub(super) struct Style {
    options: NumberStyle,
    is_used: Cell<bool>,
}

impl Style {
    pub fn new(options: NumberStyle) -> Style {
        Style { options, is_used: Cell::new(false) }
    }
}

impl Codegen {
    fn style(&self) -> &NumberStyle {
        self.style.is_used.set(true);
        &self.style.options
    }

    /// Whether the plan depends on the options.
    pub fn has_used_style(&self) -> bool {
        self.style.is_used.get()
    }

    pub fn with_decimal_mark(&self, number: &str) -> String {
        number.replace('.', &self.style().decimal_mark)
    }

    /// Code as R would write it out.
    pub fn deparse(&self, expr: &Expr) -> String {
        self.under_scipen(|scipen| deparse_with_scipen(expr, scipen))
    }

    /// Code as R would label a model's variable with it.
    pub fn deparse_simply(&self, expr: &Expr) -> String {
        self.under_scipen(|scipen| deparse_simply(expr, scipen))
    }

    /// The option becomes a guard only if it can change the text.
    fn under_scipen(&self, write: impl Fn(i32) -> String) -> String {
        let fixed = write(DECISIVE_SCIPEN);
        if fixed == write(-DECISIVE_SCIPEN) { fixed } else { write(self.style().scipen) }
    }

    pub(super) fn spell(&mut self, cell: Var, from: Type) -> Flow<Var> {
        let unknown = self.ir.int(UNKNOWN_STRING);
        let code = match from {
            Type::Logical => {
                let [yes, no] = ["TRUE", "FALSE"].map(|text| self.string(text));
                let truth = self.is_true(cell);
                self.ir.select(truth, yes, no)
            }
            Type::Integer => match self.ir.vars.as_int(cell) {
                Some(number) => self.string(&number.to_string()),
                None => {
                    let (above, below) =
                        (self.ir.exceeds(cell, -LARGEST_SPELLED), self.ir.with(Op::Less, cell, LARGEST_SPELLED));
                    let (fits, code) = (self.ir.and(above, below), self.ir.with(Op::Add, cell, SPELLED_ZERO));
                    let (missing, code) = (self.is_na(cell, from), self.ir.select(fits, code, unknown));
                    let code = self.na_if(missing, code, Type::Character);
                    return self.known_or_noted(code, &|this| this.noted_cell("as.character", &[(from, cell)]));
                }
            },
            Type::Double => {
                let code = match self.ir.vars.as_real(cell) {
                    Some(number) => self.spell_constant(number),
                    None => self.spell_computed(cell)?,
                };
                let missing = self.ir.unary(Op::IsNa, cell);
                return Ok(self.na_if(missing, code, Type::Character));
            }
            _ => unknown,
        };
        let missing = self.is_na(cell, from);
        Ok(self.na_if(missing, code, Type::Character))
    }

    fn spell_constant(&mut self, number: f64) -> Var {
        let text = format_double(number, 15, self.style().scipen);
        let marked = self.with_decimal_mark(&text);
        // From R 4.3 on, only some of the ways to make text follow `OutDec`.
        self.string_or_unknown(Some(marked).filter(|marked| self.r_version < 403 || *marked == text))
    }

    fn spell_computed(&mut self, real: Var) -> Flow<Var> {
        let whole = self.spell_whole(real)?;
        if self.r_version >= 403 && self.style().decimal_mark != "." {
            return Ok(whole);
        }
        self.known_or_noted(whole, &|this| this.noted_cell("as.character", &[(Type::Double, real)]))
    }

    fn spell_whole(&mut self, real: Var) -> Flow<Var> {
        let scipen = self.style().scipen;
        if scipen < 0 {
            return Ok(self.ir.int(UNKNOWN_STRING));
        }
        let (size, floor) = (self.ir.unary(Op::Math(Math::Abs), real), self.ir.unary(Op::Math(Math::Floor), real));
        let (small, whole) = (self.ir.with(Op::Less, size, LARGEST_SPELLED), self.ir.binary(Op::Equal, floor, real));
        let digits = self.ir.unary(Op::ToInt, size);
        let rest = self.ir.with(Op::Remainder, digits, ROUND_NUMBER * 10i32.pow(scipen.min(4) as u32));
        let (uneven, zero) = (self.ir.is_not(rest, 0), self.ir.with(Op::Equal, real, 0));
        let (fixed, exact) = (self.ir.or(uneven, zero), self.ir.and(small, whole));
        let spelled = self.ir.and(fixed, exact);
        let number = self.ir.unary(Op::ToInt, real);
        let (code, unknown) = (self.ir.with(Op::Add, number, SPELLED_ZERO), self.ir.int(UNKNOWN_STRING));
        Ok(self.ir.select(spelled, code, unknown))
    }

    pub(super) fn parse_string(&mut self, code: Var, to: Type) -> Flow<Var> {
        if let Some(Some(text)) = self.ir.vars.as_int(code).and_then(|code| self.strings().text(code)) {
            let text = text.as_str();
            if to == Type::Logical {
                let truth = ["TRUE", "true", "T", "True"].contains(&text);
                let known = truth || ["FALSE", "false", "F", "False"].contains(&text);
                return Ok(self.ir.int(if known { i32::from(truth) } else { NA_INTEGER }));
            }
            let text = text.trim_ascii();
            let plain = text.len() <= 15 && text.bytes().all(|byte| b"0123456789.+-eE".contains(&byte));
            if let Some(number) = text.parse::<f64>().ok().filter(|_| plain) {
                let number = self.ir.real(number);
                return self.coerce_cell(number, Type::Double, to);
            }
        }
        let spelled = if to == Type::Logical {
            self.ir.with(Op::Equal, code, NA_INTEGER)
        } else {
            self.ir.with(Op::Less, code, LAST_NOTE)
        };
        let other = self.ir.not(spelled);
        self.leave_if(other, "it converted text other than a whole number")?;
        let (missing, number) = (self.is_na(code, Type::Character), self.ir.with(Op::Subtract, code, SPELLED_ZERO));
        self.ir.refine(number, Fact::INTEGER);
        let number = self.na_if(missing, number, Type::Integer);
        self.coerce_cell(number, Type::Integer, to)
    }
}
