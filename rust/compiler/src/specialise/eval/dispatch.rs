//! Host objects whose class the library lacks, in the calls where R would use only their plain contents.

use super::Evaluator;
use super::table::{Builtin, Invocation};
use crate::host::Kind;
use crate::inputs::{Path, SHORT};
use crate::prelude;
use crate::specialise::flow::Flow;
use crate::specialise::value::{Arg, FrameId, Scope, Value};

/// The functions that make no use of a time series' times.
const FOR_SERIES: &str = "[[ length dim nrow ncol NROW NCOL colnames seq_along as.numeric as.double as.integer as.vector \
    c sum prod mean var sd cov cor min max range quantile IQR mad which.min which.max cumsum cumprod sample anyNA \
    colMeans colSums rowMeans rowSums lapply sapply vapply";
const FOR_ANY_LIST: &str = "$ with";
const FOR_OTHER_FRAMES: &str = "[[ names length";

const OPERATORS: [&str; 16] = ["+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "!"];

const DISPATCHED: [&str; 10] = ["is.na", "[", "[[", "$", "[<-", "[[<-", "$<-", "dim", "dimnames", "as.character"];

/// The library's functions for which R looks for a method even on plain vectors.
const GENERICS: &str = "mean median quantile sort rev unique duplicated anyDuplicated t diff head tail seq summary solve chol \
    aperm as.matrix as.array as.list cut split scale weighted.mean all.equal determinant qr t.test cor.test wilcox.test \
    var.test ks.test kruskal.test bartlett.test density na.omit levels with hist as.data.frame";

const IMPLICIT_CLASSES: [&str; 9] =
    ["matrix", "array", "numeric", "double", "integer", "logical", "character", "list", "default"];

/// What the user's code may do to any value with a class, and what it may also do to a factor or a data frame.
const FOR_ANY_CLASS: &str = "[ [[ $ [<- [[<- $<- length names names<- class inherits unclass attr is.null is.list is.function \
    is.numeric is.factor is.data.frame is.matrix is.character is.logical is.integer is.double is.atomic is.vector typeof list \
    lapply sapply vapply mapply Map Reduce Filter do.call dim nrow ncol NROW NCOL seq_along identity invisible force with \
    setNames unname structure lengths sample head tail split na.omit complete.cases data.frame as.data.frame as.list table \
    == != < > <= >= + - * / ^ %% %/% & | !";

const FOR_FACTORS: &str = "\
    levels nlevels factor as.factor droplevels as.integer as.numeric as.double as.character is.na anyNA tapply ave \
    tabulate unique duplicated order sort rev rep match %in% is.element chisq.test paste paste0 sprintf levels<- \
    is.ordered ordered is.unsorted rank summary kruskal.test bartlett.test fisher.test mcnemar.test rowsum cbind \
    rbind c identical as.vector anyDuplicated relevel unsplit expand.grid toupper tolower";

const FOR_FRAMES: &str = "\
    as.matrix data.matrix apply colnames rownames colnames<- dimnames rowSums colSums rowMeans colMeans cor cov var \
    scale unlist cbind rbind t lm predict t.test wilcox.test var.test dist unique duplicated anyDuplicated row.names \
    droplevels mahalanobis kruskal.test oneway.test bartlett.test cor.test chisq.test model.matrix cov.wt rowsum \
    rownames<- row.names<- aggregate identical is.na anyNA c rev as.double as.numeric as.integer sum prod min max \
    range any all mean log round signif abs sqrt exp expm1 log1p log2 log10 floor ceiling trunc sin cos tan asin \
    acos atan sinh cosh tanh asinh acosh atanh";

pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

impl Evaluator<'_, '_> {
    /// `values` are the arguments of `function`, in the order of its formals and then the dots.
    pub(super) fn see_through_classes(&mut self, function: &str, values: &mut [Value]) -> Flow<()> {
        for at in 0..values.len() {
            let Value::Opaque(opaque) = &values[at] else { continue };
            let Some(node) = opaque.classed else { continue };
            let (kind, classes) = (self.importer.kind(node), self.importer.host_classes(node));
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
                values[at] = self.importer.import_contents(&mut self.code, node, &kind, "the object", SHORT, false)?;
            }
        }
        Ok(())
    }

    fn has_own_method(&mut self, generic: &str, classes: Vec<String>) -> bool {
        let Some(closure) = self.importer.find(Path::Function) else { return true };
        let is_defined = |class: &String| {
            let method = Path::Variable { closure, name: format!("{generic}.{class}"), functions_only: true };
            self.importer.find(method).is_some_and(|method| self.importer.kind(method) == Kind::Closure)
        };
        classes.iter().any(is_defined) || self.importer.foreign_method(closure, generic, classes).is_some()
    }

    /// Calls the prelude's method, if an operand has a class for which there is one.
    pub(super) fn call_method(&mut self, builtin: &Builtin, call: &Invocation) -> Flow<Option<Value>> {
        let is_operator = OPERATORS.contains(&call.name);
        if !is_operator && !DISPATCHED.contains(&call.name) {
            return Ok(None);
        }
        let operands = call.formals.iter().take(1 + usize::from(is_operator)).filter_map(Value::as_vector);
        let generic = if is_operator { "Ops" } else { call.name };
        let methods = operands.flat_map(|operand| self.classes(operand)).map(|class| format!("{generic}.{class}"));
        let method = match methods.collect::<Vec<_>>().into_iter().find(|method| prelude::defines(method)) {
            None => return Ok(None),
            Some(method) if method == "[.data.frame" && call.dots.len() == 1 => ".frame_columns".into(),
            Some(method) if method == "[<-.data.frame" && call.dots.len() == 1 => ".frame_replace_columns".into(),
            Some(method) => method,
        };
        let mut args = Vec::new();
        for (&formal, value) in builtin.formals.iter().zip(&call.formals) {
            match formal {
                "..." => args.extend(call.dots.iter().cloned()),
                _ if *value == Value::Missing => {}
                "drop" | "exact" | "value" => args.push(Arg::named(formal, value.clone())),
                _ => args.push(Arg::of(value.clone())),
            }
        }
        if is_operator {
            args.push(Arg::named("op", self.text(call.name)));
        }
        let method = Value::Library(method.into());
        let frame = self.library_frame();
        self.call(&method, args, frame).map(Some)
    }

    /// The frame to blame for a call of a function that was passed in: the user's, if the function is the library's.
    pub fn caller_of_passed(&self, function: &Value, frame: FrameId) -> FrameId {
        if matches!(function, Value::Closure(closure) if closure.scope != Scope::Prelude) {
            return frame;
        }
        let mut callers = std::iter::successors(Some(frame), |&frame| self.frames[frame].caller);
        callers.find(|&frame| self.host_closure(frame).is_some()).unwrap_or(frame)
    }

    /// Refuses the user's call of a library function if R would run a method that the library lacks.
    pub(super) fn check_dispatch(&mut self, function: &str, args: &[Value], caller: FrameId) -> Flow<()> {
        let Some(closure) = self.host_closure(caller).filter(|_| !function.starts_with('.')) else { return Ok(()) };
        let vectors = args.iter().filter_map(Value::as_vector);
        let mut classes: Vec<String> = vectors.flat_map(|vector| self.classes(vector)).collect();
        for (class, allowed, plain) in [("factor", FOR_FACTORS, "as.integer"), ("data.frame", FOR_FRAMES, "as.matrix")]
        {
            if classes.iter().any(|own| own == class) && !lists(FOR_ANY_CLASS, function) && !lists(allowed, function) {
                let reason = format!("`{function}` cannot be compiled for a {}.", class.replace('.', " "));
                return self.refuse(reason, Some(&format!("Convert it first, for instance with {plain}().")));
            }
        }
        let mut generics = vec![function];
        if !classes.is_empty() {
            generics.extend(["Ops", "Math", "Summary"]);
        } else if lists(GENERICS, function) {
            classes.extend(IMPLICIT_CLASSES.map(String::from));
        } else {
            return Ok(());
        }
        for generic in generics {
            if let Some(method) = self.importer.foreign_method(closure, generic, classes.clone()) {
                let reason = format!("The method `{method}` may change what `{function}` means here.");
                return self.refuse(reason, Some("Call the function that you mean directly."));
            }
        }
        Ok(())
    }
}
