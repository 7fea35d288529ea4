//! Functions of strings that are known while compiling.

use gpuapply_syntax::format_double;

use super::Run::Split;
use super::{Invocation, Table};
use crate::ir::NA_INTEGER;
use crate::specialise::value::{Type, Value};
use crate::specialise::{Flow, Specialiser};
use crate::strings::UNKNOWN_STRING;

pub const TABLE: Table = &[
    ("paste", "... sep collapse", Split(|this, call| paste(this, call, &call[1], &call[2]))),
    ("paste0", "... collapse", Split(|this, call| paste(this, call, &Value::Null, &call[1]))),
    ("toupper tolower", "x", Split(change_case)),
    ("nchar", "x", Split(|this, call| each_text(this, &call[0], Type::Integer, &|text| Some(text.chars().count())))),
    ("startsWith", "x prefix", Split(starts_with)),
    ("pmatch", "x table nomatch", Split(pmatch)),
    (".format_number", "x digits", Split(format_number)),
    (".unknown_strings", "n", Split(unknown_strings)),
];

/// Where `text` is among `choices`, or else the only choice that it begins.
pub fn partial_match(text: &str, choices: &[Option<String>]) -> Option<usize> {
    let mut begun =
        (0..choices.len()).filter(|&at| choices[at].as_ref().is_some_and(|choice| choice.starts_with(text)));
    let exact = choices.iter().position(|choice| choice.as_deref() == Some(text));
    exact.or(begun.next().filter(|_| begun.next().is_none())).filter(|_| !text.is_empty())
}

fn paste(this: &mut Specialiser, call: &Invocation, separator: &Value, collapse: &Value) -> Flow<Value> {
    let separator = match separator {
        Value::Missing => " ".into(),
        Value::Null => String::new(),
        given => this.known_text(given)?,
    };
    let mut columns = Vec::new();
    for arg in &call.dots {
        let text = this.call_library("as.character", vec![arg.value.clone()])?;
        let is_factor = arg.value.as_vector().is_some_and(|vector| this.inherits(vector, "factor"));
        match this.attempt(|this| this.known_texts(if is_factor { &text } else { &arg.value }))? {
            Ok(texts) => columns.push(texts),
            Err(_) => {
                return this.refuse(
                    format!("`{}` builds text from values that are computed as each element runs.", call.name),
                    Some("Compute the numbers on the device and the text before or after."),
                );
            }
        }
    }
    columns.retain(|column| !column.is_empty());
    let blanks = call.dots.len() - columns.len();
    if blanks > 0 && !separator.is_empty() && !columns.is_empty() {
        columns = call.dots.iter().map(|arg| this.known_texts(&arg.value)).collect::<Flow<_>>()?;
    }
    let cell = |column: &Vec<Option<String>>, row: usize| {
        column.get(row % column.len().max(1)).map_or("", |text| text.as_deref().unwrap_or("NA")).to_string()
    };
    let rows = 0..columns.iter().map(Vec::len).max().unwrap_or(0);
    let mut texts: Vec<String> =
        rows.map(|row| columns.iter().map(|column| cell(column, row)).collect::<Vec<_>>().join(&separator)).collect();
    if !matches!(collapse, Value::Missing | Value::Null) {
        texts = vec![texts.join(&this.known_text(collapse)?)];
    }
    Ok(this.texts(texts.iter().map(|text| Some(text.as_str()))).into())
}

fn change_case(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let change = if call.name == "toupper" { str::to_ascii_uppercase } else { str::to_ascii_lowercase };
    let texts = this.known_texts(&call[0])?;
    if texts.iter().flatten().any(|text| !text.is_ascii()) {
        return this.refuse("The case of letters outside ASCII depends on the locale.", None);
    }
    let changed: Vec<Option<String>> = texts.iter().map(|text| text.as_deref().map(change)).collect();
    let model = this.vector(&call[0])?;
    Ok(this.texts(changed.iter().map(Option::as_deref)).with_attributes_of(&model).into())
}

fn each_text(this: &mut Specialiser, texts: &Value, ty: Type, measure: &dyn Fn(&str) -> Option<usize>) -> Flow<Value> {
    let numbers = this
        .known_texts(texts)?
        .into_iter()
        .map(|text| text.as_deref().and_then(measure).map_or(NA_INTEGER, |number| number as i32));
    let cells = numbers.collect::<Vec<_>>().into_iter().map(|number| this.ir.int(number)).collect();
    Ok(this.items(ty, cells).into())
}

fn starts_with(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let prefix = this.known_text(&call[1])?;
    each_text(this, &call[0], Type::Logical, &|text| Some(usize::from(text.starts_with(&prefix))))
}

fn pmatch(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (text, choices) = (this.known_text(&call[0])?, this.known_texts(&call[1])?);
    let position = match partial_match(&text, &choices) {
        None if call[2] != Value::Missing => this.single_as(&call[2], Type::Integer)?,
        found => this.ir.int(found.map_or(NA_INTEGER, |at| at as i32 + 1)),
    };
    Ok(this.scalar(Type::Integer, position))
}

fn format_number(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let mut numbers = |value: &Value| -> Flow<Vec<f64>> {
        let vector = this.atomic(value).and_then(|vector| this.coerce(&vector, Type::Double))?;
        Ok(this.known(&vector)?.into_iter().filter_map(|cell| this.ir.vars.as_real(cell)).collect())
    };
    let (values, digits) =
        (numbers(&call[0])?, numbers(&call[1])?.first().map_or(7, |&digits| digits.clamp(1.0, 17.0) as usize));
    let fixed = |value: f64| match format!("{value:.*e}", digits - 1).parse::<f64>() {
        Ok(rounded) if value.is_finite() && rounded.abs() < 10f64.powi(digits as i32) => rounded.to_string(),
        _ if value.is_finite() => format!("{value:.0}"),
        _ => format_double(value, digits),
    };
    let texts: Vec<String> = values.into_iter().map(fixed).collect();
    Ok(this.texts(texts.iter().map(|text| Some(text.as_str()))).into())
}

fn unknown_strings(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let (length, unknown) = (this.single_as(&call[0], Type::Integer)?, this.ir.int(UNKNOWN_STRING));
    Ok(this.repeated(Type::Character, unknown, length)?.into())
}
