//! Functions that call themselves. They are not inlined again: the IR calls them in place, with a stack.

use std::rc::Rc;

use gpuapply_syntax::Name;

use super::Evaluator;
use super::arguments::{Dispatch, Matched};
use super::frames::Frame;
use super::usage::Usage;
use crate::ir::{Label, Stmt, Var};
use crate::specialise::codegen::{Action, Changes, Checkpoint, Emitter, HandlerId, Mode, Trials};
use crate::specialise::flow::{Flow, Stop, reached};
use crate::specialise::value::{Arg, Closure, FrameId, JoinPoint, Value, instantiate};

/// A function may be inside itself this often before it counts as recursive, as a helper that is handed a
/// function which uses the helper again may be.
const MOST_NESTED: usize = 3;
const MOST_TRIALS: usize = 20;
/// The body for each route holds one for each of the others, so the code grows with the factorial of their number.
const MOST_ROUTES: usize = 4;
/// The form of a tree doubles with each trial, so it must be given up early.
const MOST_LEAVES: usize = 500;
const KEEPS_CHANGING: &str =
    "The form of this recursive function's arguments, result or outer variables keeps changing.";
const ENDLESS: &str = "evaluation nested too deeply: infinite recursion / options(expressions=)?";

/// A recursive function whose body is being specialised.
pub struct Recursion {
    closure: Rc<Closure>,
    route: Route,
    label: Label,
    join_point: Rc<JoinPoint>,
    params: Vec<Value>,
    /// `None` until some path is known to return.
    result: Option<Value>,
    /// The variables from outside that it changes. Each call takes them after its arguments, and returns them after
    /// its result.
    outside: Changes,
    /// Where the present trial of its body began.
    start: Checkpoint,
    /// Whether it matters when and how often it is called, as for one that draws.
    is_ordered: bool,
    widened: bool,
    muffled: bool,
    handlers: Option<HandlerId>,
}

/// What a function's body may depend on besides the values of its arguments. It is specialised once for each.
#[derive(PartialEq)]
struct Route {
    /// For a method, its generic and the classes after its own.
    dispatch: Option<(String, Vec<String>)>,
    /// For each argument: its formal, its name where that can be told, and whether it is missing.
    arguments: Vec<(Option<usize>, Option<Name>, bool)>,
}

impl Route {
    fn of(matched: &Matched, usage: &Usage) -> Route {
        let describe = |(formal, arg): (Option<usize>, &Arg)| {
            (formal, arg.name.clone().filter(|_| formal.is_none() || usage.inspects_call), arg.value == Value::Missing)
        };
        let mut arguments: Vec<_> = matched.in_order().map(describe).collect();
        if !usage.inspects_call {
            arguments.sort_by_key(|&(formal, ..)| formal);
        }
        let dispatch = matched.dispatch.as_ref().map(|found| (found.generic.clone(), found.classes_left.clone()));
        Route { dispatch, arguments }
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn is_recursive(&mut self, closure: &Rc<Closure>, matched: &Matched, caller: FrameId) -> Flow<bool> {
        // A generic only passes the call on, so it is its methods that recur.
        let usage = self.usage(&*closure.function, Usage::of_function);
        if ["UseMethod", "standardGeneric"].iter().any(|&name| usage.mentions.contains_key(name)) {
            return Ok(false);
        }
        if self.knowledge.recursive.iter().any(|function| Rc::ptr_eq(function, &closure.function)) {
            return Ok(true);
        }
        let callers = std::iter::successors(Some(caller), |&frame| self.frames[frame].caller);
        // A method that goes down into the parts of an object comes to an end by itself.
        let size = |dispatch: &Option<Rc<Dispatch>>| dispatch.as_ref().map(|dispatch| dispatch.object_size);
        let is_repeated =
            |frame: &Frame| frame.closure.as_ref() == Some(closure) && size(&frame.dispatch) <= size(&matched.dispatch);
        if callers.filter(|&frame| is_repeated(&self.frames[frame])).count() < MOST_NESTED {
            return Ok(false);
        }
        self.knowledge.recursive.push(closure.function.clone());
        Err(Stop::Restart)
    }

    pub(super) fn call_recursive(
        &mut self,
        closure: &Rc<Closure>,
        mut matched: Matched,
        caller: FrameId,
    ) -> Flow<Value> {
        // R would evaluate these later or never, so R must settle any condition that they raise.
        let assumption = self.assumption("the arguments of a recursive call raise nothing");
        let mode = Mode { tentative: Some(assumption), ..self.mode() };
        let start = self.checkpoint();
        let args = matched.formals.iter_mut().flatten().chain(&mut matched.dots);
        self.in_mode(mode, |this| args.into_iter().try_for_each(|arg| this.evaluate(arg)))?;
        if self.footprint_since(start).is_ordered {
            return self.refuse(
                "An argument of a recursive function draws random numbers, assigns, or reads a variable that `<<-` \
                 changes, which R does only when the argument is used.",
                Some("Compute it into a variable before the call."),
            );
        }
        // One body serves many calls, so the code of none of them is its own.
        matched.in_order_mut().for_each(|(_, arg)| arg.code = None);
        let route = Route::of(&matched, &self.usage(&*closure.function, Usage::of_function));
        if let Some(open) = self.recursions.iter().rposition(|open| open.closure == *closure && open.route == route) {
            return self.recurse(open, &matched.values());
        }
        let is_same_method = |open: &&Recursion| open.closure == *closure && open.route.dispatch == route.dispatch;
        if self.recursions.iter().filter(is_same_method).count() >= MOST_ROUTES {
            return self.refuse(
                "A recursive function is called with too many different sets of arguments.",
                Some("Give every call the same arguments, with a vector in place of a growing `...`."),
            );
        }
        let mode = if self.mode().handlers.is_some() { self.handling("", Action::Cut) } else { self.mode() };
        self.in_mode(mode, |this| this.define_recursive(closure, route, &matched, caller))
    }

    fn recurse(&mut self, open: usize, values: &[Value]) -> Flow<Value> {
        let Recursion { label, join_point, params, result, .. } = &self.recursions[open];
        let (label, join_point, params, result) = (*label, join_point.clone(), params.clone(), result.clone());
        if self.mode().handlers != self.recursions[open].handlers {
            return self.refuse(
                "A function calls itself under a handler of its own.",
                Some("Use a loop, as in `repeat { x <- try(f(), silent = TRUE); if (is.numeric(x)) break }`."),
            );
        }
        if self.mode().muffled != self.recursions[open].muffled {
            return self.refuse(
                "A function calls itself inside `suppressWarnings`.",
                Some("Put `suppressWarnings` around the first call instead."),
            );
        }
        let mut args = Vec::new();
        for (at, (template, value)) in params.iter().zip(values).enumerate() {
            let merged = self.merge(template, value, &join_point)?;
            self.conform(value, &merged, &mut args)?;
            self.recursions[open].widened |= merged != *template;
            self.recursions[open].params[at] = merged;
        }
        self.hand_over_outside(open, &mut args)?;
        let mut results = Vec::new();
        let value = result.map(|template| self.returned(open, &template, &mut results));
        self.ir().push(Stmt::Recurse { label, args, results });
        value.map_or_else(|| self.fail_beyond_handlers(ENDLESS), Ok)
    }

    /// Adds the variables from outside to `args`, and widens their templates to what they now hold.
    fn hand_over_outside(&mut self, open: usize, args: &mut Vec<Var>) -> Flow<()> {
        let Recursion { start, join_point, outside, .. } = &self.recursions[open];
        let (start, join_point, mut outside) = (start.bindings, join_point.clone(), outside.clone());
        for (binding, value) in self.bindings().changes(start) {
            if self.bindings().outlasts(binding, start) {
                outside.entry(binding).or_insert(value);
            }
        }
        for (&binding, template) in &mut outside {
            let value = self.bindings().after(&Changes::default(), binding);
            *template = self.merge(template, &value, &join_point)?;
            self.conform(&value, template, args)?;
        }
        self.recursions[open].widened |= outside != self.recursions[open].outside;
        self.recursions[open].outside = outside;
        Ok(())
    }

    /// Gives the variables from outside new values, whose numbers are added to `vars`.
    fn take_over_outside(&mut self, open: usize, vars: &mut Vec<Var>) {
        for (binding, template) in self.recursions[open].outside.clone() {
            let value = instantiate(self.vars_mut(), &template, vars);
            self.name_after(&value, binding);
            self.note_change(binding);
            self.bindings_mut().set(binding, value);
        }
    }

    /// The value of a call, and its effects on the code around it.
    fn returned(&mut self, open: usize, template: &Value, results: &mut Vec<Var>) -> Value {
        let value = instantiate(self.vars_mut(), template, results);
        self.take_over_outside(open, results);
        if self.recursions[open].is_ordered {
            self.bindings_mut().note_draw();
        }
        value
    }

    fn define_recursive(
        &mut self,
        closure: &Rc<Closure>,
        route: Route,
        matched: &Matched,
        caller: FrameId,
    ) -> Flow<Value> {
        let join_point = Rc::new(JoinPoint { widens: true, ..JoinPoint::at(self.vars().watermark()) });
        let (label, params) = (self.vars_mut().label(), matched.values());
        self.recursions.push(Recursion {
            closure: closure.clone(),
            route,
            label,
            join_point,
            params,
            result: None,
            outside: Changes::default(),
            start: self.checkpoint(),
            is_ordered: false,
            widened: false,
            muffled: self.mode().muffled,
            handlers: self.mode().handlers,
        });
        let value = self.settle_recursion(self.recursions.len() - 1, matched, caller);
        self.recursions.pop();
        value
    }

    fn settle_recursion(&mut self, open: usize, matched: &Matched, caller: FrameId) -> Flow<Value> {
        for _ in 0..MOST_TRIALS {
            if let Some(value) = self.trial(|this| this.try_recursion(open, matched, caller))?.unless_refused()? {
                return Ok(value);
            }
        }
        self.refuse(KEEPS_CHANGING, None)
    }

    /// Declines, with wider templates for the next trial, unless they cover every call and result.
    fn try_recursion(&mut self, open: usize, matched: &Matched, caller: FrameId) -> Flow<Value> {
        let Recursion { closure, label, join_point, params: templates, .. } = &self.recursions[open];
        let (closure, label, join_point, templates) = (closure.clone(), *label, join_point.clone(), templates.clone());
        let start = self.checkpoint();
        let mut params: Vec<Var> = Vec::new();
        let values: Vec<Value> =
            templates.iter().map(|template| instantiate(self.vars_mut(), template, &mut params)).collect();
        self.recursions[open].start = start;
        self.take_over_outside(open, &mut params);
        let returned = reached(self.inline(&closure, matched.with_values(&values), caller))?;
        let is_ordered = self.footprint_since(start).is_ordered;
        self.recursions[open].widened |= is_ordered && !self.recursions[open].is_ordered;
        self.recursions[open].is_ordered |= is_ordered;
        let assumed = self.recursions[open].result.clone();
        let mut result = assumed.clone();
        if let Some(value) = &returned {
            let template = self.merge(assumed.as_ref().unwrap_or(value), value, &join_point)?;
            let mut args = Vec::new();
            self.conform(value, &template, &mut args)?;
            self.hand_over_outside(open, &mut args)?;
            self.ir().push(Stmt::Jump { label, args });
            result = Some(template);
        }
        let Recursion { params: now, outside, .. } = &self.recursions[open];
        if result.iter().chain(now).chain(outside.values()).any(|template| template.leaves().len() > MOST_LEAVES) {
            return self.refuse(KEEPS_CHANGING, None);
        }
        self.recursions[open].result = result.clone();
        self.bindings_mut().undo(start.bindings);
        let body = self.ir().take(start.code);
        let (mut args, mut results) = (Vec::new(), Vec::new());
        for (value, template) in matched.values().iter().zip(&templates) {
            self.conform(value, template, &mut args)?;
        }
        self.hand_over_outside(open, &mut args)?;
        if std::mem::take(&mut self.recursions[open].widened) || result != assumed {
            return Err(Stop::Declined);
        }
        let value = result.map(|template| self.returned(open, &template, &mut results));
        self.ir().push(Stmt::Recursive { label, params, args, body, results });
        value.ok_or(Stop::Diverged)
    }
}
