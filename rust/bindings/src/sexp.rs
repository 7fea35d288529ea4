//! The parts of R's C interface that extendr lacks, or wraps in a way that lets R's errors cross Rust frames.
//!
//! Everything here runs on R's thread, inside a `.Call`.

use std::ffi::{CString, c_char, c_int, c_void};

use extendr_api::{GetSexp, Robj};
use extendr_ffi::{self as ffi, SEXP, SEXPTYPE};

use crate::failure::{Failure, abandon};
use crate::text;

unsafe extern "C" {
    fn R_ToplevelExec(body: extern "C" fn(*mut c_void), data: *mut c_void) -> c_int;
    fn R_tryCatch(
        body: extern "C" fn(*mut c_void) -> SEXP,
        body_data: *mut c_void,
        classes: SEXP,
        handler: extern "C" fn(SEXP, *mut c_void) -> SEXP,
        handler_data: *mut c_void,
        finally: Option<extern "C" fn(*mut c_void)>,
        finally_data: *mut c_void,
    ) -> SEXP;
    fn Rf_inherits(object: SEXP, class: *const c_char) -> c_int;
    fn Rf_mkChar(text: *const c_char) -> SEXP;
    fn R_CheckUserInterrupt();
    fn R_ClosureExpr(closure: SEXP) -> SEXP;
    fn R_lsInternal3(environment: SEXP, all: c_int, sorted: c_int) -> SEXP;
    fn Rf_isS4(object: SEXP) -> c_int;
    // These two are in src/compatibility.c.
    fn gpuapply_binding(symbol: SEXP, environment: SEXP, value: *mut SEXP) -> c_int;
    fn gpuapply_attribute_names(object: SEXP) -> SEXP;
}

/// An R object that something else keeps from the collector for as long as this is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sexp(pub SEXP);

/// What one environment holds under a name.
pub enum Binding {
    Absent,
    Value(Sexp),
    Unevaluated,
    Missing,
    Active,
}

impl From<&Robj> for Sexp {
    fn from(object: &Robj) -> Self {
        // SAFETY: only the address is taken.
        Self(unsafe { object.get() })
    }
}

impl Sexp {
    pub fn global_environment() -> Self {
        // SAFETY: R sets this before it loads any package.
        Self(unsafe { ffi::R_GlobalEnv })
    }

    pub fn base_namespace() -> Self {
        // SAFETY: R sets this before it loads any package.
        Self(unsafe { ffi::R_BaseNamespace })
    }

    /// The symbol for a name in the native encoding, unless R would reject it.
    pub fn symbol(name: &str) -> Option<Self> {
        const LONGEST_NAME: usize = 10_000;
        let name = CString::new(name).ok().filter(|_| (1..=LONGEST_NAME).contains(&name.len()))?;
        // SAFETY: the name is one that R accepts, and symbols are never collected.
        Some(Self(unsafe { sheltered(|| ffi::Rf_install(name.as_ptr().cast::<c_char>())) }))
    }

    /// A symbol's name. R keeps one string for each ASCII text, so those can be compared by their addresses.
    pub fn name(self) -> SEXP {
        assert!(self.kind() == SEXPTYPE::SYMSXP, "not a symbol");
        // SAFETY: checked above.
        unsafe { ffi::PRINTNAME(self.0) }
    }

    pub fn protect(self) -> Robj {
        // SAFETY: the object is alive.
        unsafe { Robj::from_sexp(self.0) }
    }

    pub fn kind(self) -> SEXPTYPE {
        // SAFETY: the object is alive.
        unsafe { ffi::TYPEOF(self.0) }
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind(), SEXPTYPE::CLOSXP | SEXPTYPE::BUILTINSXP | SEXPTYPE::SPECIALSXP)
    }

    pub fn is_s4(self) -> bool {
        // SAFETY: the object is alive.
        unsafe { Rf_isS4(self.0) != 0 }
    }

    pub fn is_altrep(self) -> bool {
        // SAFETY: the object is alive.
        unsafe { ffi::ALTREP(self.0) != 0 }
    }

    pub fn is_namespace(self) -> bool {
        // SAFETY: this accepts any object.
        unsafe { ffi::R_IsNamespaceEnv(self.0) }.into()
    }

    pub fn length(self) -> usize {
        // SAFETY: this accepts any object.
        unsafe { ffi::Rf_xlength(self.0) as usize }
    }

    /// The answer may be newly made, so it must be protected before R next allocates.
    pub fn attribute(self, name: &str) -> Option<Self> {
        let name = Self::symbol(name)?;
        // SAFETY: this accepts any object but a bare string, which is never passed around.
        let value = Self(unsafe { sheltered(|| ffi::Rf_getAttrib(self.0, name.0)) });
        (value.kind() != SEXPTYPE::NILSXP).then_some(value)
    }

    pub fn attribute_names(self) -> Robj {
        // SAFETY: this accepts any object.
        Self(unsafe { sheltered(|| gpuapply_attribute_names(self.0)) }).protect()
    }

    pub fn item(self, index: usize) -> Self {
        assert!(self.kind() == SEXPTYPE::VECSXP && index < self.length(), "no such item");
        // SAFETY: checked above. Only an ALTREP list may have to make its item.
        unsafe {
            let item = || ffi::VECTOR_ELT(self.0, index as isize);
            Self(if self.is_altrep() { sheltered(item) } else { item() })
        }
    }

    /// A vector's values, in place.
    ///
    /// # Safety
    /// The vector must hold `count` values of type `T`, and stay alive and unchanged for `'a`.
    pub unsafe fn values<'a, T>(self, count: usize) -> &'a [T] {
        if count == 0 {
            return &[];
        }
        // SAFETY: the caller vouches for a vector. Only a compact one has to allocate, and so can fail.
        unsafe {
            let mut start = ffi::DATAPTR_OR_NULL(self.0);
            if start.is_null() {
                guarded(&mut || start = ffi::DATAPTR_RO(self.0));
            }
            std::slice::from_raw_parts(start.cast(), count)
        }
    }

    /// The environment of a closure.
    pub fn environment(self) -> Option<Self> {
        // SAFETY: it is a closure.
        (self.kind() == SEXPTYPE::CLOSXP).then(|| Self(unsafe { ffi::get_closure_env(self.0) }))
    }

    /// A closure's formals and body, which all closures made from one piece of code share.
    pub fn code(self) -> [Self; 2] {
        assert!(self.kind() == SEXPTYPE::CLOSXP, "not a closure");
        // SAFETY: checked above.
        unsafe { [Self(ffi::get_closure_formals(self.0)), Self(R_ClosureExpr(self.0))] }
    }

    pub fn identical(self, other: Self) -> bool {
        /// Numbers are compared bit for bit, and environments by identity.
        const FLAGS: c_int = 1 | 2 | 16;
        // SAFETY: this accepts any objects.
        self == other || unsafe { sheltered(|| ffi::R_compute_identical(self.0, other.0, FLAGS).into()) }
    }

    /// An environment's parent, unless that is the empty one.
    pub fn parent(self) -> Option<Self> {
        assert!(self.kind() == SEXPTYPE::ENVSXP, "not an environment");
        // SAFETY: it is an environment, and not the empty one.
        unsafe {
            let parent = (self.0 != ffi::R_EmptyEnv).then(|| ffi::get_parent_env(self.0))?;
            (parent != ffi::R_EmptyEnv).then_some(Self(parent))
        }
    }

    /// Looks in this environment alone, and runs no R code.
    pub fn binding(self, symbol: Self) -> Binding {
        assert!(self.kind() == SEXPTYPE::ENVSXP, "not an environment");
        let mut value = std::ptr::null_mut();
        // SAFETY: checked above.
        match unsafe { sheltered(|| gpuapply_binding(symbol.0, self.0, &mut value)) } {
            0 => Binding::Absent,
            1 => Binding::Value(Self(value)),
            2 => Binding::Unevaluated,
            3 => Binding::Missing,
            _ => Binding::Active,
        }
    }

    /// The names that an environment binds, in no order.
    pub fn variables(self) -> Robj {
        assert!(self.kind() == SEXPTYPE::ENVSXP, "not an environment");
        // SAFETY: checked above.
        Self(unsafe { sheltered(|| R_lsInternal3(self.0, 1, 0)) }).protect()
    }
}

/// Calls the function that `name` has in `environment`, on values that are not code. `None` means that it failed
/// or was interrupted.
pub fn try_call(name: Sexp, arguments: &[Sexp], environment: Sexp) -> Option<Robj> {
    // SAFETY: R protects the parts of a cell while it allocates one, and `R_tryEvalSilent` stops every jump.
    unsafe {
        let call = ffi::Rf_protect(sheltered(|| {
            let list = arguments.iter().rev().fold(ffi::R_NilValue, |rest, argument| ffi::Rf_cons(argument.0, rest));
            ffi::Rf_lcons(name.0, list)
        }));
        let mut failed = 0;
        let value = ffi::R_tryEvalSilent(call, environment.0, &mut failed);
        ffi::Rf_unprotect(1);
        (failed == 0).then(|| Sexp(value).protect())
    }
}

/// Why R jumped out of some code.
pub enum Jump {
    Interrupt,
    Error(Robj),
}

impl From<Jump> for Failure {
    fn from(jump: Jump) -> Self {
        match jump {
            Jump::Interrupt => Self::Interrupted,
            Jump::Error(error) => Self::Device(text::first(Sexp::from(&error).item(0)).unwrap_or_default()),
        }
    }
}

/// Lets R handle its events, among them an interrupt and the end of a time limit.
pub fn check_interrupt() -> Result<(), Jump> {
    // SAFETY: the closure owns nothing.
    unsafe { attempt(&mut || R_CheckUserInterrupt()) }
}

/// The object of about this many cells that `build` makes. The call is abandoned if R has no memory for it.
///
/// # Safety
/// As for [`attempt`].
pub unsafe fn allocate(cells: usize, build: impl Fn() -> SEXP) -> Robj {
    /// Hearing R's own reason costs microseconds, which only an object larger than this is worth.
    const SMALL: usize = 4096;
    // SAFETY: the caller vouches for `build`, and its value is protected before R next allocates.
    unsafe {
        if cells <= SMALL {
            return Sexp(sheltered(&build)).protect();
        }
        let mut built = Robj::from(());
        guarded(&mut || built = Sexp(build()).protect());
        built
    }
}

/// As [`guarded`], for small allocations. It costs next to nothing, but R prints the error that it stops.
///
/// # Safety
/// As for [`attempt`].
pub unsafe fn sheltered<T>(mut body: impl FnMut() -> T) -> T {
    extern "C" fn run(body: *mut c_void) {
        // SAFETY: the pointer is to the reference below, which nothing else is using.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() }
    }
    let mut value = None;
    let mut keep: &mut dyn FnMut() = &mut || value = Some(body());
    // SAFETY: this stops every jump.
    unsafe { R_ToplevelExec(run, (&raw mut keep).cast()) };
    value.unwrap_or_else(|| abandon(Failure::Device("R has run out of memory.".into())))
}

/// Runs `body`, and abandons the call if R raises an error in it, as when memory runs out.
///
/// # Safety
/// As for [`attempt`].
pub unsafe fn guarded(body: &mut dyn FnMut()) {
    // SAFETY: the caller vouches for `body`.
    unsafe { attempt(body) }.unwrap_or_else(|jump| abandon(jump.into()));
}

/// # Safety
/// R may jump out of `body`, so its frames must own nothing that needs dropping. It must not panic.
unsafe fn attempt(body: &mut dyn FnMut()) -> Result<(), Jump> {
    struct Attempt<'a> {
        body: &'a mut dyn FnMut(),
        jump: Option<Jump>,
    }
    extern "C" fn run(attempt: *mut c_void) -> SEXP {
        // SAFETY: the pointer is to the `Attempt` below, which nothing else is using.
        unsafe {
            ((*attempt.cast::<Attempt>()).body)();
            ffi::R_NilValue
        }
    }
    extern "C" fn record(condition: SEXP, attempt: *mut c_void) -> SEXP {
        // SAFETY: as above.
        unsafe {
            let is_error = Rf_inherits(condition, c"error".as_ptr()) != 0;
            let jump = if is_error { Jump::Error(Sexp(condition).protect()) } else { Jump::Interrupt };
            (*attempt.cast::<Attempt>()).jump = Some(jump);
        }
        condition
    }
    extern "C" fn catch(attempt: *mut c_void) {
        // SAFETY: both functions take this pointer, and the vector is protected while R allocates.
        unsafe {
            let classes = ffi::Rf_protect(ffi::Rf_allocVector(SEXPTYPE::STRSXP, 2));
            ffi::SET_STRING_ELT(classes, 0, Rf_mkChar(c"error".as_ptr()));
            ffi::SET_STRING_ELT(classes, 1, Rf_mkChar(c"interrupt".as_ptr()));
            R_tryCatch(run, attempt, classes, record, attempt, None, std::ptr::null_mut());
            ffi::Rf_unprotect(1);
        }
    }

    let mut attempt = Attempt { body, jump: None };
    // SAFETY: the inner layer keeps R from printing or running `options(error)`, and the outer one stops any other jump.
    if unsafe { R_ToplevelExec(catch, (&raw mut attempt).cast()) } == 0 {
        return Err(Jump::Interrupt);
    }
    attempt.jump.map_or(Ok(()), Err)
}
