//! A record's cells to a row's typed values.

use std::borrow::Cow;

use super::layout::{Layout, Place, Test};
use super::problem::Problem;
use super::record::{Cell, CellKind, Record};
use crate::feed::FileSettings;
use crate::value::number::{DecimalMark, Number, NumberError};
use crate::value::{currency, date, number};
use crate::{Amount, Column, ColumnRole, ColumnType, Feed, Value, canonical_text, limits, quoted};

pub(super) struct RowReader<'a> {
    settings: &'a FileSettings,
    columns: Vec<ColumnReader<'a>>,
    currency_index: Option<usize>,
}

struct ColumnReader<'a> {
    column: &'a Column,
    place: Place,
    stated: Cell<'a>,
    sign: Option<Test<'a>>,
    /// Dates, vendors, batches and currencies repeat from row to row, and are slow to check.
    /// This is the last such cell, and its value unless that is its text.
    last: Option<(String, CellKind, Option<Value<'static>>)>,
    repeats: bool,
    outgoing: Outgoing,
}

/// Which signs the amounts had that the feed negates.
#[derive(Default)]
struct Outgoing {
    positive: bool,
    negative: bool,
}

impl Outgoing {
    fn negate(&mut self, amount: Amount) -> Amount {
        self.positive |= amount > Amount::ZERO;
        self.negative |= amount < Amount::ZERO;
        amount.negated()
    }
}

/// The currency symbols seen so far in a file whose feed has no currency.
#[derive(Default)]
pub(super) struct Unnamed {
    last_mark: String,
    possible: Option<Vec<&'static str>>,
}

/// A currency symbol or code, and the cell that it stood in.
struct Mark<'r> {
    mark: &'r str,
    cell: &'r str,
}

impl<'a> RowReader<'a> {
    pub fn new(feed: &'a Feed, layout: &Layout, stated: impl Fn(usize) -> Cell<'a>) -> Self {
        let columns = feed.columns.iter().enumerate().map(|(index, column)| ColumnReader {
            column,
            place: layout.places[index],
            stated: stated(index),
            sign: column.sign.as_ref().map(|test| layout.data_test(test)),
            last: None,
            outgoing: Outgoing::default(),
            repeats: matches!(column.kind, ColumnType::Date | ColumnType::Timestamp)
                || (column.kind == ColumnType::Text && column.role.is_some() && !column.is_key()),
        });
        Self {
            settings: &feed.file,
            columns: columns.collect(),
            currency_index: feed.position_of(ColumnRole::Currency),
        }
    }

    /// The row's values, or a problem for each bad one.
    pub fn read<'r>(&mut self, record: &'r Record, unnamed: &mut Unnamed) -> Result<Vec<Value<'r>>, Vec<Problem>>
    where
        'a: 'r,
    {
        let (mut values, mut problems) = (Vec::with_capacity(self.columns.len()), Vec::new());
        let (mut marks, mut marked_columns) = (Vec::new(), Vec::new());
        for reader in &mut self.columns {
            values.push(reader.read(record, self.settings, &mut marks).unwrap_or_else(|problem| {
                problems.push(problem.in_column(&reader.column.name));
                Value::Null
            }));
            marked_columns.resize(marks.len(), reader.column);
        }
        for (mark, column) in marks.iter().zip(marked_columns) {
            let verdict = match self.currency_index {
                Some(index) => values[index].as_text().map_or(Ok(()), |code| mark.check_against(code)),
                None if column.role == Some(ColumnRole::Amount) => unnamed.admit(mark),
                None => Unnamed::default().admit(mark),
            };
            problems.extend(verdict.err().map(|problem| problem.in_column(&column.name)));
        }
        if problems.is_empty() { Ok(values) } else { Err(problems) }
    }

    /// One negative debit is a reversal. If all are, the vendor may have begun to sign them.
    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.columns.iter().filter(|reader| reader.outgoing.negative && !reader.outgoing.positive).map(|reader| {
            format!(
                "Every {} that the feed takes as outgoing has a minus already, and so counts as incoming. \
                 Unless they are reversals, remove `sign` or set `debit_signed = true`.",
                quoted(&reader.column.name)
            )
        })
    }
}

impl<'a> ColumnReader<'a> {
    fn read<'r>(
        &mut self,
        record: &'r Record,
        settings: &FileSettings,
        marks: &mut Vec<Mark<'r>>,
    ) -> Result<Value<'r>, Problem>
    where
        'a: 'r,
    {
        let column = self.column;
        let cell = match self.place {
            Place::Absent => return Ok(Value::Null),
            Place::Elsewhere => self.stated,
            Place::Cell(index) => record.cell(index),
            Place::DebitCredit { debit, credit, debit_signed } => {
                let mut side = |index: usize| match record.cell(index) {
                    cell if is_null(cell, settings) || is_dash(cell.text) => Ok(Amount::ZERO),
                    cell => marked_amount(column, cell, settings, marks),
                };
                let (debited, credited) = (side(debit)?, side(credit)?);
                let net = credited.plus(if debit_signed { debited } else { self.outgoing.negate(debited) });
                let net = net.map_err(|_| Problem::bad_value(record.cell(credit).text, NumberError::TooLong))?;
                return Ok(self.signed(net, record));
            }
        };
        if let Some((_, _, value)) =
            self.last.as_ref().filter(|(text, kind, _)| text == cell.text && *kind == cell.kind)
        {
            return Ok(value.clone().unwrap_or(Value::Text(Cow::Borrowed(cell.text))));
        }
        if is_null(cell, settings) {
            return blank(column);
        }
        if column.kind == ColumnType::Decimal {
            return Ok(self.signed(marked_amount(column, cell, settings, marks)?, record));
        }
        let value = typed(column, cell, settings)?;
        if self.repeats {
            self.last = Some((
                cell.text.to_owned(),
                cell.kind,
                (value.as_text() != Some(cell.text)).then(|| value.clone().into_owned()),
            ));
        }
        Ok(value)
    }

    fn signed(&mut self, amount: Amount, record: &Record) -> Value<'static> {
        let is_outgoing = self.sign.is_some_and(|test| test.matches(record));
        Value::Decimal(if is_outgoing { self.outgoing.negate(amount) } else { amount })
    }
}

pub(super) fn is_null(cell: Cell<'_>, settings: &FileSettings) -> bool {
    cell.text.is_empty() || (cell.kind != CellKind::Escaped && settings.null.iter().any(|null| null == cell.text))
}

/// Accounting formats show zero as `-` or `$ -`.
fn is_dash(text: &str) -> bool {
    matches!(text.trim_matches(['$', '€', '£', ' ', '\u{a0}']), "-" | "–" | "—" | "−")
}

pub(super) fn blank(column: &Column) -> Result<Value<'static>, Problem> {
    if column.may_be_blank() {
        return Ok(Value::Null);
    }
    let complaint = "is blank, and this column needs a value. Fill it in, or if this row is not data, such as a \
                     totals row, leave it out with `skip` under [file] or check it with [[controls]]";
    Err(Problem::bad_value("", complaint))
}

/// One cell that is not null, in its column's type.
pub(super) fn typed<'r>(column: &Column, cell: Cell<'r>, settings: &FileSettings) -> Result<Value<'r>, Problem> {
    check_intact(cell)?;
    let bad = |complaint: &dyn std::fmt::Display| Problem::bad_value(cell.text, complaint);
    let formats = if cell.kind == CellKind::Date { &[][..] } else { &column.formats };
    let moment = || date::parse(&canonical_text(cell.text), formats);
    match column.kind {
        ColumnType::Text => text(column, cell.text),
        ColumnType::Decimal => marked_amount(column, cell, settings, &mut Vec::new()).map(Value::Decimal),
        ColumnType::Integer => number(cell, settings)?.integer().map(Value::Integer).map_err(|error| bad(&error)),
        ColumnType::Date => moment().map(|moment| Value::Date(moment.date)).map_err(|error| bad(&error)),
        ColumnType::Timestamp => moment().and_then(date::Moment::timestamp).map_err(|error| bad(&error)),
    }
}

fn check_intact(cell: Cell<'_>) -> Result<(), Problem> {
    let complaint = match cell.kind {
        CellKind::Error => "is a spreadsheet error. Mend the formula and save the file again",
        CellKind::RoundedNumber => {
            "is a number of more than 15 digits, and a spreadsheet keeps only 15. Send the original file, \
             or format the column as text before filling it"
        }
        _ => return Ok(()),
    };
    Err(Problem::bad_value(cell.text, complaint))
}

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

pub(super) fn number<'r>(cell: Cell<'r>, settings: &FileSettings) -> Result<Number<'r>, Problem> {
    check_intact(if cell.text.starts_with('#') { Cell { kind: CellKind::Error, ..cell } } else { cell })?;
    let mark = if cell.kind == CellKind::Number { Some(DecimalMark::Point) } else { settings.decimal_mark };
    number::parse(cell.text, mark).map_err(|error| Problem::bad_value(cell.text, error))
}

fn marked_amount<'r>(
    column: &Column,
    cell: Cell<'r>,
    settings: &FileSettings,
    marks: &mut Vec<Mark<'r>>,
) -> Result<Amount, Problem> {
    let number = number(cell, settings)?;
    marks.extend(number.marks.iter().flatten().map(|mark| Mark { mark, cell: cell.text }));
    number.amount(column.implied_decimals).map_err(|error| Problem::bad_value(cell.text, error))
}

impl Mark<'_> {
    fn check_against(&self, code: &str) -> Result<(), Problem> {
        if currency::can_mean(self.mark, code) {
            return Ok(());
        }
        self.meanings()?;
        let complaint =
            format!("is marked {}, but the row's currency is {code}. Correct one of them", quoted(self.mark));
        Err(Problem::bad_value(self.cell, complaint))
    }

    fn meanings(&self) -> Result<Vec<&'static str>, Problem> {
        let meanings = currency::meanings(self.mark);
        if meanings.is_empty() {
            let complaint = format!(
                "is not a number: {} is no currency. Remove it; a debit or credit marker needs a column of its own \
                 and the setting `sign`",
                quoted(self.mark)
            );
            return Err(Problem::bad_value(self.cell, complaint));
        }
        Ok(meanings)
    }
}

impl Unnamed {
    /// Without a currency column all amounts are summed, so they must be able to share one currency.
    fn admit(&mut self, mark: &Mark<'_>) -> Result<(), Problem> {
        if mark.mark == self.last_mark {
            return Ok(());
        }
        let mut meanings = mark.meanings()?;
        meanings.retain(|code| self.possible.as_ref().is_none_or(|possible| possible.contains(code)));
        if meanings.is_empty() {
            let complaint = format!(
                "is marked {}, but earlier rows are marked {}, and currencies are never summed. \
                 Give the feed a column with role = \"currency\"",
                quoted(mark.mark),
                quoted(&self.last_mark)
            );
            return Err(Problem::bad_value(mark.cell, complaint));
        }
        *self = Self { last_mark: mark.mark.to_owned(), possible: Some(meanings) };
        Ok(())
    }
}

/// Whether a record has a date and an amount where the feed expects them.
pub(super) fn looks_like_data(feed: &Feed, layout: &Layout, record: &Record) -> bool {
    let fits = |role: ColumnRole| {
        let Some(position) = feed.position_of(role) else { return false };
        let reads = |index: usize| typed(&feed.columns[position], record.cell(index), &feed.file).is_ok();
        match layout.places[position] {
            Place::Cell(index) => reads(index),
            Place::DebitCredit { debit, credit, .. } => reads(debit) || reads(credit),
            Place::Absent | Place::Elsewhere => true,
        }
    };
    fits(ColumnRole::Date) && fits(ColumnRole::Amount)
}
