//! Host objects whose class the library lacks, in the calls where R would use only their plain contents.

use super::unsupported::lists;
use super::value::Value;
use super::{Flow, Specialiser};
use crate::host::Kind;
use crate::inputs::{Path, Question, SHORT};

/// The functions that make no use of a time series' times.
const FOR_SERIES: &str = "[[ length dim nrow ncol NROW NCOL colnames seq_along as.numeric as.double as.integer as.vector \
    c sum prod mean var sd cov cor min max range quantile IQR mad which.min which.max cumsum cumprod sample anyNA \
    colMeans colSums rowMeans rowSums lapply sapply vapply";
const FOR_ANY_LIST: &str = "$ with";
const FOR_OTHER_FRAMES: &str = "[[ names length";

impl Specialiser<'_, '_> {
    /// `values` are the arguments of `function`, in the order of its formals and then the dots.
    pub fn see_through_classes(&mut self, function: &str, values: &mut [Value]) -> Flow<()> {
        for at in 0..values.len() {
            let Value::Opaque(opaque) = &values[at] else { continue };
            let Some(node) = opaque.classed else { continue };
            let (kind, classes) = (self.inquiry.kind(node), self.host_classes(node));
            let classes: Vec<String> = classes.into_iter().flatten().collect();
            let is_series = classes.iter().any(|class| class == "ts")
                && classes.iter().all(|class| lists("ts mts matrix array", class));

            let is_plain = match kind {
                Kind::List if at > 0 => false,
                Kind::List => {
                    let is_frame = classes.iter().any(|class| class == "data.frame");
                    lists(FOR_ANY_LIST, function) || (is_frame && lists(FOR_OTHER_FRAMES, function))
                }
                // The first subscript follows `x`, `...` and `drop`. Without it, the result is a series.
                _ if function == "[" => is_series && at == 0 && values.get(3).is_some_and(|i| *i != Value::Missing),
                _ => is_series && lists(FOR_SERIES, function) && (at == 0 || !function.ends_with("apply")),
            };
            if is_plain && !self.has_own_method(function, classes) {
                values[at] = self.import_contents(node, &kind, "the object", SHORT, false)?;
            }
        }
        Ok(())
    }

    fn has_own_method(&mut self, generic: &str, classes: Vec<String>) -> bool {
        let Some(closure) = self.inquiry.find(Path::Function) else { return true };
        let is_defined = |class: &String| {
            let method = Path::Variable { closure, name: format!("{generic}.{class}"), functions_only: true };
            self.inquiry.find(method).is_some_and(|method| self.inquiry.kind(method) == Kind::Closure)
        };
        classes.iter().any(is_defined)
            || !self.inquiry.names(Question::ForeignMethod { closure, generic: generic.into(), classes }).is_empty()
    }
}
