//! Loops that the members of a team share out. All members run the rest of the element's code alike, so all reach
//! the same barriers; a member that fails inside a shared loop only leaves the loop, and the team then agrees on it.

use super::Emitter;
use super::folds::Share;
use super::loops::has_inner_work;
use crate::ir::{For, Stmt};
use crate::plan::Plan;
use crate::sharing::Sharing;
use crate::target::Schedule;

impl Plan {
    /// The launches that come before the last when groups share an element, and the values that each group leaves.
    pub fn split_loops(&self) -> (usize, usize) {
        let values = self.program.main.block.iter().filter_map(|stmt| match stmt {
            Stmt::For(each) if self.sharing(each)?.can_split => Some(each.folds.len() + 1),
            _ => None,
        });
        values.fold((0, 0), |(loops, total), values| (loops + 1, total + values))
    }
}

impl Emitter<'_> {
    pub fn team_size(&self) -> Option<usize> {
        if let Schedule::Team { size, .. } = self.target.schedule { Some(size) } else { None }
    }

    pub fn shares(&self, each: &For) -> bool {
        let size = self.team_size().filter(|_| !self.in_shared_loop && !self.in_routine);
        size.is_some_and(|size| self.plan.sharing(each).is_some_and(|sharing| size > 1 || sharing.can_split))
    }

    pub fn shared(&mut self, stmt: &Stmt, each: &For, place: usize) {
        let (plan, accesses) = (self.plan, self.accesses(stmt));
        let Some(sharing) = plan.sharing(each) else { return };
        let is_split = self.is_split() && self.nesting == 1 && sharing.can_split;
        let phase = is_split.then(|| format!("phase == {}", self.split_so_far.0));
        let length = self.begin_loop(each, place);
        self.prepare_for(&accesses);
        let polls = !self.ends_soon(each);
        let may_fail = polls
            || self.has_passes_in_lanes(each)
            || plan.program.effects(&each.body).stops
            || has_inner_work(&each.body);
        self.lines("{\nint failed_at = INT_MAX;");
        self.choose_passes(sharing, &length, phase.as_deref());
        let totals = self.start_scans(each, sharing);
        if sharing.draws > 0 {
            self.line("const Stream origin = random->stream;");
            self.line(format!("random->stream = stream_leap(origin, {}UL * from, leaps);", sharing.draws));
        }
        if self.has_passes_in_lanes(each) {
            self.as_member("from", may_fail, "do {", |this| this.passes_in_lanes(each, place), "} while (0);");
        } else {
            if !polls && !sharing.is_in_runs() {
                self.in_shared_loop = true;
                let pending = std::mem::take(&mut self.unsynchronised);
                self.hopeful_passes(each, place, ["from", "to", "TEAM"], false);
                (self.in_shared_loop, self.unsynchronised) = (false, pending);
            }
            self.own_passes(each, sharing, may_fail, |this| {
                if polls {
                    this.poll_after("1");
                }
                this.line("{");
                this.pass(each, place);
                this.line("}");
            });
        }
        if sharing.draws > 0 {
            self.line(format!("random->stream = stream_leap(origin, {}UL * {length}, leaps);", sharing.draws));
        }
        self.lines(&totals);
        let failure = Share {
            op: "FAILURE",
            fields: "0, 0, (long)failed_at << 32 | (uint)site".into(),
            take: "site = (int)all.c;".into(),
        };
        let shares: Vec<Share> = each.folds.iter().map(|fold| self.share_fold(fold, each)).collect();
        shares.iter().enumerate().for_each(|(at, share)| self.combine(share, at, phase.as_deref()));
        if may_fail && is_split {
            self.combine(&failure, shares.len(), phase.as_deref());
        } else if may_fail {
            // A warp's vote costs less than combining. Elsewhere it is the same work, and adds a barrier in a branch.
            let votes = self.target.has_warps;
            if votes {
                self.line("if (team_any(failed_at < INT_MAX, cells)) {")
            } else {
                self.barrier()
            };
            self.combine(&failure, 0, None);
            self.lines(if votes { "goto ended;\n}" } else { "if (site >= 0) goto ended;" });
            self.unsynchronised = Default::default();
        }
        self.line("}");
        self.finish_loop(each);
        if let Some(phase) = phase {
            self.split_so_far = (self.split_so_far.0 + 1, self.split_so_far.1 + each.folds.len() + 1);
            // Only the next phase can tell which part failed first.
            self.line(format!("if ({phase}) {{ site = -1; goto ended; }}"));
            self.lines(if may_fail { "if (site >= 0) goto ended;" } else { "" });
        }
    }

    /// Defines `from` and `to`, between which the member's passes lie.
    fn choose_passes(&mut self, sharing: &Sharing, length: &str, phase: Option<&str>) {
        self.lines(&match phase {
            Some(phase) => format!(
                "const long share = ({length} / (parts * TEAM) + 1L) * TEAM;
                int from = min(part * share, (long){length}) + member, to = {phase} ? min((part + 1) * share, (long){length}) : 0;"
            ),
            // With runs of an odd length, members that are in step use different banks of local memory.
            None if sharing.is_in_runs() => format!(
                "const int run = (uint)({length} + TEAM - 1) / TEAM | 1;
                const int from = min(member * run, {length}), to = min(from + run, {length});"
            ),
            None => format!("int from = member, to = {length};"),
        });
    }

    /// A loop over the member's passes, which a failure only leaves.
    pub fn own_passes(&mut self, each: &For, sharing: &Sharing, may_fail: bool, body: impl FnOnce(&mut Self)) {
        let (index, step) = (self.name(each.index), if sharing.is_in_runs() { "1" } else { "TEAM" });
        let head = format!("for (int {index} = from; {index} < to; {index} += {step}) {{");
        self.as_member(&index, may_fail, &head, body, "}");
    }

    /// A C loop, in which a failure is noted as that of the pass `index`.
    fn as_member(&mut self, index: &str, may_fail: bool, head: &str, body: impl FnOnce(&mut Self), foot: &str) {
        let failure = self.scope.fresh_number();
        self.line(head);
        let pending = std::mem::take(&mut self.unsynchronised);
        (self.in_shared_loop, self.scope.failure) = (true, Some(failure));
        body(self);
        (self.in_shared_loop, self.scope.failure, self.unsynchronised) = (false, None, pending);
        if may_fail {
            self.lines(&format!("continue;\nfailed{failure}:\nfailed_at = {index};\nbreak;"));
        }
        self.line(foot);
    }

    /// Gives each member the whole team's value, and in a split loop that of all groups. `at` is its place among the loop's.
    fn combine(&mut self, Share { op, fields, take }: &Share, at: usize, phase: Option<&str>) {
        self.lines(&format!("{{\nPartial all = {{{fields}}};"));
        let saved = format!("partials + ((size_t)item * SAVED_VALUES + {}) * parts", self.split_so_far.1 + at);
        phase.inspect(|phase| self.line(format!("if (!({phase})) all = gather_parts({op}, all, {saved}, parts);")));
        self.line(format!("all = team_reduce({op}, all, cells);"));
        phase.inspect(|phase| self.line(format!("if ({phase} && member == 0) ({saved})[part] = all;")));
        self.lines(&format!("{take}\n}}"));
    }
}
