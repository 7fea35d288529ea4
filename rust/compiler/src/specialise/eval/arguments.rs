//! Gathers a call's arguments and matches them to formals as R does: by name, by prefix, then by position.

use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind};

use super::Evaluator;
use super::usage::symbol;
use crate::inputs::Node;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Value};

/// One entry for each formal, and what goes to `...`.
#[derive(Clone)]
pub struct Matched {
    pub formals: Vec<Option<Arg>>,
    pub dots: Vec<Arg>,
    /// The formal of each argument, in the order of the call. `None` stands for the next of the dots.
    order: Vec<Option<usize>>,
    /// How the function was chosen, if it is a method.
    pub dispatch: Option<Rc<Dispatch>>,
}

/// The state of a search for S3 methods, which `NextMethod` takes up again.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    pub generic: String,
    pub group: Option<&'static str>,
    /// The classes after that of the method which runs.
    pub classes_left: Vec<String>,
    /// As `.Method`: for each operand, the name of its method or nothing.
    pub methods: Vec<String>,
    /// The frame in which the generic was called, and the host's closure that it is, unless it is R's own.
    pub caller: FrameId,
    pub definer: Option<Node>,
    /// How many values the object consists of.
    pub object_size: usize,
}

impl Matched {
    /// The formals' values, `Missing` where there is none, and then those of the dots.
    pub fn values(&self) -> Vec<Value> {
        let formals = self.formals.iter().map(|arg| arg.as_ref().map_or(Value::Missing, |arg| arg.value.clone()));
        formals.chain(self.dots.iter().map(|arg| arg.value.clone())).collect()
    }

    pub fn with_values(&self, values: &[Value]) -> Matched {
        let replace = |arg: &Arg, value: &Value| Arg { value: value.clone(), ..arg.clone() };
        let formals = self.formals.iter().zip(values).map(|(arg, value)| arg.as_ref().map(|arg| replace(arg, value)));
        let dots = self.dots.iter().zip(&values[self.formals.len()..]).map(|(arg, value)| replace(arg, value));
        Matched {
            formals: formals.collect(),
            dots: dots.collect(),
            order: self.order.clone(),
            dispatch: self.dispatch.clone(),
        }
    }

    /// The arguments in the order of the call, each with its formal.
    pub fn in_order(&self) -> impl Iterator<Item = (Option<usize>, &Arg)> {
        let mut dots = self.dots.iter();
        self.order.iter().filter_map(move |&formal| {
            Some((formal, formal.map_or_else(|| dots.next(), |at| self.formals[at].as_ref())?))
        })
    }

    pub fn in_order_mut(&mut self) -> impl Iterator<Item = (Option<usize>, &mut Arg)> {
        let mut formals: Vec<Option<&mut Arg>> = self.formals.iter_mut().map(Option::as_mut).collect();
        let mut dots = self.dots.iter_mut();
        self.order
            .iter()
            .filter_map(move |&formal| Some((formal, formal.map_or_else(|| dots.next(), |at| formals[at].take())?)))
    }

    pub fn arguments(&self) -> Vec<Arg> {
        self.in_order().map(|(_, arg)| arg.clone()).collect()
    }
}

pub enum Mismatch {
    Unused(Option<String>),
    Repeated(String),
    Ambiguous(usize),
}

pub fn match_arguments(formals: &[&str], args: Vec<Arg>) -> Result<Matched, Mismatch> {
    let dots_at = formals.iter().position(|&formal| formal == "...");
    let before_dots = dots_at.unwrap_or(formals.len());
    let mut matched: Vec<Option<Arg>> = vec![None; formals.len()];
    let (mut rest, mut order) = (Vec::new(), vec![None; args.len()]);
    for (position, arg) in args.into_iter().enumerate() {
        match arg.name.as_ref().and_then(|name| formals.iter().position(|formal| *formal == &**name)) {
            Some(at) if matched[at].is_some() => return Err(Mismatch::Repeated(formals[at].into())),
            Some(at) => (matched[at], order[position]) = (Some(arg), Some(at)),
            None => rest.push((position, arg)),
        }
    }
    let open: Vec<usize> = (0..before_dots).filter(|&at| matched[at].is_none()).collect();
    let mut unnamed = Vec::new();
    for (position, arg) in rest {
        let completes = |&&at: &&usize| arg.name.as_ref().is_some_and(|name| formals[at].starts_with(&**name));
        match open.iter().filter(completes).collect::<Vec<_>>()[..] {
            [] => unnamed.push((position, arg)),
            [&at] if matched[at].is_some() => return Err(Mismatch::Repeated(formals[at].into())),
            [&at] => (matched[at], order[position]) = (Some(arg), Some(at)),
            _ => return Err(Mismatch::Ambiguous(position + 1)),
        }
    }
    let mut dots = Vec::new();
    let mut next = 0;
    for (position, arg) in unnamed {
        next += matched[next..before_dots].iter().take_while(|slot| slot.is_some()).count();
        match &arg.name {
            None if next < before_dots => (matched[next], order[position]) = (Some(arg), Some(next)),
            _ if dots_at.is_some() => dots.push(arg),
            name => return Err(Mismatch::Unused(name.as_deref().map(Into::into))),
        }
    }
    Ok(Matched { formals: matched, dots, order, dispatch: None })
}

/// The argument that a generic with this first formal dispatches on.
pub fn first_argument(formal: &str, args: &[Arg]) -> Option<usize> {
    let named = |test: &dyn Fn(&str) -> bool| args.iter().position(|arg| arg.name.as_deref().is_some_and(test));
    if formal == "..." {
        return (!args.is_empty()).then_some(0);
    }
    (named(&|name| name == formal).or_else(|| named(&|name| formal.starts_with(name))))
        .or_else(|| args.iter().position(|arg| arg.name.is_none()))
        .or((!args.is_empty()).then_some(0))
}

impl Evaluator<'_, '_> {
    /// The arguments as written, not yet evaluated, with `...` spread out. After `$`, a name is a string.
    pub(super) fn arguments(&mut self, written: &[Written], frame: FrameId, after_dollar: bool) -> Flow<Vec<Arg>> {
        let mut args = Vec::with_capacity(written.len());
        for (position, arg) in written.iter().enumerate() {
            let name = arg.name.clone().filter(|name| !name.is_empty());
            let Some(expr) = &arg.value else {
                args.push(Arg { name, value: Value::Missing, code: None });
                continue;
            };
            match symbol(expr) {
                Some(field) if after_dollar && position + 1 == written.len() => args.push(Arg::of(self.text(field))),
                Some(name) if &**name == "..." => args.extend(self.dots(frame)?.iter().cloned()),
                _ => args.push(Arg { name, value: Value::Unbound, code: Some((expr.clone(), frame)) }),
            }
        }
        Ok(args)
    }

    /// Evaluates an argument now. One that names a missing argument is missing itself.
    pub(super) fn evaluate(&mut self, arg: &mut Arg) -> Flow<()> {
        arg.value = match (&arg.value, &arg.code) {
            (Value::Unbound | Value::Promise(_), Some((expr, frame)))
                if symbol(expr).is_some_and(|name| self.is_missing(*frame, name)) =>
            {
                Value::Missing
            }
            (Value::Unbound, Some((expr, frame))) => self.eval_noting_origin(expr, *frame)?,
            (Value::Promise(promise), _) => self.force(promise)?,
            _ => return Ok(()),
        };
        Ok(())
    }

    /// Makes an argument a promise that belongs to `owner`, unless it is a literal or has a value already.
    pub(super) fn defer(&mut self, arg: &mut Arg, owner: FrameId) -> Flow<()> {
        match (&arg.value, &arg.code) {
            (Value::Unbound, Some((expr, frame))) if matches!(expr.kind, ExprKind::Symbol(_) | ExprKind::Call(_)) => {
                arg.value = self.bindings_mut().promise(owner, expr.clone(), *frame, false);
                Ok(())
            }
            (Value::Unbound, _) => self.evaluate(arg),
            _ => Ok(()),
        }
    }

    /// The items of a list of known length, as arguments.
    pub fn as_arguments(&mut self, list: &Value) -> Flow<Vec<Arg>> {
        let list = self.vector(list)?;
        let Some(length) = self.listed_length(&list)? else {
            return self.refuse("The number of arguments in this call is not known until the function runs.", None);
        };
        let names = match list.names() {
            Some(names) => self.known_texts(&names.clone().into())?,
            None => vec![None; length],
        };
        let mut args = Vec::new();
        for (at, name) in names.into_iter().enumerate() {
            let index = self.ir().int(at as i32);
            let name = name.filter(|name| !name.is_empty()).map(Into::into);
            args.push(Arg { name, value: self.item(&list, index)?, code: None });
        }
        Ok(args)
    }

    /// R's error for the user's own function. The library may lack an argument that R has, so there it is refused.
    pub(super) fn mismatch<T>(&mut self, mismatch: Mismatch, library_function: Option<&str>) -> Flow<T> {
        match (mismatch, library_function) {
            (Mismatch::Unused(Some(name)), Some(function)) => {
                self.refuse(format!("`{function}` cannot be compiled with the argument `{name}`."), None)
            }
            (Mismatch::Unused(None), Some(function)) => {
                self.refuse(format!("`{function}` cannot be compiled with this many arguments."), None)
            }
            (Mismatch::Unused(_), None) => self.fail("unused argument"),
            (Mismatch::Repeated(name), _) => {
                self.fail(&format!("formal argument \"{name}\" matched by multiple actual arguments"))
            }
            (Mismatch::Ambiguous(position), _) => {
                self.fail(&format!("argument {position} matches multiple formal arguments"))
            }
        }
    }

    /// The expressions of a call that must have exactly `N` arguments.
    pub(super) fn operands<'c, const N: usize>(&mut self, call: &'c Call) -> Flow<[&'c Expr; N]> {
        let given: Vec<&Expr> = call.args.iter().filter_map(|arg| arg.value.as_ref()).collect();
        given.try_into().or_else(|_| self.refuse("This call cannot be compiled with these arguments.", None))
    }

    /// The arguments of a special function, matched but not evaluated.
    pub(super) fn match_lazily(&mut self, call: &Call, frame: FrameId, formals: &[&str]) -> Flow<Matched> {
        let name = call.callee.as_symbol().map_or("the function", |name| name);
        let args = self.arguments(&call.args, frame, false)?;
        match_arguments(formals, args).or_else(|mismatch| self.mismatch(mismatch, Some(name)))
    }

    /// The value of an argument from `match_lazily`.
    pub(super) fn value_of(&mut self, arg: Option<&Arg>) -> Flow<Value> {
        let Some(mut arg) = arg.cloned() else { return Ok(Value::Missing) };
        self.evaluate(&mut arg)?;
        Ok(arg.value)
    }
}
