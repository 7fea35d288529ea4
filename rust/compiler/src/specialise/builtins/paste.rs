//! `paste` and `sprintf`. Text that a kernel cannot build is noted for the host to make.

use super::text::{as_texts, tabulate_texts};
use crate::ir::{Op, SHORT, Var};
use crate::specialise::codegen::{Branches, Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};
use crate::strings::{EMPTY_STRING, Pattern, UNKNOWN_STRING};

pub const TABLE: Table = &[
    (
        "paste",
        "... sep collapse recycle0 @forces ... sep collapse recycle0",
        Split(|this, call| paste(this, call, Some(&call[1]), &call[2], &call[3])),
    ),
    (
        "paste0",
        "... collapse recycle0 @forces ... collapse recycle0",
        Split(|this, call| paste(this, call, None, &call[1], &call[2])),
    ),
    ("sprintf", "fmt ... @forces fmt ...", Split(sprintf)),
];

/// Strings to be joined with others, row by row.
struct Column {
    texts: Vector,
    spells_numbers: bool,
}

fn literal_column(this: &mut Codegen, text: &str) -> Column {
    Column { texts: this.texts([Some(text)]), spells_numbers: false }
}

fn column_of(this: &mut Evaluator, value: &Value) -> Flow<Column> {
    let is_numeric =
        |source: &Vector| matches!(source.ty, Type::Integer | Type::Double) && source.attribute("class").is_none();
    let spells_numbers = value.as_vector().is_some_and(is_numeric);
    Ok(Column { texts: as_texts(this, value)?, spells_numbers })
}

/// One string from codes, each with whether it spells a number.
fn join_cells(this: &mut Codegen, cells: &[(Var, bool)]) -> Flow<Var> {
    let (built, codes) = (built_from_cells(this, cells)?, cells.iter().map(|&(code, _)| code).collect::<Vec<_>>());
    this.known_or_noted(built, &|this| this.noted_join(&codes))
}

/// Likewise, but unknown unless the kernel can work out its code.
fn built_from_cells(this: &mut Codegen, cells: &[(Var, bool)]) -> Flow<Var> {
    let constant = |cells: &[(Var, bool)]| -> Option<String> {
        let text = |&(code, _): &(Var, bool)| this.strings().text(this.vars().as_int(code)?);
        cells.iter().map(|cell| Some(text(cell)?.unwrap_or("NA".into()))).collect()
    };
    let varying = cells.iter().position(|&(code, _)| !this.vars().is_constant(code)).filter(|&at| cells[at].1);
    let around = |at: usize| Some((cells[at].0, constant(&cells[..at]).zip(constant(&cells[at + 1..]))?));
    if let Some((spelled, pattern)) = varying.and_then(around) {
        if pattern == Pattern::default() {
            let (missing, na) = (this.is_na(spelled, Type::Character), this.string("NA"));
            return Ok(this.ir().select(missing, na, spelled));
        }
        if let Some(code) = this.number_within(pattern, spelled)? {
            return Ok(code);
        }
    }
    let codes: Vec<Var> = cells.iter().map(|&(code, _)| code).collect();
    let is_wanted = !this.mode().constants_only || codes.iter().all(|&code| this.vars().is_constant(code));
    let joined = is_wanted.then(|| {
        tabulate_texts(this, &codes, &|strings, texts| {
            Some(strings.code(Some(&texts.iter().map(|text| text.unwrap_or("NA")).collect::<String>())))
        })
    });
    Ok(joined.flatten().unwrap_or_else(|| this.ir().int(UNKNOWN_STRING)))
}

/// The recycled columns, joined into `rows` strings. A column that turns out to be empty adds nothing.
fn join_columns(this: &mut Codegen, columns: &[Column], rows: Var) -> Flow<Vector> {
    let row = |this: &mut Codegen, row: Var| {
        let (mut cells, mut or_blank, mut filled) = (Vec::new(), Vec::new(), this.ir().bool(true));
        for Column { texts, spells_numbers } in columns {
            let (present, index) =
                (this.ir().exceeds(texts.length, 0), this.ir().binary(Op::Remainder, row, texts.length));
            cells.push((this.cell_if(texts, index, present), *spells_numbers));
            filled = this.ir().and(filled, present);
            let blank = this.ir().int(EMPTY_STRING);
            or_blank.push(this.ir().select(present, cells[cells.len() - 1].0, blank));
        }
        let joined = this.branch(filled, &mut |this, filled| {
            let code = if filled { join_cells(this, &cells)? } else { this.noted_join(&or_blank) };
            Ok(this.scalar(Type::Character, code))
        })?;
        this.single_as(&joined, Type::Character)
    };
    match this.known_int(rows).filter(|_| columns.iter().all(|column| this.is_constant(&column.texts))) {
        Some(count) => {
            let codes = (0..count).map(|at| {
                let index = this.ir().int(at);
                row(this, index)
            });
            let codes = codes.collect::<Flow<_>>()?;
            Ok(this.items(Type::Character, codes))
        }
        None => this.generate(Type::Character, rows, &[], &mut |this, index| row(this, index)),
    }
}

fn most_rows(this: &mut Codegen, columns: &[Column]) -> Var {
    columns.iter().fold(this.ir().int(0), |most, column| this.ir().binary(Op::Max, most, column.texts.length))
}

fn paste(
    this: &mut Evaluator,
    call: &Invocation,
    separator: Option<&Value>,
    collapse: &Value,
    recycle0: &Value,
) -> Flow<Value> {
    let separator = match separator {
        None => String::new(),
        Some(Value::Missing) => " ".into(),
        Some(Value::Null) => return this.fail("invalid separator"),
        Some(given) => this.known_text(given)?,
    };
    let given = call.dots.iter().map(|arg| column_of(this, &arg.value)).collect::<Flow<Vec<_>>>()?;
    let (mut rows, mut columns) = (most_rows(this, &given), Vec::new());
    if this.known_flag(recycle0, false)? {
        for column in &given {
            let is_empty = this.ir().with(Op::Equal, column.texts.length, 0);
            rows = this.ir().select(is_empty, column.texts.length, rows);
        }
    }
    for (at, column) in given.into_iter().enumerate() {
        columns.extend((at > 0).then(|| literal_column(this, &separator)));
        columns.extend((this.known_length(&column.texts) != Some(0)).then_some(column));
    }
    if matches!(collapse, Value::Missing | Value::Null) {
        return join_columns(this, &columns, rows).map(Value::from);
    }
    let (texts, glue) = (join_columns(this, &columns, rows)?, this.known_text(collapse)?);
    let glue = this.string(&glue);
    let Some(count) = this.known_length(&texts).filter(|&count| count <= SHORT || this.is_constant(&texts)) else {
        return this.noted_collapse(&texts, glue).map(|code| this.scalar(Type::Character, code));
    };
    let cells: Vec<(Var, bool)> =
        (0..count).flat_map(|at| [(glue, false), (this.cell_at(&texts, at), false)]).skip(1).collect();
    join_cells(this, &cells).map(|code| this.scalar(Type::Character, code))
}

fn sprintf(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let format = this.known_text(&call[0])?;
    let (mut rest, mut values, mut columns) = (format.as_str(), call.dots.iter(), Vec::new());
    while let Some((before, after)) = rest.split_once('%') {
        columns.push(literal_column(this, before));
        let end = after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%');
        let (field, after) = after.split_at(end.map_or(0, |end| end + 1));
        let value = if field == "%" { None } else { values.next().map(|arg| &arg.value) };
        columns.push(match value {
            Some(value) => format_field(this, field, value)?,
            None if field == "%" => literal_column(this, "%"),
            None => return this.fail("too few arguments"),
        });
        rest = after;
    }
    columns.push(literal_column(this, rest));
    if values.next().is_some() {
        return this.refuse("`sprintf` is given more values than its format uses.", None);
    }
    let rows = most_rows(this, &columns);
    for column in &columns {
        let (empty, rest) = (
            this.ir().with(Op::Equal, column.texts.length, 0),
            this.ir().binary(Op::Remainder, rows, column.texts.length),
        );
        let uneven = this.ir().is_not(rest, 0);
        let odd = this.ir().or(empty, uneven);
        this.leave_if(odd, "`sprintf` was given no values, or vectors that do not recycle evenly")?;
    }
    join_columns(this, &columns, rows).map(Value::from)
}

fn format_field(this: &mut Evaluator, field: &str, value: &Value) -> Flow<Column> {
    let mut source = this.atomic(value)?.bare();
    let (is_text, is_whole) = (field.ends_with('s'), field.ends_with(['d', 'i', 'o', 'x', 'X']));
    let is_number = source.ty <= Type::Double && (is_whole || field.ends_with(['f', 'e', 'E', 'g', 'G', 'a', 'A']));
    let is_plain = |letter: char| letter.is_ascii_digit() || " +-#.".contains(letter);
    if !(is_text || is_number) || !field[..field.len() - 1].chars().all(is_plain) {
        return this.refuse(format!("`sprintf` cannot be compiled with the field %{field} for this value."), None);
    }
    if is_whole && source.ty == Type::Double {
        let fraction = this.any_cell(&source, &mut |this, cell| {
            let (whole, _) = this.truncate(cell);
            let whole = this.coerce_cell(whole, Type::Integer, Type::Double)?;
            let same = this.ir().binary(Op::Equal, whole, cell);
            Ok(this.ir().not(same))
        })?;
        this.leave_if(fraction, "`sprintf` was given other than a whole number for %d")?;
    }
    match field {
        "s" => return column_of(this, value),
        "d" | "i" => return this.coerce(&source, Type::Integer).and_then(|whole| column_of(this, &whole.into())),
        _ if is_text => source = as_texts(this, value)?,
        _ => {}
    }
    let decimals = field.strip_prefix('.').and_then(|field| field.strip_suffix('f')?.parse::<usize>().ok());
    let format = this.string(&format!("%{field}"));
    let texts = this.map(&source, Type::Character, &mut |this, cell| {
        let number = this.vars().as_real(cell).filter(|number| number.is_finite());
        Ok(match number.zip(decimals.filter(|&decimals| decimals <= 20)) {
            Some((number, decimals)) => this.string(&format!("{number:.decimals$}")),
            None => this.noted_cell("sprintf", &[(Type::Character, format), (source.ty, cell)]),
        })
    })?;
    Ok(Column { texts, spells_numbers: false })
}
