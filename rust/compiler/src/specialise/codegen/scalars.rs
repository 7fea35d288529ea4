//! R's rules for single values: `NA`, truth, and conversion between types.

use super::Codegen;
use super::generate::Generates;
use super::sequence::Collects;
use crate::ir::{NA_INTEGER, NA_REAL_BITS, Op, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Vector};

impl Codegen {
    pub fn na(&mut self, ty: Type) -> Var {
        let real = self.ir.real(f64::from_bits(NA_REAL_BITS));
        match ty {
            Type::Double => real,
            Type::Complex => self.ir.binary(Op::MakeComplex, real, real),
            _ => self.ir.int(NA_INTEGER),
        }
    }

    /// As `is.na()`.
    pub fn is_na(&mut self, cell: Var, ty: Type) -> Var {
        match ty {
            Type::Double => self.ir.unary(Op::IsNan, cell),
            Type::Complex => {
                let [real, imaginary] = self.parts(cell).map(|part| self.ir.unary(Op::IsNan, part));
                self.ir.or(real, imaginary)
            }
            _ => self.ir.with(Op::Equal, cell, NA_INTEGER),
        }
    }

    pub fn parts(&mut self, complex: Var) -> [Var; 2] {
        [Op::RealPart, Op::ImaginaryPart].map(|part| self.ir.unary(part, complex))
    }

    pub fn na_if(&mut self, missing: Var, cell: Var, ty: Type) -> Var {
        let na = self.na(ty);
        self.ir.select(missing, na, cell)
    }

    pub fn logical_of(&mut self, truth: Var) -> Var {
        let (yes, no) = (self.ir.int(1), self.ir.int(0));
        self.ir.select(truth, yes, no)
    }

    /// The logical that is `TRUE` if `truth`, or else `NA` if `missing`.
    pub fn logical(&mut self, truth: Var, missing: Var) -> Var {
        let (yes, no) = (self.ir.int(1), self.ir.int(0));
        let otherwise = self.na_if(missing, no, Type::Logical);
        self.ir.select(truth, yes, otherwise)
    }

    pub fn is_true(&mut self, logical: Var) -> Var {
        self.ir.with(Op::Equal, logical, 1)
    }

    pub fn is_false(&mut self, logical: Var) -> Var {
        self.ir.with(Op::Equal, logical, 0)
    }

    /// Hands the element to the host if a string could not be worked out.
    pub fn observe_string(&mut self, code: Var) -> Flow<()> {
        let unknown = self.is_unread(code);
        if self.ir.known_bool(unknown) == Some(true) {
            return self.refuse(
                "Text that cannot be built on a device is compared or looked up here.",
                Some("Work with the numbers that it is made from."),
            );
        }
        self.leave_if(unknown, "it needed text that cannot be worked out on a device")
    }

    /// The vector as another atomic type, or as a list, with the same attributes.
    pub fn coerce(&mut self, vector: &Vector, ty: Type) -> Flow<Vector> {
        let converted = match (vector.ty, ty) {
            _ if vector.ty == ty => return Ok(vector.clone()),
            (Type::Logical, Type::Integer) => return Ok(Vector { ty, ..vector.clone() }),
            (_, Type::List) => self.generate_list(vector.length, &mut |this, index| this.item_at(vector, index))?,
            (from, _) => self.map(vector, ty, &mut |this, cell| this.coerce_cell(cell, from, ty))?,
        };
        Ok(converted.with_attributes_of(vector))
    }

    pub fn coerce_cell(&mut self, cell: Var, from: Type, to: Type) -> Flow<Var> {
        use Type::*;
        Ok(match (from, to) {
            _ if from == to => cell,
            (Logical, Integer) => cell,
            (_, Character) => self.spell(cell, from)?,
            (Character, _) => self.parse_string(cell, to)?,
            (_, Complex) => {
                let (real, zero) = (self.coerce_cell(cell, from, Double)?, self.ir.real(0.0));
                // R once made both parts of a missing integer missing.
                let spreads = from != Double && self.r_version < 404;
                let missing = if spreads { self.ir.unary(Op::IsNa, real) } else { self.ir.bool(false) };
                let imaginary = self.ir.select(missing, real, zero);
                self.ir.binary(Op::MakeComplex, real, imaginary)
            }
            (Complex, _) => {
                let ([real, imaginary], missing) = (self.parts(cell), self.is_na(cell, Complex));
                let real = if to == Logical {
                    self.ir.binary(Op::Hypot, real, imaginary)
                } else {
                    let [nonzero, present] = [self.ir.is_not(imaginary, 0), self.ir.not(missing)];
                    let discards = self.ir.and(nonzero, present);
                    self.warn_if(discards, "imaginary parts discarded in coercion")?;
                    real
                };
                let real = self.na_if(missing, real, Double);
                self.coerce_cell(real, Double, to)?
            }
            (_, Logical) => {
                let (missing, nonzero) = (self.is_na(cell, from), self.ir.is_not(cell, 0));
                let truth = self.logical_of(nonzero);
                self.na_if(missing, truth, Logical)
            }
            (Double, _) => {
                let (cell, outside) = self.truncate(cell);
                self.warn_if(outside, "NAs introduced by coercion to integer range")?;
                cell
            }
            _ => {
                let (missing, real) = (self.is_na(cell, from), self.ir.unary(Op::ToReal, cell));
                self.na_if(missing, real, Double)
            }
        })
    }

    /// A double as an integer, or `NA`; and whether it was a number outside the integers' range.
    pub fn truncate(&mut self, real: Var) -> (Var, Var) {
        let edge = f64::from(i32::MAX) + 1.0;
        let (above, below) = (self.ir.exceeds(real, -edge), self.ir.with(Op::Less, real, edge));
        let inside = self.ir.and(above, below);
        let (integer, na) = (self.ir.unary(Op::ToInt, real), self.na(Type::Integer));
        let nan = self.ir.unary(Op::IsNan, real);
        let accounted = self.ir.or(inside, nan);
        (self.ir.select(inside, integer, na), self.ir.not(accounted))
    }

    /// Whether two cells are the same, as a machine compares them.
    pub fn equal(&mut self, x: Var, y: Var, ty: Type) -> Flow<Var> {
        if ty == Type::Character {
            self.observe_string(x)?;
            self.observe_string(y)?;
        }
        if ty != Type::Complex {
            return Ok(self.ir.binary(Op::Equal, x, y));
        }
        let ([a, b], [c, d]) = (self.parts(x), self.parts(y));
        let (real, imaginary) = (self.ir.binary(Op::Equal, a, c), self.ir.binary(Op::Equal, b, d));
        Ok(self.ir.and(real, imaginary))
    }

    /// `x | y` if `decisive` is true, and otherwise `x & y`.
    pub fn connect(&mut self, x: Var, y: Var, decisive: bool) -> Var {
        let neutral = self.ir.with(Op::Equal, x, i32::from(!decisive));
        if self.ir.known_bool(neutral) == Some(true) {
            return y;
        }
        let [x_true, y_true] = [x, y].map(|operand| self.is_true(operand));
        let [x_false, y_false] = [x, y].map(|operand| self.is_false(operand));
        let (truth, falsity) = match decisive {
            true => (self.ir.or(x_true, y_true), self.ir.and(x_false, y_false)),
            false => (self.ir.and(x_true, y_true), self.ir.or(x_false, y_false)),
        };
        let [x_missing, y_missing] = [x, y].map(|operand| self.is_na(operand, Type::Logical));
        let (any_missing, open) = (self.ir.or(x_missing, y_missing), self.ir.not(falsity));
        let missing = self.ir.and(any_missing, open);
        self.logical(truth, missing)
    }
}
