//! Writes the loops of a recurrence anew. The table shrinks to its edges: its first column, then its first row.

use super::{EDGES_SUFFICE, Recurrence, access};
use crate::ir::{Block, Builder, Carried, Def, Fact, For, Op, Program, Stmt, Var, VarSet, count_statements};
use crate::site::Site;

/// The lines that are made at a time are as many as fit in this many statements, up to the most.
const STRIP_STATEMENTS: usize = 320;
const MOST_LINES: usize = 8;

struct Writer<'w> {
    ir: Builder,
    found: &'w Recurrence,
    site: usize,
}

impl Recurrence {
    pub(super) fn rewrite(&self, program: &mut Program, block: &mut Block) {
        program.sites.push(Site::assuming(EDGES_SUFFICE));
        let effects = program.effects(&block[self.outer..=self.outer]);
        program.has_moved_conditions |= effects.signals();
        if let Some(assumption) = effects.assumes.filter(|_| effects.fails) {
            program.doubt_errors(assumption);
        }
        let mut writer =
            Writer { ir: Builder::new(std::mem::take(&mut program.vars)), found: self, site: program.sites.len() - 1 };
        let mut after = block.split_off(self.outer + 1);
        let (Some(Stmt::For(outer)), mut early) = (block.pop(), block.split_off(self.blank + 1)) else {
            unreachable!("a loop was found")
        };
        let Some(Stmt::For(mut blank)) = block.pop() else { unreachable!("a loop was found") };

        let start = writer.ir.mark();
        let columns = writer.ir.binary(Op::Divide, blank.length, self.rows);
        let last_edge = writer.ir.binary(Op::Add, self.rows, columns);
        blank.length = writer.ir.with(Op::Add, last_edge, 1);
        self.early.iter().for_each(|&form| writer.ir.vars.set_length(form, blank.length));
        let (fill, table) = (blank.outputs[0].value, outer.carried[0]);
        block.extend(writer.ir.take(start).into_iter().chain([Stmt::For(blank)]));
        writer.redirect(&mut early, &mut |writer, [_, array, index]| {
            self.early.contains(&array).then(|| (array, writer.on_edge(index)))
        });
        block.extend(early);

        let (lines, (line, places)) = (outer.length, writer.strips(*outer, fill, last_edge, effects.any()));
        block.extend(writer.ir.take(start));
        writer.redirect(&mut after, &mut |writer, [_, array, index]| {
            let [row, column] = (array == table.result).then(|| writer.row_and_column(index))?;
            let [own, place] = if self.by_rows { [row, column] } else { [column, row] };
            let (is_elsewhere, is_beyond) = (writer.ir.differ(own, lines), writer.ir.binary(Op::Less, places, place));
            let failed = writer.ir.or(is_elsewhere, is_beyond);
            writer.ir.push(Stmt::Check { failed, site: writer.site });
            Some((line, place))
        });
        block.extend(after);
        program.vars = writer.ir.vars;
    }
}

type Redirection<'r, 'w> = &'r mut dyn FnMut(&mut Writer<'w>, [Var; 3]) -> Option<(Var, Var)>;

impl<'w> Writer<'w> {
    /// Gives accesses the array and the index that `choose` writes the code for.
    fn redirect(&mut self, block: &mut Block, choose: Redirection<'_, 'w>) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| self.redirect(inner, choose));
            let (start, found) = (self.ir.mark(), access(&self.ir.vars, &stmt));
            if let Some(([var, ..], (array, index))) = found.and_then(|found| Some((found, choose(self, found)?))) {
                let Def::Op(op, [.., value]) = *self.ir.vars.def(var) else {
                    unreachable!("an access is an operation")
                };
                *self.ir.vars.def_mut(var) = Def::Op(op, [array, index, if op == Op::Store { value } else { array }]);
            }
            block.extend(self.ir.take(start).into_iter().chain([stmt]));
        }
    }

    fn row_and_column(&mut self, index: Var) -> [Var; 2] {
        [Op::Remainder, Op::Divide].map(|op| self.ir.binary(op, index, self.found.rows))
    }

    fn on_edge(&mut self, index: Var) -> Var {
        let [row, column] = self.row_and_column(index);
        let (is_lower, is_later) = (self.ir.is_not(row, 0), self.ir.is_not(column, 0));
        let failed = self.ir.and(is_lower, is_later);
        self.ir.push(Stmt::Check { failed, site: self.site });
        let in_first_row = self.in_first_row(column);
        self.ir.binary(Op::Add, row, in_first_row)
    }

    fn in_first_row(&mut self, column: Var) -> Var {
        let (is_corner, later) = (self.ir.with(Op::Equal, column, 0), self.ir.binary(Op::Add, self.found.rows, column));
        self.ir.select(is_corner, column, later)
    }

    /// A cell of the first line, or else of the first places. The loops' own checks may be yet to come.
    fn edge_cell(&mut self, edges: Var, last_edge: Var, is_first_line: bool, along: Var) -> Var {
        let index = if is_first_line == self.found.by_rows { self.in_first_row(along) } else { along };
        let index = self.ir.binary(Op::Min, index, last_edge);
        self.ir.binary(Op::Load, edges, index)
    }

    /// Gives `targets`, which are defined elsewhere too, these values from here on.
    fn bind(&mut self, targets: &[Var], values: &[Var]) {
        let label = self.ir.vars.label();
        let body = vec![Stmt::Jump { label, args: values.to_vec() }];
        self.ir.push(Stmt::Region { label, body, results: targets.to_vec() });
    }

    /// New variables that keep the present values of `vars`.
    fn keep(&mut self, vars: &[Var]) -> Vec<Var> {
        let kept: Vec<Var> = vars.iter().map(|&var| self.fresh(var)).collect();
        self.bind(&kept, vars);
        kept
    }

    fn fresh(&mut self, model: Var) -> Var {
        let ty = self.ir.vars.ty(model);
        self.ir.vars.bound(ty, Fact::unknown(ty))
    }

    fn carry(&mut self, each: &mut For, inits: &[Var], params: &[Var], nexts: &[Var]) -> Vec<Var> {
        for ((&init, &param), &next) in inits.iter().zip(params).zip(nexts) {
            each.carried.push(Carried { param, init, next, result: self.fresh(param) });
        }
        each.carried.iter().map(|carried| carried.result).collect()
    }

    /// Turns the table within the inner loop into the value of the new cell. Gives the variables for the cells above,
    /// to the left and on the diagonal.
    fn scalarise(&mut self, inner: &For, fill: Var) -> [Var; 3] {
        let cells = [(); 3].map(|()| self.fresh(fill));
        let (vars, forms): (_, &VarSet) = (&mut self.ir.vars, &self.found.inner);
        for &(load, behind) in &self.found.neighbours {
            let own = vars.operands(load)[0];
            vars.make_alias(load, [[own, cells[1]], [cells[0], cells[2]]][behind[0]][behind[1]]);
        }
        for &form in forms {
            vars.made_by(form, Op::Store).inspect(|&[.., value]| vars.make_alias(form, value));
            vars.make_scalar(form);
        }
        vars.make_alias(inner.carried[0].param, fill);
        cells
    }

    /// Writes the loops. Gives the last line, and the number of places in it after the first.
    fn strips(&mut self, mut outer: For, fill: Var, last_edge: Var, has_effects: bool) -> (Var, Var) {
        let Some(Stmt::For(inner)) = outer.body.pop() else { unreachable!("a loop was found") };
        let (edges, neighbours) = (outer.carried[0].init, self.scalarise(&inner, fill));
        let count = (STRIP_STATEMENTS / count_statements(&inner.body).max(1)).clamp(1, MOST_LINES);
        let own: Vec<Var> = outer.body.iter().flat_map(Stmt::results).chain([outer.index]).collect();

        let width = self.ir.with(Op::Add, inner.length, 1);
        let (start, place) = (self.ir.mark(), self.ir.index_below(width));
        let cell = self.edge_cell(edges, last_edge, true, place);
        let mut first = For::new(width, place, self.ir.take(start));
        let first_line = self.ir.add_output(&mut first, cell, Fact::unknown(self.ir.vars.ty(cell)), None).array;
        self.ir.push(first);

        let rounded_up = self.ir.with(Op::Add, outer.length, count as i32 - 1);
        let (strips, last) =
            (self.ir.with(Op::Divide, rounded_up, count as i32), self.ir.with(Op::Add, outer.length, -1));
        let (strip_start, strip, line) = (self.ir.mark(), self.ir.index_below(strips), self.fresh(first_line));
        let (top, zero) = (self.ir.with(Op::Multiply, strip, count as i32), self.ir.int(0));
        let (mut inits, mut lines) = (vec![line, self.ir.binary(Op::Load, line, zero)], Vec::new());
        for step in 0..count {
            let wanted = self.ir.with(Op::Add, top, step as i32);
            let (exists, index) =
                (self.ir.binary(Op::Less, wanted, outer.length), self.ir.binary(Op::Min, wanted, last));
            let index = self.ir.with(Op::Max, index, 0);
            self.bind(&[outer.index], &[index]);
            self.ir.extend(outer.body.clone());
            lines.push((if step == 0 { self.ir.bool(true) } else { exists }, self.keep(&own)));
            let along = self.ir.with(Op::Add, index, 1);
            inits.push(self.edge_cell(edges, last_edge, false, along));
        }

        // The line above, the cell on the diagonal of the first line, and the cell to the left in each.
        let (start, params) = (self.ir.mark(), inits.iter().map(|&init| self.fresh(init)).collect::<Vec<_>>());
        let place = self.ir.with(Op::Add, inner.index, 1);
        let mut nexts = vec![params[0], self.ir.binary(Op::Load, params[0], place)];
        for (step, (exists, kept)) in lines.into_iter().enumerate() {
            let (before, above) = (self.ir.mark(), nexts[step + 1]);
            self.bind(&own, &kept);
            self.bind(&neighbours, &[above, params[step + 2], params[step + 1]]);
            self.ir.push(Stmt::Let(inner.carried[0].param));
            self.ir.extend(inner.body.clone());
            let value = self.keep(&[inner.carried[0].next]);
            // A line past the last passes on the cell above. It must not fail, but may be computed.
            nexts.push(if has_effects {
                let arms = [(self.ir.take(before), value.clone()), (Vec::new(), vec![above])];
                self.ir.either(exists, arms, &value)[0]
            } else {
                self.ir.select(exists, value[0], above)
            });
        }
        nexts[0] = self.ir.op(Op::Store, [params[0], place, nexts[count + 1]]);
        let mut across = For::new(inner.length, inner.index, self.ir.take(start));
        let made = self.carry(&mut across, &inits, &params, &nexts)[0];
        self.ir.push(across);
        let made = self.ir.op(Op::Store, [made, zero, inits[count + 1]]);
        let mut down = For::new(strips, strip, self.ir.take(strip_start));
        let last_line = self.carry(&mut down, &[first_line], &[line], &[made])[0];
        self.ir.push(down);
        (last_line, inner.length)
    }
}
