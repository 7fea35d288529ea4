//! How a kernel gets its inputs. Each is an argument if the device has room for that many. Otherwise only the
//! heaviest arrays are, and the rest come in one buffer of 64-bit words, which starts with two for each input: a
//! scalar's bits or the word at which an array starts, and then an array's length.

use std::cmp::Reverse;

use super::Emitter;
use super::expressions::c_type;
use super::parameters::EntryPoint;
use crate::form::{ResultField, ResultLayout};
use crate::ir::Ty;
use crate::target::Packing;

/// No argument is wider than this.
const ARGUMENT_BYTES: usize = 8;
/// OpenCL promises the least. Some drivers claim more than the most, which only their newer cards have.
const ROOM_BYTES: [usize; 2] = [1024, 4096];
const MOST_LITERAL_ARGUMENTS: usize = 24;
/// For the packed buffer, and any arguments that a driver adds.
const SPARE_ARGUMENTS: usize = 5;

impl Packing {
    /// An array's weight is what it would cost to copy it, and a scalar has none. `room` is the device's, in bytes.
    /// The `columns` of a result become arguments too, if all fit.
    pub fn new(weights: impl Iterator<Item = Option<usize>> + Clone, columns: usize, room: usize) -> Packing {
        let all = room.clamp(ROOM_BYTES[0], ROOM_BYTES[1]) / ARGUMENT_BYTES;
        let free = all - EntryPoint::Main.fixed_count() - SPARE_ARGUMENTS;
        let needed: usize = weights.clone().map(|weight| if weight.is_some() { 2 } else { 1 }).sum();
        let column_arguments = if needed + columns <= free { columns } else { 0 };
        let literal_arguments = free.saturating_sub(needed + column_arguments).min(MOST_LITERAL_ARGUMENTS);
        if needed <= free {
            return Packing { apart: None, literal_arguments, column_arguments };
        }
        let mut arrays: Vec<_> = weights.enumerate().filter_map(|(at, weight)| Some((Reverse(weight?), at))).collect();
        arrays.sort_unstable();
        let apart = Some(arrays.into_iter().take(free).map(|(_, at)| at).collect());
        Packing { apart, literal_arguments, column_arguments }
    }

    /// The fields of the result that have arguments of their own, which are all or none.
    pub fn columns<'r>(&self, result: &'r ResultLayout) -> &'r [ResultField] {
        Some(result.single_fields()).filter(|fields| fields.len() <= self.column_arguments).unwrap_or_default()
    }

    pub fn has_buffer(&self) -> bool {
        self.apart.is_some()
    }

    /// Whether the input at this place among the plan's is an argument of its own.
    pub fn is_argument(&self, at: usize) -> bool {
        self.apart.as_ref().is_none_or(|apart| apart.contains(&at))
    }
}

impl Emitter<'_> {
    /// The declarations of the parameters for the inputs, each after a comma, and macros for those that are packed.
    /// Variables would keep hundreds of pointers in registers.
    pub fn inputs(&mut self, packing: &Packing) -> (String, String) {
        let inputs = &self.plan.input_vars;
        if !packing.has_buffer() {
            return (inputs.iter().map(|&input| format!(",\n    {}", self.parameter(input))).collect(), String::new());
        }
        let (mut parameters, mut macros) = (",\n    global const ulong* restrict packed".to_string(), String::new());
        for (at, &input) in inputs.iter().enumerate() {
            let (ty, name, word) = (self.vars.ty(input), self.name(input), format!("packed[{}]", 2 * at));
            match ty {
                _ if packing.is_argument(at) => {
                    parameters += &format!(",\n    global const {}* restrict {name}", c_type(ty))
                }
                Ty::Int => macros += &format!("#define {name} as_int((uint){word})\n"),
                Ty::Real => macros += &format!("#define {name} FROM_BITS((real_bits){word})\n"),
                _ => macros += &format!("#define {name} ((global const {}*)(packed + {word}))\n", c_type(ty)),
            }
            if ty.is_array() {
                macros += &format!("#define {name}_length ((int)packed[{}])\n", 2 * at + 1);
            }
        }
        (parameters, macros)
    }
}
