/* What the Rust bindings need from R's C interface, where that differs between versions of R. */

#define R_NO_REMAP
#include <Rinternals.h>
#include <Rversion.h>

/* Mirrored in rust/bindings/src/sexp.rs. */
enum binding { ABSENT, VALUE, UNEVALUATED, MISSING_ARGUMENT, ACTIVE };

#if R_VERSION >= R_Version(4, 6, 0)

int gpuapply_binding(SEXP symbol, SEXP environment, SEXP *value) {
  switch (R_GetBindingType(symbol, environment)) {
  case R_BindingTypeUnbound: return ABSENT;
  case R_BindingTypeMissing: return MISSING_ARGUMENT;
  case R_BindingTypeDelayed: return UNEVALUATED;
  case R_BindingTypeActive: return ACTIVE;
  default:
    *value = R_getVar(symbol, environment, FALSE);
    return VALUE;
  }
}

SEXP gpuapply_attribute_names(SEXP object) {
  return ANY_ATTRIB(object) ? R_getAttribNames(object) : R_NilValue;
}

#else

#if R_VERSION >= R_Version(4, 5, 0)

/* This version has no API for looking into a promise. Those of packages and of tables of methods only load code, so they
   are evaluated here, and the others are left to R/callbacks.R. */
static SEXP promised(SEXP promise, SEXP environment) {
  int only_loads = environment == R_BaseEnv || R_IsNamespaceEnv(environment) || R_IsPackageEnv(environment) ||
                   R_ParentEnv(environment) == R_BaseEnv;
  int failed = 1;
  SEXP value = only_loads ? R_tryEvalSilent(promise, environment, &failed) : NULL;
  return failed ? R_UnboundValue : value;
}

#else

static SEXP promised(SEXP promise, SEXP environment) {
  (void)environment;
  return PRVALUE(promise);
}

#endif

int gpuapply_binding(SEXP symbol, SEXP environment, SEXP *value) {
  if (!R_existsVarInFrame(environment, symbol)) return ABSENT;
  if (R_BindingIsActive(symbol, environment)) return ACTIVE;
  *value = Rf_findVarInFrame(environment, symbol);
  if (*value == R_MissingArg) return MISSING_ARGUMENT;
  if (TYPEOF(*value) == PROMSXP) *value = promised(*value, environment);
  return *value == R_UnboundValue ? UNEVALUATED : VALUE;
}

SEXP gpuapply_attribute_names(SEXP object) {
  SEXP attribute = ATTRIB(object);
  if (attribute == R_NilValue) return R_NilValue;
  SEXP names = Rf_allocVector(STRSXP, Rf_length(attribute));
  for (R_xlen_t i = 0; attribute != R_NilValue; attribute = CDR(attribute), i++) {
    SET_STRING_ELT(names, i, PRINTNAME(TAG(attribute)));
  }
  return names;
}

#endif
