//! The rows on a review's page.

use axum::http::Uri;
use loadgate_app::components::{DiffLine, Money, RowLine, Rows, RowsColumn};
use loadgate_app::format::{counted, grouped};
use loadgate_app::pages::reviews::review::DiffRows;
use loadgate_app::paths;
use loadgate_core::review::diff::{Change, Comparison, Diff};
use loadgate_core::{Column, ColumnRole, ColumnType, NO_CURRENCY, Review, ReviewKind, limits};
use loadgate_gate::reviews::{DiffFilter, LeftOutRow};

use crate::http::web::present::{self, RowOffset, with_query};
use itertools::Itertools;

/// Fewer rows are seen at a glance.
const FILTERED_FROM_ROWS: usize = 10;

pub(super) fn diff_rows(
    review: &Review,
    diff: &Diff,
    comparison: &Comparison,
    uri: &Uri,
    filter: &DiffFilter,
    offset: RowOffset,
) -> DiffRows {
    let mut changes = filter.apply(comparison).skip(offset.offset as usize);
    let mut lines: Vec<DiffLine> = changes
        .by_ref()
        .take(limits::PAGE_ITEMS as usize)
        .filter_map(|change| diff_line(comparison, change, review.kind == ReviewKind::Withdrawal))
        .collect();
    let order = telling_first(&comparison.columns, &lines);
    lines.iter_mut().for_each(|line| line.cells = order.iter().map(|place| line.cells[*place].clone()).collect());
    let columns: Vec<Column> = order.iter().map(|place| comparison.columns[*place].clone()).collect();
    let [added, removed, changed] = [diff.added, diff.removed, diff.changed].map(grouped);
    DiffRows {
        summary: diff.summary.clone(),
        has_boxes: false,
        counts: format!(
            "{added} added, {removed} removed, {changed} changed. Not shown: {}.",
            counted(diff.unchanged as i64, "unchanged row")
        ),
        is_filterable: comparison.changes.len() > FILTERED_FROM_ROWS || filter.change.is_some() || filter.q.is_some(),
        change: filter.change.map(|kind| kind.to_string()).unwrap_or_default(),
        search: filter.q.clone().unwrap_or_default(),
        download_href: with_query(&paths::review_diff(review.id.0), filter),
        columns: present::columns(&columns),
        lines,
        pager: offset.pager(uri, changes.next().is_some()),
    }
}

/// The columns' places: which row it is, what has changed, the rest, and last what the page's title says already.
fn telling_first(columns: &[Column], lines: &[DiffLine]) -> Vec<usize> {
    let rank = |place: &usize| match columns[*place].role {
        Some(ColumnRole::Key) => 0,
        _ if lines.iter().any(|line| line.cells[*place].1.is_some()) => 1,
        None | Some(ColumnRole::Amount) => 2,
        _ => 3,
    };
    (0..columns.len()).sorted_by_key(rank).collect()
}

/// Its line is always one of the file under review.
fn diff_line(comparison: &Comparison, change: &Change, is_withdrawal: bool) -> Option<DiffLine> {
    let shown = change.rows().next()?;
    let before = change.rows().last()?;
    let text = |(column, cell): (&Column, &str)| match column.kind {
        ColumnType::Decimal if !cell.is_empty() => grouped(cell),
        _ => cell.to_owned(),
    };
    let [texts, earlier] = [shown, before].map(|line| comparison.columns.iter().zip(line.cells()).map(text));
    let changed: Vec<usize> = shown.differences(before, &comparison.columns).collect();
    Some(DiffLine {
        kind: change.kind().as_str(),
        line: change.new.as_ref().or(change.old.as_ref().filter(|_| is_withdrawal)).map(|row| row.id.2.into()),
        difference: Money(vec![(
            change.difference.to_string(),
            Some(change.currency.clone()).filter(|currency| currency != NO_CURRENCY),
        )]),
        cells: texts
            .zip(earlier)
            .enumerate()
            .map(|(index, (text, was))| (text, changed.contains(&index).then_some(was)))
            .collect(),
    })
}

pub(super) fn left_out(rows: &[LeftOutRow]) -> Option<Rows> {
    let columns = rows.first()?.columns.iter().map(|name| RowsColumn { name: name.clone(), is_number: false });
    let lines = rows.iter().map(|row| RowLine { line: row.line.into(), cells: row.values.clone() });
    Some(Rows { columns: columns.collect(), lines: lines.collect() })
}
