//! `paste` and `sprintf`. Text that a kernel cannot build is the unknown string, which matters only if it is used.

use super::Run::Split;
use super::{Invocation, Table};
use crate::ir::{Op, Var};
use crate::specialise::value::{Type, Value, Vector};
use crate::specialise::{Flow, Specialiser, Stop};
use crate::strings::{PATTERN_SIZE, Pattern, SPELLED_ZERO, UNKNOWN_STRING};

pub const TABLE: Table = &[
    ("paste", "... sep collapse", Split(|this, call| paste(this, call, &call[1], &call[2]))),
    ("paste0", "... collapse", Split(|this, call| paste(this, call, &Value::Null, &call[1]))),
    ("sprintf", "fmt ...", Split(sprintf)),
];

/// Strings to be joined with others, row by row.
struct Column {
    texts: Vector,
    spells_numbers: bool,
}

impl Specialiser<'_, '_> {
    /// The code of a spelled number between two pieces of text, if there can be one.
    pub fn number_within(&mut self, pattern: Pattern, spelled: Var) -> Flow<Option<Var>> {
        if self.mode.constants_only {
            return Ok(None);
        }
        let Some(zero) = self.strings.add_pattern(&pattern) else { return Ok(None) };
        if self.strings.lists_any(&pattern) {
            self.knowledge.patterns.push(pattern);
            return Err(Stop::Restart);
        }
        let above = self.ir.exceeds(spelled, SPELLED_ZERO - 1);
        let below = self.ir.with(Op::Less, spelled, SPELLED_ZERO + PATTERN_SIZE);
        let (fits, number) = (self.ir.and(above, below), self.ir.with(Op::Subtract, spelled, SPELLED_ZERO));
        let (code, unknown) = (self.ir.with(Op::Add, number, zero), self.ir.int(UNKNOWN_STRING));
        Ok(Some(self.ir.select(fits, code, unknown)))
    }

    fn literal_column(&mut self, text: &str) -> Column {
        Column { texts: self.texts([Some(text)]), spells_numbers: false }
    }

    fn column_of(&mut self, value: &Value) -> Flow<Column> {
        let is_numeric =
            |source: &Vector| matches!(source.ty, Type::Integer | Type::Double) && !self.inherits(source, "factor");
        let spells_numbers = value.as_vector().is_some_and(is_numeric);
        Ok(Column { texts: self.as_texts(value)?, spells_numbers })
    }

    /// One string from codes, each with whether it spells a number.
    fn join_cells(&mut self, cells: &[(Var, bool)]) -> Flow<Var> {
        let constant = |cells: &[(Var, bool)]| -> Option<String> {
            let text = |&(code, _): &(Var, bool)| self.strings.text(self.ir.vars.as_int(code)?);
            cells.iter().map(|cell| Some(text(cell)?.unwrap_or("NA".into()))).collect()
        };
        if let Some(at) = cells.iter().position(|&(code, _)| !self.ir.vars.is_constant(code))
            && let Some(pattern) = constant(&cells[..at]).zip(constant(&cells[at + 1..]))
            && let (spelled, true) = cells[at]
        {
            if pattern == Pattern::default() {
                let (missing, na) = (self.is_na(spelled, Type::Character), self.ir.int(self.strings.code(Some("NA"))));
                return Ok(self.ir.select(missing, na, spelled));
            }
            if let Some(code) = self.number_within(pattern, spelled)? {
                return Ok(code);
            }
        }
        let codes: Vec<Var> = cells.iter().map(|&(code, _)| code).collect();
        let is_wanted = !self.mode.constants_only || codes.iter().all(|&code| self.ir.vars.is_constant(code));
        let joined = is_wanted.then(|| {
            self.tabulate_texts(&codes, &|strings, texts| {
                Some(strings.code(Some(&texts.iter().map(|text| text.unwrap_or("NA")).collect::<String>())))
            })
        });
        Ok(joined.flatten().unwrap_or_else(|| self.ir.int(UNKNOWN_STRING)))
    }

    /// The recycled columns, joined into `rows` strings. A row is unknown if a column turns out to be empty.
    fn join_columns(&mut self, columns: &[Column], rows: Var) -> Flow<Vector> {
        let row = |this: &mut Self, row: Var| {
            let (mut cells, mut filled) = (Vec::new(), this.ir.bool(true));
            for Column { texts, spells_numbers } in columns {
                let (present, index) =
                    (this.ir.exceeds(texts.length, 0), this.ir.binary(Op::Remainder, row, texts.length));
                cells.push((this.cell_if(texts, index, present), *spells_numbers));
                filled = this.ir.and(filled, present);
            }
            let joined = this.branch(filled, &mut |this, filled| {
                let code = if filled { this.join_cells(&cells)? } else { this.ir.int(UNKNOWN_STRING) };
                Ok(this.scalar(Type::Character, code))
            })?;
            this.single_as(&joined, Type::Character)
        };
        match self.ir.known_int(rows).filter(|_| columns.iter().all(|column| self.is_constant(&column.texts))) {
            Some(count) => {
                let codes = (0..count).map(|at| {
                    let index = self.ir.int(at);
                    row(self, index)
                });
                let codes = codes.collect::<Flow<_>>()?;
                Ok(self.items(Type::Character, codes))
            }
            None => self.generate(Type::Character, rows, &[], &mut |this, index| row(this, index)),
        }
    }

    fn most_rows(&mut self, columns: &[Column]) -> Var {
        columns.iter().fold(self.ir.int(0), |most, column| self.ir.binary(Op::Max, most, column.texts.length))
    }
}

fn paste(this: &mut Specialiser, call: &Invocation, separator: &Value, collapse: &Value) -> Flow<Value> {
    let separator = match separator {
        Value::Missing => " ".into(),
        Value::Null => String::new(),
        given => this.known_text(given)?,
    };
    let given = call.dots.iter().map(|arg| this.column_of(&arg.value)).collect::<Flow<Vec<_>>>()?;
    let (rows, mut columns) = (this.most_rows(&given), Vec::new());
    for (at, column) in given.into_iter().enumerate() {
        columns.extend((at > 0).then(|| this.literal_column(&separator)));
        columns.extend((this.known_length(&column.texts) != Some(0)).then_some(column));
    }
    if matches!(collapse, Value::Missing | Value::Null) {
        return this.join_columns(&columns, rows).map(Value::from);
    }
    let (texts, glue) = (this.join_columns(&columns, rows)?, this.known_text(collapse)?);
    let Some(count) = this.known_length(&texts) else { return Ok(this.constant(Type::Character, UNKNOWN_STRING)) };
    let glue = this.ir.int(this.strings.code(Some(&glue)));
    let cells: Vec<(Var, bool)> =
        (0..count).flat_map(|at| [(glue, false), (this.cell_at(&texts, at), false)]).skip(1).collect();
    this.join_cells(&cells).map(|code| this.scalar(Type::Character, code))
}

/// Only `%d`, `%i`, `%s` and `%%`, and `%f` with a precision for a constant.
fn sprintf(this: &mut Specialiser, call: &Invocation) -> Flow<Value> {
    let format = this.known_text(&call[0])?;
    let (mut rest, mut values, mut columns) = (format.as_str(), call.dots.iter(), Vec::new());
    while let Some((before, after)) = rest.split_once('%') {
        columns.push(this.literal_column(before));
        let end = after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%');
        let (field, after) = after.split_at(end.map_or(0, |end| end + 1));
        let value = if field == "%" { None } else { values.next().map(|arg| &arg.value) };
        columns.push(match value {
            Some(value) => format_field(this, field, value)?,
            None if field == "%" => this.literal_column("%"),
            None => return this.fail("too few arguments"),
        });
        rest = after;
    }
    columns.push(this.literal_column(rest));
    if values.next().is_some() {
        return this.refuse("`sprintf` is given more values than its format uses.", None);
    }
    let rows = this.most_rows(&columns);
    for column in &columns {
        let (empty, rest) =
            (this.ir.with(Op::Equal, column.texts.length, 0), this.ir.binary(Op::Remainder, rows, column.texts.length));
        let uneven = this.ir.is_not(rest, 0);
        let odd = this.ir.or(empty, uneven);
        this.leave_if(odd, "`sprintf` was given no values, or vectors that do not recycle evenly")?;
    }
    this.join_columns(&columns, rows).map(Value::from)
}

fn format_field(this: &mut Specialiser, field: &str, value: &Value) -> Flow<Column> {
    let source = this.atomic(value)?;
    let decimals = field.strip_prefix('.').and_then(|field| field.strip_suffix('f')?.parse::<usize>().ok());
    match (field, source.ty) {
        ("s", _) => this.column_of(value),
        ("d" | "i", Type::Logical | Type::Integer | Type::Double) => {
            if source.ty == Type::Double {
                let fraction = this.any_cell(&source, &mut |this, cell| {
                    let (whole, _) = this.truncate(cell);
                    let whole = this.coerce_cell(whole, Type::Integer, Type::Double)?;
                    let same = this.ir.binary(Op::Equal, whole, cell);
                    Ok(this.ir.not(same))
                })?;
                this.leave_if(fraction, "`sprintf` was given other than a whole number for %d")?;
            }
            let whole = this.coerce(&source.bare(), Type::Integer)?;
            this.column_of(&whole.into())
        }
        _ if field.contains(['$', '*']) || source.ty == Type::Character && !field.ends_with('s') => {
            this.refuse(format!("`sprintf` cannot be compiled with the field %{field} for this value."), None)
        }
        _ => {
            let texts = this.map(&source, Type::Character, &mut |this, cell| {
                let number = this.ir.vars.as_real(cell).filter(|number| number.is_finite());
                let text = number
                    .zip(decimals.filter(|&decimals| decimals <= 20))
                    .map(|(number, decimals)| format!("{number:.decimals$}"));
                Ok(this.ir.int(text.map_or(UNKNOWN_STRING, |text| this.strings.code(Some(&text)))))
            })?;
            Ok(Column { texts, spells_numbers: false })
        }
    }
}
