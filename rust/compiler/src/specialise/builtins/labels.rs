//! Functions of strings that are known only when the element runs. Each is a table over the strings that can occur.

use crate::inputs::{Input, Node};
use crate::ir::{NA_INTEGER, Op, Var};
use crate::specialise::codegen::{Codegen, Generates};
use crate::specialise::eval::Run::Split;
use crate::specialise::eval::{Evaluator, Invocation, Table};
use crate::specialise::flow::Flow;
use crate::specialise::value::{Type, Value, Vector};
use crate::strings::{SPELLED_ZERO, UNKNOWN_STRING};

/// The whole numbers from zero up to this many count among the strings that can occur.
const SPELLED: i32 = 101;
/// What a table holds for a string that it does not cover.
const ABSENT: i32 = UNKNOWN_STRING;

pub const TABLE: Table =
    &[(".collation_key", "x", Split(collation_key)), (".affixed", "prefix x suffix", Split(affixed))];

/// The strings that `vector` may hold, with their codes.
fn candidates(this: &mut Evaluator, vector: &Vector) -> Flow<Vec<(i32, String)>> {
    let codes: Vec<i32> = if this.is_constant(vector) {
        this.known(vector)?.into_iter().filter_map(|cell| this.vars().as_int(cell)).collect()
    } else {
        let array = |input: Input| if let Input::Array(node) = input { Some(node) } else { None };
        for node in this.inputs().filter_map(array).collect::<Vec<Node>>() {
            this.importer().distinct_strings(node).iter().for_each(|text| this.note_original(text));
        }
        this.original_codes().chain(SPELLED_ZERO..SPELLED_ZERO + SPELLED).collect()
    };
    Ok(codes.into_iter().filter_map(|code| Some((code, this.strings().text(code)??))).collect())
}

/// Maps each string to the value that `pairs` has for its code, or to `ABSENT`. `NA` stays.
fn translate(this: &mut Codegen, vector: &Vector, ty: Type, pairs: &[(i32, i32)]) -> Flow<Vector> {
    let value_of = |code: i32| pairs.iter().find(|pair| pair.0 == code).map_or(ABSENT, |pair| pair.1);
    if this.is_constant(vector) {
        let codes: Vec<i32> = this.known(vector)?.into_iter().filter_map(|cell| this.vars().as_int(cell)).collect();
        let values =
            codes.into_iter().map(|code| this.ir().int(if code == NA_INTEGER { code } else { value_of(code) }));
        let values = values.collect();
        return Ok(this.items(ty, values));
    }
    let listed = pairs.iter().map(|pair| pair.0 + 1).max().unwrap_or(0).max(0);
    let codes = (SPELLED_ZERO..SPELLED_ZERO + SPELLED).chain(0..listed);
    let values: Vec<Var> = codes.map(value_of).chain([ABSENT]).map(|value| this.ir().int(value)).collect();
    let table = this.items(ty, values);
    this.map(vector, ty, &mut |this, code| {
        let mut place = this.ir().int(SPELLED + listed);
        for (first, count, start) in [(SPELLED_ZERO, SPELLED, 0), (0, listed, SPELLED)] {
            let (above, below) = (this.ir().exceeds(code, first - 1), this.ir().with(Op::Less, code, first + count));
            let (inside, shifted) = (this.ir().and(above, below), this.ir().with(Op::Add, code, start - first));
            place = this.ir().select(inside, shifted, place);
        }
        let (missing, value) = (this.is_na(code, Type::Character), this.cell(&table, place));
        Ok(this.na_if(missing, value, ty))
    })
}

/// Integers that sort as the strings do in the host's locale.
fn collation_key(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let vector = this.atomic(&call[0])?;
    let (codes, texts): (Vec<i32>, Vec<String>) = candidates(this, &vector)?.into_iter().unzip();
    let pairs: Vec<(i32, i32)> = codes.into_iter().zip(this.importer().collate(texts)).collect();
    let keys = translate(this, &vector, Type::Integer, &pairs)?;
    let absent = this.any_cell(&keys, &mut |this, key| Ok(this.ir().with(Op::Equal, key, ABSENT)))?;
    this.leave_if(absent, "it sorted text whose order was not known before it ran")?;
    Ok(keys.into())
}

/// As `paste0(prefix, x, suffix)`, for a constant prefix and suffix.
fn affixed(this: &mut Evaluator, call: &Invocation) -> Flow<Value> {
    let (prefix, vector, suffix) = (this.known_text(&call[0])?, this.atomic(&call[1])?, this.known_text(&call[2])?);
    let mut pairs = Vec::new();
    for (code, text) in candidates(this, &vector)? {
        pairs.push((code, this.derived_code(&format!("{prefix}{text}{suffix}"))));
    }
    Ok(translate(this, &vector, Type::Character, &pairs)?.into())
}
