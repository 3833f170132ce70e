//! A record's cells to a row's typed values, whatever the rows before it were.

use std::borrow::Cow;

use chrono::NaiveDateTime;

use super::currency_marks::{Mark, Unnamed};
use super::notes::{Note, Notes};
use super::typed::{blank, extracted, is_dash, is_null, is_plain_text, marked_amount, moment, plain_amount, typed};
use crate::feed::FileSettings;
use crate::read::cut::layout::{Layout, Place, Test};
use crate::read::cut::record::{Cell, CellKind, Record};
use crate::read::problem::Problem;
use crate::value::number::{Direction, NumberError};
use crate::{Amount, Column, ColumnRole, ColumnType, Feed, NO_CURRENCY, Value};

#[derive(Clone)]
pub(in crate::read) struct RowReader<'a> {
    columns: Vec<ColumnReader<'a>>,
    /// One for each column.
    lasts: Vec<Last>,
    currency_index: Option<usize>,
    amount_index: Option<usize>,
    date_index: Option<usize>,
    has_minor_units: bool,
}

#[derive(Clone)]
struct ColumnReader<'a> {
    index: usize,
    column: &'a Column,
    settings: &'a FileSettings,
    place: Place,
    /// With the line from which each holds.
    stated: Vec<(u64, Cell<'a>)>,
    sign: Option<Test<'a>>,
    repeats: bool,
}

/// Dates, vendors, batches and currencies repeat from row to row, and are slow to check. This is the last such cell.
#[derive(Clone, Default)]
struct Last {
    text: String,
    /// `None` until there has been one.
    kind: Option<CellKind>,
    /// Unless that is its text.
    value: Option<Value<'static>>,
    /// If it was a time with a zone.
    instant: Option<NaiveDateTime>,
}

/// The values of several rows, one row after another. A bad one is null, and has a note.
#[derive(Default)]
pub(in crate::read) struct Typed<'r> {
    pub values: Vec<Value<'r>>,
    pub notes: Notes<'r>,
    /// Of one row, and the place of each one's column.
    marks: Vec<Mark<'r>>,
    marked_columns: Vec<usize>,
}

impl Typed<'_> {
    pub fn with_room_for(rows: usize, columns: usize) -> Self {
        Self { values: Vec::with_capacity(rows * columns), notes: Vec::with_capacity(rows), ..Self::default() }
    }
}

impl<'a> RowReader<'a> {
    pub fn new(feed: &'a Feed, layout: &Layout, stated: impl Fn(usize) -> Vec<(u64, Cell<'a>)>) -> Self {
        let columns = feed.columns.iter().enumerate().map(|(index, column)| ColumnReader {
            index,
            column,
            settings: &feed.file,
            place: layout.places[index],
            stated: stated(index),
            sign: column.sign.as_ref().map(|test| layout.data_test(test)),
            repeats: matches!(column.kind, ColumnType::Date | ColumnType::Timestamp)
                || (column.kind == ColumnType::Text && column.role.is_some() && !column.is_key()),
        });
        Self {
            columns: columns.collect(),
            lasts: vec![Last::default(); feed.columns.len()],
            currency_index: feed.position_of(ColumnRole::Currency),
            amount_index: feed.position_of(ColumnRole::Amount),
            date_index: feed.position_of(ColumnRole::Date),
            has_minor_units: feed.columns.iter().any(|column| column.is_in_minor_units),
        }
    }

    /// Adds the row to `typed`.
    pub fn read<'r>(&mut self, record: &'r Record, typed: &mut Typed<'r>)
    where
        'a: 'r,
    {
        let first = typed.values.len();
        for (reader, last) in self.columns.iter().zip(&mut self.lasts) {
            if let Err(problem) = reader.read(record, last, typed) {
                typed.values.push(Value::Null);
                typed.notes.push((reader.index, Note::Problem(problem)));
            }
            if !typed.marks.is_empty() {
                typed.marked_columns.resize(typed.marks.len(), reader.index);
            }
        }
        if self.has_minor_units {
            self.scale_by_currency(&mut typed.values[first..]);
        }
        if typed.marks.is_empty() {
            return;
        }
        for (mark, column) in typed.marks.drain(..).zip(typed.marked_columns.drain(..)) {
            let verdict = match self.currency_index {
                Some(index) => typed.values[first + index].as_text().map_or(Ok(()), |code| mark.check_against(code)),
                None if Some(column) == self.amount_index => {
                    typed.notes.push((column, Note::Mark(mark)));
                    continue;
                }
                None => Unnamed::default().admit(&mark),
            };
            typed.notes.extend(verdict.err().map(|problem| (column, Note::Problem(problem.into()))));
        }
    }

    fn scale_by_currency(&self, row: &mut [Value<'_>]) {
        let code = self.currency_index.map(|index| row[index].to_string()).unwrap_or_default();
        for (reader, value) in self.columns.iter().zip(row) {
            if let Value::Decimal(figure) = value {
                *figure = reader.column.in_currency(*figure, &code);
            }
        }
    }

    /// The time, in UTC, that the last row's date was taken from.
    pub fn instant(&self) -> Option<NaiveDateTime> {
        self.lasts[self.date_index?].instant
    }

    /// One value of a row that is skipped or damaged, if that value can be read.
    pub fn glance<'r>(&self, index: Option<usize>, record: &'r Record) -> Option<Value<'r>>
    where
        'a: 'r,
    {
        let mut typed = Typed::default();
        self.columns[index?].read(record, &mut Last::default(), &mut typed).ok()?;
        typed.values.pop()
    }

    /// Likewise its currency and amount.
    pub fn money(&self, record: &Record) -> Option<(String, Amount)> {
        let Value::Decimal(amount) = self.glance(self.amount_index, record)? else { return None };
        let currency =
            self.glance(self.currency_index, record).map_or_else(|| NO_CURRENCY.to_owned(), |code| code.to_string());
        let amount = self.columns[self.amount_index?].column.in_currency(amount, &currency);
        Some((currency, amount))
    }
}

impl<'a> ColumnReader<'a> {
    /// Each branch adds its value itself: moving one through a `Result` stalls the processor.
    #[inline(always)]
    fn read<'r>(&self, record: &'r Record, last: &mut Last, row: &mut Typed<'r>) -> Result<(), Box<Problem>>
    where
        'a: 'r,
    {
        let column = self.column;
        let settings = self.settings;
        let cell = match self.place {
            Place::Absent => {
                row.values.push(Value::Null);
                return Ok(());
            }
            Place::Elsewhere => {
                let section = self.stated.partition_point(|(line, _)| *line <= record.line).saturating_sub(1);
                self.stated.get(section).map_or(Cell::text(""), |(_, cell)| *cell)
            }
            Place::Cell(index) => record.cell(index),
            Place::DebitCredit { debit, credit, debit_signed } => {
                let net = self.net([debit, credit].map(|index| record.cell(index)), debit_signed, row)?;
                return self.add_signed(net, record, row);
            }
        };
        let cell = if column.extract.is_some() { extracted(column, cell, settings)? } else { cell };
        if last.kind == Some(cell.kind) && last.text == cell.text {
            match &last.value {
                None => row.values.push(Value::Text(Cow::Borrowed(cell.text))),
                Some(Value::Date(date)) => row.values.push(Value::Date(*date)),
                Some(value) => row.values.push(value.clone()),
            }
        } else if is_null(cell, settings) {
            row.values.push(blank(column)?);
        } else if column.kind == ColumnType::Decimal {
            let (amount, is_marked) = match plain_amount(column, cell, settings) {
                Some(amount) => (amount, false),
                None if is_dash(cell.text) => {
                    row.values.push(if column.may_be_blank() { Value::Null } else { Value::Decimal(Amount::ZERO) });
                    return Ok(());
                }
                None => marked_amount(column, cell, settings, &mut row.marks)?,
            };
            let amount = match settings.unmarked {
                _ if column.role != Some(ColumnRole::Amount) || amount == Amount::ZERO => amount,
                Some(Direction::Debit) if !is_marked => self.negated(amount, row),
                Some(_) => amount,
                None => {
                    row.notes.push((self.index, Note::Direction(cell.text, is_marked)));
                    amount
                }
            };
            self.add_signed(amount, record, row)?;
        } else if column.kind != ColumnType::Text && is_dash(cell.text) {
            row.values.push(blank(column)?);
        } else if self.repeats {
            if self.is_utc_day(cell) {
                row.notes.push((self.index, Note::UtcDay));
            }
            row.values.push(self.remembered(cell, last)?);
        } else if is_plain_text(column, cell) {
            row.values.push(Value::Text(Cow::Borrowed(cell.text)));
        } else {
            row.values.push(typed(column, cell, settings)?);
        }
        Ok(())
    }

    /// Parquet keeps every instant in UTC, whatever zone it was written in. Midnight stands for a plain day.
    fn is_utc_day(&self, cell: Cell<'_>) -> bool {
        let Column { role, kind, timezone, .. } = self.column;
        let is_instant = cell.kind == CellKind::Date && cell.text.ends_with('Z') && !cell.text.ends_with(" 00:00:00Z");
        is_instant && role.is_some() && *kind == ColumnType::Date && timezone.is_none()
    }

    #[inline(never)]
    fn remembered<'r>(&self, cell: Cell<'r>, last: &mut Last) -> Result<Value<'r>, Problem> {
        let value = if self.column.kind == ColumnType::Date {
            let moment = moment(self.column, cell)?;
            last.instant = moment.instant();
            Value::Date(moment.day_in(self.column.timezone))
        } else {
            typed(self.column, cell, self.settings)?
        };
        cell.text.clone_into(&mut last.text);
        last.kind = Some(cell.kind);
        last.value = (value.as_text() != Some(cell.text)).then(|| value.clone().into_owned());
        Ok(value)
    }

    #[inline(never)]
    fn net<'r>(
        &self,
        [debit, credit]: [Cell<'r>; 2],
        debit_signed: bool,
        row: &mut Typed<'r>,
    ) -> Result<Amount, Problem> {
        let mut side = |cell: Cell<'r>| match extracted(self.column, cell, self.settings)? {
            cell if is_null(cell, self.settings) || is_dash(cell.text) => Ok(Amount::ZERO),
            cell => marked_amount(self.column, cell, self.settings, &mut row.marks).map(|(amount, _)| amount),
        };
        let debited = side(debit)?;
        let credited = side(credit)?;
        let net = credited.plus(if debit_signed { debited } else { self.negated(debited, row) });
        net.map_err(|_| Problem::bad_value(credit.text, NumberError::TooLong))
    }

    #[inline(always)]
    fn add_signed(&self, mut amount: Amount, record: &Record, row: &mut Typed<'_>) -> Result<(), Box<Problem>> {
        if let Some(sign) = &self.sign {
            if !sign.test.allows(sign.text(record)) {
                let complaint = format!(
                    "in {} does not say whether {amount} is money in or out. Add it to the `is` of `sign` if it is \
                     out, or to `otherwise` if it is in",
                    sign.test.from
                );
                return Err(Problem::bad_value(sign.text(record), complaint).into());
            }
            if sign.matches(record) {
                amount = self.negated(amount, row);
            }
        }
        row.values.push(Value::Decimal(amount));
        Ok(())
    }

    fn negated(&self, amount: Amount, row: &mut Typed<'_>) -> Amount {
        row.notes.push((self.index, Note::Negated(amount)));
        amount.negated()
    }
}

/// Whether a record has a date and an amount where the feed expects them.
pub(in crate::read) fn looks_like_data(feed: &Feed, layout: &Layout, record: &Record) -> bool {
    let fits = |role: ColumnRole| {
        let Some(position) = feed.position_of(role) else { return false };
        let column = &feed.columns[position];
        let reads = |index: usize| {
            extracted(column, record.cell(index), &feed.file).and_then(|cell| typed(column, cell, &feed.file)).is_ok()
        };
        match layout.places[position] {
            Place::Cell(index) => reads(index),
            Place::DebitCredit { debit, credit, .. } => reads(debit) || reads(credit),
            Place::Absent | Place::Elsewhere => true,
        }
    };
    fits(ColumnRole::Date) && fits(ColumnRole::Amount)
}
