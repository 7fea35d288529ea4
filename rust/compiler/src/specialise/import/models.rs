//! The host's formulas, and whether the objects of a model are still as R made them.

use super::Importer;
use crate::host::{Computed, Kind};
use crate::inputs::{Answer, Node, Path, Question, Recipe};
use crate::specialise::codegen::Codegen;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Quoted, Value};

/// Gives `FALSE` for terms that differ from those of their own formula, and otherwise a formula of their `predvars`,
/// or `TRUE` if those are just the variables.
const COMPARE_TERMS: &str = r#"{
  given <- objects[[1L]]
  facts <- c("variables", "factors", "term.labels", "intercept", "response", "offset")
  spelled <- function(terms) unname(lapply(attributes(terms)[facts], as.character))
  formula_of <- function(code) `attributes<-`(code, list(class = "formula", .Environment = environment(given)))
  fixed <- attr(given, "predvars")
  if (!identical(spelled(given), spelled(terms.formula(formula_of(given))))) FALSE
  else if (is.null(fixed) || identical(fixed, attr(given, "variables"))) TRUE
  else formula_of(call("~", fixed))
}"#;

/// What a `terms` object says beyond its formula.
pub enum TermsObject {
    Nothing,
    /// How the variables are computed is settled, as after a fit. Where that is not as they are written, the formula
    /// `~ list(...)` has the code.
    Fixed(Option<Quoted>),
    /// Its terms are other than the formula's.
    Edited,
}

impl Importer<'_, '_> {
    /// `None` if the object is no formula.
    pub(super) fn import_formula(&mut self, code: &mut Codegen, node: Node, name: &str) -> Flow<Option<Quoted>> {
        let Some(closure) = self.inquiry.find(Path::FormulaClosure(node)) else { return Ok(None) };
        let closure = self.import_closure(code, closure, name)?;
        let classes: Vec<String> = self.host_classes(node).into_iter().flatten().collect();
        let object = (classes != ["formula"] && !classes.is_empty()).then_some((node, classes));
        Ok(Some(Quoted {
            expr: closure.function.body.clone(),
            scope: closure.scope,
            source: closure.source.clone(),
            object,
        }))
    }

    pub fn terms_object(&mut self, code: &mut Codegen, formula: &Quoted) -> Flow<TermsObject> {
        let is_terms = |(_, classes): &&(Node, Vec<String>)| classes.iter().any(|class| class == "terms");
        let Some(&(node, _)) = formula.object.as_ref().filter(is_terms) else { return Ok(TermsObject::Nothing) };
        let Some(answer) = self.ask_stats(COMPARE_TERMS.into(), vec![node]) else { return Ok(TermsObject::Edited) };
        if self.inquiry.kind(answer) != Kind::Logical {
            return Ok(TermsObject::Fixed(self.import_formula(code, answer, &formula.source.name)?));
        }
        Ok(match (self.holds(answer), self.inquiry.find(Path::Attribute(node, "predvars".into()))) {
            (false, _) => TermsObject::Edited,
            (true, Some(_)) => TermsObject::Fixed(None),
            (true, None) => TermsObject::Nothing,
        })
    }

    /// Whether the values are the host's, and the same as the items of the list that the R code `maker` gives.
    pub fn are_as_made(&mut self, values: &[Value], maker: &str) -> bool {
        let Some(objects) = values.iter().map(|value| self.node_of(value)).collect() else { return false };
        let code = format!("identical(objects, unname({maker}), ignore.environment = TRUE)");
        self.ask_stats(code, objects).is_some_and(|answer| self.holds(answer))
    }

    /// As in 105 for version 1.5, or 0 if the host cannot tell.
    pub fn package_version(&mut self, package: &str) -> i32 {
        let parts = format!(r#"strsplit(getNamespaceVersion({package:?}), "[.-]")[[1L]][1:2]"#);
        let node = self.ask_stats(format!("sum(c(100L, 1L) * as.integer({parts}))"), Vec::new());
        match node.map(|node| self.inquiry.ask(Question::Numbers(node))) {
            Some(Answer::Numbers(numbers)) => numbers.first().map_or(0, |&version| version as i32),
            _ => 0,
        }
    }

    /// Evaluates code about `objects` in the namespace of stats, where nothing of the user's masks R's functions.
    fn ask_stats(&mut self, code: String, objects: Vec<Node>) -> Option<Node> {
        let scope =
            self.inquiry.find(Path::InPackage { package: "stats".into(), name: "terms".into(), exported: true })?;
        let variables = "(function(objects) function() environment())(.objects)()".into();
        let Computed::Value { object, .. } = self.compute(Recipe { code, variables, objects, scope }) else {
            return None;
        };
        Some(object)
    }

    /// Whether the object is other than `FALSE` or zero.
    fn holds(&mut self, node: Node) -> bool {
        self.inquiry.ask(Question::Numbers(node)) != Answer::Numbers(vec![0])
    }
}
