//! Signals conditions to their handlers, and runs the code that is owed when a call ends.

use std::rc::Rc;

use gpuapply_syntax::{Expr, Name};

use super::Evaluator;
use crate::site::SiteKind;
use crate::specialise::codegen::{Action, Branches, Emitter, ExitKind, Exits, Mode, Search, simple_classes};
use crate::specialise::flow::{Flow, Stop};
use crate::specialise::value::{FrameId, Value};

/// `Muffle` exits belong to no call, and the innermost one is always meant.
const ANY_FRAME: FrameId = FrameId(0);

/// What `on.exit` was given. It runs if the frame's variable of this name is bound.
pub(super) type Cleanup = Rc<(Name, Expr)>;

impl Evaluator<'_, '_> {
    /// Shows a condition to each of its handlers in turn, and says whether it is still to be reported.
    pub(super) fn show_to_handlers(&mut self, condition: &Value, can_be_muffled: bool) -> Flow<bool> {
        let (classes, mut mode) = (self.explicit_classes(condition), self.mode());
        loop {
            let (action, outside) = match self.find_handler(mode, &classes, can_be_muffled) {
                Search::Unhandled => return Ok(true),
                Search::Muffled => return Ok(false),
                Search::Found(action, outside) => (action, outside),
            };
            if let Some(assumption) = self.doubt() {
                let always = self.ir().bool(true);
                return self.assume(assumption, always).and(Err(Stop::Diverged));
            }
            if condition.holds_frame(ANY_FRAME) {
                self.bindings_mut().note_escape();
            }
            match action {
                Action::Exit(frame) => return self.exit(ExitKind::Catch, frame, condition.clone()),
                Action::Cut => {
                    return self.leave("it gave a condition in a recursive function that is handled outside");
                }
                Action::Call(handler, frame) => {
                    self.in_mode(outside, |this| this.call_with(&handler, std::slice::from_ref(condition), frame))?
                }
            };
            mode = outside;
        }
    }

    /// Signals a condition as `stop` or `warning` does. `message` and `exact` are for its site, if no handler takes it.
    pub(super) fn raise(&mut self, condition: &Value, kind: SiteKind, message: &str, exact: bool) -> Flow<Value> {
        let is_warning = kind == SiteKind::Warning;
        let mut raise = |this: &mut Self| {
            if this.show_to_handlers(condition, is_warning)? {
                let always = this.ir().bool(true);
                let unhandled = Mode { handlers: None, muffled: false, ..this.mode() };
                this.in_mode(unhandled, |this| this.signal(always, kind, message, exact))?;
            }
            Ok(Value::Null)
        };
        if !is_warning {
            return raise(self);
        }
        self.note_warning();
        self.with_exit(ExitKind::Muffle, ANY_FRAME, &mut raise)
    }

    /// Ends the warning that is being handled, if there is one.
    pub(super) fn muffle(&mut self) -> Flow<()> {
        if self.is_open(ExitKind::Muffle) { self.exit(ExitKind::Muffle, ANY_FRAME, Value::Null) } else { Ok(()) }
    }

    /// Runs a call of the library, and then signals the warnings that it has kept waiting.
    pub(super) fn then_warn(&mut self, mut call: impl FnMut(&mut Self) -> Flow<Value>) -> Flow<Value> {
        if self.mode().handlers.is_none() || !self.handles_warnings() {
            return call(self);
        }
        let frame = self.library_frame();
        let mode = self.with_waiting_room(frame);
        let mut warn = |this: &mut Self| {
            this.waiting_in(mode).iter().try_for_each(|waiting| {
                this.if_bound(&this.bindings().get(waiting.binding).clone(), &mut |this| {
                    let message = this.wording(&waiting.message, waiting.exact);
                    let condition = this.condition(message, true, &simple_classes(SiteKind::Warning));
                    this.raise(&condition, SiteKind::Warning, &waiting.message, waiting.exact)
                })
            })
        };
        self.with_exit(ExitKind::Return, frame, &mut |this| {
            this.with_cleanup(&mut |this| this.in_mode(mode, &mut call), &mut warn)
        })
    }

    /// Evaluates a function's body, and then what it has given to `on.exit`.
    pub(super) fn eval_body(&mut self, body: &Expr, frame: FrameId) -> Flow<Value> {
        if !self.frames[frame].usage.mentions.contains_key("on.exit") {
            return self.eval(body, frame);
        }
        self.with_cleanup(&mut |this| this.eval(body, frame), &mut |this| {
            this.clean_up(&this.frames[frame].cleanups.clone(), frame)
        })
    }

    /// An error in one does not stop the others.
    fn clean_up(&mut self, cleanups: &[Cleanup], frame: FrameId) -> Flow<()> {
        let [first, rest @ ..] = cleanups else { return Ok(()) };
        let binding = self.binding(frame, &first.0);
        let mut run = |this: &mut Self| {
            let armed = this.bindings().get(binding).clone();
            this.if_bound(&armed, &mut |this| this.eval_as(&first.1, frame, false)).map(|()| Value::Null)
        };
        self.with_cleanup(&mut run, &mut |this| this.clean_up(rest, frame)).map(drop)
    }

    fn if_bound(&mut self, contents: &Value, body: &mut dyn FnMut(&mut Self) -> Flow<Value>) -> Flow<()> {
        let mut run = |this: &mut Self, form: &Value| match form {
            Value::Unbound => Ok(Value::Null),
            _ => body(this).map(|_| Value::Null),
        };
        self.split(contents, &mut run).map(drop)
    }
}
