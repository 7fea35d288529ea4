//! The handlers that are in force, and what becomes of the library's errors and warnings under them.
//!
//! Most of the library's checks never fail, and a jump out of a loop keeps it from being fused or shared. So a kernel
//! assumes that each passes, and only one that an element has failed becomes a jump.

use super::{Branches, Codegen, ExitKind, Mode};
use crate::ir::Var;
use crate::site::{NO_HANDLER_IS_NEEDED, SiteKind};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{FrameId, Type, Value};

/// R gives this before it has stored its generator's state, so a handler that leaves or draws loses the call's draws.
const AMID_DRAWS: &str = "NAs produced";

const ONLY_R: &str = "it gave a condition that only R can bring to its handler";

#[derive(Clone)]
pub enum Action {
    /// Leaves by the `Catch` exit of this frame.
    Exit(FrameId),
    /// Calls the function from this frame, and goes on.
    Call(Value, FrameId),
    /// No jump can reach the handlers outside this one.
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HandlerId(usize);

struct Handler {
    class: String,
    action: Action,
    outer: Option<HandlerId>,
    is_muffled_outside: bool,
}

#[derive(Default)]
pub(super) struct Handlers(Vec<Handler>);

pub enum Search {
    Unhandled,
    Muffled,
    /// With the mode that holds outside the handler.
    Found(Action, Mode),
}

impl Codegen {
    /// The present mode with one more handler.
    pub fn handling(&mut self, class: &str, action: Action) -> Mode {
        let muffled = self.mode.muffled && matches!(action, Action::Cut);
        let (outer, is_muffled_outside) = (self.mode.handlers, self.mode.muffled);
        self.handlers.0.push(Handler { class: class.into(), action, outer, is_muffled_outside });
        Mode { handlers: Some(HandlerId(self.handlers.0.len() - 1)), muffled, waiting: None, ..self.mode }
    }

    /// The innermost handler under `mode` for a condition of these classes.
    pub fn find_handler(&self, mut mode: Mode, classes: &[String], can_be_muffled: bool) -> Search {
        let mut is_cut = false;
        loop {
            if mode.muffled && can_be_muffled && classes.iter().any(|class| class == "warning") {
                return Search::Muffled;
            }
            let Some(handler) = mode.handlers.map(|id| &self.handlers.0[id.0]) else { return Search::Unhandled };
            mode = Mode { handlers: handler.outer, muffled: handler.is_muffled_outside, ..mode };
            is_cut |= matches!(handler.action, Action::Cut);
            if classes.contains(&handler.class) {
                return Search::Found(if is_cut { Action::Cut } else { handler.action.clone() }, mode);
            }
        }
    }

    /// What `stop` or `warning` makes of a text.
    pub fn condition(&mut self, message: Value, has_call: bool, classes: &[String]) -> Value {
        let call = Value::opaque(
            "The call of a condition is not known on a device.".into(),
            Some("Use its class, or conditionMessage()."),
        );
        let call = if has_call { call } else { Value::Null };
        let names = self.texts([Some("message"), Some("call")]);
        let classes = self.texts(classes.iter().map(|class| Some(&**class)));
        self.list(vec![message, call]).with("names", Some(names)).with("class", Some(classes)).into()
    }

    /// The text, if it is all of R's.
    pub fn wording(&mut self, message: &str, exact: bool) -> Value {
        let code = self.string_or_unknown(exact.then(|| message.into()));
        self.scalar(Type::Character, code)
    }

    /// Hands one of the library's conditions to the handlers, and says whether that has dealt with it.
    pub(super) fn offer(&mut self, failed: Var, kind: SiteKind, message: &str, exact: bool) -> Flow<bool> {
        let is_warning = kind == SiteKind::Warning;
        let mut classes = simple_classes(kind);
        if message == "subscript out of bounds" {
            classes[0] = "subscriptOutOfBoundsError".into();
        }
        let action = match self.find_handler(self.mode, &classes, is_warning) {
            Search::Unhandled => return Ok(false),
            Search::Muffled => return Ok(true),
            Search::Found(action, _) => action,
        };
        let assumption = self.doubt().unwrap_or_else(|| self.assumption(("no handler is needed", message)));
        if self.doubt().is_some() || (self.may_assume(NO_HANDLER_IS_NEEDED) && self.may_assume(assumption)) {
            return self.assume(assumption, failed).map(|()| true);
        }
        match action {
            _ if message == AMID_DRAWS => self.leave_if(failed, ONLY_R),
            Action::Exit(frame) => self.only_if(failed, &mut |this| {
                let message = this.wording(message, exact);
                let condition = this.condition(message, true, &classes);
                this.exit(ExitKind::Catch, frame, condition)
            }),
            Action::Call(..) if is_warning => self.make_wait(failed, message, exact),
            _ => self.leave_if(failed, ONLY_R),
        }?;
        Ok(true)
    }

    pub(super) fn only_if(&mut self, condition: Var, body: &mut dyn FnMut(&mut Self) -> Flow<()>) -> Flow<()> {
        let mut arm = |this: &mut Self, holds| if holds { body(this) } else { Ok(()) }.map(|()| Value::Null);
        self.branch(condition, &mut arm).map(drop)
    }

    /// Raises an error that no handler on a device may take: its class differs between versions of R, or R may not
    /// raise it at all.
    pub fn fail_beyond_handlers<T>(&mut self, message: &str) -> Flow<T> {
        if self.mode.handlers.is_some() { self.leave(ONLY_R) } else { self.fail(message) }
    }

    pub fn fail_as_missing<T>(&mut self) -> Flow<T> {
        self.fail_beyond_handlers("an argument is missing, with no default")
    }

    /// Hands the element to the host here.
    pub fn leave<T>(&mut self, event: &str) -> Flow<T> {
        let always = self.ir.bool(true);
        self.leave_if(always, event).and(Err(Stop::Diverged))
    }
}

/// The classes of the condition that `stop` or `warning` makes of a text.
pub fn simple_classes(kind: SiteKind) -> Vec<String> {
    let own = if kind == SiteKind::Warning { ["simpleWarning", "warning"] } else { ["simpleError", "error"] };
    own.into_iter().chain(["condition"]).map(String::from).collect()
}
