//! Finds which field of a kernel's rows holds each column of a table, so that columns move whole or not at all.

use gpuapply_compiler::{Leaf, ResultField, ResultLayout};

use crate::job::{JobError, Object, Session, Values};
use crate::lending::Lent;
use crate::readback::{FinishedLaunch, Rows};
use crate::reading::Reading;
use crate::table::{Source, Table};

/// A row with zero in every field, which has the names, types and attributes of any other if all are laid out alike.
pub fn blank_row(Reading { plan, decoder, .. }: &Reading) -> Option<Object> {
    let ResultLayout::Rows { integers, reals, .. } = plan.result else { return None };
    let zeros = Rows { count: 1, integers: vec![0; integers], reals: vec![0.0; reals], ..Rows::default() };
    decoder.row(&plan.result, &zeros, 0, &|code| decoder.strings.text(code))
}

/// The column for each of the `fields`, if each is the numbers of exactly one.
pub fn lent_columns(fields: &[ResultField], reading: &Reading) -> Option<Vec<Lent>> {
    let ResultLayout::Rows { form, .. } = &reading.plan.result else { return None };
    let (leaves, model) = (form.flat_leaves()?, blank_row(reading)?);
    let lent = |(at, &field): (usize, &ResultField)| {
        let mut columns = (0..leaves.len()).filter(|&column| *leaves[column] == Leaf::Field(at));
        let column = columns.next().filter(|_| columns.next().is_none())?;
        vector_of(&model, column).dense_kind().map(|_| Lent::column(column, field))
    };
    fields.iter().enumerate().map(lent).collect()
}

/// The vector of a row that holds its cell in this column.
fn vector_of(row: &Object, column: usize) -> &Object {
    if let Values::List(items) = &row.values { &items[column] } else { row }
}

/// Downloads whole columns, if all the launch's rows are laid out alike and fit the table. Says whether they are.
pub fn take_columns<I: Iterator<Item = (usize, usize)>>(
    table: &mut Table,
    finished: &FinishedLaunch,
    kept: &dyn Fn() -> I,
    reading @ Reading { elements, plan, decoder, .. }: &Reading,
    session: &mut dyn Session,
) -> Result<bool, JobError> {
    let ResultLayout::Rows { form, fields, .. } = &plan.result else { return Ok(false) };
    let leaves = form.flat_leaves().filter(|_| elements.are_consecutive());
    let Some((leaves, (row, _))) = leaves.zip(kept().next()) else { return Ok(false) };
    let (count, text) = (finished.items.len(), &|code| decoder.strings.text(code));
    let model = if finished.is_in_place {
        blank_row(reading)
    } else {
        decoder.row(&plan.result, &Rows::one_of(finished, row)?, 0, text)
    };
    let Some(model) = model else { return Ok(false) };
    let mut sources = Vec::new();
    for (at, leaf) in leaves.into_iter().enumerate() {
        let field = if let Leaf::Field(field) = *leaf { Some(fields[field]) } else { None };
        sources.push(match (field, &vector_of(&model, at).values) {
            (None, _) => Source::Same,
            _ if finished.is_in_place => Source::InPlace,
            (Some(ResultField::Int { column }), Values::Character(_)) => {
                let (mut codes, mut texts) = (vec![0; count], vec![None; count]);
                finished.rows[0].read_integers(column * count, &mut codes)?;
                if kept().try_for_each(|(row, _)| text(codes[row]).map(|own| texts[row] = own)).is_none() {
                    return Ok(false);
                }
                Source::Texts(texts)
            }
            (Some(ResultField::Int { column } | ResultField::Real { column, .. }), _) => {
                Source::Numbers(column * count)
            }
            _ => return Ok(false),
        });
    }
    let first = elements.at(finished.items.start);
    Ok(table.put_all(first..first + count, &model, sources.into_iter(), &finished.rows, session)?)
}
