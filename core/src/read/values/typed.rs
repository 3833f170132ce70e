//! One cell to one value.

use std::borrow::Cow;

use super::currency_marks::Mark;
use crate::feed::FileSettings;
use crate::read::cut::record::{Cell, CellKind};
use crate::read::problem::Problem;
use crate::value::number::{DecimalMark, Number, NumberError};
use crate::value::{currency, date, is_printable_ascii, number};
use crate::{Amount, Column, ColumnRole, ColumnType, Value, canonical_text, limits};

pub(in crate::read) fn extracted<'r>(
    column: &Column,
    cell: Cell<'r>,
    settings: &FileSettings,
) -> Result<Cell<'r>, Problem> {
    // A workbook's date was never the text that the pattern was written for.
    let is_whole = || is_null(cell, settings) || (cell.kind == CellKind::Date && column.kind != ColumnType::Text);
    let Some(pattern) = column.extract.as_ref().filter(|_| !is_whole()) else { return Ok(cell) };
    let unmatched =
        || Problem::bad_value(cell.text, format!("does not match `extract` ({pattern}). Correct it, or that pattern"));
    let found = pattern.captures(cell.text).ok_or_else(unmatched)?;
    let text = found.get(usize::from(pattern.captures_len() > 1)).map_or("", |part| part.as_str().trim());
    Ok(Cell { text, ..cell })
}

#[inline]
pub(in crate::read) fn is_null(cell: Cell<'_>, settings: &FileSettings) -> bool {
    cell.text.is_empty() || (cell.kind != CellKind::Escaped && settings.null.iter().any(|null| null == cell.text))
}

/// Accounting formats show zero as `-` or `$ -`, and marketplaces show nothing as `--`.
pub(crate) fn is_dash(text: &str) -> bool {
    matches!(text.trim_matches(['$', '€', '£', ' ', '\u{a0}']), "-" | "--" | "–" | "—" | "−")
}

pub(in crate::read) fn blank(column: &Column) -> Result<Value<'static>, Problem> {
    if column.may_be_blank() {
        return Ok(Value::Null);
    }
    let complaint = "is blank, and this column needs a value. Fill it in, or if this row is not data, such as a \
                     totals row, leave it out with `skip` under [file] or check it with [[controls]]";
    Err(Problem::bad_value("", complaint))
}

/// The short way for text: `typed` would leave such a cell as it is.
#[inline(always)]
pub(in crate::read) fn is_plain_text(column: &Column, cell: Cell<'_>) -> bool {
    let is_free = column.role.is_none() || (column.is_key() && memchr::memchr(b'+', cell.text.as_bytes()).is_none());
    column.kind == ColumnType::Text && cell.kind == CellKind::Text && is_free && is_printable_ascii(cell.text)
}

/// The short way for amounts: `marked_amount` would give the same.
#[inline(always)]
pub(in crate::read) fn plain_amount(column: &Column, cell: Cell<'_>, settings: &FileSettings) -> Option<Amount> {
    if cell.kind != CellKind::Text {
        return None;
    }
    number::plain(cell.text, settings.decimal_mark)?.amount(column.implied_decimals).ok()
}

/// One cell that is not null, in its column's type.
#[inline]
pub(in crate::read) fn typed<'r>(
    column: &Column,
    cell: Cell<'r>,
    settings: &FileSettings,
) -> Result<Value<'r>, Problem> {
    check_intact(cell)?;
    let bad = |complaint: &dyn std::fmt::Display| Problem::bad_value(cell.text, complaint);

    match column.kind {
        ColumnType::Text => text(column, cell.text),
        ColumnType::Decimal => {
            marked_amount(column, cell, settings, &mut Vec::new()).map(|(amount, _)| Value::Decimal(amount))
        }
        ColumnType::Integer => number(cell, settings)?.integer().map(Value::Integer).map_err(|error| bad(&error)),
        ColumnType::Date => moment(column, cell).map(|moment| Value::Date(moment.day_in(column.timezone))),
        ColumnType::Timestamp => moment(column, cell)?.timestamp().map_err(|error| bad(&error)),
    }
}

pub(in crate::read) fn moment(column: &Column, cell: Cell<'_>) -> Result<date::Moment, Problem> {
    check_intact(cell)?;
    let formats = if cell.kind == CellKind::Date { &[][..] } else { &column.formats };
    date::parse(&canonical_text(cell.text), formats).map_err(|error| Problem::bad_value(cell.text, error))
}

#[inline]
fn check_intact(cell: Cell<'_>) -> Result<(), Problem> {
    let complaint = match cell.kind {
        CellKind::Error if cell.text == "#NOT CALCULATED" => {
            "is a formula that was saved without its result. Open the file in a spreadsheet and save it again, or \
             export values"
        }
        CellKind::Error => "is a spreadsheet error. Mend the formula and save the file again",
        CellKind::RoundedNumber => {
            "is a number of more than 15 digits, and a spreadsheet keeps only 15. Send the original file, or format \
             the column as text before filling it"
        }
        _ => return Ok(()),
    };
    Err(Problem::bad_value(cell.text, complaint))
}

#[inline]
fn text<'r>(column: &Column, written: &'r str) -> Result<Value<'r>, Problem> {
    let text = canonical_text(written);
    match column.role {
        Some(ColumnRole::Currency) if !currency::is_code(&text) => {
            Err(Problem::bad_value(written, "is not a currency code. Write three letters, such as USD"))
        }
        Some(ColumnRole::Currency) if text.bytes().any(|byte| byte.is_ascii_lowercase()) => {
            Ok(Value::Text(Cow::Owned(text.to_ascii_uppercase())))
        }
        Some(ColumnRole::Vendor | ColumnRole::Batch) if text.len() > limits::SLOT_TEXT_BYTES => {
            let complaint = format!("is longer than {} bytes. Check the column's `from`", limits::SLOT_TEXT_BYTES);
            Err(Problem::bad_value(written, complaint))
        }
        // An id that a spreadsheet has rounded would put a retry in a slot of its own.
        Some(_) if text.contains("E+") && number::is_scientific(&text) => {
            Err(Problem::bad_value(written, NumberError::Scientific))
        }
        Some(ColumnRole::Vendor | ColumnRole::Batch) if number::is_respelled_id(&text) => {
            let complaint = "looks like an id that a spreadsheet has formatted as a number, and would count beside \
                             the real one. Send the original file, or format the column as text";
            Err(Problem::bad_value(written, complaint))
        }
        _ => Ok(Value::Text(text)),
    }
}

pub(in crate::read) fn number<'r>(cell: Cell<'r>, settings: &FileSettings) -> Result<Number<'r>, Problem> {
    check_intact(if cell.text.starts_with('#') { Cell { kind: CellKind::Error, ..cell } } else { cell })?;
    let lost = match cell.kind {
        CellKind::CoarseNumber => {
            Some("is a FLOAT, which at this size has lost its cents. Write the column as DECIMAL or DOUBLE")
        }
        CellKind::CutShort => {
            Some("is cut short by the end of its line. Send the whole file again, or check the column's `at`")
        }
        _ => None,
    };
    lost.map_or(Ok(()), |complaint| Err(Problem::bad_value(cell.text, complaint)))?;
    let mark = if cell.kind == CellKind::Number { Some(DecimalMark::Point) } else { settings.decimal_mark };
    number::parse(cell.text, mark).map_err(|error| Problem::bad_value(cell.text, error))
}

/// With whether it says CR or DR.
pub(in crate::read) fn marked_amount<'r>(
    column: &Column,
    cell: Cell<'r>,
    settings: &FileSettings,
    marks: &mut Vec<Mark<'r>>,
) -> Result<(Amount, bool), Problem> {
    let number = number(cell, settings)?;
    if number.direction.is_some() && column.has_own_sign() {
        return Err(Problem::bad_value(
            cell.text,
            "says CR or DR, and the feed gives its sign too. Remove `sign` or `debit`, or cut the letters off with \
             `extract`",
        ));
    }
    marks.extend(number.marks.iter().flatten().map(|mark| Mark { mark, cell: cell.text }));
    let amount = number.amount(column.implied_decimals).map_err(|error| Problem::bad_value(cell.text, error))?;
    Ok((amount, number.direction.is_some()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Feed;

    const FEED: &str = r#"name = "short_ways"
        columns = [{ name = "day", role = "date" }, { name = "amount", role = "amount" }, { name = "note" },
                   { name = "id", role = "key" }, { name = "vendor", role = "vendor" },
                   { name = "cents", type = "decimal", implied_decimals = 2 }]"#;

    proptest! {
            #[test]
            fn the_short_ways_lead_where_the_long_ones_do(text in "-?[0-9]{0,18}[.,][0-9]{2}(E\\+15|\u{a0}x|CR)?|[ -~]{1,20}") {
                let feed = Feed::parse(FEED).unwrap();
    let cell = Cell::text(&text);
                for column in &feed.columns {
                    let long = typed(column, cell, &feed.file);
                    if is_plain_text(column, cell) {
                        prop_assert_eq!(long, Ok(Value::Text(cell.text.into())));
                    } else if column.kind == ColumnType::Decimal && let Some(amount) = plain_amount(column, cell, &feed.file) {
                        prop_assert_eq!(long, Ok(Value::Decimal(amount)));
                    }
                }
            }
        }
}
