//! Finds the template for values that meet, and converts each of them to it.

use super::Codegen;
use super::position::MOST_VARIABLES;
use crate::ir::{Op, Ty, Var};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Data, JoinFault, JoinPoint, Union, Value, Vector, alike, holes, join};

impl Codegen {
    /// A template that covers both. It equals `a` if that is a template which already covers `b`.
    pub fn merge(&mut self, a: &Value, b: &Value, at: &JoinPoint) -> Flow<Value> {
        self.check_effort()?;
        join(&mut self.ir.vars, a, b, at, MOST_VARIABLES).or_else(|fault| match fault {
            JoinFault::TooLarge => self.refuse_as("too large"),
            JoinFault::TooManyForms => self.refuse(
                "A variable takes too many different forms (types, sets of names or functions) here.",
                Some("Give it one type and one set of names before the loop or branch, and keep to them."),
            ),
        })
    }

    /// One template for all of the values.
    pub(super) fn common_item<'v>(
        &mut self,
        mut items: impl Iterator<Item = &'v Value>,
        at: &JoinPoint,
    ) -> Flow<Value> {
        let first = items.next().unwrap_or(&Value::Null);
        let start = self.merge(first, first, at)?;
        items.try_fold(start, |common, item| self.merge(&common, item, at))
    }

    /// Converts `value` to `template` and appends what fills the template's holes.
    pub fn conform(&mut self, value: &Value, template: &Value, leaves: &mut Vec<Var>) -> Flow<()> {
        self.check_effort()?;
        match (value, template) {
            (_, Value::Union(target)) => self.conform_union(value, target, leaves),
            (Value::Vector(vector), Value::Vector(target)) => {
                self.conform_leaf(vector.length, target.length, leaves);
                self.conform_data(vector, &target.data, leaves)?;
                for (name, inner) in &target.attributes {
                    self.conform(vector.attribute(name).unwrap_or(&Value::Null), inner, leaves)?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn conform_leaf(&self, leaf: Var, target: Var, leaves: &mut Vec<Var>) {
        if self.ir.vars.is_hole(target) {
            leaves.push(leaf);
        }
    }

    fn conform_data(&mut self, vector: &Vector, target: &Data, leaves: &mut Vec<Var>) -> Flow<()> {
        match (target, &vector.data) {
            (Data::Items(items), _) => {
                for (index, &item) in items.iter().enumerate() {
                    if self.ir.vars.is_hole(item) {
                        leaves.push(self.cell_at(vector, index));
                    }
                }
            }
            (Data::Range { first, step, .. }, Data::Range { first: own, step: own_step, .. }) => {
                self.conform_leaf(*own, *first, leaves);
                self.conform_leaf(*own_step, *step, leaves);
            }
            (Data::Array(array), _) if self.ir.vars.is_hole(*array) => leaves.push(self.array_of(vector)?),
            (Data::Fields(templates), Data::Fields(fields)) => {
                fields.iter().zip(templates).try_for_each(|(field, template)| self.conform(field, template, leaves))?;
            }
            (Data::Sequence(sequence), _) if sequence.columns.iter().any(|&column| self.ir.vars.is_hole(column)) => {
                for (own, &column) in self.columns_as(vector, &sequence.item)?.into_iter().zip(&sequence.columns) {
                    self.conform_leaf(own, column, leaves);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn conform_union(&mut self, value: &Value, target: &Union, leaves: &mut Vec<Var>) -> Flow<()> {
        let own_tag = if let Value::Union(union) = value { union.tag } else { self.ir.int(0) };
        let sources: Vec<Option<usize>> = (target.alternatives.iter())
            .map(|template| value.alternatives().iter().position(|own| alike(&self.ir.vars, own, template)))
            .collect();
        if self.ir.vars.is_hole(target.tag) {
            let mut tags = vec![own_tag; value.alternatives().len()];
            let mut renumbered = false;
            for (tag, source) in sources.iter().enumerate().filter_map(|(tag, source)| Some((tag, (*source)?))) {
                tags[source] = self.ir.int(tag as i32);
                renumbered |= tag != source;
            }
            leaves.push(if renumbered { self.item_of(Ty::Int, &tags, own_tag) } else { own_tag });
        }
        for (template, source) in target.alternatives.iter().zip(sources) {
            let models = holes(&self.ir.vars, template);
            let nothing: Vec<Var> = models.iter().map(|&hole| self.ir.vars.undefined(self.ir.vars.ty(hole))).collect();
            let Some(source) = source else {
                leaves.extend(nothing);
                continue;
            };
            let (mark, mut own) = (self.ir.mark(), Vec::new());
            self.conform(&value.alternatives()[source], template, &mut own)?;
            let conversion = self.ir.take(mark);
            let taken = self.ir.with(Op::Equal, own_tag, source as i32);
            if conversion.is_empty() || self.ir.known_bool(taken) == Some(true) {
                self.ir.extend(conversion);
                leaves.extend(own);
            } else {
                // An alternative that is not taken holds nothing, so it must not be converted.
                leaves.extend(self.ir.either(taken, [(conversion, own), (Vec::new(), nothing)], &models));
            }
        }
        Ok(())
    }
}
