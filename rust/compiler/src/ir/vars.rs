//! The table of variables: each one's type, definition and range.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Fact, Label, Op, Provenance};

pub const NA_INTEGER: i32 = i32::MIN;
/// R's `NA_real_`, as the quiet NaN that arithmetic makes of it.
pub const NA_REAL_BITS: u64 = 0x7FF8_0000_0000_07A2;

/// Later variables have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    Int,
    Real,
    Complex,
    Ints,
    Reals,
    Complexes,
}

impl Ty {
    pub fn is_array(self) -> bool {
        matches!(self, Ty::Ints | Ty::Reals | Ty::Complexes)
    }

    pub fn array(self) -> Ty {
        match self.cell() {
            Ty::Real => Ty::Reals,
            Ty::Complex => Ty::Complexes,
            _ => Ty::Ints,
        }
    }

    pub fn cell(self) -> Ty {
        match self {
            Ty::Ints => Ty::Int,
            Ty::Reals => Ty::Real,
            Ty::Complexes => Ty::Complex,
            scalar => scalar,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    Bool(bool),
    Int(i32),
    Real(u64),
    /// A value that is never looked at.
    Undefined,
    /// An argument of the kernel.
    Input(usize),
    /// The element's number, from zero.
    Element,
    /// The number of the last element in a launch.
    LastElement,
    /// The element's column of a tiled product.
    Product,
    /// Unused operands repeat the first.
    Op(Op, [Var; 3]),
    /// A read-only array of the listed scalars.
    Pack(Arc<[Var]>),
    /// Given its value by the statement that lists it.
    Bound,
    /// Stands for a value that varies, in a description of many values. It never occurs in a statement.
    Hole,
}

#[derive(Clone, Debug)]
struct Entry {
    ty: Ty,
    def: Def,
    fact: Fact,
    global: bool,
    length: Option<Var>,
}

#[derive(Clone, Debug, Default)]
pub struct Vars {
    entries: Vec<Entry>,
    globals: FxHashMap<(Ty, Def), Var>,
    /// The reals that come from the user's literals, by their bits. The library's equal numbers are other variables.
    literals: FxHashMap<u64, Var>,
    pub provenance: Provenance,
    labels: u32,
    single_precision: bool,
}

impl Vars {
    pub fn new(single_precision: bool) -> Vars {
        Vars { single_precision, ..Vars::default() }
    }

    /// Whether reals are floats on the device. Constants are folded as doubles all the same.
    pub fn are_single(&self) -> bool {
        self.single_precision
    }

    /// Reals hold every whole number up to this.
    pub fn largest_whole_real(&self) -> f64 {
        2f64.powi(if self.single_precision { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } as i32)
    }

    /// What a fact about an exact value says about the device's.
    pub fn rounded(&self, ty: Ty, fact: Fact) -> Fact {
        if self.single_precision && ty.cell() == Ty::Real { fact.in_single_precision() } else { fact }
    }

    pub fn add(&mut self, ty: Ty, def: Def, fact: Fact) -> Var {
        let fact = self.rounded(ty, fact);
        self.provenance.add_variable();
        self.entries.push(Entry { ty, def, fact, global: false, length: None });
        Var(self.entries.len() as u32 - 1)
    }

    pub fn bound(&mut self, ty: Ty, fact: Fact) -> Var {
        self.add(ty, Def::Bound, fact)
    }

    /// A new bound variable with the type and range of `model`.
    pub fn bound_like(&mut self, model: Var) -> Var {
        self.bound(self.ty(model), self.fact(model).without_limit())
    }

    /// The one variable with this definition, which is in scope everywhere and needs no statement.
    pub fn global(&mut self, ty: Ty, def: Def, fact: Fact) -> Var {
        let key = (ty, def);
        if let Some(&known) = self.globals.get(&key) {
            return known;
        }
        let var = self.add(ty, key.1.clone(), fact);
        self.entries[var.0 as usize].global = true;
        self.globals.insert(key, var);
        var
    }

    pub fn bool(&mut self, value: bool) -> Var {
        self.global(Ty::Bool, Def::Bool(value), Fact::exactly(f64::from(u8::from(value))))
    }

    pub fn int(&mut self, value: i32) -> Var {
        let number = if value == NA_INTEGER { f64::NAN } else { f64::from(value) };
        self.global(Ty::Int, Def::Int(value), Fact::exactly(number))
    }

    pub fn real(&mut self, value: f64) -> Var {
        self.global(Ty::Real, Def::Real(value.to_bits()), Fact::exactly(value))
    }

    /// A real that the user wrote, or that is worked out from one, and so may change with the next edit.
    pub fn literal(&mut self, value: f64) -> Var {
        if !value.is_normal() {
            return self.real(value);
        }
        if let Some(&known) = self.literals.get(&value.to_bits()) {
            return known;
        }
        let var = self.add(Ty::Real, Def::Real(value.to_bits()), Fact::exactly(value));
        self.entries[var.0 as usize].global = true;
        self.literals.insert(value.to_bits(), var);
        var
    }

    pub fn is_from_literal(&self, var: Var) -> bool {
        self.as_real(var).is_some_and(|value| self.literals.get(&value.to_bits()) == Some(&var))
    }

    pub fn undefined(&mut self, ty: Ty) -> Var {
        self.global(ty, Def::Undefined, Fact::NOTHING)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// The variable that will be made next.
    pub fn watermark(&self) -> Var {
        Var(self.entries.len() as u32)
    }

    pub fn ty(&self, var: Var) -> Ty {
        self.entries[var.0 as usize].ty
    }

    pub fn def(&self, var: Var) -> &Def {
        &self.entries[var.0 as usize].def
    }

    pub fn def_mut(&mut self, var: Var) -> &mut Def {
        &mut self.entries[var.0 as usize].def
    }

    /// Redefines `var` as another name for `value`. It then needs a `Let`, and the next rebuild removes it.
    pub fn make_alias(&mut self, var: Var, value: Var) {
        *self.def_mut(var) = Def::Op(Op::Select, [self.bool(true), value, value]);
    }

    /// Gives an array the type of its cells.
    pub fn make_scalar(&mut self, var: Var) {
        let entry = &mut self.entries[var.0 as usize];
        (entry.ty, entry.length) = (entry.ty.cell(), None);
    }

    /// Redefines `var` as an argument of the kernel.
    pub fn make_input(&mut self, var: Var, number: usize) -> Var {
        let entry = &mut self.entries[var.0 as usize];
        *entry = Entry {
            def: Def::Input(number),
            fact: entry.fact.without_limit(),
            global: true,
            length: None,
            ty: entry.ty,
        };
        var
    }

    /// What holds wherever the variable is in scope; for an array, of each cell.
    pub fn fact(&self, var: Var) -> Fact {
        self.entries[var.0 as usize].fact
    }

    pub fn narrow(&mut self, var: Var, fact: Fact) {
        let entry = &mut self.entries[var.0 as usize];
        entry.fact = entry.fact.intersect(fact);
    }

    pub fn is_global(&self, var: Var) -> bool {
        self.entries[var.0 as usize].global
    }

    pub fn is_hole(&self, var: Var) -> bool {
        *self.def(var) == Def::Hole
    }

    pub fn is_undefined(&self, var: Var) -> bool {
        *self.def(var) == Def::Undefined
    }

    pub fn is_constant(&self, var: Var) -> bool {
        match self.def(var) {
            Def::Bool(_) | Def::Int(_) | Def::Real(_) => true,
            Def::Op(Op::MakeComplex, _) | Def::Pack(_) => self.is_global(var),
            _ => false,
        }
    }

    pub fn as_bool(&self, var: Var) -> Option<bool> {
        if let Def::Bool(value) = *self.def(var) { Some(value) } else { None }
    }

    pub fn as_int(&self, var: Var) -> Option<i32> {
        if let Def::Int(value) = *self.def(var) { Some(value) } else { None }
    }

    pub fn as_real(&self, var: Var) -> Option<f64> {
        if let Def::Real(bits) = *self.def(var) { Some(f64::from_bits(bits)) } else { None }
    }

    /// For a power of two, the number by which multiplying is dividing by it, to the bit.
    pub fn exact_reciprocal(&self, divisor: Var) -> Option<f64> {
        let is_exact = |y: &f64| {
            y.to_bits() << 12 == 0 && if self.single_precision { (*y as f32).is_normal() } else { y.is_normal() }
        };
        self.as_real(divisor).filter(is_exact).map(f64::recip).filter(is_exact)
    }

    /// The operands of `var`, if `op` made it.
    pub fn made_by(&self, var: Var, op: Op) -> Option<[Var; 3]> {
        match *self.def(var) {
            Def::Op(found, operands) if found == op => Some(operands),
            _ => None,
        }
    }

    pub fn operands(&self, var: Var) -> &[Var] {
        match self.def(var) {
            Def::Op(op, operands) => &operands[..op.arity()],
            Def::Pack(items) => items,
            _ => &[],
        }
    }

    /// An array's length, where a variable in scope is known to hold it.
    pub fn length(&self, array: Var) -> Option<Var> {
        self.entries[array.0 as usize].length
    }

    pub fn set_length(&mut self, array: Var, length: Var) {
        self.entries[array.0 as usize].length = Some(length);
    }
}
