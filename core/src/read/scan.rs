//! One pass over an arrival: every record is data, explained by the feed, or a problem.

use std::collections::BTreeSet;
use std::io;
use std::ops::RangeInclusive;

use chrono::{NaiveDate, NaiveDateTime};

use super::balances::{Ended, StatedBalance};
use super::cells::{RowReader, looks_like_data};
use super::container::{Part, Parts};
use super::controls::{Check, Tally};
use super::currency_marks::Unnamed;
use super::doubt::Doubt;
use super::header::{self, Located};
use super::layout::{Place, RowFilter};
use super::markers::{MarkerColumn, MarkerWatch};
use super::problem::{Halt, Problem, Problems};
use super::record::{Aside, Page, Record};
use super::row_shape::RowShape;
use super::skipped::Skipped;
use super::stated::{self, Stated};
use super::totals_row::TotalsWatch;
use crate::{Amount, ColumnRole, Feed, NO_CURRENCY, Reason, Value, limits, listed};
use crate::{Balances, quoted};

/// Where a row stands: its part, counted from 0, and its line.
pub type At = (usize, u64);

/// One data row, with the values that its roles point at.
#[derive(Debug)]
pub struct Row<'a> {
    /// Counted from 0.
    pub part: usize,
    pub line: u64,
    /// In the feed's order.
    pub values: &'a [Value<'a>],
    pub vendor: &'a str,
    /// That of its slot.
    pub date: NaiveDate,
    /// In a statement, its booking date.
    pub own_date: NaiveDate,
    pub batch: Option<&'a str>,
    pub currency: &'a str,
    pub amount: Amount,
    /// The time, in UTC, that its date was taken from.
    pub instant: Option<NaiveDateTime>,
}

/// What a file had besides its rows.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The first part's.
    pub headers: Vec<String>,
    /// Left out by `keep` and `skip`.
    pub skipped_rows: u64,
    pub skipped: Skipped,
    pub notices: Vec<String>,
    /// Rows that people had left out of earlier files.
    pub omitted: Vec<At>,
    /// Those that need no history.
    pub doubts: Vec<Doubt>,
    pub markers: Vec<MarkerColumn>,
    /// The parts and lines of rows whose words suggest a total.
    pub(super) labelled_sums: Vec<(usize, u64)>,
    pub(super) has_stated_total: bool,
    pub(super) stated_balances: Vec<StatedBalance>,
    pub(super) statements: Vec<Ended>,
    /// Of a file without rows.
    pub idle_balances: Option<Balances>,
    /// The vendors and dates of rows that have a problem, as far as those can be read.
    pub(super) damaged_days: BTreeSet<(String, NaiveDate)>,
    pub(super) is_read_to_its_end: bool,
}

/// A stored file's markers, whatever today's feed would refuse it for.
pub fn markers(feed: &Feed, parts: &Parts) -> io::Result<Vec<MarkerColumn>> {
    Ok(scan(feed, parts, &mut |_| Ok(None))?.0.markers)
}

/// A problem that the sink returns concerns that row only.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&Row<'_>) -> Result<Option<Problem>, Halt>;

pub(super) fn scan(feed: &Feed, parts: &Parts, sink: Sink<'_>) -> io::Result<(Shape, Problems)> {
    scan_within(feed, parts, None, sink)
}

/// With `stretches`, which are in order, all other records are passed over without a look at their cells.
pub(super) fn scan_within(
    feed: &Feed,
    parts: &Parts,
    stretches: Option<&[RangeInclusive<At>]>,
    sink: Sink<'_>,
) -> io::Result<(Shape, Problems)> {
    let mut scan = Scan {
        stretches,
        feed,
        parts,
        roles: Roles::of(feed),
        shape: Shape { markers: MarkerColumn::all(feed), ..Shape::default() },
        problems: Problems::default(),
        checks: feed.controls.iter().map(|control| Check::new(feed, control)).collect(),
        tally: Tally::default(),
        row_count: 0,
        unnamed: Unnamed::default(),
    };
    for (index, part) in parts.all.iter().enumerate() {
        match scan.part(index, part, sink) {
            Ok(()) => continue,
            Err(Halt::Io(error)) => return Err(error),
            Err(Halt::Problem(problem)) => scan.problems.push_last(problem.in_part(part.name.as_deref())),
            Err(Halt::SeenEnough) => {}
        }
        return Ok((scan.shape, scan.problems));
    }
    scan.shape.is_read_to_its_end = true;
    scan.shape.has_stated_total = scan.checks.iter().any(Check::states_total);
    // With rows unread, every control would disagree and say nothing new.
    if scan.problems.is_empty() {
        let mismatches: Vec<Problem> = scan.checks.iter().flat_map(|check| check.against(&scan.tally)).collect();
        mismatches.into_iter().for_each(|problem| scan.problems.push(problem));
    }
    Ok((scan.shape, scan.problems))
}

struct Scan<'a> {
    stretches: Option<&'a [RangeInclusive<At>]>,
    feed: &'a Feed,
    parts: &'a Parts,
    roles: Roles,
    shape: Shape,
    problems: Problems,
    checks: Vec<Check<'a>>,
    tally: Tally,
    /// Bad and skipped ones too, or a small archive of them could take hours.
    row_count: usize,
    unnamed: Unnamed,
}

impl<'a> Scan<'a> {
    fn part(&mut self, index: usize, part: &'a Part, sink: Sink<'_>) -> Result<(), Halt> {
        let mut unlocated = Vec::new();
        let Some(located) = header::locate(self.feed, part, &mut unlocated)? else {
            unlocated.into_iter().for_each(|problem| self.problems.push(problem.in_part(part.name.as_deref())));
            return Ok(());
        };
        if index == 0 {
            self.shape.headers = located.layout.headers.iter().filter(|header| !header.is_empty()).cloned().collect();
        }
        if !located.unread_sheets.is_empty() {
            let sheets = listed(&located.unread_sheets);
            self.shape.notices.push(format!("Not read, because they lack the feed's columns: the sheets {sheets}."));
        }
        self.rows(index, &located, sink)
    }

    fn rows(&mut self, index: usize, located: &Located<'_>, sink: Sink<'_>) -> Result<(), Halt> {
        let (feed, Located { table, layout, .. }) = (self.feed, located);
        let stated = Stated::gather(feed, table, layout, &self.parts.filename)?;
        let row_sources = stated::row_sources(feed, layout);
        let control_tests: Vec<_> = self.checks.iter().map(|check| check.test(layout)).collect();
        let filter = RowFilter::new(feed, layout);
        let dated_rows = self.roles.date.is_some_and(|date| layout.places[date] != Place::Elsewhere);
        let mut shape = RowShape::new(feed, layout, table.cut.delimiter);
        let mut reader = RowReader::new(feed, layout, |column| stated.cell(column));
        let mut totals = TotalsWatch::new(!dated_rows);
        let part_name = table.part.name.as_deref();
        let markers = MarkerWatch::new(feed, layout, part_name);

        table.for_each(&mut |record| {
            if let Some(stretches) = &mut self.stretches {
                while stretches.first().is_some_and(|next| *next.end() < (index, record.line)) {
                    *stretches = &stretches[1..];
                }
                if !stretches.first().ok_or(Halt::SeenEnough)?.contains(&(index, record.line)) {
                    return Ok(());
                }
            }
            self.row_count += usize::from(record.line > layout.header_line);
            if self.row_count > limits::get().rows {
                return Err(Problem::unreadable(format!(
                    "It has more than {} rows. Send a shorter period.",
                    limits::get().rows
                ))
                .into());
            }
            if self.problems.count() >= limits::COUNTED_PROBLEMS {
                let message = "With so many problems above, reading stopped here. Check that this is the right feed.";
                return Err(Problem::new(Reason::BadValue, message).at_line(record.line).into());
            }
            let mut problems = Vec::new();
            if let Some(Aside::End(page)) = &record.aside {
                let ended = self.ended(index, &reader, record, *page).filter(|_| !filter.is_skipped(record));
                self.shape.statements.extend(ended);
            } else if let Some(Aside::NotBooked(why)) = &record.aside {
                self.shape.skipped_rows += 1;
                self.shape.skipped.add(part_name, record.line, (why, || why.clone()), reader.money(record).as_ref());
            } else if let Err(problem) = shape.check_quotes(record) {
                problems.push(problem);
            } else if record.line != layout.header_line && filter.is_stated(record) {
                let checks = self.checks.iter_mut().zip(&control_tests).filter(|(_, test)| test.matches(record));
                for noted in checks.map(|(check, _)| check.note(index, layout, record)) {
                    let [under_vendor, under_currency] = [self.roles.vendor, self.roles.currency]
                        .map(|role| Some(reader.glance(role, record)?.to_string()));
                    match noted {
                        Ok(balance) => self.shape.stated_balances.extend(balance.map(|balance| StatedBalance {
                            under_vendor,
                            under_currency,
                            ..balance
                        })),
                        Err(problem) => problems.push(problem),
                    }
                }
                problems.extend(stated.contradiction(feed, &row_sources, record));
            } else if record.line <= layout.header_line {
                if dated_rows && !filter.is_skipped(record) && looks_like_data(feed, layout, record) {
                    problems.push(shape.data_in_heading(record));
                }
            } else if let Some((test, is_by_keep)) = filter.skipping(record) {
                let money = reader.money(record);
                self.shape.skipped_rows += 1;
                let text = test.text(record);
                let why = || {
                    format!("{} is {}", test.test.from, if text.is_empty() { "blank".to_owned() } else { quoted(text) })
                };
                self.shape.skipped.add(part_name, record.line, (text, why), money.as_ref());
                if let Some((currency, amount)) = money.filter(|_| is_by_keep) {
                    markers.see(&mut self.shape.markers, record, false, (&currency, amount));
                }
            } else if let Err(problem) = shape.check_width(record) {
                problems.push(problem);
            } else {
                match reader.read(record, &mut self.unnamed) {
                    Ok(values) => {
                        let row = self.row(index, record.line, &values, reader.instant())?;
                        markers.see(&mut self.shape.markers, record, true, (row.currency, row.amount));
                        if feed.file.detect_totals {
                            totals.see(record, row.currency, row.amount);
                        }
                        let tallied =
                            if self.checks.is_empty() { Ok(()) } else { self.tally.add(row.currency, row.amount) };
                        if let Some(problem) = tallied.map_or_else(|problem| Ok(Some(problem)), |()| sink(&row))? {
                            problems.push(problem);
                        }
                        reader.recycle(values);
                    }
                    Err(_) if layout.is_header_again(record) => problems.push(RowShape::header_again()),
                    Err(bad_values) => problems = bad_values,
                }
            }
            if !problems.is_empty() && record.line > layout.header_line {
                self.note_day(&reader, record);
            }
            problems
                .into_iter()
                .for_each(|problem| self.problems.push(problem.at_line(record.line).in_part(part_name)));
            Ok(())
        })?;
        let doubts = shape.doubt().into_iter().chain(reader.signed_debits());
        self.shape.doubts.extend(doubts.map(|doubt| doubt.in_part(part_name)));
        let (refusals, doubted) = totals.finish();
        self.shape.labelled_sums.extend(doubted.into_iter().map(|line| (index, line)));
        refusals.into_iter().for_each(|problem| self.problems.push(problem.in_part(part_name)));
        Ok(())
    }

    fn ended(&self, part: usize, reader: &RowReader<'_>, record: &Record, page: Page) -> Option<Ended> {
        let text = |role: Option<usize>| Some(reader.glance(role, record)?.to_string());
        let Value::Date(date) = reader.glance(self.roles.date, record)? else { return None };
        let vendor = text(self.roles.vendor).unwrap_or_else(|| self.feed.name.clone());
        let currency = text(self.roles.currency).unwrap_or_else(|| NO_CURRENCY.to_owned());
        Some(Ended { part, vendor, date, batch: text(self.roles.batch), currency, page })
    }

    fn note_day(&mut self, reader: &RowReader<'_>, record: &Record) {
        let vendor = reader.glance(self.roles.vendor, record).map(|vendor| vendor.to_string());
        let vendor = vendor.or_else(|| self.feed.fixed_vendor().map(str::to_owned)).unwrap_or_default();
        if let Some(Value::Date(date)) = reader.glance(self.roles.date, record)
            && self.shape.damaged_days.len() <= limits::QUARANTINED_DAYS
        {
            self.shape.damaged_days.insert((vendor, date));
        }
    }

    fn row<'r>(
        &self,
        part: usize,
        line: u64,
        values: &'r [Value<'r>],
        instant: Option<NaiveDateTime>,
    ) -> io::Result<Row<'r>>
    where
        'a: 'r,
    {
        let text = |index: Option<usize>| values[index?].as_text();
        let value = |index: Option<usize>| index.map(|index| &values[index]);
        let (Some(&Value::Date(date)), Some(&Value::Decimal(amount))) =
            (value(self.roles.date), value(self.roles.amount))
        else {
            return Err(io::Error::other("a row passed its checks without a date or an amount"));
        };
        let (vendor, currency) =
            (text(self.roles.vendor).unwrap_or(&self.feed.name), text(self.roles.currency).unwrap_or(NO_CURRENCY));
        let own_date = if let Some(&Value::Date(booked)) = value(self.feed.booking_date) { booked } else { date };
        Ok(Row { own_date, part, line, values, vendor, date, batch: text(self.roles.batch), currency, amount, instant })
    }
}

/// Where each role's value stands in a row.
struct Roles {
    vendor: Option<usize>,
    date: Option<usize>,
    batch: Option<usize>,
    currency: Option<usize>,
    amount: Option<usize>,
}

impl Roles {
    fn of(feed: &Feed) -> Self {
        Self {
            vendor: feed.position_of(ColumnRole::Vendor),
            date: feed.position_of(ColumnRole::Date),
            batch: feed.position_of(ColumnRole::Batch),
            currency: feed.position_of(ColumnRole::Currency),
            amount: feed.position_of(ColumnRole::Amount),
        }
    }
}
