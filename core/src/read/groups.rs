//! Cuts an export of a raw table back into the files that were loaded into it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use chrono::NaiveDateTime;
use tempfile::TempDir;

use super::cut::container::Parts;
use super::cut::record::{CellKind, Record};
use super::cut::table::Table;
use super::formats::Format;
use super::problem::{Halt, Problem, ReadError};
use crate::feed::{FileSettings, Quoting, header_key};
use crate::value::date::DateError;
use crate::value::{date, number};
use crate::{Amount, Reason, Value, counted, limits, listed, quoted};

const BUFFERED_BYTES: usize = 16 * 1024 * 1024;

pub struct Groups {
    /// In the order in which they are to be sent.
    pub all: Vec<Group>,
    _folder: TempDir,
}

pub struct Group {
    pub values: Vec<String>,
    pub row_count: u64,
    /// Its rows, written so that the feed reads them as it would the export.
    pub path: PathBuf,
    least: Option<Rank>,
    buffer: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Time(NaiveDateTime),
    Number(Amount),
    Text(String),
}

/// The export has a header, whether or not the feed's files do.
pub fn groups(
    parts: &Parts,
    settings: &FileSettings,
    group_by: &[&str],
    order_by: Option<&str>,
) -> Result<Groups, ReadError> {
    let mut cutter = Cutter {
        settings,
        folder: TempDir::new()?,
        groups: Vec::new(),
        places: HashMap::new(),
        header: Vec::new(),
        buffered: 0,
    };
    let wanted: Vec<&str> = group_by.iter().copied().chain(order_by).collect();
    for part in &parts.all {
        let outcome = match !matches!(part.format, Format::Text(_)) {
            true => Err(Problem::unreadable("It is a workbook. Export the table as delimited text.").into()),
            false => Table::candidates(part, settings).and_then(|tables| cutter.cut(&tables, &wanted, group_by.len())),
        };
        match outcome {
            Err(Halt::Io(error)) => return Err(error.into()),
            Err(Halt::Problem(problem)) => return Err(problem.in_part(part.name.as_deref()).into()),
            Err(Halt::SeenEnough) | Ok(()) => {}
        }
    }
    cutter.flush()?;
    let kinds: Vec<_> =
        cutter.groups.iter().filter_map(|group| group.least.as_ref().map(std::mem::discriminant)).collect();
    if kinds.windows(2).any(|pair| pair[0] != pair[1]) {
        return Err(Problem::new(
            Reason::BadValue,
            "The column to order by mixes times, numbers and text. Choose another.",
        )
        .into());
    }
    if cutter.groups.is_empty() {
        return Err(Problem::new(Reason::Empty, "The export has no rows. Check its query.").into());
    }
    cutter.groups.sort_by(|one, other| one.least.cmp(&other.least));
    Ok(Groups { all: cutter.groups, _folder: cutter.folder })
}

struct Cutter<'a> {
    settings: &'a FileSettings,
    folder: TempDir,
    groups: Vec<Group>,
    places: HashMap<String, usize>,
    /// As each group's file starts.
    header: Vec<u8>,
    buffered: usize,
}

impl Cutter<'_> {
    /// `wanted` is the columns that name a group, then perhaps one that orders it.
    fn cut(&mut self, tables: &[Table<'_>], wanted: &[&str], naming: usize) -> Result<(), Halt> {
        let (table, header, places) = find_header(tables, wanted)?;
        let delimiter = table.cut.delimiter.unwrap_or(b',');
        // A feed that reads by position has no room for the table's own columns.
        let kept: Vec<usize> =
            (0..header.width()).filter(|place| self.settings.header || !places.contains(place)).collect();
        // The mark wins over the feed's `encoding`.
        let mut start = "\u{feff}".as_bytes().to_vec();
        if self.settings.header {
            write_record(&mut start, &header, &kept, delimiter, self.settings.quoting);
        }
        if !self.groups.is_empty() && start != self.header {
            return Err(
                Problem::unreadable("Its header differs from the first part's. Export the table in one form.").into()
            );
        }
        self.header = start;
        let mut name = String::new();
        let mut last_ranked = None::<(usize, String)>;
        table.for_each(&mut |record| {
            if record.line <= header.line {
                return Ok(());
            }
            if record.stray_quote || record.width() != header.width() {
                let found = counted(record.width(), "cell");
                let expected = header.width();
                let message = format!(
                    "The row has a stray quote, or {found} instead of {expected}, so its group is not certain. Export \
                     the table again."
                );
                return Err(Problem::unreadable(message).at_line(record.line).into());
            }
            name.clear();
            places[..naming].iter().for_each(|&place| name.extend([record.cell(place).text, "\0"]));
            let place = match self.places.get(&name) {
                Some(&place) => place,
                None => self.open(&name, record.line)?,
            };
            let group = &mut self.groups[place];
            let ordering = places.get(naming).map(|&place| record.cell(place).text);
            if let Some(text) = ordering
                .filter(|text| last_ranked.as_ref().is_none_or(|last| (last.0, last.1.as_str()) != (place, text)))
            {
                let rank = rank(text).map_err(|problem| problem.at_line(record.line).in_column(wanted[naming]))?;
                group.least = group.least.take().into_iter().chain([rank]).min();
                last_ranked = Some((place, text.to_owned()));
            }
            let before = group.buffer.len();
            write_record(&mut group.buffer, record, &kept, delimiter, self.settings.quoting);
            group.row_count += 1;
            self.buffered += group.buffer.len() - before;
            Ok(if self.buffered > BUFFERED_BYTES { self.flush() } else { Ok(()) }?)
        })
    }

    fn open(&mut self, name: &str, line: u64) -> Result<usize, Problem> {
        let place = self.groups.len();
        if place == limits::get().backfill_groups {
            let message = format!(
                "There are more than {place} groups. Check the columns to group by, or export a shorter period."
            );
            return Err(Problem::unreadable(message).at_line(line));
        }
        let values = name.split_terminator('\0').map(str::to_owned).collect();
        self.groups.push(Group {
            values,
            row_count: 0,
            path: self.folder.path().join(place.to_string()),
            least: None,
            buffer: self.header.clone(),
        });
        self.places.insert(name.to_owned(), place);
        Ok(place)
    }

    fn flush(&mut self) -> io::Result<()> {
        for group in self.groups.iter_mut().filter(|group| !group.buffer.is_empty()) {
            File::options()
                .create(true)
                .append(true)
                .open(&group.path)?
                .write_all(&std::mem::take(&mut group.buffer))?;
        }
        self.buffered = 0;
        Ok(())
    }
}

fn find_header<'a>(tables: &'a [Table<'a>], wanted: &[&str]) -> Result<(&'a Table<'a>, Record, Vec<usize>), Halt> {
    let mut firsts = Vec::new();
    for table in tables {
        table.for_each(&mut |record| {
            firsts.push((table, record.clone()));
            Err(Halt::SeenEnough)
        })?;
    }
    let widest = firsts.into_iter().rev().max_by_key(|(_, first)| first.width());
    let (table, header) = widest.ok_or_else(|| Problem::new(Reason::Empty, "The export is empty. Check its query."))?;
    let place = |name: &&str| {
        let message = || {
            format!(
                "There is no header {}. The first row has {}.",
                quoted(name),
                listed(header.texts().take(30).map(quoted))
            )
        };
        header
            .texts()
            .position(|text| header_key(text) == header_key(name))
            .ok_or_else(|| Problem::new(Reason::MissingColumn, message()))
    };
    let places = wanted.iter().map(place).collect::<Result<_, _>>()?;
    Ok((table, header, places))
}

fn rank(text: &str) -> Result<Rank, Problem> {
    let as_number =
        number::parse(text, Some(number::DecimalMark::Point)).ok().filter(|number| number.marks == [None, None]);
    match (as_number.and_then(|number| number.amount(0).ok()), date::parse(text, &[]).and_then(date::Moment::timestamp))
    {
        _ if text.is_empty() => {
            Err(Problem::bad_value("", "is blank, so its group has no place in the order. Order by another column"))
        }
        (Some(amount), _) => Ok(Rank::Number(amount)),
        (_, Ok(Value::Timestamp { at, .. })) => Ok(Rank::Time(at)),
        (_, Err(DateError::Ambiguous(..) | DateError::NamedZone)) => {
            Err(Problem::bad_value(text, "can mean two times. Export it like 2026-05-30T02:14:00Z"))
        }
        _ => Ok(Rank::Text(text.to_owned())),
    }
}

fn write_record(out: &mut Vec<u8>, record: &Record, kept: &[usize], delimiter: u8, quoting: Quoting) {
    for &place in kept {
        let cell = record.cell(place);
        let is_special = |byte: u8| matches!(byte, b'\n' | b'\r') || byte == delimiter;
        match quoting {
            Quoting::Double if cell.text.bytes().any(|byte| is_special(byte) || byte == b'"') => {
                out.extend(format!("\"{}\"", cell.text.replace('"', "\"\"")).bytes());
            }
            Quoting::Backslash if cell.kind == CellKind::Escaped => {
                cell.text.bytes().for_each(|byte| {
                    out.extend([b'\\', byte].iter().skip(usize::from(!is_special(byte) && byte != b'\\')))
                });
            }
            _ => out.extend_from_slice(cell.text.as_bytes()),
        }
        out.push(delimiter);
    }
    out.pop();
    out.push(b'\n');
}
