//! What a function of the library declares about itself. The prelude's README describes the tags.

/// When R looks for a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dispatching {
    #[default]
    Never,
    /// For any first argument, as `UseMethod` does.
    Always,
    /// For an argument with a class, and then in this group too.
    Internal(Option<&'static str>),
}

/// How far a call can be taken out of its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purity {
    #[default]
    Pure,
    /// It reads or changes the call of the function that it is written in.
    Framed,
    Acts,
}

/// The order in which R evaluates a function's arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Forcing {
    #[default]
    ByFormals,
    /// As a primitive does.
    AsWritten,
    /// The formals that it is sure to evaluate, once each and before it calls any function that it was handed.
    Listed(Vec<&'static str>),
}

#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub forcing: Forcing,
    /// The version of R from which it pays no heed to the names of its arguments.
    pub positional_from: Option<i32>,
    pub dispatching: Dispatching,
    /// The generic of which it is another name.
    pub alias_of: Option<&'static str>,
    pub purity: Purity,
    /// The classes that it handles as R's function, or R's method for them, does.
    pub takes: Vec<&'static str>,
    /// The classes of which R's function uses only the contents.
    pub ignores: Vec<&'static str>,
    /// The classes that it makes, and that the whole library allows for.
    pub makes: Vec<&'static str>,
    /// The formals that take one value, although their defaults do not show it.
    pub single: Vec<&'static str>,
    /// The formals that take more than their defaults suggest.
    pub open: Vec<&'static str>,
    /// Whether it reads an object's cells behind the back of any methods.
    pub reads_cells: bool,
}

impl Traits {
    /// Reads tags such as `@generic @takes factor`. Text before the first is skipped.
    pub fn parse(text: &'static str) -> Traits {
        let mut traits = Traits::default();
        for tag in text.split('@').skip(1) {
            let mut words = tag.split_whitespace().filter(|&word| word != "#'");
            match words.next().unwrap_or_default() {
                "generic" => traits.dispatching = Dispatching::Always,
                "internal" => traits.dispatching = Dispatching::Internal(words.next()),
                "alias" => traits.alias_of = words.next(),
                "framed" => traits.purity = Purity::Framed,
                "acts" => traits.purity = Purity::Acts,
                "primitive" => traits.forcing = Forcing::AsWritten,
                "positional" => traits.positional_from = words.next().and_then(|version| version.parse().ok()),
                "forces" => traits.forcing = Forcing::Listed(words.collect()),
                "takes" => traits.takes.extend(words),
                "ignores" => traits.ignores.extend(words),
                "makes" => traits.makes.extend(words),
                "single" => traits.single.extend(words),
                "open" => traits.open.extend(words),
                "reads_cells" => traits.reads_cells = true,
                other => panic!("the library has the unknown tag @{other}"),
            }
        }
        traits
    }

    pub fn takes_any(&self) -> bool {
        self.takes == ["any"]
    }

    pub fn takes(&self, class: &str) -> bool {
        self.takes.contains(&class)
    }
}
