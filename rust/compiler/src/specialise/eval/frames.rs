//! The calls being inlined, and the names of their variables.

use std::rc::Rc;

use gpuapply_syntax::{Call, Expr, Name, deparse_exactly};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::arguments::{Dispatch, Matched};
use super::handling::Cleanup;
use super::usage::Usage;
use crate::inputs::Node;
use crate::specialise::value::{BindingId, Closure, FrameId, Quoted, Scope, Source};

pub(super) struct Frame {
    pub(super) parent: Scope,
    pub(super) source: Rc<Source>,
    pub(super) usage: Rc<Usage>,
    /// `None` for `with` and `local`.
    pub(super) closure: Option<Rc<Closure>>,
    /// The frame in which the call was written.
    pub(super) caller: Option<FrameId>,
    /// The arguments as they were given, if the code asks about them.
    pub(super) supplied: Option<Matched>,
    /// The call of the library, written in this frame, that is running.
    pub(super) calling: Option<Rc<Call>>,
    pub(super) dispatch: Option<Rc<Dispatch>>,
    pub(super) variables: FxHashMap<Name, BindingId>,
    pub(super) cleanups: Vec<Cleanup>,
}

#[derive(Default)]
pub(super) struct Frames(Vec<Frame>);

impl std::ops::Index<FrameId> for Frames {
    type Output = Frame;

    fn index(&self, frame: FrameId) -> &Frame {
        &self.0[frame.0]
    }
}

impl std::ops::IndexMut<FrameId> for Frames {
    fn index_mut(&mut self, frame: FrameId) -> &mut Frame {
        &mut self.0[frame.0]
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn open_frame(
        &mut self,
        parent: Scope,
        source: Rc<Source>,
        usage: Rc<Usage>,
        caller: Option<FrameId>,
    ) -> FrameId {
        let keeps_promises = !source.is_prelude() && usage.inspects_call;
        self.frames.0.push(Frame {
            parent,
            source,
            usage,
            closure: None,
            caller,
            supplied: None,
            calling: None,
            dispatch: None,
            variables: FxHashMap::default(),
            cleanups: Vec::new(),
        });
        self.bindings_mut().open_frame(keeps_promises)
    }

    /// A frame from which the compiler itself makes calls.
    pub(super) fn library_frame(&mut self) -> FrameId {
        self.open_frame(Scope::Prelude, Source::in_prelude(""), Rc::default(), None)
    }

    /// The binding of a frame's variable, made unbound if need be.
    pub(super) fn binding(&mut self, frame: FrameId, name: &Name) -> BindingId {
        if let Some(&binding) = self.frames[frame].variables.get(name) {
            return binding;
        }
        let is_users = !self.frames[frame].source.is_prelude();
        let binding = self.bindings_mut().variable(frame, name, is_users);
        self.frames[frame].variables.insert(name.clone(), binding);
        binding
    }

    /// The host function in whose environment code in `frame` was written; `None` in the library.
    pub(super) fn host_closure(&self, frame: FrameId) -> Option<Node> {
        let mut scope = Scope::Frame(frame);
        while let Scope::Frame(frame) = scope {
            scope = self.frames[frame].parent;
        }
        if let Scope::Host(node) = scope { Some(node) } else { None }
    }

    /// The call of the library that opened `frame`, unless another function, such as `do.call`, stands between them.
    pub(super) fn call_by_own_name(&self, frame: FrameId) -> Option<&Rc<Call>> {
        let Frame { caller, source, .. } = &self.frames[frame];
        let written = self.frames[(*caller)?].calling.as_ref()?;
        (deparse_exactly(&written.callee).rsplit(':').next() == source.name.rsplit(':').next()).then_some(written)
    }

    pub(super) fn quote(&self, expr: &Expr, frame: FrameId) -> Quoted {
        Quoted {
            expr: expr.clone(),
            scope: Scope::Frame(frame),
            source: self.frames[frame].source.clone(),
            object: None,
        }
    }

    pub fn is_in_prelude(&self, frame: FrameId) -> bool {
        self.frames[frame].source.is_prelude()
    }
}
