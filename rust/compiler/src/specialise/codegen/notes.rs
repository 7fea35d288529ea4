//! Chains of notes, for text that the host makes afterwards.

use super::generate::simple_loop;
use super::{Branches, Codegen};
use crate::host::Kind;
use crate::ir::{Carried, Fact, Op, Ty, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, Data, Type, Value, Vector};
use crate::strings::{EMPTY_STRING, UNKNOWN_STRING};
use crate::wording::{JOINED, PICKED, Shape, Wording};

impl Codegen {
    fn can_note(&self, cells: &[Var]) -> bool {
        let is_unknown = |&cell: &Var| self.ir.vars.as_int(cell) == Some(UNKNOWN_STRING);
        !self.mode.in_routine && !self.mode.constants_only && !cells.iter().any(is_unknown)
    }

    fn chain(&mut self, root: i32, cells: &[Var]) -> Var {
        let root = self.ir.int(root);
        cells.iter().fold(root, |before, &cell| self.ir.binary(Op::Note, before, cell))
    }

    /// The string, or where that is unknown, the one that `note` gives.
    pub fn known_or_noted(&mut self, code: Var, note: &dyn Fn(&mut Self) -> Var) -> Flow<Var> {
        if !self.can_note(&[]) {
            return Ok(code);
        }
        let is_unknown = self.ir.with(Op::Equal, code, UNKNOWN_STRING);
        let text = self.branch(is_unknown, &mut |this, is_unknown| {
            let code = if is_unknown { note(this) } else { code };
            Ok(this.scalar(Type::Character, code))
        })?;
        self.single_as(&text, Type::Character)
    }

    /// The strings, end to end.
    pub fn noted_join(&mut self, codes: &[Var]) -> Var {
        let is_filled = |code: &Var| self.ir.vars.as_int(*code) != Some(EMPTY_STRING);
        let codes: Vec<Var> = codes.iter().copied().filter(is_filled).collect();
        if self.can_note(&codes) { self.chain(JOINED, &codes) } else { self.ir.int(UNKNOWN_STRING) }
    }

    /// As `paste(texts, collapse = glue)`.
    pub fn noted_collapse(&mut self, texts: &Vector, glue: Var) -> Flow<Var> {
        if !self.can_note(&[]) || self.has_unknown_text(&texts.clone().into()) {
            return Ok(self.ir.int(UNKNOWN_STRING));
        }
        let blank = self.ir.int(EMPTY_STRING);
        let start = self.chain(JOINED, &[blank]);
        self.note_each(start, texts.length, &|this, index| {
            let is_later = this.ir.exceeds(index, 0);
            vec![this.ir.select(is_later, glue, blank), this.cell(texts, index)]
        })
    }

    /// The string that R's `function` makes of single values, if it treats each position of longer ones alone.
    pub fn noted_cell(&mut self, function: &str, arguments: &[(Type, Var)]) -> Var {
        let texts: Vec<Var> = arguments.iter().filter(|(ty, _)| *ty == Type::Character).map(|cell| cell.1).collect();
        if !self.can_note(&texts) || arguments.iter().any(|(ty, _)| *ty == Type::Complex) {
            return self.ir.int(UNKNOWN_STRING);
        }
        let shapes = arguments.iter().map(|(ty, _)| (String::new(), Shape::bare(ty.kind()))).collect();
        let wording = Wording { function: function.into(), arguments: shapes, is_elementwise: true };
        let root = self.strings_mut().root_of(wording);
        self.chain(root, &arguments.iter().map(|&(_, cell)| cell).collect::<Vec<_>>())
    }

    /// The code of a whole call of R's `function`. It is no string, but has some for `noted_pick`.
    pub fn noted_call(&mut self, function: &str, args: &[Arg]) -> Flow<Var> {
        if !self.can_note(&[]) || args.iter().any(|arg| self.has_unknown_text(&arg.value)) {
            return self.refuse(format!("`{function}` is given text that cannot be built on a device."), None);
        }
        let (mut vectors, mut arguments) = (Vec::new(), Vec::new());
        for arg in args {
            let Some(shape) = shape_of(&arg.value, &mut vectors) else {
                let reason = format!("`{function}` is compiled only for vectors, and for lists of a fixed form.");
                return self.refuse(reason, Some("Return the values, and make the text afterwards."));
            };
            arguments.push((arg.name.as_deref().unwrap_or_default().into(), shape));
        }
        let root = self.strings_mut().root_of(Wording { function: function.into(), arguments, is_elementwise: false });
        let mut chain = self.ir.int(root);
        for vector in &vectors {
            chain = self.ir.binary(Op::Note, chain, vector.length);
            chain = self.note_each(chain, vector.length, &|this, index| {
                let cell = this.cell(vector, index);
                if vector.ty == Type::Complex { this.parts(cell).into() } else { vec![cell] }
            })?;
        }
        Ok(chain)
    }

    /// The string at `index` among those that a noted call gives.
    pub fn noted_pick(&mut self, call: Var, index: Var) -> Var {
        self.chain(PICKED, &[call, index])
    }

    /// Lengthens a chain by the cells that each index below `length` gives.
    fn note_each(&mut self, chain: Var, length: Var, cells: &dyn Fn(&mut Self, Var) -> Vec<Var>) -> Flow<Var> {
        let step = |this: &mut Self, chain: Var, index: Var| {
            cells(this, index).into_iter().fold(chain, |before, cell| this.ir.binary(Op::Note, before, cell))
        };
        if let Some(count @ ..=2) = self.ir.known_int(length) {
            return Ok((0..count).fold(chain, |chain, at| {
                let index = self.ir.int(at);
                step(self, chain, index)
            }));
        }
        let [param, result] = [(); 2].map(|()| self.ir.vars.bound(Ty::Int, Fact::NOTE));
        let (mut each, next) = simple_loop(self, length, &mut |this, index| Ok(step(this, param, index)))?;
        each.carried.push(Carried { param, init: chain, next: next.unwrap_or(param), result });
        self.ir.push(each);
        Ok(result)
    }
}

/// Adds the value's atomic vectors to `vectors`, in the order in which a [`Shape`] is read.
fn shape_of(value: &Value, vectors: &mut Vec<Vector>) -> Option<Shape> {
    if *value == Value::Null {
        return Some(Shape::bare(Kind::Null));
    }
    let vector = value.as_vector()?;
    let mut shape = Shape::bare(vector.ty.kind());
    match &vector.data {
        Data::Fields(fields) => {
            shape.fields = fields.iter().map(|field| shape_of(field, vectors)).collect::<Option<_>>()?
        }
        Data::Sequence(_) => return None,
        _ => vectors.push(vector.clone()),
    }
    let mut attributes = vector.attributes.clone();
    attributes.sort_by_key(|(name, _)| &**name != "dim");
    for (name, attribute) in &attributes {
        shape.attributes.push((name.to_string(), shape_of(attribute, vectors)?));
    }
    Some(shape)
}
