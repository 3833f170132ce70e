//! A record's cells to a row's typed values.

use std::borrow::Cow;

use chrono::NaiveDateTime;

use super::currency_marks::{Mark, Unnamed};
use super::doubt::Doubt;
use super::layout::{Layout, Place, Test};
use super::problem::Problem;
use super::record::{Cell, CellKind, Record};
use super::typed::{blank, extracted, is_dash, is_null, marked_amount, moment, typed};
use crate::feed::{DoubtKind, FileSettings};
use crate::value::number::{Direction, NumberError};
use crate::{Amount, Column, ColumnRole, ColumnType, Feed, NO_CURRENCY, Value, quoted};

pub(super) struct RowReader<'a> {
    settings: &'a FileSettings,
    columns: Vec<ColumnReader<'a>>,
    currency_index: Option<usize>,
    amount_index: Option<usize>,
    date_index: Option<usize>,
    /// Empty. It spares each row an allocation.
    spare: Vec<Value<'static>>,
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
    /// The first lines whose amount had CR or DR, and had none.
    first_marked: Option<u64>,
    first_unmarked: Option<u64>,
    /// Of its last cell, if that was a time with a zone.
    instant: Option<NaiveDateTime>,
}

/// The amounts that the feed negates.
#[derive(Clone, Copy, Default)]
struct Outgoing {
    has_positive: bool,
    /// The first line with a minus, and the sum of all such amounts.
    negative: Option<(u64, Amount)>,
}

impl Outgoing {
    fn negate(&mut self, amount: Amount, line: u64) -> Amount {
        self.has_positive |= amount > Amount::ZERO;
        if amount < Amount::ZERO {
            let (_, sum) = self.negative.get_or_insert((line, Amount::ZERO));
            *sum = sum.plus(amount).unwrap_or(*sum);
        }
        amount.negated()
    }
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
            first_marked: None,
            first_unmarked: None,
            instant: None,
            repeats: matches!(column.kind, ColumnType::Date | ColumnType::Timestamp)
                || (column.kind == ColumnType::Text && column.role.is_some() && !column.is_key()),
        });
        Self {
            settings: &feed.file,
            columns: columns.collect(),
            currency_index: feed.position_of(ColumnRole::Currency),
            amount_index: feed.position_of(ColumnRole::Amount),
            date_index: feed.position_of(ColumnRole::Date),
            spare: Vec::new(),
        }
    }

    /// The row's values, or a problem for each bad one.
    pub fn read<'r>(&mut self, record: &'r Record, unnamed: &mut Unnamed) -> Result<Vec<Value<'r>>, Vec<Problem>>
    where
        'a: 'r,
    {
        let (mut values, mut problems) = (std::mem::take(&mut self.spare), Vec::new());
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

    pub fn recycle(&mut self, mut values: Vec<Value<'_>>) {
        values.clear();
        self.spare = values.into_iter().map(Value::into_owned).collect();
    }

    /// One negative debit is a reversal. If all are, the vendor may have begun to sign them.
    pub fn signed_debits(&self) -> impl Iterator<Item = Doubt> {
        self.columns.iter().filter(|reader| !reader.outgoing.has_positive).filter_map(|reader| {
        let (line, sum) = reader.outgoing.negative?;
        let message = format!(
            "Every {} that the feed takes as outgoing has a minus already, the first on line {line}. So {} counts as \
             incoming.",
            quoted(&reader.column.name), sum.magnitude());
        let otherwise = "If they are not reversals, remove `sign`, or set `debit_signed = true`.";
        Some(Doubt::new(DoubtKind::SignedDebits, line, message, otherwise))
    })
    }

    /// The time, in UTC, that the last row's date was taken from.
    pub fn instant(&self) -> Option<NaiveDateTime> {
        self.columns[self.date_index?].instant
    }

    /// One value of a row that is skipped or damaged, if that value can be read.
    pub fn glance<'r>(&self, index: Option<usize>, record: &'r Record) -> Option<Value<'r>>
    where
        'a: 'r,
    {
        let reader = &self.columns[index?];
        let mut fresh = ColumnReader {
            sign: reader.sign.clone(),
            last: None,
            repeats: false,
            first_marked: None,
            first_unmarked: None,
            ..*reader
        };
        fresh.read(record, self.settings, &mut Vec::new()).ok()
    }

    /// Likewise its currency and amount.
    pub fn money(&self, record: &Record) -> Option<(String, Amount)> {
        let Value::Decimal(amount) = self.glance(self.amount_index, record)? else { return None };
        let currency =
            self.glance(self.currency_index, record).map_or_else(|| NO_CURRENCY.to_owned(), |code| code.to_string());
        Some((currency, amount))
    }
}

impl<'a> ColumnReader<'a> {
    #[inline(always)]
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
                let mut side = |index: usize| match extracted(column, record.cell(index), settings)? {
                    cell if is_null(cell, settings) || is_dash(cell.text) => Ok(Amount::ZERO),
                    cell => marked_amount(column, cell, settings, marks).map(|(amount, _)| amount),
                };
                let (debited, credited) = (side(debit)?, side(credit)?);
                let net =
                    credited.plus(if debit_signed { debited } else { self.outgoing.negate(debited, record.line) });
                let net = net.map_err(|_| Problem::bad_value(record.cell(credit).text, NumberError::TooLong))?;
                return self.signed(net, record);
            }
        };
        let cell = extracted(column, cell, settings)?;
        if let Some((_, _, value)) =
            self.last.as_ref().filter(|(text, kind, _)| text == cell.text && *kind == cell.kind)
        {
            return Ok(value.clone().unwrap_or(Value::Text(Cow::Borrowed(cell.text))));
        }
        if is_null(cell, settings) {
            return blank(column);
        }
        if column.kind == ColumnType::Decimal {
            let (amount, is_marked) = marked_amount(column, cell, settings, marks)?;
            let amount = self
                .directed(amount, is_marked, settings, record.line)
                .map_err(|complaint| Problem::bad_value(cell.text, complaint))?;
            return self.signed(amount, record);
        }
        let value = match column.kind {
            ColumnType::Date => {
                let moment = moment(column, cell)?;
                self.instant = moment.instant();
                Value::Date(moment.date)
            }
            _ => typed(column, cell, settings)?,
        };
        if self.repeats {
            self.last = Some((
                cell.text.to_owned(),
                cell.kind,
                (value.as_text() != Some(cell.text)).then(|| value.clone().into_owned()),
            ));
        }
        Ok(value)
    }

    fn signed(&mut self, amount: Amount, record: &Record) -> Result<Value<'static>, Problem> {
        let Some(sign) = &self.sign else { return Ok(Value::Decimal(amount)) };
        if !sign.test.allows(sign.text(record)) {
            let complaint = format!(
                "in {} does not say whether {amount} is money in or out. Add it to the `is` of `sign` if it is out, \
                 or to `otherwise` if it is in",
                sign.test.from
            );
            return Err(Problem::bad_value(sign.text(record), complaint));
        }
        Ok(Value::Decimal(if sign.matches(record) { self.outgoing.negate(amount, record.line) } else { amount }))
    }

    /// Some banks mark only the credits, and some only the debits, so the feed must say what the others are.
    fn directed(
        &mut self,
        amount: Amount,
        is_marked: bool,
        settings: &FileSettings,
        line: u64,
    ) -> Result<Amount, String> {
        match settings.unmarked {
            _ if self.column.role != Some(ColumnRole::Amount) || amount == Amount::ZERO => return Ok(amount),
            Some(Direction::Debit) if !is_marked => return Ok(self.outgoing.negate(amount, line)),
            Some(_) => return Ok(amount),
            None => {}
        }
        let (own, other) = match is_marked {
            true => (&mut self.first_marked, self.first_unmarked),
            false => (&mut self.first_unmarked, self.first_marked),
        };
        let is_first = own.is_none();
        own.get_or_insert(line);
        other.filter(|_| is_first).map_or(Ok(amount), |other| {
            Err(format!(
                "and the amount on line {other} differ: only one of them says CR or DR. Set `unmarked` under [file] \
         to \"debit\" or \"credit\", for those that do not"
            ))
        })
    }
}

/// Whether a record has a date and an amount where the feed expects them.
pub(super) fn looks_like_data(feed: &Feed, layout: &Layout, record: &Record) -> bool {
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
