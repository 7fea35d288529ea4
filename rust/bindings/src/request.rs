//! Reads the job that R/worker.R describes. R has checked it, so a malformed one is a bug.

use extendr_ffi::SEXPTYPE;
use gpuapply::embed::{Argument, Call, Gathering, Job, Passing};

use crate::callbacks::Callbacks;
use crate::host::{self, RHost};
use crate::methods::Methods;
use crate::scopes::Scopes;
use crate::sexp::{Binding, Sexp};
use crate::text;

/// The environment that R keeps for one native call.
#[derive(Clone, Copy)]
pub struct Request(pub Sexp);

pub fn numbers(vector: Sexp) -> Vec<f64> {
    // SAFETY: the type is the one matched, and the values are copied at once.
    unsafe {
        match vector.kind() {
            SEXPTYPE::REALSXP => vector.values(vector.length()).to_vec(),
            SEXPTYPE::INTSXP => vector.values::<i32>(vector.length()).iter().copied().map(f64::from).collect(),
            _ => Vec::new(),
        }
    }
}

fn counts(vector: Sexp) -> Vec<usize> {
    numbers(vector).into_iter().map(|number| number as usize).collect()
}

impl Request {
    fn optional(self, name: &str) -> Option<Sexp> {
        match self.0.binding(Sexp::symbol(name)?) {
            Binding::Value(value) if value.kind() != SEXPTYPE::NILSXP => Some(value),
            _ => None,
        }
    }

    fn field(self, name: &str) -> Sexp {
        self.optional(name).unwrap_or_else(|| panic!("the request lacks `{name}`"))
    }

    pub fn flag(self, name: &str) -> bool {
        self.optional(name).is_some_and(|value| value.protect().as_bool() == Some(true))
    }

    pub fn callbacks(self) -> Callbacks {
        Callbacks(self.0)
    }

    pub fn host(self) -> RHost {
        let scopes = Scopes::new(self.callbacks(), self.optional("globals"), self.flag("distribute"));
        RHost::new(self.callbacks(), scopes, Methods::new(self.callbacks(), self.field("method_tables")))
    }

    /// The first `varying` arguments differ between elements: by slices if there are `margins`, else by items.
    fn arguments(self) -> Vec<Argument> {
        let values = self.field("arguments");
        let mut names = values.attribute("names").map(text::all).unwrap_or_default().into_iter();
        let varying = counts(self.field("varying"))[0];
        let each = self.optional("margins").map_or(Passing::Each, |margins| Passing::Slices(counts(margins)));
        (0..values.length())
            .map(|index| Argument {
                name: names.next().flatten().filter(|name| !name.is_empty()),
                value: host::handle(values.item(index)),
                passing: if index < varying { each.clone() } else { Passing::Whole },
            })
            .collect()
    }

    pub fn job(self) -> Job {
        let range = counts(self.field("range"));
        Job {
            call: Call { function: host::handle(self.field("FUN")), arguments: self.arguments() },
            elements: range[0] - 1..range[1],
            devices: self.optional("devices").map(counts).unwrap_or_default().iter().map(|id| id - 1).collect(),
            loading: self.optional("loading").map(numbers),
            seeded: self.optional("seed").is_some(),
            promote: self.flag("promote"),
            single_precision: self.flag("single_precision"),
            unoptimised: false,
            survives_errors: self.flag("survives_errors"),
            gathering: match self.optional("reduce") {
                Some(_) => Gathering::Totals,
                None if self.flag("binds") => Gathering::Columns,
                None => Gathering::Each,
            },
        }
    }
}
