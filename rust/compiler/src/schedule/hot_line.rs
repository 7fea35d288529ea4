//! For people: the line of R that seems to cost most, and how it is run.

use indexmap::IndexMap;

use super::counting::{CALL, DRAW, USUAL_PASSES};
use super::sizes::Sizes;
use super::{Choice, Workload};
use crate::ir::{Def, Spot, Stmt};
use crate::refusal::Location;
use crate::sharing::{Obstacle, obstacle};
use crate::target::Schedule;

pub struct HotLine {
    pub location: Location,
    /// Of an element's estimated work.
    pub share: f64,
    /// A sentence.
    pub manner: String,
}

/// The innermost loop around a statement, unless an outer one can be shared out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Setting {
    NoLoop,
    Shareable { fits_lanes: bool },
    Hindered(Obstacle),
}

struct Tally<'t> {
    choice: Choice<'t>,
    sizes: Sizes<'t>,
    /// By function and line.
    lines: IndexMap<(String, usize), (Location, IndexMap<Setting, f64>)>,
}

impl Choice<'_> {
    pub fn hot_line(&self, work: &Workload) -> Option<HotLine> {
        let mut tally = Tally { choice: *self, sizes: Sizes::new(self.plan, work), lines: IndexMap::new() };
        tally.block(&self.plan.program.main.block, 1.0, Setting::NoLoop, None);
        let cost = |settings: &IndexMap<Setting, f64>| settings.values().sum::<f64>();
        let total: f64 = tally.lines.values().map(|(_, settings)| cost(settings)).sum();
        let (location, settings) = tally.lines.into_values().max_by(|a, b| cost(&a.1).total_cmp(&cost(&b.1)))?;
        let (&setting, _) = settings.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
        (total > 0.0).then(|| HotLine { location, share: cost(&settings) / total, manner: self.manner(setting) })
    }

    fn manner(&self, setting: Setting) -> String {
        let alone = if self.schedule == Schedule::Lanes { "one lane" } else { "one work-item" };
        match setting {
            Setting::NoLoop => format!("It runs once, in {alone} for each element."),
            Setting::Shareable { .. } if matches!(self.schedule, Schedule::Team { size: 2.., .. }) => {
                "The team shares out its loop.".into()
            }
            Setting::Shareable { fits_lanes: true } if self.lanes > 1 && self.schedule != Schedule::Lanes => {
                "The lanes share out its loop.".into()
            }
            Setting::Shareable { .. } if self.parts > 1 => "The groups share out its loop.".into(),
            Setting::Shareable { .. } => format!("Its loop runs in {alone}; sharing it out would not pay here."),
            Setting::Hindered(obstacle) => format!("Its loop cannot be shared out, because {obstacle}."),
        }
    }
}

impl Tally<'_> {
    fn block(&mut self, block: &[Stmt], times: f64, setting: Setting, mut spot: Option<Spot>) {
        let (plan, vars) = (self.choice.plan, &self.choice.plan.program.vars);
        let within = |own: Setting| if matches!(setting, Setting::Shareable { .. }) { setting } else { own };
        for stmt in block {
            spot = stmt.spot(vars).or(spot);
            let (cost, passes, inner) = match stmt {
                Stmt::Let(var) => {
                    (if let Def::Op(op, _) = vars.def(*var) { op.cost() as f64 } else { 1.0 }, 1.0, setting)
                }
                Stmt::Call { .. } => (CALL, 1.0, setting),
                Stmt::Draw(_) => (DRAW, 1.0, setting),
                Stmt::If { .. } => (1.0, 0.5, setting),
                Stmt::For(each) => {
                    let shareable = Setting::Shareable { fits_lanes: plan.fits_lanes(each) };
                    let own = obstacle(&plan.program, &plan.memory, plan.needs.twister, each)
                        .map_or(shareable, Setting::Hindered);
                    let own = if own == shareable && plan.sharing(each).is_none() { setting } else { own };
                    (1.0, self.sizes.typical(each.length).unwrap_or(USUAL_PASSES).max(0.0), within(own))
                }
                Stmt::Loop { .. } | Stmt::Recursive { .. } => {
                    let own = Setting::Hindered(Obstacle::UnknownPasses);
                    (1.0, self.sizes.passes(stmt).unwrap_or(USUAL_PASSES), within(own))
                }
                _ => (1.0, 1.0, setting),
            };
            if let Some(location) = spot.map(|spot| vars.provenance.location(spot)) {
                let line = self.lines.entry((location.function.clone(), location.line()));
                *line.or_insert((location, IndexMap::new())).1.entry(setting).or_default() += cost * times;
            }
            stmt.blocks().for_each(|body| self.block(body, times * passes, inner, spot));
        }
    }
}
