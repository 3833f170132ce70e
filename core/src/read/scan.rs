//! One pass over an arrival: every record is data, explained by the feed, or a problem.

use std::io;
use std::ops::RangeInclusive;

use super::checks::cards;
use super::checks::controls::{Check, Tally};
use super::checks::markers::{MarkerColumn, MarkerWatch};
use super::checks::row_shape::RowShape;
use super::checks::totals_row::TotalsWatch;
use super::cut::container::{Part, Parts};
use super::cut::header;
use super::cut::header::Located;
use super::cut::layout::{Layout, Place, RowFilter, Test};
use super::cut::record::{Aside, Page, Record};
use super::cut::records::Records;
use super::formats::Block;
use super::problem::{Halt, Problem, Problems};
use super::relay;
use super::row::{At, Roles, Row};
use super::shape::{Ended, Shape, StatedBalance};
use super::values::cells::{RowReader, Typed, looks_like_data};
use super::values::classify::{Classifier, Kind};
use super::values::currency_marks::Unnamed;
use super::values::notes::NoteWatch;
use super::values::stated;
use super::values::stated::{RowSource, Stated};
use crate::{Feed, NO_CURRENCY, Reason, Value, limits, listed, quoted};

/// Bounds what a block of short rows takes under a feed of many columns.
const VALUES_AT_ONCE: usize = 64 * 1024;

/// A stored file's markers, whatever today's feed would refuse it for.
pub fn markers(feed: &Feed, parts: &Parts) -> io::Result<Vec<MarkerColumn>> {
    Ok(scan(feed, parts, Pass::Again(None), |_| (), &mut |_, ()| Ok(None))?.0.markers)
}

/// It gets the rows in order, each with what `digest` made of it. A problem that it returns concerns that row only.
pub(super) trait Sink<T>: FnMut(&Row<'_>, &T) -> Result<Option<Problem>, Halt> + Send {}
impl<T, S: FnMut(&Row<'_>, &T) -> Result<Option<Problem>, Halt> + Send> Sink<T> for S {}

#[derive(Clone, Copy)]
pub(super) enum Pass<'a> {
    /// It looks for card numbers too.
    First,
    /// With stretches, which are in order, all other records are passed over without a look at their cells.
    Again(Option<&'a [RangeInclusive<At>]>),
}

pub(super) fn scan<T>(
    feed: &Feed,
    parts: &Parts,
    pass: Pass<'_>,
    digest: impl FnMut(&[Value<'_>]) -> T + Clone + Send,
    sink: &mut dyn Sink<T>,
) -> io::Result<(Shape, Problems)> {
    let mut scan = Scan {
        stretches: if let Pass::Again(stretches) = pass { stretches } else { None },
        looks_for_cards: matches!(pass, Pass::First) && feed.file.stops_cards(),
        feed,
        parts,
        roles: Roles::of(feed),
        shape: Shape { markers: MarkerColumn::all(feed), ..Shape::default() },
        problems: Problems::default(),
        checks: feed.controls.iter().map(|control| Check::new(feed, control)).collect(),
        tally: Tally::default(),
        left_out_rows: 0,
        row_count: 0,
        unnamed: Unnamed::default(),
    };
    for (index, part) in parts.all.iter().enumerate() {
        match scan.part(index, part, digest.clone(), sink) {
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
        let mismatches: Vec<Problem> =
            scan.checks.iter().flat_map(|check| check.against(&scan.tally, scan.left_out_rows)).collect();
        mismatches.into_iter().for_each(|problem| scan.problems.push(problem));
    }
    Ok((scan.shape, scan.problems))
}

struct Scan<'a> {
    looks_for_cards: bool,
    stretches: Option<&'a [RangeInclusive<At>]>,
    feed: &'a Feed,
    parts: &'a Parts,
    roles: Roles,
    shape: Shape,
    problems: Problems,
    checks: Vec<Check<'a>>,
    tally: Tally,
    /// Skipped, though they have an amount.
    left_out_rows: u64,

    /// Bad and skipped ones too, or a small archive of them could take hours.
    row_count: usize,
    unnamed: Unnamed,
}

/// What is known of one part, and what its rows have shown so far.
struct PartWatch<'a> {
    index: usize,
    name: Option<&'a str>,
    layout: &'a Layout,
    stated: &'a Stated,
    filter: &'a RowFilter<'a>,
    reader: RowReader<'a>,
    dated_rows: bool,
    row_sources: Vec<RowSource<'a>>,
    control_tests: Vec<Test<'a>>,
    shape: RowShape<'a>,
    notes: NoteWatch<'a>,
    totals: TotalsWatch,
    markers: MarkerWatch<'a>,
    cards: cards::Columns,
}

impl<'a> Scan<'a> {
    fn part<T>(
        &mut self,
        index: usize,
        part: &'a Part,
        digest: impl FnMut(&[Value<'_>]) -> T + Clone + Send,
        sink: &mut dyn Sink<T>,
    ) -> Result<(), Halt> {
        let feed = self.feed;
        let part_name = part.name.as_deref();
        let mut unlocated = Vec::new();
        let Some(Located { table, layout, unread_sheets }) = &header::locate(feed, part, &mut unlocated)? else {
            unlocated.into_iter().for_each(|problem| self.problems.push(problem.in_part(part_name)));
            return Ok(());
        };
        if index == 0 {
            self.shape.headers = layout.headers.iter().filter(|header| !header.is_empty()).cloned().collect();
        }
        if !unread_sheets.is_empty() {
            let sheets = listed(unread_sheets);
            self.shape.notices.push(format!("Not read, because they lack the feed's columns: the sheets {sheets}."));
        }
        let stated = &Stated::gather(feed, table, layout, &self.parts.filename)?;
        let filter = &RowFilter::new(feed, layout);
        let reader = RowReader::new(feed, layout, |column| stated.cells(column));
        let header_line = layout.header_line;
        let stretches = self.stretches;
        let mut classifier =
            Classifier { feed, part: index, header_line, stretches, filter, reader: reader.clone(), digest };
        let dated_rows = self.roles.date.is_some_and(|date| layout.places[date] != Place::Elsewhere);
        let mut watch = PartWatch {
            index,
            name: part_name,
            layout,
            stated,
            filter,
            reader,
            dated_rows,
            row_sources: stated::row_sources(feed, layout),
            control_tests: self.checks.iter().map(|check| check.test(layout)).collect(),
            shape: RowShape::new(feed, layout, table.cut.delimiter),
            notes: NoteWatch::new(feed),
            totals: TotalsWatch::new(!dated_rows),
            markers: MarkerWatch::new(feed, layout, part_name),
            cards: cards::Columns::default(),
        };

        let mut records = Records::default();
        let looks_for_cards = self.looks_for_cards;
        let rows_at_once = VALUES_AT_ONCE.div_ceil(feed.columns.len());
        let end = relay::run(
            &mut (&mut *self, &mut watch, sink),
            |take| table.for_each_block(take),
            move |block: Block, turn| {
                let end = block.put_in(&mut records);
                for records in records.all().chunks(rows_at_once) {
                    let (kinds, typed) = classifier.on(records);
                    let numbers = if looks_for_cards { cards::seen_in(records, &feed.file) } else { Vec::new() };
                    let (scan, watch, sink) = turn.wait()?;
                    watch.cards.add(numbers);
                    for (record, kind) in records.iter().zip(&kinds) {
                        scan.record(watch, record, kind, &typed, *sink)?;
                    }
                }
                end
            },
        );
        self.shape.cards.extend(watch.cards.with_cards(&feed.file, part, &layout.headers));
        end.or_else(Halt::unless_seen_enough)?;

        let doubts = watch.shape.doubt().into_iter().chain(watch.notes.doubts());
        self.shape.doubts.extend(doubts.map(|doubt| doubt.in_part(part_name)));
        let (refusals, doubted) = watch.totals.finish();
        self.shape.labelled_sums.extend(doubted.into_iter().map(|line| (index, line)));
        self.shape.totals_rows.extend(refusals.into_iter().map(|problem| problem.in_part(part_name)));
        Ok(())
    }

    #[inline]
    fn record<T>(
        &mut self,
        part: &mut PartWatch<'_>,
        record: &Record,
        kind: &Kind<'_, T>,
        typed: &Typed<'_>,
        sink: &mut dyn Sink<T>,
    ) -> Result<(), Halt> {
        let is_below_header = record.line > part.layout.header_line;
        let mut problems = Vec::new();
        match kind {
            Kind::Unwanted => return Ok(()),
            Kind::Beyond => return Err(Halt::SeenEnough),
            _ => self.count(record, is_below_header)?,
        }
        match kind {
            Kind::Aside(aside) => self.aside(part, record, aside),
            _ if let Err(problem) = part.shape.check_quotes(record) => problems.push(problem),
            Kind::Stated => problems = self.stated(part, record),
            Kind::Heading
                if part.dated_rows
                    && !part.filter.is_skipped(record)
                    && looks_like_data(self.feed, part.layout, record) =>
            {
                problems.push(part.shape.data_in_heading(record));
            }
            Kind::Heading | Kind::Unwanted | Kind::Beyond => {}
            Kind::Skipped(test, is_by_keep) => self.skipped(part, record, test, *is_by_keep),
            Kind::Data(_) if let Err(problem) = part.shape.check_width(record) => problems.push(problem),
            Kind::Data(data) => {
                part.notes.see(&typed.notes[data.notes.clone()], record.line, &mut self.unnamed, &mut problems);
                if problems.is_empty() {
                    let values = &typed.values[data.values.clone()];
                    let erased = self.feed.file.erased.in_row(&self.feed.columns, values);
                    let mut row = self.roles.row(self.feed, (part.index, record.line), values, data.instant)?;
                    row.stored = erased.as_deref().unwrap_or(values);
                    part.markers.see(&mut self.shape.markers, record, true, (row.currency, row.amount));
                    if self.feed.file.detect_totals {
                        part.totals.see(record, data.looks, row.currency, row.amount);
                    }
                    if !self.checks.is_empty()
                        && let Err(problem) = self.tally.add(row.currency, row.amount)
                    {
                        problems.push(problem);
                    } else if let Some(problem) = sink(&row, &data.digested)? {
                        problems.push(problem);
                    }
                } else if part.layout.is_header_again(record) {
                    problems = vec![RowShape::header_again()];
                }
            }
        }
        if !problems.is_empty() {
            if is_below_header {
                self.note_day(&part.reader, record);
            }
            problems
                .into_iter()
                .for_each(|problem| self.problems.push(problem.at_line(record.line).in_part(part.name)));
        }
        Ok(())
    }

    #[inline]
    fn count(&mut self, record: &Record, is_below_header: bool) -> Result<(), Halt> {
        self.row_count += usize::from(is_below_header);
        if self.row_count > limits::get().rows {
            let message = format!("It has more than {} rows. Send a shorter period.", limits::get().rows);
            return Err(Problem::unreadable(message).into());
        }
        if self.problems.count() >= limits::COUNTED_PROBLEMS {
            let message = "With so many problems above, reading stopped here. Check that this is the right feed.";
            return Err(Problem::new(Reason::BadValue, message).at_line(record.line).into());
        }
        Ok(())
    }

    fn aside(&mut self, part: &PartWatch<'_>, record: &Record, aside: &Aside) {
        match aside {
            Aside::End(page) => {
                let ended = self.ended(part.index, &part.reader, record, *page);
                self.shape.statements.extend(ended.filter(|_| !part.filter.is_skipped(record)));
            }
            Aside::NotBooked(why) => {
                self.shape.skipped_rows += 1;
                self.shape.skipped.add(
                    part.name,
                    record.line,
                    (why, || why.clone()),
                    part.reader.money(record).as_ref(),
                );
            }
        }
    }

    fn stated(&mut self, part: &PartWatch<'_>, record: &Record) -> Vec<Problem> {
        let mut problems = Vec::new();
        let checks = self.checks.iter_mut().zip(&part.control_tests).filter(|(_, test)| test.matches(record));
        for noted in checks.map(|(check, _)| check.note(part.index, part.layout, record)) {
            let [under_vendor, under_currency] = [self.roles.vendor, self.roles.currency]
                .map(|role| Some(part.reader.glance(role, record)?.to_string()));
            match noted {
                Ok(Some(balance)) => {
                    let code = balance.currency.as_ref().or(under_currency.as_ref()).map_or("", String::as_str);
                    let figure = self.feed.in_currency(balance.figure, code);
                    self.shape.stated_balances.push(StatedBalance { under_vendor, under_currency, figure, ..balance })
                }
                Ok(None) => {}
                Err(problem) => problems.push(problem),
            }
        }
        let heads_a_section = |(column, test, _): &RowSource<'_>| {
            stated::heads_sections(&self.feed.columns[*column]) && test.matches(record)
        };
        if part.row_sources.iter().any(heads_a_section) {
            let section = self.ended(part.index, &part.reader, record, Page { line: record.line, ..Page::default() });
            self.shape.statements.extend(section);
        }
        problems.extend(part.stated.contradiction(self.feed, &part.row_sources, record));
        problems
    }

    fn skipped(&mut self, part: &PartWatch<'_>, record: &Record, test: &Test<'_>, is_by_keep: bool) {
        let money = part.reader.money(record);
        self.left_out_rows += u64::from(money.is_some());
        let text = test.text(record);
        let why =
            || format!("{} is {}", test.test.from, if text.is_empty() { "blank".to_owned() } else { quoted(text) });
        self.shape.skipped_rows += 1;
        self.shape.skipped.add(part.name, record.line, (text, why), money.as_ref());
        if let Some((currency, amount)) = money.filter(|_| is_by_keep) {
            part.markers.see(&mut self.shape.markers, record, false, (&currency, amount));
        }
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
}
