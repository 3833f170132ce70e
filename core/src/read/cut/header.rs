//! Finds the delimiter or worksheet, and the row, that hold a feed's columns.

use super::container::Part;
use super::layout::{Layout, RowFilter, Shortfall};
use super::record::Record;
use super::table::Table;
use crate::feed::CellRef;
use crate::read::problem::{Halt, Problem};
use crate::read::values::cells::looks_like_data;
use crate::{Feed, Reason, counted, limits, listed, quoted};

const LISTED_HEADERS: usize = 30;

pub(in crate::read) struct Located<'a> {
    pub table: Table<'a>,
    pub layout: Layout,
    pub unread_sheets: Vec<String>,
}

/// What one way of cutting the part yields.
#[derive(Default)]
struct Probe {
    /// With how well it fits; more is better.
    found: Option<(Layout, (bool, usize))>,
    /// The row that came closest.
    nearest: Option<(Record, Shortfall)>,
    fault: Option<Box<Problem>>,
}

/// `None` once the reasons are in `problems`.
pub(in crate::read) fn locate<'a>(
    feed: &'a Feed,
    part: &'a Part,
    problems: &mut Vec<Problem>,
) -> Result<Option<Located<'a>>, Halt> {
    let mut probes = Vec::new();
    let mut last_line = u64::MAX;
    for table in Table::candidates(part, &feed.file)? {
        let probe = probe(feed, &table, last_line)?;
        if let (Some((layout, _)), true) = (&probe.found, feed.file.header && table.cut.sheet.is_none()) {
            last_line = layout.header_line;
        }
        probes.push((table, probe));
    }
    let holding = |wanted: fn(&Probe) -> bool| -> Vec<String> {
        probes
            .iter()
            .filter(|(_, probe)| wanted(probe))
            .filter_map(|(table, _)| table.cut.sheet.as_deref())
            .map(quoted)
            .collect()
    };
    let fitting = holding(|probe| probe.found.as_ref().is_some_and(|(_, (_, width))| *width > 0));
    let unread_sheets = holding(|probe| probe.found.is_none() && probe.nearest.is_some());
    if fitting.len() > 1 {
        let message = format!("The sheets {} all hold the feed's columns. Set `sheet` under [file].", listed(fitting));
        return Err(Problem::unreadable(message).into());
    }
    let has_rows = probes.iter().any(|(_, probe)| probe.nearest.is_some() || probe.fault.is_some());
    // A headerless table with no data rows fits any feed, so it must not hide one whose rows do not.
    let found = probes.iter().rev().filter_map(|(table, probe)| Some((table, probe.found.as_ref()?)));
    let best = found.filter(|(_, (_, (_, width)))| *width > 0 || !has_rows).max_by_key(|(_, (_, fit))| *fit);
    let Some((table, (layout, _))) = best else {
        problems.extend(explain(feed, probes.into_iter().map(|(_, probe)| probe).collect()));
        return Ok(None);
    };
    problems.extend(repeated_headers(feed, layout));
    Ok(problems.is_empty().then(|| Located { table: table.clone(), layout: layout.clone(), unread_sheets }))
}

fn probe(feed: &Feed, table: &Table<'_>, last_line: u64) -> Result<Probe, Halt> {
    let mut probe = Probe::default();
    let unplaced = RowFilter::new(feed, &Layout::default());
    let mut seen = 0;
    let mut widest = 0;
    let outcome = table.for_each(&mut |record| {
        seen += 1;
        widest = widest.max(record.width());
        if record.line > last_line || (feed.file.header && seen > limits::TITLE_ROWS) {
            return Err(Halt::SeenEnough);
        }
        if !feed.file.header {
            if unplaced.is_stated(record) || unplaced.is_skipped(record) {
                return Ok(());
            }
            match Layout::by_position(feed, Some(record)) {
                Ok(layout) => {
                    probe.found = Some((layout.clone(), (looks_like_data(feed, &layout, record), record.width())))
                }
                Err(_) => probe.nearest = Some((record.clone(), Shortfall::default())),
            }
            return Err(Halt::SeenEnough);
        }
        match Layout::under_header(feed, record) {
            Ok(layout) => {
                probe.found = Some((layout, (true, record.width())));
                return Err(Halt::SeenEnough);
            }
            Err(shortfall)
                if probe
                    .nearest
                    .as_ref()
                    .is_none_or(|best| nearness(record, &shortfall) > nearness(&best.0, &best.1)) =>
            {
                probe.nearest = Some((record.clone(), shortfall));
            }
            Err(_) => {}
        }
        Ok(())
    });
    match outcome {
        Err(Halt::Problem(problem)) => probe.fault = Some(problem),
        other => other?,
    }
    if !feed.file.header && probe.found.is_none() && probe.nearest.is_none() && probe.fault.is_none() {
        // Only control and skipped rows: the delimiter that cuts them at all is the right one.
        probe.found =
            Layout::by_position(feed, None).ok().map(|layout| (layout, (widest > 1, usize::from(widest > 1))));
    }
    Ok(probe)
}

fn nearness(record: &Record, shortfall: &Shortfall) -> (usize, usize) {
    (shortfall.found, record.filled_width())
}

fn explain(feed: &Feed, probes: Vec<Probe>) -> Vec<Problem> {
    let closeness = |probe: &Probe| probe.nearest.as_ref().map(|(record, shortfall)| nearness(record, shortfall));
    // A delimiter that cuts nothing must not hide the fault of one that cuts too much.
    let telling = |probe: &Probe| closeness(probe).filter(|&(found, width)| found > 0 || width > 1);
    let best = probes
        .into_iter()
        .rev()
        .max_by_key(|probe| (telling(probe), probe.fault.is_some(), closeness(probe)))
        .unwrap_or_default();
    match best {
        Probe { fault: Some(fault), .. } => vec![*fault],
        Probe { nearest: Some((record, shortfall)), .. } if feed.file.header => missing_headers(&record, &shortfall),
        Probe { nearest: Some((record, _)), .. } => {
            let expected = Layout::by_position(feed, None).map_or_else(|width| width, |layout| layout.width);
            let message = format!(
                "The first row has {}, but the feed reads {expected} by position. Check `delimiter` and the columns \
                 under [file], or leave a title row out with `skip`.",
                counted(record.width(), "cell")
            );
            vec![Problem::new(Reason::MissingColumn, message).at_line(record.line)]
        }
        _ => vec![Problem::new(Reason::Empty, "The file is empty, without even a header. Export it again.")],
    }
}

fn missing_headers(record: &Record, shortfall: &Shortfall) -> Vec<Problem> {
    let mut present = listed(record.texts().filter(|text| !text.is_empty()).take(LISTED_HEADERS).map(quoted));
    if record.filled_width() > LISTED_HEADERS {
        present.push_str(", …");
    }
    let way_out = match shortfall.found {
        0 if record.filled_width() < 2 => "Check that this is the right feed, or set `delimiter` under [file]",
        0 => "If this is the right feed and its headers are new, mend the feed from this file",
        _ => "Ask the sender to restore it, or if it has a new name, mend the feed from this file",
    };
    let problem = |(cell, column): &(CellRef, Option<String>)| Problem {
        column: column.clone(),
        ..Problem::new(Reason::MissingColumn, format!("There is no header {cell}. {way_out}. This line has {present}."))
            .at_line(record.line)
    };
    shortfall.missing.iter().map(problem).collect()
}

fn repeated_headers(feed: &Feed, layout: &Layout) -> Vec<Problem> {
    let used = feed.cells();
    let mut indexes: Vec<usize> =
        used.filter(|cell| matches!(cell, CellRef::Headers(_))).filter_map(|cell| layout.index_of(&cell)).collect();
    indexes.sort_unstable();
    indexes.dedup();
    let problem = |index: usize| {
        let message = format!(
            "The header {} stands at positions {} and {}. Remove one, or give the right position as `from` in the \
             feed.",
            quoted(&layout.headers[index]),
            index + 1,
            layout.twin_of(index)? + 1
        );
        Some(Problem::unreadable(message).at_line(layout.header_line))
    };
    indexes.into_iter().filter_map(problem).collect()
}
