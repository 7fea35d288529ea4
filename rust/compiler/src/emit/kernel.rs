//! The kernel around an element's code: its support code, the loop over elements, and the writing of results.

use super::parameters::EntryPoint;
use super::routines::Outlined;
use super::{Emitter, KERNEL_NAME, Target, lifetimes, notes, returning, status, support};
use crate::form::{ResultField, ResultLayout};
use crate::host::Kind;
use crate::ir::Var;
use crate::plan::{Needs, Plan};
use crate::target::{KernelSource, Packing, Schedule};

const DOUBLE_PRECISION: &str = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
typedef double4 real4;
typedef ulong real_bits;
#define REAL(x) x
#define FROM_BITS as_double
#define TO_BITS as_ulong
#define NA_REAL as_double(0x7FF80000000007A2UL)
#define NAN_PAYLOAD(x) (uint)as_ulong(x)
#define SMALLEST_SAFE 1e-280
#define WHOLE_FROM 0x1p52
#define MODEST_POWER own_modest_power
";

const SINGLE_PRECISION: &str = "typedef float real;
typedef float2 real2;
typedef float4 real4;
typedef uint real_bits;
#define REAL(x) x##f
#define FROM_BITS as_float
#define TO_BITS as_uint
#define NA_REAL as_float(0x7FC007A2U)
#define NAN_PAYLOAD(x) (as_uint(x) & 0x3FFFFF)
#define SMALLEST_SAFE 1e-28f
#define WHOLE_FROM 8388608.0f
#define MODEST_POWER(x, y) NAN
";

const IN_ONE_PIECE: &str = "#define LITERALS literals
#define INT_LITERAL(k) as_int((uint)LITERALS[k])
#define RESERVE RESERVE_IN_LINE
";

/// A driver may not move or merge volatile reads, and so spends no time on trying.
const IN_PIECES: &str = "#define LITERALS ((volatile global const real_bits*)literals)
#define INT_LITERAL(k) (*(volatile global const int*)(literals + (k)))
#define RESERVE RESERVE_BY_CALL
#define ROLLED _Pragma(\"unroll 1\")
";

const UNSEEN_BY_NVIDIA: &str = "
// An index that the optimiser cannot fold. A load from a table takes fewer instructions than a long constant does.
static inline uint unseen(uint index) {
  asm(\"mov.u32 %0, %0;\" : \"+r\"(index));
  return index;
}
";

pub fn kernel(plan: &Plan, target: Target, packing: &Packing) -> KernelSource {
    let mut emitter = Emitter::new(plan, target);
    (emitter.depth, emitter.literals.room) = (1, packing.literal_arguments);
    emitter.columns = packing.columns(&plan.result);
    let main = emitter.captured(Emitter::elements);
    emitter.depth = 0;
    emitter.in_routine = true;
    let outlined = Outlined::of(&plan.program);
    let routines =
        emitter.captured(|this| outlined.routines.iter().for_each(|&(routine, apart)| this.routine(routine, apart)));
    let routines = routines + &emitter.define_lane_routines();
    let (parameters, packed) = emitter.inputs(packing);
    let product = emitter.captured(|this| plan.product.iter().for_each(|product| this.product(product, &parameters)));
    emitter.line("");
    let (tables, parts) = (emitter.declare_tables(), emitter.define_parts(&main));
    let group = if emitter.team_size().is_some() { "__attribute__((reqd_work_group_size(TEAM, 1, 1)))\n" } else { "" };
    // This keeps Intel's runtime from vectorising the kernel again.
    let hint = if target.lanes > 1 { "__attribute__((vec_type_hint(Reals)))\n" } else { "" };
    let own = format!(
        "{}{packed}
{routines}{product}{parts}{group}{hint}kernel void {KERNEL_NAME}({}{parameters}{}{}) {{
{main}}}
",
        emitter.text,
        EntryPoint::Main.fixed_declarations(),
        emitter.literal_parameters(),
        emitter.column_parameters()
    );
    let is_for_nvidia = target.has_warps && !target.readable;
    // A team's kernel would take more registers, and so have fewer teams at once.
    let wants_labels = is_for_nvidia && (target.draft || emitter.team_size().is_none());
    let own = if wants_labels { lifetimes::with_labels(&own) } else { own };
    let text = support::needed_by(&own, &emitter.support(&outlined)) + &own;
    KernelSource {
        text: if is_for_nvidia { returning::through_memory(&text) } else { text },
        tables,
        literals: emitter.as_bytes(&emitter.literals.words),
        arguments: emitter.literals.arguments,
    }
}

impl Emitter<'_> {
    /// All the support code that the kernel might use.
    fn support(&self, outlined: &Outlined) -> String {
        let Needs { stream, twister, .. } = self.plan.needs;
        let draw = match (stream, twister) {
            (true, true) => {
                "random->twister ? twister_uniform(random->twister, random->lanes) : stream_uniform(&random->stream)"
            }
            (true, false) => "stream_uniform(&random->stream)",
            _ => "twister_uniform(random->twister, random->lanes)",
        };
        let members = format!(
            "{}{}",
            if stream { "Stream stream; " } else { "" },
            if twister { "global int* twister; int lanes; " } else { "" }
        );
        let random = format!(
            "typedef struct {{ {members}}} Random;\n\n{} real draw(Random* random) {{ return {draw}; }}\n",
            self.linkage(outlined.draw)
        );
        let settings = format!(
            "#pragma OPENCL FP_CONTRACT OFF\n#define APART static __attribute__((noinline))\n{}\
             typedef {} Result;\n#define TOO_DEEP {}\n{}",
            self.scratch_macros(),
            if matches!(self.plan.result, ResultLayout::Dense { kind: Kind::Double, .. }) { "real" } else { "int" },
            self.plan.sites().len(),
            self.reporting_macros()
        );
        let (size, (loops, values)) = (self.team_size().unwrap_or(1), self.plan.split_loops());
        let fan_in = 1 << (size.ilog2() / 2);
        let team = format!(
            "#define TEAM {size}\n#define FAN_IN {fan_in}\n#define LAST_PHASE {loops}\n#define SAVED_VALUES {values}\n"
        );
        let parts = [
            if self.target.single_precision { SINGLE_PRECISION } else { DOUBLE_PRECISION },
            if self.target.declares_builtins { include_str!("cl/builtins.cl") } else { "" },
            &settings,
            if self.is_in_pieces { IN_PIECES } else { IN_ONE_PIECE },
            include_str!("cl/rounding.cl"),
            include_str!("cl/numbers.cl"),
            &support::elementary("double", "ulong", "own_"),
            if self.target.has_warps && !self.target.plain { UNSEEN_BY_NVIDIA } else { "#define unseen(x) (x)\n" },
            include_str!("cl/exponential.cl"),
            &include_str!("cl/powers.cl").replace("POWER_LINKAGE", self.linkage(outlined.power)),
            include_str!("cl/sums.cl"),
            include_str!("cl/polling.cl"),
            &notes::support(),
            include_str!("cl/scratch.cl"),
            include_str!("cl/frames.cl"),
            &team,
            include_str!("cl/team.cl"),
            if self.target.has_warps && size >= 32 {
                include_str!("cl/warps.cl")
            } else {
                include_str!("cl/collectives.cl")
            },
            include_str!("cl/random.cl"),
            include_str!("cl/twister.cl"),
            &random,
            &self.lanes_support(),
        ];
        parts.join("\n").replace("BULKY", if self.is_in_pieces { "APART" } else { "static inline" })
    }

    fn elements(&mut self) {
        if self.plan.needs.scratch() {
            self.point_at_scratch();
        }
        self.line("uint ticks = 0;");
        self.open_items();
        if self.target.schedule == Schedule::Lanes {
            self.elements_in_lanes()
        } else {
            self.element()
        }
        self.line("}");
        if self.counts_privately() {
            self.lines("}\nTALLY(0, finished);");
        }
    }

    fn element(&mut self) {
        let body = self.captured(|this| {
            this.line("{");
            this.block(&this.plan.program.main.block, None);
            this.write_result();
            this.line("}");
        });
        self.start_element();
        self.text += &body;
        self.end_element();
    }

    pub fn is_split(&self) -> bool {
        matches!(self.target.schedule, Schedule::Team { split: true, .. })
    }

    /// Opens the loop over the items that this work-item or team takes.
    fn open_items(&mut self) {
        if self.team_size().is_some() {
            let tasks = if self.is_split() { "count * (phase == LAST_PHASE ? 1 : parts)" } else { "count" };
            self.lines(&format!(
                "local Partial cells[TEAM_CELLS];
                global Partial* const partials = saved;
                const int member = get_local_id(0);
                uint own_ticks = 0;
                for (uint task = get_group_id(0); task < {tasks}; task += get_num_groups(0)) {{
                const int item = task % count, part = task / count;"
            ));
        } else if self.target.cpu {
            self.line("int finished = 0;");
            // The host shows progress from the cell after the flag.
            self.line(format!(
                "for (uint start; !*stop && (start = atomic_add(status + {}, batch)) < count;) {{",
                status::NEXT_ITEM
            ));
            self.line("atomic_max(stop + 1, (int)start);");
            let step = if self.target.schedule == Schedule::Lanes { " += WIDTH" } else { "++" };
            self.line(format!(
                "for (int item = start, end = min(start + batch, (uint)count); item < end; item{step}) {{"
            ));
        } else {
            self.line("for (uint item = get_global_id(0); item < count; item += get_global_size(0)) {");
        }
    }

    fn start_element(&mut self) {
        self.line(match self.plan.elements_per_item {
            1 => "const int element = first < 0 ? chosen[item] : first + item;".into(),
            count => format!("const int element = first + item * {count}, last = first + elements - 1;"),
        });
        self.line("int site = -1;");
        if let Some(product) = &self.plan.product {
            let rows = self.value(product.rows);
            self.line(format!("global const real* const own_product = product + (size_t)item * {rows};"));
        }
        self.poll_at_start();
        (0..self.scope.warnings.len().div_ceil(32)).for_each(|word| self.line(format!("uint warned{word} = 0;")));
        if self.plan.needs.scratch() {
            // The last element's arrays may still be in use.
            self.barrier();
            self.line("long INTS_top = 0, REALS_top = 0;");
            (0..self.plan.memory.slots.len()).for_each(|slot| self.line(format!("Slot s{slot} = {{0, 0, 0}};")));
        }
        if self.plan.memory.recurses {
            self.line("int depth = 0, resume = 0;");
        }
        std::mem::take(&mut self.declarations).into_iter().for_each(|declaration| self.line(declaration));
        let Needs { stream, twister, .. } = self.plan.needs;
        if stream || twister {
            self.line("Random state, *const random = &state;");
        }
        if stream {
            self.line("state.stream = stream_start(element, streams);");
        }
        if twister {
            self.lines("Slot twister = {0, 0, 0};\nstate.twister = 0;\nstate.lanes = 1;");
        }
        self.point_at_result();
    }

    pub fn point_at_result(&mut self) {
        if let ResultLayout::Dense { kind, .. } = &self.plan.result {
            let (ty, rows) = if *kind == Kind::Double { ("real", "real_rows") } else { ("int", "int_rows") };
            self.line(format!("global {ty}* const result = {rows} + (size_t)item * width;"));
        }
    }

    pub fn write_result(&mut self) {
        let results = &self.plan.program.main.results;
        self.prepare_to_read(results);
        match (&self.plan.result, &results[..]) {
            _ if self.plan.memory.direct.is_some() => return,
            (ResultLayout::Dense { .. }, &[array]) if self.vars.ty(array).is_array() => {
                let cell = self.cell(array, "k");
                return self.line(format!("{} result[k] = {cell};", self.over_cells("width")));
            }
            _ => self.line(if self.team_size().is_some() { "if (member == 0) {" } else { "{" }),
        }
        match (&self.plan.result, &results[..]) {
            (ResultLayout::Dense { .. }, cells) => {
                for (at, &cell) in cells.iter().enumerate() {
                    let value = self.value(cell);
                    self.line(format!("result[{at}] = {value};"));
                }
            }
            (ResultLayout::Rows { fields, .. }, values) => {
                fields
                    .iter()
                    .zip(values)
                    .enumerate()
                    .for_each(|(at, (&field, &value))| self.write_field(at, field, value));
            }
        }
        self.line("}");
    }

    fn write_field(&mut self, at: usize, field: ResultField, var: Var) {
        let own = (!self.columns.is_empty()).then(|| format!("column{at}"));
        let place = |rows: &str, column: usize| match &own {
            Some(own) => format!("{own}[item + (size_t)width * {column}]"),
            None => format!("{rows}_rows[item + (size_t)count * {column}]"),
        };
        let text = match field {
            ResultField::Int { column } => format!("{} = {};", place("int", column), self.value(var)),
            ResultField::Real { column, complex: false } => format!("{} = {};", place("real", column), self.value(var)),
            ResultField::Real { column, complex: true } => {
                let (value, [re, im]) = (self.value(var), [column, column + 1].map(|at| place("real", at)));
                format!("{re} = ({value}).x; {im} = ({value}).y;")
            }
            ResultField::Array { column, real } => {
                let (pool, used) =
                    if real { ("real_pool", status::REAL_POOL) } else { ("int_pool", status::INTEGER_POOL) };
                let (count, cell) = (self.cell_count(var), self.cell(var, "k"));
                let [start, length] = [column, column + 1].map(|at| place("int", at));
                format!(
                    "{{
                    const int cells = {count};
                    const uint at = claim(status + {used}, {pool}_room, cells);
                    {start} = at;
                    {length} = cells;
                    if ((long)at + cells <= {pool}_room) for (int k = 0; k < cells; k++) {pool}[at + k] = {cell};
                    }}"
                )
            }
        };
        self.lines(&text);
    }
}
