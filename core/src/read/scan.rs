//! One pass over an arrival: every record is data, explained by the feed, or a problem.

use std::io;

use chrono::NaiveDate;

use super::cells::{RowReader, Unnamed, looks_like_data};
use super::container::{Part, Parts};
use super::controls::{Check, Tally};
use super::header::{self, Located};
use super::layout::{Place, RowFilter};
use super::problem::{Halt, Problem, Problems};
use super::record::Record;
use super::row_shape::RowShape;
use super::stated::{self, Stated};
use super::totals_row::TotalsWatch;
use crate::{Amount, ColumnRole, Feed, NO_CURRENCY, Reason, Value, limits, listed, quoted};

/// One data row, with the values that its roles point at.
#[derive(Debug)]
pub struct Row<'a> {
    /// Counted from 0.
    pub part: usize,
    pub line: u64,
    /// In the feed's order.
    pub values: &'a [Value<'a>],
    pub vendor: &'a str,
    pub date: NaiveDate,
    pub batch: Option<&'a str>,
    pub currency: &'a str,
    pub amount: Amount,
}

/// What a file had besides its rows.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The first part's.
    pub headers: Vec<String>,
    /// Left out by `keep` and `skip`.
    pub skipped_rows: u64,
    pub notices: Vec<String>,
}

/// A problem that the sink returns concerns that row only.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&Row<'_>) -> Result<Option<Problem>, Halt>;

pub(super) fn scan(feed: &Feed, parts: &Parts, sink: Sink<'_>) -> io::Result<(Shape, Problems)> {
    let mut scan = Scan {
        feed,
        parts,
        roles: Roles::of(feed),
        shape: Shape::default(),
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
    // With rows unread, every control would disagree and say nothing new.
    if scan.problems.is_empty() {
        let mismatches: Vec<Problem> = scan.checks.iter().flat_map(|check| check.against(&scan.tally)).collect();
        mismatches.into_iter().for_each(|problem| scan.problems.push(problem));
    }
    Ok((scan.shape, scan.problems))
}

struct Scan<'a> {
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

        table.for_each(&mut |record| {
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
            if let Err(problem) = shape.check_quotes(record) {
                problems.push(problem);
            } else if record.line != layout.header_line && filter.is_stated(record) {
                let checks = self.checks.iter_mut().zip(&control_tests).filter(|(_, test)| test.matches(record));
                problems.extend(checks.filter_map(|(check, _)| check.note(index, layout, record).err()));
                problems.extend(stated.contradiction(feed, &row_sources, record));
            } else if record.line <= layout.header_line {
                if dated_rows && !filter.is_skipped(record) && looks_like_data(feed, layout, record) {
                    problems.push(shape.data_in_heading(record));
                }
            } else if filter.is_skipped(record) {
                self.shape.skipped_rows += 1;
            } else if let Err(problem) = shape.check_width(record) {
                problems.push(problem);
            } else {
                match reader.read(record, &mut self.unnamed) {
                    Ok(values) => problems.extend(self.data_row(index, record, &values, &mut totals, sink)?),
                    Err(_) if layout.is_header_again(record) => problems.push(RowShape::header_again()),
                    Err(bad_values) => problems = bad_values,
                }
            }
            problems
                .into_iter()
                .for_each(|problem| self.problems.push(problem.at_line(record.line).in_part(part_name)));
            Ok(())
        })?;
        let notices = shape.notice().into_iter().chain(totals.notice()).chain(reader.notices());
        let whose = part_name.map(|name| format!("In {}: ", quoted(name))).unwrap_or_default();
        self.shape.notices.extend(notices.map(|notice| whose.clone() + &notice));
        totals.finish().into_iter().for_each(|problem| self.problems.push(problem.in_part(part_name)));
        Ok(())
    }

    fn data_row(
        &mut self,
        part: usize,
        record: &Record,
        values: &[Value<'_>],
        totals: &mut TotalsWatch,
        sink: Sink<'_>,
    ) -> Result<Option<Problem>, Halt> {
        let text = |index: Option<usize>| values[index?].as_text();
        let value = |index: Option<usize>| index.map(|index| &values[index]);
        let (Some(&Value::Date(date)), Some(&Value::Decimal(amount))) =
            (value(self.roles.date), value(self.roles.amount))
        else {
            return Err(io::Error::other("a row passed its checks without a date or an amount").into());
        };
        let vendor = text(self.roles.vendor).unwrap_or(&self.feed.name);
        let currency = text(self.roles.currency).unwrap_or(NO_CURRENCY);
        if self.feed.file.detect_totals {
            totals.see(record, currency, amount);
        }
        if !self.checks.is_empty()
            && let Err(problem) = self.tally.add(currency, amount)
        {
            return Ok(Some(problem));
        }
        sink(&Row { part, line: record.line, values, vendor, date, batch: text(self.roles.batch), currency, amount })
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
