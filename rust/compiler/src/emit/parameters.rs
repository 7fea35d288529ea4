//! The kernels' parameters. The emitter declares them from these lists, and a launcher fills them from the same.

use super::Emitter;
use super::expressions::c_type;
use crate::form::ResultField;
use crate::ir::{Ty, Var};
use crate::plan::Plan;
use crate::target::{KernelSource, Literal, Packing};

/// Item `k` of a launch is element `First + k`, or `Chosen[k]` if `First` is negative. An item may stand for several
/// consecutive elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    First,
    /// The number of items.
    Count,
    /// The number of elements that the items stand for.
    Elements,
    /// The items that a CPU's work-item takes at a time.
    Batch,
    Chosen,
    /// Laid out as [`status`](super::status) says.
    Status,
    /// Pairs of item and site.
    Unfinished,
    Stop,
    /// The table from which an element finds its random stream.
    Streams,
    /// The table with which a member of a team skips draws.
    Leaps,
    Scratch(Numbers),
    /// The cells of scratch for each work-item.
    ScratchRoom(Numbers),
    /// The work-items whose scratch is interleaved.
    Lanes,
    /// The results, a row for each item.
    Rows(Numbers),
    /// The cells in a row of a dense result, or from one `Column` to the next where they share the buffers of `Rows`.
    Width,
    /// Takes the place of `Rows` for the field at this place among the result's.
    Column(usize, Numbers),
    /// The parts of results whose lengths vary.
    Pool(Numbers),
    PoolRoom(Numbers),
    Product,
    /// What groups that share an element leave for the next phase.
    Saved,
    /// The groups that share an element.
    Parts,
    Phase,
    /// The constant tables that are not in the source.
    Tables,
    /// The literals that are not arguments of their own.
    Literals,
    /// The one at this place among those that are.
    Literal(usize),
    /// The inputs that are not arguments of their own.
    Packed,
    /// The input at this place among the plan's.
    Input(usize),
    InputLength(usize),
}

impl Parameter {
    /// A zero of its type, or `None` if it is a buffer. It must not be a [`Literal`](Parameter::Literal).
    pub fn blank(self, plan: &Plan) -> Option<Literal> {
        let ty = match self {
            Parameter::Input(at) => plan.program.vars.ty(plan.input_vars[at]),
            Parameter::InputLength(_) => Ty::Int,
            _ if MAIN.iter().copied().flatten().any(|&(own, text)| own == self && !text.contains('*')) => Ty::Int,
            _ => Ty::Ints,
        };
        (!ty.is_array()).then_some(if ty == Ty::Real { Literal::Real(0.0) } else { Literal::Int(0) })
    }
}

/// What a buffer holds. As a `usize` it is an index into a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Integers,
    Reals,
}

impl Numbers {
    /// Those of the row that holds the field.
    pub fn of(field: ResultField) -> Numbers {
        if matches!(field, ResultField::Real { .. }) { Numbers::Reals } else { Numbers::Integers }
    }
}

type Declared = (Parameter, &'static str);

/// The main kernel's parameters before the inputs, line by line.
const MAIN: &[&[Declared]] = {
    use Numbers::*;
    use Parameter::*;
    &[
        &[
            (First, "int first"),
            (Count, "int count"),
            (Elements, "int elements"),
            (Batch, "int batch"),
            (Chosen, "global const int* chosen"),
        ],
        &[
            (Status, "global int* status"),
            (Unfinished, "global int* unfinished"),
            (Stop, "volatile global int* stop"),
            (Streams, "global const uint* streams"),
            (Leaps, "global const uint* leaps"),
        ],
        &[
            (Scratch(Integers), "SCRATCH Whole* int_scratch"),
            (ScratchRoom(Integers), "int INTS_room"),
            (Scratch(Reals), "SCRATCH real* real_scratch"),
            (ScratchRoom(Reals), "int REALS_room"),
            (Lanes, "int lanes"),
        ],
        &[(Rows(Integers), "global int* int_rows"), (Rows(Reals), "global real* real_rows"), (Width, "int width")],
        &[
            (Pool(Integers), "global int* int_pool"),
            (PoolRoom(Integers), "int int_pool_room"),
            (Pool(Reals), "global real* real_pool"),
            (PoolRoom(Reals), "int real_pool_room"),
        ],
        &[
            (Product, "global const real* product"),
            (Saved, "global void* saved"),
            (Parts, "int parts"),
            (Phase, "int phase"),
        ],
        &[(Tables, "global const real_bits* restrict tables"), (Literals, "global const real_bits* restrict literals")],
    ]
};

/// The parameters of a tiled product's kernel before the inputs.
const PRODUCT: &[&[Declared]] = &[&[
    (Parameter::First, "int first"),
    (Parameter::Count, "int count"),
    (Parameter::Chosen, "global const int* chosen"),
    (Parameter::Status, "global int* status"),
    (Parameter::Product, "global real* product"),
]];

/// One of the kernels in a plan's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryPoint {
    Main,
    Product,
}

impl EntryPoint {
    fn fixed(self) -> &'static [&'static [Declared]] {
        match self {
            EntryPoint::Main => MAIN,
            EntryPoint::Product => PRODUCT,
        }
    }

    /// All of its parameters, in order.
    pub fn parameters(self, plan: &Plan, packing: &Packing, source: &KernelSource) -> impl Iterator<Item = Parameter> {
        let literals = (0..source.arguments.len()).map(Parameter::Literal);
        let columns = packing.columns(&plan.result).iter().enumerate();
        let columns = columns.map(|(at, &field)| Parameter::Column(at, Numbers::of(field)));
        let own = literals.chain(columns).filter(move |_| self == EntryPoint::Main);
        let fixed = self.fixed().iter().copied().flatten().map(|&(parameter, _)| parameter);
        let inputs = (0..plan.input_vars.len()).filter(|&at| packing.is_argument(at));
        let inputs = inputs.flat_map(|at| for_input(plan, at, packing));
        fixed.chain(packing.has_buffer().then_some(Parameter::Packed)).chain(inputs).chain(own)
    }

    pub(super) fn fixed_count(self) -> usize {
        self.fixed().iter().map(|line| line.len()).sum()
    }

    /// The declarations of the parameters before the inputs.
    pub(super) fn fixed_declarations(self) -> String {
        let line = |line: &&[Declared]| line.iter().map(|&(_, text)| text).collect::<Vec<_>>().join(", ");
        self.fixed().iter().map(line).collect::<Vec<_>>().join(",\n    ")
    }
}

/// An array is followed by its length, as [`Emitter::parameter`] declares it, unless that is packed.
fn for_input(plan: &Plan, at: usize, packing: &Packing) -> impl Iterator<Item = Parameter> {
    let has_length = plan.program.vars.ty(plan.input_vars[at]).is_array() && !packing.has_buffer();
    std::iter::once(Parameter::Input(at)).chain(has_length.then_some(Parameter::InputLength(at)))
}

impl Emitter<'_> {
    /// The declarations of the parameters for columns, each after a comma.
    pub fn column_parameters(&self) -> String {
        let ty = |field| ["int", "real"][Numbers::of(field) as usize];
        self.columns.iter().enumerate().map(|(at, &field)| format!(", global {}* column{at}", ty(field))).collect()
    }

    /// Declares a kernel's input or a routine's parameter.
    pub fn parameter(&mut self, input: Var) -> String {
        let (ty, name) = (self.vars.ty(input), self.name(input));
        if ty.is_array() {
            format!("global const {}* restrict {name}, int {name}_length", c_type(ty))
        } else {
            format!("{} {name}", c_type(ty))
        }
    }
}
