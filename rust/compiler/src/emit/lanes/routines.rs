//! Calls of the library's routines. One is written again for each choice of the arguments that vary.

use indexmap::{IndexMap, IndexSet};

use super::values::wide_type;
use crate::emit::{Emitter, Scope};
use crate::ir::Var;
use crate::variation::Variation;

/// By routine and by which arguments vary: the text, and how many calls there are. Each follows those that it calls.
#[derive(Default)]
pub struct LaneRoutines(IndexMap<(usize, Vec<bool>), (String, usize)>);

/// A routine of more statements than this is not copied into its callers, if it has several.
const LARGEST_COPIED: usize = 120;

impl Emitter<'_> {
    pub(super) fn call_in_lanes(&mut self, routine: usize, args: &[Var], result: Var) {
        if !self.plan.program.runs_in_lanes(routine) {
            return self.call_lane_by_lane(routine, args, result);
        }
        let key = (routine, args.iter().map(|&arg| self.varies(arg)).collect::<Vec<_>>());
        if !self.lane_routines.0.contains_key(&key) {
            let text = self.captured(|this| this.routine_in_lanes(routine, &key.1));
            self.lane_routines.0.insert(key.clone(), (text, 0));
        }
        self.lane_routines.0[&key].1 += 1;
        let flock = self.plan.program.routines[routine].draws.then(|| "flock".to_string());
        let args: Vec<String> = args.iter().map(|&arg| self.value_for(arg, arg)).chain(flock).collect();
        let call = format!("{}(on, {})", self.lane_routine_name(routine, &key.1), args.join(", "));
        self.define_in_lanes(result, Some(&call));
    }

    fn call_lane_by_lane(&mut self, routine: usize, args: &[Var], result: Var) {
        let draws = self.plan.program.routines[routine].draws;
        let args: Vec<String> = args.iter().map(|&arg| self.value(arg)).chain(draws.then(|| "&alone".into())).collect();
        self.define_in_lanes(result, None);
        let call = self.set_lane(result, &format!("{}({})", self.routine_name(routine), args.join(", ")));
        self.line(match draws {
            true => format!("EACH_LANE(on) {{ Random alone = {{stream_of(flock, lane)}}; {call} set_stream(flock, lane, alone.stream); }}"),
            false => format!("EACH_LANE(on) {call}"),
        });
    }

    fn lane_routine_name(&self, routine: usize, varying: &[bool]) -> String {
        let pattern: String = varying.iter().map(|&varies| if varies { 'v' } else { 'u' }).collect();
        format!("{}_lanes_{pattern}", self.routine_name(routine))
    }

    /// Its definition, without the linkage.
    fn routine_in_lanes(&mut self, number: usize, varying: &[bool]) {
        let (program, outer) = (&self.plan.program, (self.place, self.depth, self.in_routine));
        let routine = &program.routines[number];
        let scope = std::mem::replace(&mut self.scope, Scope { part: Some(IndexSet::new()), ..Scope::default() });
        (self.depth, self.in_routine) = (0, true);
        self.in_lanes(Variation::in_routine(program, routine, varying), |this| {
            let declare = |&param: &Var| match this.varies(param) {
                true => format!("{} {}", wide_type(this.vars.ty(param)), this.name(param)),
                false => this.parameter(param),
            };
            let flock = routine.draws.then(|| "Flock* flock".to_string());
            let params: Vec<String> = routine.params.iter().map(declare).chain(flock).collect();
            let (result, name) = (routine.body.results[0], this.lane_routine_name(number, varying));
            this.line(format!("{} {name}(Mask on, {}) {{", wide_type(this.vars.ty(result)), params.join(", ")));
            this.block(&routine.body.block, None);
            let result = this.wide(result);
            this.lines(&format!("return {result};\n}}\n\n"));
        });
        ((self.place, self.depth, self.in_routine), self.scope) = (outer, scope);
    }

    pub fn define_lane_routines(&self) -> String {
        let define = |((routine, _), (text, calls)): (&(usize, Vec<bool>), &(String, usize))| {
            let size = self.plan.program.size_of(&self.plan.program.routines[*routine].body);
            format!("{} {text}", self.linkage(*calls > 1 && size > LARGEST_COPIED))
        };
        self.lane_routines.0.iter().map(define).collect()
    }
}
