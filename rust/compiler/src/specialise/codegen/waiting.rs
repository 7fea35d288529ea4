//! The library's warnings, which wait for their calling handlers until its function ends.

use std::rc::Rc;

use super::{Branches, Codegen, Mode};
use crate::ir::{Carried, Fact, Op, Ty, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{BindingId, FrameId, Type, Union, Value};

/// R gives each of these once for a call, as it ends, however many cells gave cause.
const ONCE_FOR_A_CALL: [&str; 4] = [
    "NaNs produced",
    "NAs produced by integer overflow",
    "NAs introduced by coercion to integer range",
    "imaginary parts discarded in coercion",
];

const UNCOUNTED: &str = "a handler was owed warnings that a device cannot count as R does";

/// A warning that is signalled when the library's function ends. Its binding is unbound unless it was given.
#[derive(Clone)]
pub struct Waiting {
    pub message: String,
    pub exact: bool,
    pub binding: BindingId,
}

#[derive(Clone, Copy)]
pub struct WaitingId(usize);

struct Room {
    /// It owns the bindings.
    frame: FrameId,
    waiting: Vec<Waiting>,
    /// Whether the room serves one pass of a loop that carries no R variables.
    is_for_a_pass: bool,
}

#[derive(Default)]
pub(super) struct Rooms(Vec<Room>);

impl Codegen {
    /// The present mode, with a new place for warnings to wait.
    pub fn with_waiting_room(&mut self, frame: FrameId) -> Mode {
        self.rooms.0.push(Room { frame, waiting: Vec::new(), is_for_a_pass: false });
        Mode { waiting: Some(WaitingId(self.rooms.0.len() - 1)), ..self.mode }
    }

    pub fn waiting_in(&self, mode: Mode) -> Vec<Waiting> {
        mode.waiting.map_or_else(Vec::new, |id| self.rooms.0[id.0].waiting.clone())
    }

    pub(super) fn make_wait(&mut self, failed: Var, message: &str, exact: bool) -> Flow<()> {
        let is_once = ONCE_FOR_A_CALL.contains(&message);
        let Some(id) = self.mode.waiting.filter(|id| is_once || !self.rooms.0[id.0].is_for_a_pass) else {
            return self.leave_if(failed, UNCOUNTED);
        };
        let binding = self.place_in(id, message, exact);
        self.only_if(failed, &mut |this| {
            if !is_once {
                let given = this.was_given(binding)?;
                let is_repeated = this.ir.exceeds(given, 0);
                this.leave_if(is_repeated, UNCOUNTED)?;
            }
            this.bindings.set(binding, Value::Null);
            Ok(())
        })
    }

    fn place_in(&mut self, id: WaitingId, message: &str, exact: bool) -> BindingId {
        let Room { frame, waiting, .. } = &mut self.rooms.0[id.0];
        waiting.iter().find(|known| known.message == message).map(|known| known.binding).unwrap_or_else(|| {
            let binding = self.bindings.unbound(*frame);
            waiting.push(Waiting { message: message.into(), exact, binding });
            binding
        })
    }

    /// One or zero.
    fn was_given(&mut self, binding: BindingId) -> Flow<Var> {
        let contents = self.bindings.get(binding).clone();
        let flag = self.split(&contents, &mut |this, form| Ok(this.flag(*form != Value::Unbound)))?;
        self.single_as(&flag, Type::Logical)
    }

    /// The mode for the body of a loop that carries no R variables.
    pub(super) fn mode_for_a_pass(&mut self) -> Mode {
        let Some(outer) = self.mode.waiting else { return self.mode };
        let mode = self.with_waiting_room(self.rooms.0[outer.0].frame);
        self.rooms.0.last_mut().expect("it was just made").is_for_a_pass = true;
        mode
    }

    /// At the end of such a body: for each warning, a variable to carry and its next value.
    pub(super) fn end_pass(&mut self, mode: Mode) -> Flow<Vec<(Waiting, Var, Var)>> {
        let waiting = self.waiting_in(mode);
        let carry = |waiting: Waiting| {
            let (param, given) =
                (self.ir.vars.bound(Ty::Int, Fact::between(0.0, 1.0)), self.was_given(waiting.binding)?);
            Ok((waiting, param, self.ir.binary(Op::Max, param, given)))
        };
        waiting.into_iter().map(carry).collect()
    }

    /// Just before such a loop: has it carry a warning out to the room outside.
    pub(super) fn carry_out(&mut self, (waiting, param, next): (Waiting, Var, Var)) -> Flow<Carried> {
        self.bindings.set(waiting.binding, Value::Unbound);
        let outer = self.mode.waiting.expect("a pass has a room only inside another");
        let binding = self.place_in(outer, &waiting.message, waiting.exact);
        let (init, result) = (self.was_given(binding)?, self.ir.vars.bound_like(param));
        let either = Union { tag: result, alternatives: vec![Value::Unbound, Value::Null] };
        self.bindings.set(binding, Value::Union(Rc::new(either)));
        Ok(Carried { param, init, next, result })
    }
}
