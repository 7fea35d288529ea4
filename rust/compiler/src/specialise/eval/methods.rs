//! R's rules for choosing an S3 method.

use super::Evaluator;
use super::arguments::Dispatch;
use super::dispatch::Caller;
use crate::prelude;
use crate::prelude::{Dispatching, Traits};
use crate::specialise::flow::Flow;
use crate::specialise::value::{FrameId, Type, Value};

/// Objects larger than this count as equally large.
const LARGEST_MEASURED: usize = 10_000;

#[derive(Clone)]
pub(super) struct Method {
    pub function: Value,
    pub dispatch: Dispatch,
    /// The class that it is for, unless it is the default.
    class: Option<String>,
    is_own: bool,
}

impl Method {
    /// Whether this is R's own default, or its method for a class that the library's form of the generic declares.
    pub fn is_covered_by(&self, generic: &Traits) -> bool {
        self.is_own
            && self.class.as_deref().is_none_or(|class| generic.takes(class) || generic.ignores.contains(&class))
    }
}

impl Evaluator<'_, '_> {
    /// The classes whose methods `UseMethod` tries for the value.
    pub(super) fn dispatch_classes(&mut self, value: &Value) -> Flow<Vec<String>> {
        if value.is_object() {
            return Ok(self.explicit_classes(value));
        }
        let implicit = match value {
            Value::Null => vec!["NULL"],
            Value::Language(code) => vec![code.class()],
            Value::Environment(_) => vec!["environment"],
            function if function.is_function() => vec!["function"],
            _ => {
                let vector = self.vector(value)?;
                let shapes: &[&str] =
                    vector.dim().map_or(&[], |dim| if dim.len() == 2 { &["matrix", "array"] } else { &["array"] });
                let numeric = matches!(vector.ty, Type::Integer | Type::Double).then_some("numeric");
                shapes.iter().copied().chain([vector.ty.name()]).chain(numeric).collect()
            }
        };
        Ok(implicit.into_iter().map(Into::into).collect())
    }

    /// A search that has tried no class yet.
    pub(super) fn start_dispatch(&mut self, generic: &str, object: &Value, caller: FrameId) -> Flow<Dispatch> {
        Ok(Dispatch {
            generic: generic.into(),
            group: None,
            classes_left: self.dispatch_classes(object)?,
            methods: Vec::new(),
            caller,
            definer: None,
            object_size: object.parts(LARGEST_MEASURED),
        })
    }

    /// The method that takes the place of the library's generic `name` for one operand.
    pub(super) fn method_for(
        &mut self,
        name: &str,
        traits: &Traits,
        operand: &Value,
        caller: Caller,
    ) -> Flow<Option<Method>> {
        let is_always = traits.dispatching == Dispatching::Always;
        // Where R's own function would dispatch on plain data, the dispatcher does not choose its twin.
        let tries_plain = is_always && !caller.is_prelude && !matches!(operand, Value::Opaque(_) | Value::Missing);
        if !operand.is_object() && !tries_plain {
            return Ok(None);
        }
        let mut dispatch = self.start_dispatch(name, operand, caller.frame)?;
        if let Dispatching::Internal(group) = traits.dispatching {
            dispatch.group = group.filter(|&group| group != "bind");
        }
        let method = self.next_method(dispatch, is_always)?;
        // R's own default for plain data is the twin itself, and unions need not be split for it.
        Ok(method.filter(|method| {
            operand.is_object() || !method.is_own || method.class.is_some() || self.has_function_for(&method.function)
        }))
    }

    /// Whether a call of the library's generic `name`, written in `frame`, would go to a method for the operand.
    pub fn has_method_for(&mut self, name: &str, operand: &Value, frame: FrameId) -> Flow<bool> {
        let builtins = self.builtins;
        let Some(traits) = builtins.traits(name) else { return Ok(false) };
        Ok(self.method_for(name, traits, operand, Caller { frame, is_prelude: false })?.is_some())
    }

    /// Whether the library's form of the generic does what R's `method` does for the operands.
    pub(super) fn twin_stands_for(&mut self, method: &Method, generic: &Traits, operands: &[Value]) -> Flow<bool> {
        let is_plain = |operand: &Value| operand.as_vector().is_some() && !operand.is_object();
        Ok(match &method.class {
            None => method.is_own && self.twin_is_default(&method.dispatch.generic, operands)?,
            Some(class) if method.is_own && operands.iter().all(is_plain) && !operands.is_empty() => {
                self.dispatch_classes(&operands[0])?.contains(class) || method.is_covered_by(generic)
            }
            Some(_) => method.is_covered_by(generic),
        })
    }

    /// A twin treats a matrix as R's method for one does, which may not be as the default does.
    pub(super) fn twin_is_default(&mut self, generic: &str, operands: &[Value]) -> Flow<bool> {
        let has_shape = |form: &Value| {
            let is_stock = self.explicit_classes(form).iter().any(|class| self.builtins.is_stock_class(class));
            !is_stock && form.as_vector().is_some_and(|vector| vector.dim().is_some())
        };
        if !operands.iter().flat_map(Value::alternatives).any(has_shape) {
            return Ok(true);
        }
        let frame = self.library_frame();
        let dispatch = self.start_dispatch(generic, &Value::Null, frame)?;
        let classes_left = vec!["matrix".into(), "array".into()];
        Ok(self.next_method(Dispatch { classes_left, ..dispatch }, false)?.is_none())
    }

    fn has_function_for(&self, method: &Value) -> bool {
        matches!(method, Value::Library(name) if self.has_function(name))
    }

    /// The one method for all operands: either side's for an operator, and the first for `cbind` and `rbind`.
    pub(super) fn method_for_operands(
        &mut self,
        name: &str,
        traits: &Traits,
        operands: &[Value],
        caller: Caller,
    ) -> Flow<Option<Method>> {
        let found = operands.iter().map(|operand| self.method_for(name, traits, operand, caller));
        let mut found = found.collect::<Flow<Vec<_>>>()?;
        let name_of = |method: &Option<Method>| {
            method.as_ref().map_or(String::new(), |method| method.dispatch.methods[0].clone())
        };
        let is_operator = matches!(traits.dispatching, Dispatching::Internal(Some("Ops" | "matrixOps")));
        if let (true, [Some(left), Some(right)]) = (is_operator, &found[..]) {
            let [first, second] = [0, 1].map(|side| name_of(&found[side]));
            let moves_time = |method: &str| matches!(method, "+.Date" | "+.POSIXt" | "-.Date" | "-.POSIXt");
            if second == "Ops.difftime" && moves_time(&first) {
                found[1] = None;
            } else if first == "Ops.difftime" && second.starts_with('+') && moves_time(&second) {
                found[0] = None;
            } else if left.function != right.function {
                return self.refuse(
                    format!("The operands of `{name}` have different methods, `{first}` and `{second}`."),
                    Some("Convert one of them to the other's class first."),
                );
            }
        }
        let methods: Vec<String> = found.iter().map(name_of).collect();
        let mut method = found.into_iter().flatten().next();
        method.iter_mut().filter(|_| is_operator).for_each(|method| method.dispatch.methods = methods.clone());
        Ok(method)
    }

    /// The method for the first of the classes left that has one, or else, if `or_default`, the default method.
    pub(super) fn next_method(&mut self, mut dispatch: Dispatch, or_default: bool) -> Flow<Option<Method>> {
        let classes = std::mem::take(&mut dispatch.classes_left);
        let generic = match &*dispatch.generic {
            "as.numeric" => "as.double",
            "seq.int" => "seq",
            generic => generic,
        }
        .to_string();
        let default = or_default.then_some((classes.len(), "default"));
        for (at, class) in classes.iter().map(String::as_str).enumerate().chain(default) {
            let is_default = at == classes.len();
            for generic in [&*generic].into_iter().chain(dispatch.group.filter(|_| !is_default)) {
                let name = format!("{generic}.{class}");
                let Some((function, is_own)) = self.find_method(&name, &dispatch)? else { continue };
                let classes_left = classes.get(at + 1..).unwrap_or_default().to_vec();
                // An operand that had no method keeps its blank.
                let mut methods = dispatch.methods.clone();
                methods.resize(methods.len().max(1), name.clone());
                methods.iter_mut().filter(|method| !method.is_empty()).for_each(|method| method.clone_from(&name));
                let class = (!is_default).then(|| class.to_string());
                return Ok(Some(Method {
                    function,
                    dispatch: Dispatch { classes_left, methods, ..dispatch },
                    class,
                    is_own,
                }));
            }
        }
        Ok(None)
    }

    /// The method of this name, and whether it is R's own: among the caller's variables, in the host, or in the prelude.
    pub(super) fn find_method(&mut self, name: &str, dispatch: &Dispatch) -> Flow<Option<(Value, bool)>> {
        // The prelude stands for R's own functions, which see no method that is local to the user's.
        let caller = Some(dispatch.caller).filter(|&frame| !self.is_in_prelude(frame));
        if let Some(local) = caller.map(|frame| self.local_function(&name.into(), frame)).transpose()?.flatten() {
            return Ok(Some((local, false)));
        }
        let caller = caller.and_then(|frame| self.host_closure(frame));
        let found = self.importer.method(&mut self.code, name, caller, dispatch.definer)?;
        // One function can be R's method for several classes, and the prelude may have it under any of the names.
        let has_twin = found.as_ref().map_or(dispatch.definer.is_none(), |(method, is_own)| {
            *is_own && matches!(method, Value::Library(own) if own.starts_with(&dispatch.generic) || **own == *name)
        });
        Ok(if has_twin && prelude::defines(name) { Some((Value::Library(name.into()), true)) } else { found })
    }
}
