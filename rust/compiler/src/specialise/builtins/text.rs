//! Functions of strings that are known while compiling, or that are one of a few such strings.

use gpuapply_syntax::format_double;

use super::logic::is_structural;
use super::recycling::inherit_attributes;
use crate::ir::{NA_INTEGER, Op, Ty, Var};
use crate::specialise::codegen::{Codegen, Generates, partial_match};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};
use crate::strings::{StringTable, UNKNOWN_STRING};

/// The most entries in a table of what some strings give.
const MOST_TABULATED: usize = 1024;

type Compute<'f> = &'f dyn Fn(&mut StringTable, &[Option<&str>]) -> Option<i32>;
type ComputeOne<'f> = &'f dyn Fn(&mut StringTable, &str) -> Option<i32>;

pub const TABLE: Table = &[
    ("toupper tolower", "x", Split(change_case)),
    ("nchar", "x @internal", Split(count_characters)),
    ("substr", "x start stop @forces x start stop", Split(substring)),
    (".syntactic_names", "x", Split(syntactic_names)),
    ("startsWith", "x prefix @forces x prefix", Split(starts_with)),
    ("pmatch", "x table nomatch @forces x table nomatch", Split(pmatch)),
    (".format_number", "x digits", Split(format_number)),
    (".unknown_strings", "n", Split(unknown_strings)),
];

/// Every string that a cell can hold, by its distance from the lowest code, with `NA` last; and that distance.
fn possible_texts(this: &mut Codegen, code: Var) -> Option<(Vec<Option<String>>, Var)> {
    if let Some(code) = this.vars().as_int(code) {
        return Some((vec![this.strings().text(code)?], this.ir().int(0)));
    }
    let fact = this.fact(code);
    if fact.is_empty() || fact.high - fact.low >= MOST_TABULATED as f64 {
        return None;
    }
    let (low, high) = (fact.low as i32, fact.high as i32);
    let mut texts = (low..=high).map(|code| this.strings().text(code)).collect::<Option<Vec<_>>>()?;
    let (missing, last) = (this.is_na(code, Type::Character), this.ir().int(high - low + 1));
    texts.extend(fact.missing.then_some(None));
    let distance = this.ir().with(Op::Subtract, code, low);
    Some((texts, this.ir().select(missing, last, distance)))
}

/// An integer that depends on some strings, looked up in a table of all that they can be, if that is small.
pub(super) fn tabulate_texts(this: &mut Codegen, codes: &[Var], compute: Compute) -> Option<Var> {
    let (mut choices, mut index, mut size) = (Vec::new(), this.ir().int(0), 1);
    for &code in codes {
        let (texts, distance) = possible_texts(this, code)?;
        let offset = this.ir().with(Op::Multiply, distance, size as i32);
        index = this.ir().binary(Op::Add, index, offset);
        size = Some(size * texts.len()).filter(|&size| size <= MOST_TABULATED)?;
        choices.push(texts);
    }
    let mut entries = Vec::with_capacity(size);
    for mut rest in 0..size {
        let texts = choices.iter().map(|texts| {
            let chosen = rest % texts.len();
            rest /= texts.len();
            texts[chosen].as_deref()
        });
        let entry = compute(this.strings_mut(), &texts.collect::<Vec<_>>())?;
        entries.push(this.ir().int(entry));
    }
    Some(if size == 1 { entries[0] } else { this.item_of(Ty::Int, &entries, index) })
}

/// The value as strings, which are constants if they depend only on the inputs.
pub(super) fn as_texts(this: &mut Evaluator, value: &Value) -> Flow<Vector> {
    let texts = this.call_library("as.character", vec![value.clone()])?;
    let texts = this.vector(&texts)?;
    let is_plain = |source: &&Vector| source.ty != Type::List && source.attribute("class").is_none();
    let source = value.as_vector().filter(is_plain).unwrap_or(&texts).clone().into();
    Ok(match this.texts_if_known(&source)? {
        Some(known) => this.texts(known.iter().map(Option::as_deref)),
        None => texts.bare(),
    })
}

/// `compute` of each string that is not `NA`.
fn each_text(this: &mut Evaluator, call: &Invocation, ty: Type, compute: ComputeOne) -> Flow<Vector> {
    let texts = as_texts(this, &call[0])?;
    this.map(&texts, ty, &mut |this, code| {
        let found = tabulate_texts(this, &[code], &|strings, texts| {
            texts[0].map_or(Some(NA_INTEGER), |text| compute(strings, text))
        });
        let Some(found) = found else {
            return this.refuse(
                format!(
                    "`{}` can be compiled only for a few strings that are known before the function runs.",
                    call.name
                ),
                Some("Compute the numbers on the device and the text before or after."),
            );
        };
        Ok(found)
    })
}

fn like_first(this: &mut Evaluator, call: &Invocation, result: Vector) -> Flow<Value> {
    let model = this.vector(&call[0])?;
    Ok(if model.ty == Type::Character { result.with_attributes_of(&model) } else { result }.into())
}

fn change_case(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let change = if call.name == "toupper" { str::to_ascii_uppercase } else { str::to_ascii_lowercase };
    // The case of other letters depends on the locale.
    let changed = each_text(this, call, Type::Character, &|strings, text| {
        Some(if text.is_ascii() { strings.code(Some(&change(text))) } else { UNKNOWN_STRING })
    })?;
    like_first(this, call, changed)
}

fn count_characters(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let source = this.atomic(&call[0])?;
    if this.is_factor(&call[0]) {
        return this.fail("'nchar()' requires a character vector");
    }
    if source.ty != Type::Character {
        let missing = this.any_cell(&source, &mut |this, cell| Ok(this.is_na(cell, source.ty)))?;
        this.leave_if(missing, "it counted the characters of a missing number")?;
    }
    let counts = each_text(this, call, Type::Integer, &|_, text| Some(text.chars().count() as i32))?;
    inherit_attributes(this, counts, &[&source], &is_structural)
}

fn substring(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let mut ends = [0; 2];
    for (end, value) in ends.iter_mut().zip([&call[1], &call[2]]) {
        let cell = this.single_as(value, Type::Integer)?;
        let cell = this.items(Type::Integer, vec![cell]);
        let known = this.known(&cell)?[0];
        *end = this.vars().as_int(known).unwrap_or(NA_INTEGER);
    }
    let parts = each_text(this, call, Type::Character, &|strings, text| {
        let part: String = text.chars().take(ends[1].max(0) as usize).skip(ends[0].max(1) as usize - 1).collect();
        Some(strings.code((!ends.contains(&NA_INTEGER)).then_some(&part)))
    })?;
    like_first(this, call, parts)
}

fn starts_with(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let prefix = this.known_text(&call[1])?;
    if this.vector(&call[0])?.ty != Type::Character || call[0] == Value::Null {
        return this.fail("non-character object(s)");
    }
    Ok(each_text(this, call, Type::Logical, &|_, text| Some(i32::from(text.starts_with(&prefix))))?.into())
}

fn syntactic(name: &str) -> String {
    const RESERVED: &str = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA NA_integer_ \
        NA_real_ NA_character_ NA_complex_";
    let mut letters = name.chars();
    let starts_well = match letters.next() {
        Some('.') => letters.next().is_none_or(|second| !second.is_ascii_digit()),
        first => first.is_some_and(char::is_alphabetic),
    };
    let kept = name.chars().map(|letter| if letter.is_alphanumeric() || letter == '_' { letter } else { '.' });
    let kept: String = (!starts_well).then_some('X').into_iter().chain(kept).collect();
    if RESERVED.split_ascii_whitespace().any(|word| word == kept) { kept + "." } else { kept }
}

/// As `make.names(unique = TRUE)`. An unknown string stays unknown.
fn syntactic_names(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let given = this.atomic(&call[0])?;
    let codes = this.known(&given)?;
    let text = |&code: &Var| Some(this.strings().text(this.vars().as_int(code)?)?.unwrap_or("NA".into()));
    let originals: Vec<Option<String>> = codes.iter().map(text).collect();
    let mut names: Vec<Option<String>> = originals.iter().map(|name| name.as_deref().map(syntactic)).collect();
    // Names that were valid already keep theirs first.
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&at| names[at] != originals[at]);
    for (place, &at) in order.iter().enumerate() {
        if let Some(name) = names[at].clone().filter(|_| order[..place].iter().any(|&other| names[other] == names[at]))
        {
            names[at] = (1..).map(|count| Some(format!("{name}.{count}"))).find(|new| !names.contains(new)).flatten();
        }
    }
    let code = |name: Option<String>| this.string_or_unknown(name);
    let codes = names.into_iter().map(code).collect();
    Ok(this.items(Type::Character, codes).into())
}

fn pmatch(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (text, choices) = (this.known_text(&call[0])?, this.known_as_texts(&call[1])?);
    let position = match partial_match(&text, &choices) {
        None if call[2] != Value::Missing => this.single_as(&call[2], Type::Integer)?,
        found => this.ir().int(found.map_or(NA_INTEGER, |at| at as i32 + 1)),
    };
    Ok(this.scalar(Type::Integer, position))
}

fn format_number(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let mut numbers = |value: &Value| -> Flow<Vec<f64>> {
        let vector = this.atomic(value).and_then(|vector| this.coerce(&vector, Type::Double))?;
        Ok(this.known(&vector)?.into_iter().filter_map(|cell| this.vars().as_real(cell)).collect())
    };
    let (values, digits) =
        (numbers(&call[0])?, numbers(&call[1])?.first().map_or(7, |&digits| (digits as usize).clamp(1, 17)));
    let fixed = |value: f64| match format!("{value:.*e}", digits - 1).parse::<f64>() {
        Ok(rounded) if value.is_finite() && rounded.abs() < 10f64.powi(digits as i32) => rounded.to_string(),
        _ if value.is_finite() => format!("{value:.0}"),
        _ => format_double(value, digits, 0),
    };
    let texts: Vec<String> = values.into_iter().map(|value| this.with_decimal_mark(&fixed(value))).collect();
    Ok(this.texts(texts.iter().map(|text| Some(text.as_str()))).into())
}

fn unknown_strings(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (length, unknown) = (this.single_as(&call[0], Type::Integer)?, this.ir().int(UNKNOWN_STRING));
    Ok(this.repeated(Type::Character, unknown, length)?.into())
}
