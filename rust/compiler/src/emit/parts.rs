//! Writes statements as a function of their own, a *part*. What it reads from outside comes as arguments. What it
//! changes comes back in a struct, with the number of the way by which it left. Statements share a part if their texts
//! are the same, so sharing rests on no analysis.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::expressions::c_type;
use super::support::{identifiers, without_comments};
use super::{Emitter, Scope};
use crate::ir::{Def, Label, Stmt, Var, VarSet, walk};

/// The kernel's own variables: each one's type and name, whether a part may change it, and the macros that use it.
const SURROUNDINGS: &[(&str, &str, bool, &[&str])] = &[
    ("SCRATCH Whole*", "ints", false, &["INTS"]),
    ("int", "INTS_room", false, &["INTS"]),
    ("long", "INTS_top", true, &["INTS"]),
    ("SCRATCH real*", "reals", false, &["REALS"]),
    ("int", "REALS_room", false, &["REALS"]),
    ("long", "REALS_top", true, &["REALS"]),
    ("int", "lanes", false, &["INTS", "REALS"]),
    ("uint", "ticks", true, &[]),
    ("uint", "own_ticks", true, &[]),
    ("volatile global int*", "stop", false, &["IS_UNWANTED"]),
    ("global int*", "status", false, &["CUT_OFF", "WITHOUT_LANES", "IS_UNWANTED", "NOTE", "NOTE_REAL", "SAY"]),
    ("global int*", "int_pool", false, &["NOTE", "NOTE_REAL", "SAY"]),
    ("int", "int_pool_room", false, &["NOTE", "NOTE_REAL", "SAY"]),
    ("int", "item", false, &["MARK", "IS_UNWANTED", "SAY"]),
    ("int", "element", false, &[]),
    ("int", "last", false, &[]),
    ("int", "member", false, &[]),
    ("local Partial*", "cells", false, &[]),
    ("Random*", "random", false, &[]),
    ("global const uint*", "leaps", false, &[]),
    ("Slot", "twister", true, &[]),
    ("global const real*", "own_product", false, &[]),
    ("global Result*", "result", false, &[]),
    ("global const real_bits* restrict", "tables", false, &[]),
];

type Write<E> = fn(&mut E, &Stmt, Option<Label>);

/// By the text without comments.
pub type Parts = IndexMap<String, Part>;

#[derive(Default)]
pub struct Part {
    parameters: Vec<String>,
    /// The types and names of what comes back.
    fields: Vec<(String, String)>,
    body: String,
}

/// What a call passes for one parameter, or does with one field.
#[derive(Clone, Copy)]
enum Link {
    Variable(Var),
    Result(Var),
    Slot(usize),
    Surrounding(&'static str),
    Literals,
    Warnings(usize),
}

#[derive(Clone, Copy)]
enum Exit {
    Jump(Label),
    Ended,
    OutOfScratch,
    Quit,
}

#[derive(Default)]
struct Call {
    arguments: Vec<Link>,
    fields: Vec<Link>,
    exits: Vec<Exit>,
}

impl Emitter<'_> {
    /// `write` writes each of the statements, and `results` are the scalars among theirs that later code may read.
    pub fn call_part(&mut self, block: &[Stmt], results: &[Var], tail: Option<Label>, write: Write<Self>) {
        let (mut slots, mut labels, mut own) = (IndexSet::new(), IndexMap::new(), VarSet::default());
        walk(block, &mut |inner| {
            let mut mentioned = [inner.params(), inner.results()].concat();
            own.extend(&mentioned);
            mentioned.extend(inner.operands(self.vars).into_iter().chain(inner.yields()));
            if let Some((label, outer)) =
                inner.jump_label().and_then(|label| Some((label, self.scope.labels.get(&label)?)))
            {
                mentioned.extend(&outer.targets);
                labels.insert(label, outer.targets.clone());
            }
            slots.extend(mentioned.iter().filter_map(|var| self.plan.memory.slot_of.get(var).copied()));
        });
        let scope = Scope { part: Some(slots), first_literal: self.literals.words.len(), ..Scope::default() };
        let outer = (std::mem::replace(&mut self.scope, scope), self.depth, self.nesting);
        (self.depth, self.nesting) = (1, 2);
        for (&label, targets) in &labels {
            self.open(label, targets);
        }
        let body = self.captured(|this| block.iter().for_each(|stmt| write(this, stmt, None)));
        let (part, call) = self.part_around(body, results, &labels, &own);
        let inner = std::mem::replace(&mut self.scope, outer.0);
        (self.depth, self.nesting) = (outer.1, outer.2);
        let entry =
            self.parts.entry(without_comments(&format!("{:?}{:?}\n{}", part.parameters, part.fields, part.body)));
        let (number, fields) = (entry.index(), entry.or_insert(part).fields.clone());
        self.write_call(number, &fields, &call, &inner, tail);
    }

    fn part_around(
        &mut self,
        mut body: String,
        results: &[Var],
        labels: &IndexMap<Label, Vec<Var>>,
        own: &VarSet,
    ) -> (Part, Call) {
        let (mut part, mut call) = (Part::default(), Call::default());
        for &result in results {
            let name = self.name(result);
            body += &format!("  out.{name} = {name};\n");
            part.fields.push((c_type(self.vars.ty(result)).into(), name));
            call.fields.push(Link::Result(result));
        }
        let (code, results) = (without_comments(&body), part.fields.len());
        let mentioned: FxHashSet<&str> = identifiers(&code).collect();
        for (ty, name, changes, link) in self.outer_state(labels, own, &mentioned) {
            if !matches!(link, Link::Warnings(_)) {
                part.parameters.push(match link {
                    Link::Variable(var) if matches!(self.vars.def(var), Def::Input(_)) => self.parameter(var),
                    _ => format!("{ty} {name}"),
                });
                call.arguments.push(link);
            }
            if changes {
                part.fields.push((ty, name));
                call.fields.push(link);
            }
        }
        let jumps =
            labels.keys().enumerate().map(|(number, &label)| (format!("label{number}"), Exit::Jump(label), false));
        let takes_room = mentioned.contains("RESERVE");
        let others = [
            ("ended", Exit::Ended, false),
            ("out_of_scratch", Exit::OutOfScratch, takes_room),
            ("quit", Exit::Quit, false),
        ];
        let mut endings = String::new();
        for (label, exit, is_hidden) in
            jumps.chain(others.map(|(label, exit, is_hidden)| (label.into(), exit, is_hidden)))
        {
            if is_hidden || mentioned.contains(&*label) {
                call.exits.push(exit);
                endings += &format!("  goto done;\n  {label}: out.exit = {};\n", call.exits.len());
            }
        }
        let words = 0..self.scope.warnings.len().div_ceil(32);
        let warned: String = words.map(|word| format!("  uint warned{word} = 0;\n")).collect();
        let saved: String = part.fields[results..].iter().map(|(_, name)| format!(" out.{name} = {name};")).collect();
        part.body = format!("  int site = -1;\n{warned}{body}{endings}  done: out.site = site;{saved}\n");
        (part, call)
    }

    /// The type and name of each thing from outside that the part just written uses, and whether it changes it.
    fn outer_state(
        &mut self,
        labels: &IndexMap<Label, Vec<Var>>,
        own: &VarSet,
        mentioned: &FxHashSet<&str>,
    ) -> Vec<(String, String, bool, Link)> {
        let mut state = Vec::new();
        for var in self.scope.variables.clone().into_iter().filter(|var| !own.contains(var)) {
            let (ty, is_target) = (self.vars.ty(var), labels.values().any(|targets| targets.contains(&var)));
            let ty = if ty.is_array() { format!("const {}*", c_type(ty)) } else { c_type(ty).into() };
            state.push((ty, self.name(var), is_target, Link::Variable(var)));
        }
        let (ty, is_copied) = if self.is_in_pieces { ("Slot* restrict", false) } else { ("Slot", true) };
        let slots = self.scope.part.iter().flatten().enumerate();
        state.extend(slots.map(|(at, &slot)| (ty.into(), format!("s{at}"), is_copied, Link::Slot(slot))));
        for &(ty, name, changes, macros) in SURROUNDINGS {
            let is_used = macros.iter().chain([&name]).any(|word| mentioned.contains(word));
            state.extend(is_used.then(|| (ty.into(), name.into(), changes, Link::Surrounding(name))));
        }
        if self.literals.words.len() > self.scope.first_literal {
            state.push(("global const real_bits* restrict".into(), "literals".into(), false, Link::Literals));
        }
        let words = 0..self.scope.warnings.len().div_ceil(32);
        state.extend(words.map(|word| ("uint".into(), format!("warned{word}"), true, Link::Warnings(word))));
        state
    }

    fn write_call(
        &mut self,
        number: usize,
        fields: &[(String, String)],
        call: &Call,
        inner: &Scope,
        tail: Option<Label>,
    ) {
        let out = format!("out{}", self.scope.fresh_number());
        let argument = |link: &Link| match *link {
            Link::Variable(var) if self.vars.ty(var).is_array() && matches!(self.vars.def(var), Def::Input(_)) => {
                format!("{0}, {0}_length", self.name(var))
            }
            Link::Slot(slot) if self.is_in_pieces => format!("&{}", self.slot_name(slot)),
            Link::Literals => format!("literals + {}", inner.first_literal - self.scope.first_literal),
            _ => self.linked_name(*link),
        };
        let arguments = call.arguments.iter().map(argument).collect::<Vec<_>>().join(", ");
        self.line(format!("const Part{number} {out} = part{number}({arguments});"));
        let mut taken = Vec::new();
        for (&link, (_, field)) in call.fields.iter().zip(fields) {
            match link {
                Link::Result(var) => self.define(var, &format!("{out}.{field}")),
                Link::Warnings(word) => {
                    for (bit, &site) in inner.warnings.iter().skip(32 * word).take(32).enumerate() {
                        self.warn_if(&format!("{out}.{field} >> {bit} & 1"), site);
                    }
                }
                _ => taken.push(format!("{} = {out}.{field};", self.linked_name(link))),
            }
        }
        self.lines(&taken.join(" "));
        for (number, &exit) in (1..).zip(&call.exits) {
            let way = match exit {
                Exit::Jump(label) => self.way_to(label, tail),
                Exit::Ended => Some(self.give_up(&format!("{out}.site"))),
                Exit::OutOfScratch => Some("goto out_of_scratch;".into()),
                Exit::Quit => Some(self.quit().into()),
            };
            way.inspect(|way| self.line(format!("if ({out}.exit == {number}) {way}")));
        }
    }

    fn linked_name(&mut self, link: Link) -> String {
        match link {
            Link::Variable(var) | Link::Result(var) => self.name(var),
            Link::Slot(slot) => self.slot_name(slot),
            Link::Surrounding(name) => name.into(),
            Link::Literals | Link::Warnings(_) => unreachable!("the caller has these under other numbers"),
        }
    }

    /// The definitions of the parts, each before those that call it. One that has a single caller is left to the driver.
    pub fn define_parts(&self, main: &str) -> String {
        let callers = || self.parts.values().map(|part| &*part.body).chain([main]);
        // Fields that a way out leaves unset are not used after it.
        let blank = if self.is_in_pieces { "; out.exit = 0" } else { " = {0}" };
        let define = |(number, part): (usize, &Part)| {
            let call = format!("= part{number}(");
            let linkage = self.linkage(callers().map(|text| text.matches(&call).count()).sum::<usize>() > 1);
            let fields: String = part.fields.iter().map(|(ty, name)| format!(" {ty} {name};")).collect();
            let parameters = if part.parameters.is_empty() { "void".into() } else { part.parameters.join(", ") };
            format!(
                "typedef struct {{ int exit, site;{fields} }} Part{number};\n\
                 {linkage} Part{number} part{number}({parameters}) {{\n  Part{number} out{blank};\n{}  return out;\n}}\n\n",
                part.body
            )
        };
        self.parts.values().enumerate().map(define).collect()
    }
}
