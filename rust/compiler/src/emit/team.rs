//! Loops that the members of a team share out. All members run the rest of the element's code alike, so all reach
//! the same barriers; a member that fails inside a shared loop only leaves the loop, and the team then agrees on it.

use super::Emitter;
use super::folds::Share;
use crate::ir::{For, Program, Stmt};
use crate::memory::MemoryPlan;
use crate::schedule::can_spread;
use crate::target::Schedule;

/// The loops that several groups share, each in a launch of its own, and the values that those launches leave.
pub fn split_loops(program: &Program, memory: &MemoryPlan) -> (usize, usize) {
    let values = program.main.block.iter().filter_map(|stmt| match stmt {
        Stmt::For(each) if can_spread(program, memory, each) => Some(each.folds.len() + 1),
        _ => None,
    });
    values.fold((0, 0), |(loops, total), values| (loops + 1, total + values))
}

impl Emitter<'_> {
    pub fn team_size(&self) -> Option<usize> {
        if let Schedule::Team { size, .. } = self.target.schedule { Some(size) } else { None }
    }

    pub fn shares(&self, each: &For) -> bool {
        let is_free = self.team_size().is_some() && !self.in_shared_loop && !self.in_routine;
        is_free && can_spread(&self.plan.program, &self.plan.memory, each)
    }

    pub fn shared(&mut self, each: &For, place: usize) {
        let is_split = matches!(self.target.schedule, Schedule::Team { split: true, .. }) && self.nesting == 1;
        let phase = is_split.then(|| format!("phase == {}", self.split_so_far.0));
        let (length, index) = (self.value(each.length), self.name(each.index));
        let polls = !self.ends_soon(each);
        let may_fail = polls || self.plan.program.effects(&each.body).stops || super::loops::has_inner_work(&each.body);
        self.start_folds(each);
        self.line("{");
        self.line("real failed_at = INFINITY;");
        if let Some(phase) = &phase {
            self.line(format!("const long share = ({length} / (parts * TEAM) + 1L) * TEAM;"));
            self.line(format!("const int from = min(part * share, (long){length}), to = {phase} ? min(from + share, (long){length}) : 0;"));
        } else {
            self.line(format!("const int from = 0, to = {length};"));
        }
        self.line(format!("for (int {index} = from + member; {index} < to; {index} += TEAM) {{"));
        let failure = self.scope.fresh_number();
        (self.in_shared_loop, self.scope.failure) = (true, Some(failure));
        if polls {
            self.poll_after("1");
        }
        self.line("{");
        self.pass(each, place);
        self.line("}");
        (self.in_shared_loop, self.scope.failure) = (false, None);
        if may_fail {
            self.lines(&format!("continue;\nfailed{failure}:\nfailed_at = {index};\nbreak;"));
        }
        self.line("}");
        let failure = Share { op: "FAILURE", fields: "failed_at, 0, site".into(), take: "site = all.c;".into() };
        let shares: Vec<Share> =
            each.folds.iter().map(|fold| self.share_fold(fold, each)).chain(may_fail.then_some(failure)).collect();
        for (at, Share { op, fields, take }) in shares.into_iter().enumerate() {
            self.lines(&format!("{{\nPartial all = {{{fields}}};"));
            let saved = format!("partials + ((size_t)item * SAVED_VALUES + {}) * parts", self.split_so_far.1 + at);
            phase
                .as_ref()
                .inspect(|phase| self.line(format!("if (!({phase})) all = gather_parts({op}, all, {saved}, parts);")));
            self.line(format!("all = team_reduce({op}, all, cells);"));
            phase.as_ref().inspect(|phase| self.line(format!("if ({phase} && member == 0) ({saved})[part] = all;")));
            self.lines(&format!("{take}\n}}"));
        }
        self.line("}");
        self.end_folds(each);
        if let Some(phase) = phase {
            self.split_so_far = (self.split_so_far.0 + 1, self.split_so_far.1 + each.folds.len() + 1);
            // Only the next phase can tell which part failed first.
            self.line(format!("if ({phase}) {{ site = -1; goto ended; }}"));
        }
        if may_fail {
            self.line("if (site >= 0) goto ended;");
        }
    }
}
