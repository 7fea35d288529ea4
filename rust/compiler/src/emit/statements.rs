//! Statements, with jumps written as the structured C that they came from wherever that is possible.

use super::expressions::c_type;
use super::{Emitter, Literal};
use crate::ir::{Def, Label, Op, Stmt, Var, VarSet};
use crate::memory::Point;
use crate::site::{Site, SiteKind};

/// What a jump to a label sets, and the number of the label in C.
#[derive(Clone)]
pub struct Destination {
    pub targets: Vec<Var>,
    pub number: usize,
}

impl Emitter<'_> {
    /// Running off the end of the block is the same as jumping to `tail`.
    pub fn block(&mut self, block: &[Stmt], tail: Option<Label>) {
        self.nesting += 1;
        let mut rest = block;
        while !rest.is_empty() {
            // A team's scan writes some of its statements a second time, one by one.
            let piece = self.pieces.get(&self.place).filter(|it| !self.in_routine && it.statements <= rest.len());
            let (taken, others) = rest.split_at(piece.map_or(1, |piece| piece.statements));
            let tail = tail.filter(|_| others.is_empty());
            match piece.map(|piece| piece.results.clone()) {
                Some(results) => self.call_part(taken, &results, tail, Self::statement),
                None => self.statement(&taken[0], tail),
            }
            rest = others;
        }
        self.nesting -= 1;
    }

    fn statement(&mut self, stmt: &Stmt, tail: Option<Label>) {
        self.quote_line(stmt);
        if self.lanes.is_some() {
            self.statement_in_lanes(stmt);
        } else if let Some(hope) = self.hope {
            self.statement_in_hope(stmt, hope, tail);
        } else if !self.in_routine && self.repeated.contains(&self.place) {
            let results: Vec<Var> = stmt.results().into_iter().filter(|&var| !self.vars.ty(var).is_array()).collect();
            let outer = std::mem::replace(&mut self.in_copy, true);
            self.call_part(std::slice::from_ref(stmt), &results, tail, Self::statement_in_place);
            self.in_copy = outer;
        } else {
            self.statement_in_place(stmt, tail);
        }
    }

    pub fn statement_in_place(&mut self, stmt: &Stmt, tail: Option<Label>) {
        let place = self.place;
        let (point, accesses) = (Point::Statement(place), self.accesses(stmt));
        self.place += 1;
        match stmt {
            Stmt::For(each) if self.shares(each) => return self.shared(stmt, each, place),
            Stmt::For(each) if self.has_passes_in_lanes(each) => return self.each_with_passes_in_lanes(each, place),
            // A pass may follow another.
            Stmt::For(_) | Stmt::Loop { .. } => self.prepare_for(&accesses),
            _ => {}
        }
        let mut either_way = self.unsynchronised.clone();
        either_way.add(&accesses);
        self.write_statement(stmt, place, point, tail);
        if stmt.blocks().next().is_some() {
            self.unsynchronised = either_way;
        }
    }

    pub fn write_statement(&mut self, stmt: &Stmt, place: usize, point: Point, tail: Option<Label>) {
        let before = self.unsynchronised.clone();
        match stmt {
            Stmt::Let(var) => match *self.vars.def(*var) {
                Def::Op(op, operands) if !self.vars.ty(*var).is_array() => {
                    if matches!(op, Op::Load | Op::LoadIf) {
                        self.prepare_to_read(&operands[..1]);
                    }
                    let value = self.operation(op, operands);
                    if op == Op::Note && self.is_in_unison() {
                        return self.note_for_team(*var, &value);
                    }
                    self.define(*var, &value);
                }
                _ => self.define_array(*var, point),
            },
            Stmt::Check { failed, site } => self.check(*failed, *site),
            Stmt::If { condition, then, otherwise } => {
                let condition = self.value(*condition);
                self.line(format!("if ({condition}) {{"));
                self.block(then, tail);
                self.unsynchronised = before;
                let otherwise = self.captured(|this| this.block(otherwise, tail));
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.text += &otherwise;
                }
                self.line("}");
            }
            Stmt::Region { label, body, results } => {
                self.define_blank(results);
                let number = self.open(*label, results);
                self.block(body, Some(*label));
                self.write_label(number);
            }
            Stmt::Loop { label, params, args, body } => {
                self.start(params, args, point);
                self.unsynchronised = before;
                let number = self.open(*label, params);
                let in_strips = self.open_endless_loop(body);
                self.scope.c_loops.push((Some(*label), tail.filter(|_| !in_strips)));
                self.block(body, Some(*label));
                self.scope.c_loops.pop();
                self.write_label(number);
                self.lines(if in_strips { "}\n}" } else { "}" });
            }
            Stmt::For(each) => self.each(each, place),
            Stmt::Jump { label, args } if self.calls.contains_key(label) => self.return_from(*label, args, point),
            Stmt::Jump { label, args } => self.jump(*label, args, point, tail),
            Stmt::Recursive { .. } => self.recursive(stmt, point),
            Stmt::Recurse { label, args, results } => self.recurse(*label, args, results, place),
            Stmt::Call { routine, args, result } => {
                let random = self.plan.program.routines[*routine].draws.then(|| "random".to_string());
                let args: Vec<String> = args.iter().map(|&arg| self.value(arg)).chain(random).collect();
                self.define(*result, &format!("{}({})", self.routine_name(*routine), args.join(", ")));
            }
            Stmt::Draw(var) => self.define(*var, "draw(random)"),
            Stmt::Seed(seed) => {
                let seed = self.value(*seed);
                // Each member of a team has a generator of its own.
                let (copies, own) = if self.team_size().is_some() { ("TEAM", " + member") } else { ("1", "") };
                self.line(format!("RESERVE(INTS, twister, 625 * {copies});"));
                self.line(format!("random->twister = &INTS(twister.at{own}); random->lanes = LANES * {copies};"));
                self.line(format!("twister_seed(random->twister, random->lanes, {seed});"));
            }
            Stmt::Say(call) => self.say(*call),
            Stmt::Pending(_) => unreachable!("specialisation settles every jump"),
        }
    }

    fn check(&mut self, failed: Var, site: usize) {
        let failed = self.value(failed);
        let Site { kind, message, .. } = &self.plan.sites()[site];
        self.remark_on_check(*kind, message);
        self.check_that(&failed, site);
    }

    pub fn check_that(&mut self, failed: &str, site: usize) {
        if self.plan.sites()[site].kind == SiteKind::Warning {
            return self.warn_if(failed, site);
        }
        // The copies of a part may come from different lines.
        let site = if self.in_copy { self.literal(Literal::Int(site as i32)) } else { site.to_string() };
        self.line(format!("if ({failed}) {}", self.give_up(&site)));
    }

    pub fn warn_if(&mut self, failed: &str, site: usize) {
        let (word, bit) = self.warning_bit(site);
        self.line(format!("if ({failed}) warned{word} |= {bit};"));
    }

    /// The number of the word that records a warning, and its bit there.
    pub fn warning_bit(&mut self, site: usize) -> (usize, String) {
        let warnings = &mut self.scope.warnings;
        let bit = warnings.iter().position(|&known| known == site).unwrap_or_else(|| {
            warnings.push(site);
            warnings.len() - 1
        });
        (bit / 32, format!("{:#x}u", 1u32 << (bit % 32)))
    }

    /// The code that ends the element, or a team member's share of it, at a site.
    pub fn give_up(&self, site: &str) -> String {
        let label = self.scope.failure.map_or("ended".into(), |number| format!("failed{number}"));
        format!("{{ site = {site}; goto {label}; }}")
    }

    /// The code that ends the work-item.
    pub fn quit(&self) -> &'static str {
        if self.scope.part.is_some() { "goto quit;" } else { "return;" }
    }

    pub fn open(&mut self, label: Label, targets: &[Var]) -> usize {
        let number = self.scope.fresh_number();
        self.scope.labels.insert(label, Destination { targets: targets.to_vec(), number });
        number
    }

    fn write_label(&mut self, number: usize) {
        if self.scope.jumped_to.contains(&number) {
            self.line(format!("label{number}:;"));
        }
    }

    fn jump(&mut self, label: Label, args: &[Var], point: Point, tail: Option<Label>) {
        let targets = self.scope.labels[&label].targets.clone();
        self.assign(&targets, args, point);
        self.way_to(label, tail).inspect(|way| self.line(way));
    }

    /// The statement that reaches a label, unless running on does.
    pub fn way_to(&mut self, label: Label, tail: Option<Label>) -> Option<String> {
        match self.scope.c_loops.last() {
            _ if tail == Some(label) => None,
            Some((again, _)) if *again == Some(label) => Some("continue;".into()),
            Some((_, after)) if *after == Some(label) => Some("break;".into()),
            _ => {
                let number = self.scope.labels[&label].number;
                self.scope.jumped_to.insert(number);
                Some(format!("goto label{number};"))
            }
        }
    }

    pub fn define_blank(&mut self, vars: &[Var]) {
        for &var in vars.iter().filter(|&&var| !self.vars.ty(var).is_array()) {
            self.define(var, "0");
        }
    }

    /// Declares `targets` with their first values.
    pub fn start(&mut self, targets: &[Var], sources: &[Var], point: Point) {
        for (&target, &source) in targets.iter().zip(sources).filter(|(target, _)| !self.vars.ty(**target).is_array()) {
            let value = self.value(source);
            self.define(target, &value);
        }
        self.assign_arrays(targets, sources, self.kept_after(point));
    }

    /// Sets all of `targets` at once.
    pub fn assign(&mut self, targets: &[Var], sources: &[Var], point: Point) {
        let vars = self.vars;
        let changes = |(target, source): &(&Var, &Var)| {
            target != source && !vars.ty(**target).is_array() && !vars.is_undefined(**source)
        };
        let (mut saved, mut assignments) = (String::new(), Vec::new());
        for (&target, &source) in targets.iter().zip(sources).filter(changes) {
            let (name, mut value) = (self.name(target), self.value(source));
            if targets.contains(&source) {
                saved += &format!("const {} next_{name} = {value}; ", c_type(vars.ty(target)));
                value = format!("next_{name}");
            }
            assignments.push(format!("{name} = {value};"));
        }
        match assignments.join(" ") {
            all if !saved.is_empty() => self.line(format!("{{ {saved}{all} }}")),
            all if !all.is_empty() => self.line(all),
            _ => {}
        }
        self.assign_arrays(targets, sources, self.kept_after(point));
    }

    pub fn assign_arrays(&mut self, targets: &[Var], sources: &[Var], kept: Option<&VarSet>) {
        let moves: Vec<_> =
            targets.iter().zip(sources).filter_map(|(&target, &source)| Some((self.place(target)?, source))).collect();
        self.hand_on(&moves, kept.unwrap_or(&VarSet::default()));
    }
}

impl<'p> Emitter<'p> {
    pub fn kept_after(&self, point: Point) -> Option<&'p VarSet> {
        self.plan.memory.live_after.get(&point)
    }
}
