//! What a kernel tells the host about its items: which failed, which gave up, and how many it finished.

use indexmap::IndexMap;

use super::Emitter;
use crate::site::SiteKind;

/// The places in the array of integers in which a launch reports. Counts start at zero.
pub mod status {
    use crate::site::{Site, SiteKind};

    /// How many pairs of item and site are in the list of unfinished items.
    pub const UNFINISHED: usize = 0;
    /// The most scratch cells that an element asked for and did not get.
    pub const INTEGER_SCRATCH: usize = 1;
    pub const REAL_SCRATCH: usize = 2;
    /// The cells of each pool that results asked for, which may be more than there are.
    pub const INTEGER_POOL: usize = 3;
    pub const REAL_POOL: usize = 4;
    pub const NEXT_ITEM: usize = 5;
    /// `i32::MAX` less the lowest item that failed or ran out of scratch, or zero. Higher items may be abandoned.
    pub const CUT_OFF: usize = 6;
    /// Whether the launch must be repeated without lanes, to tell which error comes first.
    pub const NO_LANES: usize = 7;
    /// One more than where the last entry of the list of output is in the pool of integers, or zero.
    pub const LAST_SAID: usize = 8;
    /// For each error or warning site: `i32::MAX` less the lowest item that met it, or zero. Then, for each
    /// warning site, how many items gave its message, unless another site has counted them.
    pub const SITES: usize = 9;
    /// There is a tally for each item, up to this many, so that a GPU's work-items do not queue at one address.
    pub const MOST_TALLIES: usize = 1024;

    /// The first of the tallies, which add up to the items, parts of items and tiles that ran to an end.
    pub fn tallies(sites: usize) -> usize {
        (SITES + 2 * sites).next_multiple_of(32)
    }

    /// The words that each item of a team has after the tallies, in which its members note the warnings that they
    /// have counted.
    pub fn marks_per_item(sites: &[Site]) -> usize {
        sites.iter().filter(|site| site.kind == SiteKind::Warning).count().div_ceil(32)
    }
}

impl Emitter<'_> {
    pub fn reporting_macros(&self) -> String {
        let (first, most, cut_off) = (status::tallies(self.plan.sites().len()), status::MOST_TALLIES, status::CUT_OFF);
        format!(
            "#define TALLY(item, done) atomic_add(status + {first} + (uint)(item) % {most}, done)\n\
             #define MARK (INT_MAX - (int)item)\n#define CUT_OFF (status + {cut_off})\n#define ABANDONED (TOO_DEEP + 1)\n\
             #define NO_LANES (status + {})\n",
            status::NO_LANES
        )
    }

    /// Whether work-items are so few that each keeps its own count, and adds it to a tally when it ends.
    pub fn counts_privately(&self) -> bool {
        self.target.cpu && self.team_size().is_none()
    }

    /// The test of whether `site` is an error's.
    pub fn is_error(&self) -> String {
        self.is_of_kind(SiteKind::Error)
    }

    fn is_of_kind(&self, kind: SiteKind) -> String {
        let sites = self.plan.sites().iter().enumerate().filter(|(_, site)| site.kind == kind);
        let tests: Vec<String> = sites.map(|(site, _)| format!("site == {site}")).collect();
        if tests.is_empty() { "false".into() } else { tests.join(" || ") }
    }

    pub fn end_element(&mut self) {
        self.line("ended:");
        self.lines(match self.team_size() {
            Some(_) => "if (site == ABANDONED) continue;\nif (member == 0) TALLY(item, 1);\nif (site >= 0 && member > 0) continue;",
            None if self.counts_privately() => "finished++;",
            None => "TALLY(item, 1);",
        });
        self.report_sites();
        self.report_scratch();
    }

    pub fn report_sites(&mut self) {
        let record = |site: &str| format!("atomic_max(status + {} + {site}, MARK);", status::SITES);
        self.line(format!("if ({}) {{", self.is_error()));
        self.line(record("site"));
        self.line("atomic_max(CUT_OFF, MARK);");
        if self.counts_privately() {
            self.line(format!("atomic_max(status + {}, count);", status::NEXT_ITEM));
        }
        self.line("} else if (site >= 0) {");
        if self.is_split() {
            self.line("if (phase != LAST_PHASE) continue;");
        }
        // A failed element's warnings stand.
        let failures = self.is_of_kind(SiteKind::Failure);
        self.lines(&format!(
            "const size_t entry = 2 * (size_t)atomic_inc(status + {});
            unfinished[entry] = item;
            unfinished[entry + 1] = site;
            {}continue;
            }}",
            status::UNFINISHED,
            if failures == "false" { String::new() } else { format!("if (!({failures})) ") }
        ));
        for (bit, site) in self.scope.warnings.clone().into_iter().enumerate() {
            self.line(format!("if (warned{} & {:#x}u) {}", bit / 32, 1u32 << (bit % 32), record(&site.to_string())));
        }
        self.count_warnings();
    }

    fn count_warnings(&mut self) {
        let sites = self.plan.sites();
        let mut by_message: IndexMap<&str, (usize, Vec<String>)> = IndexMap::new();
        for (bit, &site) in self.scope.warnings.iter().enumerate() {
            let (_, tests) = by_message.entry(&sites[site].message).or_insert((site, Vec::new()));
            tests.push(format!("(warned{} & {:#x}u)", bit / 32, 1u32 << (bit % 32)));
        }
        let (marks, words) = (status::tallies(sites.len()) + status::MOST_TALLIES, status::marks_per_item(sites));
        for (at, (site, tests)) in by_message.into_values().enumerate() {
            let (word, bit) = (marks + at / 32, format!("(int){:#x}u", 1u32 << (at % 32)));
            let is_first = self.team_size().map_or(String::new(), |_| {
                format!(" && !(atomic_or(status + {word} + (size_t)item * {words}, {bit}) & {bit})")
            });
            let count = status::SITES + sites.len() + site;
            self.line(format!("if (({}){is_first}) atomic_inc(status + {count});", tests.join(" | ")));
        }
    }

    pub fn report_scratch(&mut self) {
        if self.plan.needs.scratch() {
            self.lines("continue;\nout_of_scratch:");
            for (cells, at) in [("INTS", status::INTEGER_SCRATCH), ("REALS", status::REAL_SCRATCH)] {
                self.line(format!(
                    "if ({cells}_top > {cells}_room) atomic_max(status + {at}, convert_int_sat({cells}_top));"
                ));
            }
            self.line("atomic_max(CUT_OFF, MARK);");
            // A group that shares items with others may have lower ones still to come.
            self.line(if self.is_split() { "continue;" } else { "return;" });
        }
    }
}
