//! Model formulas, and the arguments that are evaluated among a model's data.

use std::collections::BTreeSet;
use std::rc::Rc;

use gpuapply_syntax::{Arg as Written, Call, Expr, ExprKind, Function, Param, deparse};
use indexmap::{IndexMap, IndexSet};

use super::quoting::LONGEST_DEPARSED;
use super::scopes::held_by;
use crate::inputs::Path;
use crate::specialise::eval::Evaluator;
use crate::specialise::eval::table::Run::{Special, Split};
use crate::specialise::eval::table::{Invocation, Table};
use crate::specialise::eval::usage::{Usage, call_to};
use crate::specialise::flow::Flow;
use crate::specialise::import::TermsObject;
use crate::specialise::value::{Closure, FrameId, Quoted, Scope, Type, Value};

const MOST_TERMS: usize = 256;

pub const TABLE: Table = &[
    (
        "~",
        "",
        Special(|this, call, frame, _| {
            let expr = Expr { kind: ExprKind::Call(call.clone()), span: this.here() };
            Ok(Value::Formula(Rc::new(this.quote(&expr, frame))))
        }),
    ),
    (".formula", "f columns extra", Split(parts)),
    (".sides", "f", Split(sides)),
    (".reader", "", Special(argument_reader)),
    (".repeated", "", Special(repeated)),
    (".written_name", "", Special(written_name)),
    (
        ".option",
        "name",
        Split(|this, call| {
            this.known_text(&call[0]).and_then(|name| this.import_path(Path::Option(name), "an option"))
        }),
    ),
];

/// The positions of the variables whose product it is.
type Term = BTreeSet<usize>;
type Terms = IndexSet<Term>;

struct Model {
    intercept: bool,
    /// By their text, in the order of appearance.
    variables: IndexMap<String, Expr>,
    /// What `.` stands for, if there is data.
    rest: Option<Vec<Expr>>,
    /// What the caller can deal with beyond an ordinary model: `Error`, or `|`, which then counts as `+`.
    extra: String,
    /// The argument of `Error()`.
    strata: Option<Expr>,
}

fn products(left: &Terms, right: &Terms) -> Terms {
    left.iter().flat_map(|first| right.iter().map(move |second| first | second)).collect()
}

/// The one term that has all the variables of these.
fn joined(terms: &Terms) -> Terms {
    Terms::from([terms.iter().flatten().copied().collect()])
}

impl Model {
    fn variable(&mut self, expr: &Expr) -> Term {
        Term::from([self.variables.insert_full(deparse(expr), expr.clone()).0])
    }

    /// `added` is false after a minus sign. `None` if the expression is not a model that can be compiled.
    fn expand(&mut self, expr: &Expr, added: bool) -> Option<Terms> {
        let call = match &expr.kind {
            ExprKind::Double(Some(number)) if *number == 0.0 || *number == 1.0 => {
                self.intercept = (*number == 1.0) == added;
                return Some(Terms::new());
            }
            ExprKind::Symbol(name) if &**name == "." => {
                return Some(self.rest.clone()?.iter().map(|column| self.variable(column)).collect());
            }
            ExprKind::Symbol(_) => return Some(Terms::from([self.variable(expr)])),
            ExprKind::Call(call) => call,
            _ => return None,
        };
        let operands: Vec<&Expr> = call.args.iter().filter_map(|arg| arg.value.as_ref()).collect();
        let terms = match (call.callee.as_symbol().unwrap_or(""), &operands[..]) {
            ("(" | "+", [only]) => self.expand(only, added)?,
            ("-", [only]) => self.expand(only, !added).map(|_| Terms::new())?,
            ("-", [left, right]) => &self.expand(left, added)? - &self.expand(right, !added)?,
            ("^", [base, Expr { kind: ExprKind::Double(Some(power)), .. }]) if (2.0..10.0).contains(power) => {
                let base = self.expand(base, added)?;
                let raise = |terms: Terms, _| (terms.len() <= MOST_TERMS).then(|| products(&base, &terms));
                (1..*power as usize).try_fold(base.clone(), raise)?
            }
            ("Error", [only]) if added && self.extra == "Error" && self.strata.is_none() => {
                self.strata = Some((*only).clone());
                Terms::new()
            }
            ("|", [left, right]) if self.extra == "|" => &self.expand(left, added)? | &self.expand(right, added)?,
            (operator @ ("+" | ":" | "*" | "/" | "%in%"), [left, right]) => {
                let (left, right) = (self.expand(left, added)?, self.expand(right, added)?);
                match operator {
                    "+" => &left | &right,
                    _ if left.is_empty() || right.is_empty() => return None,
                    ":" => products(&left, &right),
                    "*" => &(&left | &right) | &products(&left, &right),
                    "%in%" => products(&left, &joined(&right)),
                    _ => &left | &products(&joined(&left), &right),
                }
            }
            ("^" | "|" | "%in%" | "~" | "Error", _) => return None,
            _ => Terms::from([self.variable(expr)]),
        };
        (terms.len() <= MOST_TERMS).then_some(terms)
    }
}

fn parts(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let Value::Formula(formula) = &call[0] else {
        this.vector(&call[0])?;
        return this.refuse("A formula is needed here.", Some("Write it as one, as in lm(y ~ x), and not as text."));
    };
    let sides: Vec<&Expr> = arguments_of(&formula.expr, "~").collect();
    let (response, right) = match sides[..] {
        [right] => (None, right),
        [response, right] => (Some(response), right),
        _ => return this.fail("invalid formula"),
    };
    let extra = if call[2] == Value::Missing { String::new() } else { this.known_text(&call[2])?.to_string() };
    let mut model = Model { intercept: true, variables: IndexMap::new(), rest: None, extra, strata: None };
    if matches!(call[1], Value::Vector(_)) && Usage::of_expr(right).mentions.contains_key(".") {
        let used = response.map(Usage::of_expr).unwrap_or_default().mentions;
        let others = this.known_texts(&call[1])?.into_iter().flatten().filter(|name| !used.contains_key(name.as_str()));
        model.rest = Some(others.map(|name| Expr { kind: ExprKind::Symbol(name.into()), span: right.span }).collect());
    }
    let terms = model.expand(right, true);
    let Some(terms) = terms.filter(|_| response.is_none_or(|left| !model.variables.contains_key(&deparse(left))))
    else {
        return this
            .refuse("This formula cannot be compiled.", Some("Write it with + - * : ^ and /, as in y ~ a * b."));
    };
    let is_offset = |&at: &usize| call_to(&model.variables[at], "offset").is_some();
    let mut terms: Vec<Term> = terms.into_iter().filter(|term| !term.iter().any(is_offset)).collect();
    terms.sort_by_key(Term::len);

    let names: Vec<&str> = model.variables.keys().map(String::as_str).collect();
    let titles: Vec<String> = model.variables.values().map(|variable| this.deparse_simply(variable)).collect();
    let label = |term: &Term| term.iter().map(|&at| &*titles[at]).collect::<Vec<_>>().join(":");
    let labels: Vec<String> = terms.iter().map(label).collect();
    let coded = (0..terms.len()).map(|at| integers(this, codings(&terms[at], &terms[..at]))).collect();
    let (mut readers, is_fixed) =
        readers(this, formula, response.into_iter().chain(model.variables.values()).collect())?;
    let heads: Vec<String> = model.variables.values().map(head_of).collect();
    let rebased = model.variables.values().map(|variable| reader(this, quoted_as(formula, on_basis(variable))));
    let rebased = rebased.collect();
    let strata = model.strata.take().map(|strata| quoted_as(formula, call_of("~", vec![strata])));
    let text = Some(this.deparse(&formula.expr)).filter(|text| text.len() <= LONGEST_DEPARSED && model.rest.is_none());
    let text = this.string_or_unknown(text);
    let text = this.scalar(Type::Character, text);
    let fields = vec![
        response.map_or(Value::Null, |_| readers.remove(0)),
        this.text(&response.map(deparse).unwrap_or_default()),
        this.flag(model.intercept),
        this.list(readers).into(),
        this.texts(names.iter().map(|&name| Some(name))).into(),
        this.list(coded).into(),
        this.texts(labels.iter().map(|label| Some(label.as_str()))).into(),
        integers(this, (0..names.len()).filter(is_offset).map(|at| at as i32 + 1).collect()),
        this.texts(titles.iter().map(|title| Some(title.as_str()))).into(),
        this.flag(is_fixed),
        this.texts(heads.iter().map(|head| Some(head.as_str()))).into(),
        this.list(rebased).into(),
        text,
        strata.map_or(Value::Null, |strata| Value::Formula(Rc::new(strata))),
    ];
    let names = this.texts(
        [
            "response",
            "left",
            "intercept",
            "variables",
            "names",
            "terms",
            "labels",
            "offsets",
            "titles",
            "fixed",
            "heads",
            "rebased",
            "text",
            "strata",
        ]
        .map(Some),
    );
    Ok(this.list(fields).with("names", Some(names)).into())
}

fn quoted_as(formula: &Quoted, expr: Expr) -> Quoted {
    Quoted { expr, scope: formula.scope, source: formula.source.clone(), object: None }
}

/// It has the span of its last argument.
fn call_of(name: &str, args: Vec<Expr>) -> Expr {
    let span = args.last().map(|arg| arg.span).unwrap_or_default();
    let args = args.into_iter().map(|value| Written { name: None, value: Some(value) }).collect();
    let callee = Expr { kind: ExprKind::Symbol(name.into()), span };
    Expr { kind: ExprKind::Call(Rc::new(Call { callee, args })), span }
}

/// The function that a variable calls, as it was written.
fn head_of(variable: &Expr) -> String {
    variable.as_call().map(|call| deparse(&call.callee)).unwrap_or_default()
}

/// The variable with `#basis` in place of the function that it calls.
fn on_basis(variable: &Expr) -> Expr {
    let Some(call) = variable.as_call() else { return variable.clone() };
    let callee = Expr { kind: ExprKind::Symbol("#basis".into()), span: call.callee.span };
    Expr { kind: ExprKind::Call(Rc::new(Call { callee, args: call.args.clone() })), span: variable.span }
}

fn sides(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let Value::Formula(formula) = &call[0] else { return this.refuse("A formula is needed here.", None) };
    let side = |expr: &Expr| reader(this, Quoted { expr: expr.clone(), ..Quoted::clone(formula) });
    let readers = arguments_of(&formula.expr, "~").map(side).collect();
    Ok(this.list(readers).into())
}

/// A reader for each of the variables, and whether a `terms` object has fixed how they are computed.
fn readers(this: &mut Evaluator, formula: &Quoted, written: Vec<&Expr>) -> Flow<(Vec<Value>, bool)> {
    let terms = this.importer.terms_object(&mut this.code, formula)?;
    let (home, variables) = match &terms {
        TermsObject::Nothing | TermsObject::Fixed(None) => (formula, written.clone()),
        // The fixed code may hold values, which only the host can look up.
        TermsObject::Fixed(Some(fixed)) if matches!(formula.scope, Scope::Host(_)) => {
            (fixed, arguments_of(&fixed.expr, "~").flat_map(|list| arguments_of(list, "list")).collect())
        }
        _ => (formula, Vec::new()),
    };
    if variables.len() != written.len() || matches!(terms, TermsObject::Edited) {
        return this.refuse("These terms differ from those of their formula.", Some("Write the model as a formula."));
    }
    let readers = variables.into_iter().map(|variable| reader(this, Quoted { expr: variable.clone(), ..home.clone() }));
    Ok((readers.collect(), matches!(terms, TermsObject::Fixed(_))))
}

fn arguments_of<'e>(expr: &'e Expr, function: &str) -> impl Iterator<Item = &'e Expr> + use<'e> {
    call_to(expr, function).into_iter().flat_map(|call| &call.args).filter_map(|arg| arg.value.as_ref())
}

/// A term's variables, counted from one. A factor takes contrasts if the rest of its term is in the model already;
/// otherwise it needs a column for every level, and its position is negated.
fn codings(term: &Term, earlier: &[Term]) -> Vec<i32> {
    let coding = |&at: &usize| {
        let rest = term - &Term::from([at]);
        let covered = rest.is_empty() || earlier.iter().any(|other| other.is_superset(&rest));
        (at as i32 + 1) * if covered { 1 } else { -1 }
    };
    term.iter().map(coding).collect()
}

fn integers(this: &mut Evaluator, values: Vec<i32>) -> Value {
    let cells = values.into_iter().map(|value| this.ir().int(value)).collect();
    this.items(Type::Integer, cells).into()
}

/// The reader of a lazy argument, whose free names are looked up where a formula was written, as in R's models.
/// A literal gives its value.
fn argument_reader(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [name, formula] = this.operands(call)?;
    Ok(match (held_by(this, name, frame)?, this.eval(formula, frame)?) {
        (Value::Promise(promise), Value::Formula(formula)) => {
            let term = Quoted { scope: formula.scope, ..this.quote(&promise.expr, promise.frame) };
            reader(this, term)
        }
        (Value::Promise(_) | Value::Missing, _) => Value::Null,
        (value, _) => value,
    })
}

/// Forces a lazy argument and then evaluates its code once more, as R's functions do that also run a copy of their own
/// call. In such a copy, an argument that came through someone's dots stays the promise that it is.
fn repeated(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [name] = this.operands(call)?;
    let (held, first) = (held_by(this, name, frame)?, this.eval(name, frame)?);
    match held {
        Value::Promise(promise) if !promise.repeatable.get() && Some(promise.frame) == this.frames[frame].caller => {
            this.eval(&promise.expr, promise.frame)
        }
        _ => Ok(first),
    }
}

/// The name that a lazy argument was written as, or an empty string.
fn written_name(this: &mut Evaluator, call: &Rc<Call>, frame: FrameId, _: bool) -> Flow<Value> {
    let [name] = this.operands(call)?;
    let held = held_by(this, name, frame)?;
    let name = if let Value::Promise(promise) = &held { promise.expr.as_symbol() } else { None };
    Ok(this.text(name.unwrap_or("")))
}

/// `function(data) with(data, term)`, under names that the user's code cannot have.
fn reader(this: &mut Evaluator, Quoted { expr: term, scope, source, .. }: Quoted) -> Value {
    let known =
        this.knowledge.term_readers.iter().find(|(known, _)| *known == term).map(|(_, function)| function.clone());
    let function = known.unwrap_or_else(|| {
        let body =
            call_of("#with", vec![Expr { kind: ExprKind::Symbol("#data".into()), span: term.span }, term.clone()]);
        let function = Rc::new(Function { params: vec![Param { name: "#data".into(), default: None }], body });
        this.knowledge.term_readers.push((term.clone(), function.clone()));
        function
    });
    Value::Closure(Rc::new(Closure::new(function, scope, source)))
}
