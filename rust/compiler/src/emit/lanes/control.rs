//! Statements in lanes. Uniform control flow is plain C. Where lanes part ways, those that go first run on under a
//! mask, and the others wait in one.

use super::values::picked;
use crate::emit::Emitter;
use crate::emit::expressions::c_type;
use crate::ir::{Def, Label, Op, Stmt, Var, count_statements};
use crate::memory::Point;
use crate::site::SiteKind;

impl Emitter<'_> {
    pub fn statement_in_lanes(&mut self, stmt: &Stmt) {
        let (place, point) = (self.place, Point::Statement(self.place));
        self.place += 1;
        match stmt {
            Stmt::Let(var) => match *self.vars.def(*var) {
                _ if self.vars.ty(*var).is_array() => self.define_array_in_lanes(*var, point),
                Def::Op(op @ (Op::Load | Op::LoadIf | Op::Length), operands) => self.read_in_lanes(*var, op, operands),
                Def::Op(op, operands) if self.varies(*var) => self.operate_in_lanes(*var, op, operands),
                _ => self.write_statement(stmt, place, point, None),
            },
            Stmt::Check { failed, site } => self.check_in_lanes(*failed, *site),
            Stmt::If { condition, then, otherwise } if self.varies(*condition) => {
                self.branch_in_lanes(stmt, *condition, [then, otherwise])
            }
            Stmt::Region { label, body, results } => self.region_in_lanes(stmt, *label, body, results),
            Stmt::Loop { label, params, args, body } => {
                self.start_in_lanes(params, args, point);
                self.loop_in_lanes(*label, params, body);
            }
            Stmt::For(each) => self.each_in_lanes(stmt, each, place),
            Stmt::Jump { label, args } => self.jump_in_lanes(*label, args, point),
            Stmt::Call { routine, args, result } if self.varies(*result) => self.call_in_lanes(*routine, args, *result),
            Stmt::Draw(var) => self.define_in_lanes(*var, Some(&format!("lanes_uniform(flock, {})", self.drawers()))),
            _ => self.write_statement(stmt, place, point, None),
        }
    }

    /// The mask of the lanes whose streams move on.
    pub(super) fn drawers(&self) -> &'static str {
        if self.is_divided() { "on" } else { "(Mask)(-1)" }
    }

    fn check_in_lanes(&mut self, failed: Var, site: usize) {
        let (kind, failing) = (self.plan.sites()[site].kind, format!("on & {}", self.wide(failed)));
        self.remark_on_check(kind, &self.plan.sites()[site].message);
        let any = if self.varies(failed) { format!("ANY({failing})") } else { self.value(failed) };
        match (kind, self.is_across()) {
            (SiteKind::Warning, true) => {
                let (word, bit) = self.warning_bit(site);
                self.line(format!("lanes_warned{word} |= {failing} & (int){bit};"));
            }
            (_, true) => {
                let failing = if self.varies(failed) { &failing } else { "on" };
                self.line(format!("if ({any}) {{ failing = {failing}; site = {site}; goto failed; }}"));
            }
            // An earlier pass might have failed at a later check.
            (SiteKind::Error | SiteKind::Failure, false) => {
                self.line(format!("if ({any}) {{ WITHOUT_LANES; {} }}", self.quit()))
            }
            _ => self.check_that(&any, site),
        }
    }

    /// Writes code while other lanes wait, and then the label to which it goes if it has no lane left.
    pub(super) fn while_others_wait(&mut self, write: impl FnOnce(&mut Self)) {
        let number = self.scope.fresh_number();
        self.own_lanes().waits.push(number);
        self.line("{");
        write(self);
        self.own_lanes().waits.pop();
        self.lines(&format!("}}\nothers{number}:;"));
    }

    /// The statement that lets the lanes that waited last have their turn.
    pub(super) fn give_way(&mut self) -> String {
        self.own_lanes().waits.last().map_or(";".into(), |number| format!("goto others{number};"))
    }

    /// Goes on with the lanes of `arrived`. Unless the statement can be left, those are the lanes of `entered`.
    pub(super) fn rejoin(&mut self, stmt: &Stmt, entered: &str, arrived: &str) {
        if self.plan.program.effects(std::slice::from_ref(stmt)).leaves {
            let give_way = self.give_way();
            self.lines(&format!("on = {arrived};\nif (!ANY(on)) {give_way}"));
        } else {
            self.line(format!("on = {entered};"));
        }
    }

    fn branch_in_lanes(&mut self, stmt: &Stmt, condition: Var, arms: [&[Stmt]; 2]) {
        let (number, condition) = (self.scope.fresh_number(), self.wide(condition));
        let (entered, arrived) = (format!("entered{number}"), format!("arrived{number}"));
        self.line(format!("Mask {entered} = on, {arrived} = 0;"));
        let (start, middle) = (self.place, self.place + count_statements(arms[0]));
        let mut arms = [(arms[0], "", start), (arms[1], "~", middle)];
        // The first lanes to reach a label need no mask, so a value that they only pass on does not wait for the test.
        arms.sort_by_key(|(arm, ..)| arm.len() > 1);
        for (arm, sign, place) in arms {
            self.place = place;
            self.line(format!("on = {entered} & {sign}{condition};"));
            if arm.is_empty() {
                self.line(format!("{arrived} |= on;"));
                continue;
            }
            self.while_others_wait(|this| {
                // A jump that only sets vectors costs less than a test.
                if !matches!(arm, [Stmt::Jump { label, .. }] if this.sets_only_vectors(*label)) {
                    let give_way = this.give_way();
                    this.line(format!("if (!ANY(on)) {give_way}"));
                }
                this.block(arm, None);
                this.line(format!("{arrived} |= on;"));
            });
        }
        self.place = start + count_statements(std::slice::from_ref(stmt)) - 1;
        self.rejoin(stmt, &entered, &arrived);
    }

    fn sets_only_vectors(&self, label: Label) -> bool {
        self.scope.labels[&label].targets.iter().all(|&var| self.varies(var) && !self.vars.ty(var).is_array())
    }

    fn diverges(&self, label: Label) -> bool {
        self.holds(|variation| variation.diverges(label))
    }

    fn region_in_lanes(&mut self, stmt: &Stmt, label: Label, body: &[Stmt], results: &[Var]) {
        self.scalars(results).for_each(|result| self.define_in_lanes(result, None));
        let number = self.open(label, results);
        if self.diverges(label) {
            self.line(format!("Mask entered{number} = on, arrived{number} = 0;"));
            let depth = self.scope.c_loops.len();
            self.own_lanes().unreached.push((label, depth));
            self.while_others_wait(|this| this.block(body, None));
            self.rejoin(stmt, &format!("entered{number}"), &format!("arrived{number}"));
        } else {
            self.block(body, None);
            self.line(format!("label{number}:;"));
        }
    }

    fn loop_in_lanes(&mut self, label: Label, params: &[Var], body: &[Stmt]) {
        let (number, in_strips) = (self.open(label, params), self.open_endless_loop(body));
        self.scope.c_loops.push((None, None));
        self.own_lanes().loops.push(label);
        if self.diverges(label) {
            let uniform: Vec<Var> = self.scalars(params).filter(|&param| !self.varies(param)).collect();
            let names: Vec<String> = uniform.iter().map(|&param| self.name(param)).collect();
            for (&param, name) in uniform.iter().zip(&names) {
                self.line(format!("{} {name}_next = {name};", c_type(self.vars.ty(param))));
            }
            self.line(format!("Mask arrived{number} = 0;"));
            self.while_others_wait(|this| this.block(body, None));
            let give_way = self.give_way();
            self.lines(&format!("on = arrived{number};\nif (!ANY(on)) {give_way}"));
            names.iter().for_each(|name| self.line(format!("{name} = {name}_next;")));
        } else {
            self.block(body, None);
            self.line(format!("label{number}:;"));
        }
        self.own_lanes().loops.pop();
        self.scope.c_loops.pop();
        self.lines(if in_strips { "}\n}" } else { "}" });
    }

    fn jump_in_lanes(&mut self, label: Label, args: &[Var], point: Point) {
        let (destination, diverges) = (self.scope.labels[&label].clone(), self.diverges(label));
        // The lanes that are still in the pass need the loop's uniform values as they are.
        let suffix = if diverges && self.own_lanes().loops.contains(&label) { "_next" } else { "" };
        let (here, unreached) = ((label, self.scope.c_loops.len()), &mut self.own_lanes().unreached);
        let is_first = unreached.contains(&here);
        unreached.retain(|(other, _)| *other != label);
        self.assign_in_lanes(&destination.targets, args, point, (diverges && !is_first).then_some(suffix));
        let (number, give_way) = (destination.number, self.give_way());
        self.line(if diverges { format!("arrived{number} |= on; {give_way}") } else { format!("goto label{number};") });
    }

    pub(super) fn scalars(&self, vars: &[Var]) -> std::vec::IntoIter<Var> {
        vars.iter().copied().filter(|&var| !self.vars.ty(var).is_array()).collect::<Vec<_>>().into_iter()
    }

    /// Declares `targets` with their first values.
    pub(super) fn start_in_lanes(&mut self, targets: &[Var], sources: &[Var], point: Point) {
        for (target, source) in self.scalars(targets).zip(self.scalars(sources)) {
            let value = self.value_for(target, source);
            self.define_in_lanes(target, Some(&value));
        }
        self.assign_arrays(targets, sources, self.kept_after(point));
    }

    /// Sets all of `targets` at once. If it is `masked`, that is only in the running lanes, and the uniform ones have
    /// this suffix to their names.
    pub(super) fn assign_in_lanes(&mut self, targets: &[Var], sources: &[Var], point: Point, masked: Option<&str>) {
        let (mut saved, mut assignments) = (String::new(), String::new());
        for (target, source) in self.scalars(targets).zip(self.scalars(sources)) {
            if target == source || self.vars.is_undefined(source) {
                continue;
            }
            let (ty, name, mut value) = (self.vars.ty(target), self.name(target), self.value_for(target, source));
            if targets.contains(&source) {
                let ty = if self.varies(target) { super::values::wide_type(ty) } else { c_type(ty) };
                saved += &format!("const {ty} next_{name} = {value}; ");
                value = format!("next_{name}");
            }
            assignments += &match masked {
                Some(_) if self.varies(target) => format!("{name} = {}; ", picked(ty, "on", &value, &name)),
                _ => format!("{name}{} = {value}; ", masked.unwrap_or_default()),
            };
        }
        if !assignments.is_empty() {
            self.line(format!("{{ {saved}{assignments}}}"));
        }
        self.assign_arrays(targets, sources, self.kept_after(point));
    }
}
