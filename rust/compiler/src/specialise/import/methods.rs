//! The host's S3 and S4 methods.

use super::Importer;
use crate::host::Kind;
use crate::inputs::{Node, Path, Question};
use crate::specialise::codegen::Codegen;
use crate::specialise::flow::Flow;
use crate::specialise::value::Value;

impl Importer<'_, '_> {
    /// The S3 method of this name, and whether it is one of R's own. See [`MethodSearch`](crate::MethodSearch).
    pub fn method(
        &mut self,
        code: &mut Codegen,
        name: &str,
        caller: Option<Node>,
        generic: Option<Node>,
    ) -> Flow<Option<(Value, bool)>> {
        let Some(node) = self.inquiry.find(Path::Method { name: name.into(), caller, generic }) else {
            return Ok(None);
        };
        Ok(Some((self.import(code, node, name)?, self.is_own(node))))
    }

    /// Whether code that takes an object of this class for plain data could miss a method.
    pub fn has_methods(&mut self, class: &str) -> bool {
        self.inquiry.flag(Question::HasMethods(class.into()))
    }

    /// Someone's method for plain data that R's function of this name may reach.
    pub fn plain_method_behind(&mut self, function: &str) -> Option<String> {
        self.inquiry.names(Question::PlainMethodBehind(function.into())).pop()
    }

    pub fn s4_signature(&mut self, generic: Node) -> Vec<String> {
        self.inquiry.names(Question::S4Signature(generic))
    }

    /// Whether the closure is one of R's own functions.
    pub fn is_own(&mut self, closure: Node) -> bool {
        matches!(self.inquiry.kind(closure), Kind::Builtin(_))
    }
}
