//! What is refused by name, with the way out, and the search for everything else that would be refused too.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, ExprKind, Name};

use super::frames::{FrameId, Scope};
use super::usage::{Usage, assigned_name, call_to, symbol};
use super::value::{Closure, Opaque, Value, Vector};
use super::{Flow, Specialiser};
use crate::inputs::{Node, Path, Question};
use crate::{Problem, Refusal};

const MOST_PROBLEMS: usize = 20;

/// Functions, what they do that a kernel cannot, and what to write instead.
const ADVICE: &[(&str, &str, &str)] = &[
    (
        "tryCatch try withCallingHandlers signalCondition",
        "handles conditions",
        "Test for the bad case first, as in `if (x > 0) log(x) else NA`, or use suppressWarnings().",
    ),
    (
        "cat print message writeLines str flush.console setTxtProgressBar plot lines points",
        "writes output",
        "Return the values and print them afterwards; `.progress = TRUE` shows progress.",
    ),
    (
        "assign get0 mget exists eval evalq parse quote bquote substitute deparse parent.frame environment new.env \
         sys.call sys.function match.call",
        "works on variables or code by name",
        "Use ordinary variables and arguments, or keep the values in a list.",
    ),
    (
        "strsplit substring gsub sub grepl grep regmatches format formatC toString trimws",
        "works on text",
        "Compute the numbers on the device and the text before or after.",
    ),
    (
        "within attach",
        "changes variables among the columns of a data frame",
        "Use transform(), with() or `data$name <- value`.",
    ),
    ("on.exit", "runs code as the function ends", "Run that code before each return."),
    (
        "read.csv read.table readRDS readLines scan load write write.csv write.table saveRDS save file.path file.exists",
        "works with files",
        "Read the data before the call and pass it in, and write the results afterwards.",
    ),
    (
        "boot mclapply parSapply parLapply future_sapply future_lapply gpuSapply gpuLapply gpuReplicate",
        "runs a loop of its own in R",
        "Use sapply(), lapply() or replicate() inside the function.",
    ),
    ("UseMethod NextMethod standardGeneric", "dispatches on a class", "Call the method that you mean directly."),
    (
        "library require source Sys.time Sys.Date Sys.sleep Sys.getenv proc.time system.time options getOption RNGkind",
        "acts on the R session",
        "Move it outside the function.",
    ),
    (
        ".Call .C .Fortran .External .Internal",
        "runs compiled code that exists only on the host",
        "Write this step in R, or compute it before the call.",
    ),
];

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

/// The function in a call such as `sapply(x, f)`.
fn passed_function(call: &Call) -> Option<&Expr> {
    let position = match &**symbol(&call.callee)? {
        "mapply" | "Map" | "Reduce" | "Filter" | "do.call" => 0,
        "sapply" | "lapply" | "vapply" => 1,
        "apply" | "tapply" | "outer" => 2,
        _ => return None,
    };
    let named = call.args.iter().find(|arg| arg.name.as_deref() == Some("FUN"));
    named.or(call.args.get(position).filter(|arg| arg.name.is_none()))?.value.as_ref()
}

pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

impl Specialiser<'_, '_> {
    pub fn unsupported_function(&self, name: &str) -> Value {
        let (reason, hint) = match ADVICE.iter().find(|(names, ..)| lists(names, name)) {
            Some((_, does, hint)) => (format!("`{name}` {does}, which cannot be done on a device."), *hint),
            None => (
                format!("`{name}` is not among the functions that can be compiled."),
                "Call it outside the function and pass in the result, or write it with those in gpuFunctions().",
            ),
        };
        Value::Opaque(Rc::new(Opaque { reason, hint: Some(hint.into()), classed: None, is_function: true }))
    }

    pub fn classes(&self, vector: &Vector) -> Vec<String> {
        let codes = vector.attribute("class").map(|class| class.leaves()).unwrap_or_default();
        codes.iter().skip(1).filter_map(|&code| self.strings.text(self.ir.vars.as_int(code)?)?).collect()
    }

    pub fn inherits(&self, vector: &Vector, class: &str) -> bool {
        self.classes(vector).iter().any(|own| own == class)
    }

    /// The host function in whose environment code in `frame` was written; `None` in the library.
    pub fn host_closure(&self, frame: FrameId) -> Option<Node> {
        let mut scope = Scope::Frame(frame);
        while let Scope::Frame(frame) = scope {
            scope = self.frames[frame].parent;
        }
        if let Scope::Host(node) = scope { Some(node) } else { None }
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
    pub fn check_dispatch(&mut self, function: &str, args: &[Value], caller: FrameId) -> Flow<()> {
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
            let question = Question::ForeignMethod { closure, generic: generic.into(), classes: classes.clone() };
            if let Some(method) = self.inquiry.names(question).first() {
                let reason = format!("The method `{method}` may change what `{function}` means here.");
                return self.refuse(reason, Some("Call the function that you mean directly."));
            }
        }
        Ok(())
    }

    pub fn shared_write(&self, name: &str) -> Problem {
        self.problem(
            format!("`<<-` changes `{name}` outside the function, but the elements run at the same time and share nothing."),
            Some("Return the value from each element and combine the results afterwards, with sum() or cumsum() for instance."),
        )
    }

    /// Adds to `first` every other call of an unsupported function in the user's code.
    pub fn with_other_problems(&mut self, first: Problem) -> Refusal {
        let mut problems = vec![first];
        let mut next = 0;
        while let Some((_, Value::Closure(closure))) = self.knowledge.functions.get_index(next) {
            let closure = closure.clone();
            let mut locals: Vec<Name> = Vec::new();
            let whole = Expr { kind: ExprKind::Function(closure.function.clone()), span: closure.function.body.span };
            self.find_problems(&whole, &closure, &mut locals, &mut problems);
            next += 1;
        }
        problems.truncate(MOST_PROBLEMS);
        Refusal { problems }
    }

    fn find_problems(&mut self, expr: &Expr, closure: &Closure, locals: &mut Vec<Name>, problems: &mut Vec<Problem>) {
        let outer = locals.len();
        let inner: Vec<&Expr> = match &expr.kind {
            ExprKind::Function(function) => {
                locals.extend(function.params.iter().map(|param| param.name.clone()));
                locals.extend(Usage::of_function(function).assigned);
                function.params.iter().filter_map(|param| param.default.as_ref()).chain([&function.body]).collect()
            }
            ExprKind::Call(call) => {
                let passed = passed_function(call).map(|function| (function, function.span));
                for (function, span) in [(&call.callee, expr.span)].into_iter().chain(passed) {
                    if let Some(Value::Opaque(opaque)) = self.named_function(function, closure, locals)
                        && problems.iter().all(|problem| problem.reason != opaque.reason)
                    {
                        self.user_place = Some((closure.source.clone(), span));
                        problems.push(self.problem(opaque.reason.clone(), opaque.hint.as_deref()));
                    }
                }
                if let Some(name) =
                    call_to(expr, "<<-").and_then(|call| assigned_name(call.args.first()?.value.as_ref()?))
                    && !locals.contains(name)
                {
                    self.user_place = Some((closure.source.clone(), expr.span));
                    let problem = self.shared_write(name);
                    if problems.iter().all(|known| known.reason != problem.reason) {
                        problems.push(problem);
                    }
                }
                // R itself evaluates the text of a condition, and a formula is not evaluated as written.
                let opaque_arguments = ["stop", "warning", "~"].iter().any(|name| call_to(expr, name).is_some());
                let arguments = call.args.iter().filter_map(|arg| arg.value.as_ref());
                let callee =
                    Some(&call.callee).filter(|callee| symbol(callee).is_none() && call_to(callee, "::").is_none());
                callee.into_iter().chain(arguments.filter(|_| !opaque_arguments)).collect()
            }
            _ => Vec::new(),
        };
        inner.into_iter().for_each(|inner| self.find_problems(inner, closure, locals, problems));
        locals.truncate(outer);
    }

    fn named_function(&mut self, callee: &Expr, closure: &Closure, locals: &[Name]) -> Option<Value> {
        let Scope::Host(node) = closure.scope else { return None };
        if let Some(name) = symbol(callee).filter(|name| !locals.contains(name)) {
            return self.host_variable(node, name, true).ok()?;
        }
        let names: Vec<&Name> =
            call_to(callee, "::")?.args.iter().filter_map(|arg| symbol(arg.value.as_ref()?)).collect();
        let [package, name] = names[..] else { return None };
        let found = self.inquiry.find(Path::InPackage {
            closure: node,
            package: package.to_string(),
            name: name.to_string(),
        })?;
        self.import(found, name).ok()
    }
}
