//! The rules that span a feed's settings.

use itertools::Itertools;

use super::column::Column;
use super::settings::{BlankKeys, DoubtKind, Pattern};
use super::{CellRef, ColumnRole, ColumnType, Feed, FileFormat, SlotKind, Source};
use crate::limits::POSTGRES_NAME_BYTES;
use crate::{Permission, limits, listed, quoted};

/// The name must leave room for the `_as_of` of its reporting function.
pub const MAX_FEED_NAME_BYTES: usize = POSTGRES_NAME_BYTES - "_as_of".len();

const REPORTING_VIEWS: [&str; 5] = ["manifest", "daily_totals", "approvals", "deliveries", "restatements"];

/// The load's own columns, and Postgres's system columns.
pub fn is_reserved_column_name(name: &str) -> bool {
    ["load_id", "load_file_name", "source_line", "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"].contains(&name)
}

#[derive(Debug, thiserror::Error)]
pub enum FeedError {
    #[error("The feed file is not valid. {}", .0.to_string().trim_end())]
    Toml(#[from] toml::de::Error),
    #[error("The feed file is not valid: {0}.")]
    Rule(String),
}

impl Feed {
    pub fn parse(toml: &str) -> Result<Self, FeedError> {
        let mut feed: Self = toml::from_str(toml)?;
        // Files that overlap nearly always span days.
        if feed.delivery.overlap().is_some()
            && toml.parse::<toml::Table>()?.get("delivery").and_then(|said| said.get("split")).is_none()
        {
            feed.delivery.split = true;
        }
        validate(&feed).map_err(FeedError::Rule)?;
        feed.booked = feed.position_of(ColumnRole::Booked);
        feed.settle_statements();
        if matches!(feed.file.format, Some(FileFormat::Json | FileFormat::Fixed)) {
            // The reader gives these their headers, whatever the feed says.
            (feed.file.cells, feed.file.header) = (feed.cells().unique().collect(), true);
        }
        Ok(feed)
    }

    fn settle_statements(&mut self) {
        let Some(format) = self.file.bank_format() else { return };
        // A bank's format has no place for a totals row.
        self.file.detect_totals = false;
        self.booked = self.booked.or(self.columns.iter().position(|column| {
            column.role.is_none() && column.kind == ColumnType::Date && column.reads("booking_date")
        }));
        let amount = self.columns.iter_mut().find(|column| column.role == Some(ColumnRole::Amount));
        self.file.own_codes =
            amount.and_then(|amount| amount.sign.take_if(|sign| format == FileFormat::Bai2 && sign.from.is("code")));
    }
}

fn validate(feed: &Feed) -> Result<(), String> {
    if let Some(question) = feed.unanswered.first() {
        return Err(format!(
            "a question is still open. {question} Answer it as the comments say, then delete `unanswered`"
        ));
    }
    check_name("the feed's name", &feed.name, MAX_FEED_NAME_BYTES)?;
    if REPORTING_VIEWS.contains(&feed.name.as_str()) {
        return Err(format!("`{}` is the name of a reporting view; call the feed something else", feed.name));
    }
    if feed.columns.len() > limits::FEED_COLUMNS {
        return Err(format!("a feed has at most {} columns", limits::FEED_COLUMNS));
    }
    for (index, column) in feed.columns.iter().enumerate() {
        let name = &column.name;
        check_name("the column name", name, POSTGRES_NAME_BYTES)?;
        if is_reserved_column_name(name) {
            return Err(format!("the column name `{name}` is reserved; choose another, with from = \"{name}\""));
        }
        if feed.columns[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(format!("two columns are named `{name}`; rename one"));
        }
    }
    if feed.group.as_deref().is_some_and(|group| !is_short_name(group)) {
        return Err("`group` is a short name on one line, such as \"Sales\"".to_owned());
    }
    if !feed.title.iter().chain(feed.labels.values()).all(|name| is_short_name(name)) {
        return Err("`title`, and each of `labels`, is a short name on one line, such as \"Main account\"".to_owned());
    }
    check_roles(feed)?;
    check_rhythm(feed)?;
    check_approvers(feed)?;
    check_ties(feed)?;
    feed.signs().try_for_each(|test| test.check(true))?;
    feed.row_tests().try_for_each(|test| test.check(false))?;
    if feed.file.trust.contains(&DoubtKind::Unknown) {
        let kinds = DoubtKind::ALL.iter().filter(|kind| **kind != DoubtKind::Unknown);
        return Err(format!("`trust` takes kinds of doubt: {}", listed(kinds)));
    }
    let amount = feed.column_with(ColumnRole::Amount);
    if feed.file.unmarked.is_some() && amount.is_some_and(Column::has_own_sign) {
        return Err(
            "`unmarked` is for amounts that say CR or DR themselves, not for those with `sign` or `debit`".to_owned()
        );
    }
    if feed.columns.iter().any(|column| column.is_in_minor_units) && feed.position_of(ColumnRole::Currency).is_none() {
        return Err("`implied_decimals = \"currency\"` needs a column with role = \"currency\"".to_owned());
    }
    check_cells(feed)?;
    if feed.file.bank_format().is_some() && !(feed.file.header && feed.controls.is_empty()) {
        return Err(
            "a bank's format has its own headers and balances, so leave `header` and [[controls]] out".to_owned()
        );
    }
    if !feed.file.header && feed.file.format.is_none() {
        check_positions(feed)?;
    }
    if feed.delivery.vendors.as_ref().is_some_and(Vec::is_empty) {
        return Err("`vendors` is empty, so no file could count; leave it out to allow any vendor".to_owned());
    }
    Ok(())
}

fn check_rhythm(feed: &Feed) -> Result<(), &'static str> {
    let Feed { delivery, expect, .. } = feed;
    match delivery.pattern {
        _ if expect.schedule.is_some() && expect.max_gap_days.is_some() => {
            Err("`max_gap_days` stands in place of `schedule`; give one of them")
        }
        Pattern::Increments if feed.keys().next().is_none() => Err("with `pattern = \"increments\"` only a key tells \
                                                                    a repeated row from a real one, so a column \
                                                                    needs role = \"key\""),
        Pattern::Increments if delivery.blank_keys == BlankKeys::Allow => {
            Err("with `pattern = \"increments\"` every row needs its key, so leave `blank_keys` out")
        }
        Pattern::Final | Pattern::Increments if delivery.first_day_may_be_cut => {
            Err("`first_day_may_be_cut` is only for `pattern = \"growing\"`")
        }
        Pattern::Final | Pattern::Increments if delivery.covers.is_some() => {
            Err("`covers` is only for `pattern = \"growing\"`")
        }
        _ => Ok(()),
    }
}

fn check_approvers(feed: &Feed) -> Result<(), &'static str> {
    match &feed.review.approvers {
        Some(roles) if roles.is_empty() || roles.iter().any(|role| !role.may(Permission::Decide)) => {
            Err("`approvers` lists one or more of \"reviewer\", \"engineer\" and \"admin\"")
        }
        _ => Ok(()),
    }
}

fn check_ties(feed: &Feed) -> Result<(), String> {
    for (index, tie) in feed.ties.iter().enumerate() {
        let name = &tie.name;
        if !is_short_name(name) {
            return Err("a tie needs a short name on one line, such as \"payouts\"".to_owned());
        }
        if feed.ties[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(format!("two ties are named `{name}`; rename one"));
        }
        if tie.to == feed.name {
            return Err(format!("the tie `{name}` leads to its own feed; `to` names the feed that receives the money"));
        }
        if tie.within_days > limits::TIE_DAYS {
            return Err(format!("`within_days` runs from 0 to {}", limits::TIE_DAYS));
        }
        tie.check_terms(feed)?;
    }
    Ok(())
}

fn is_short_name(name: &str) -> bool {
    !name.trim().is_empty() && name.len() <= limits::SLOT_TEXT_BYTES && !name.contains(char::is_control)
}

fn check_name(what: &str, name: &str, max_bytes: usize) -> Result<(), String> {
    let is_allowed = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit() || character == '_';
    if !name.starts_with(|first: char| first.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        return Err(format!(
            "{what} {} becomes a name in SQL, so it must start with a letter and hold only a-z, 0-9 and _",
            quoted(name)
        ));
    }
    if name.len() > max_bytes {
        return Err(format!("{what} `{name}` is longer than {max_bytes} characters, so Postgres would cut it short"));
    }
    Ok(())
}

fn check_roles(feed: &Feed) -> Result<(), String> {
    for &role in ColumnRole::ALL {
        match (role, feed.columns.iter().filter(|column| column.role == Some(role)).count()) {
            (ColumnRole::Date | ColumnRole::Amount, 0) => return Err(format!("one column needs role = \"{role}\"")),
            (ColumnRole::Batch, 0) if feed.delivery.slot != SlotKind::Date => {
                return Err("`slot` names the batch, so one column needs role = \"batch\"".to_owned());
            }
            (ColumnRole::Key, _) | (_, 0 | 1) => {}
            _ => return Err(format!("only one column may have role = \"{role}\"")),
        }
    }
    Ok(())
}

fn check_cells(feed: &Feed) -> Result<(), String> {
    let mistake = feed.cells().find_map(|cell| match (feed.file.format, &cell) {
        (Some(FileFormat::Fixed), CellRef::Span(..)) => None,
        (Some(FileFormat::Fixed), _) => {
            Some(format!("a line of fixed width has no cell {cell}; give its characters, such as at = [11, 22]"))
        }
        (_, CellRef::Span(..)) => Some("`at` is only for `format = \"fixed\"` under [file]".to_owned()),
        (Some(FileFormat::Json), CellRef::Position(_)) => {
            Some(format!("JSON has no {cell}; give a path, such as \"amount.value\""))
        }
        _ => None,
    });
    mistake.map_or(Ok(()), Err)
}

fn check_positions(feed: &Feed) -> Result<(), String> {
    let sources = feed.columns.iter().flat_map(|column| match &column.source {
        Source::Cell(cell) => vec![cell],
        Source::DebitCredit { debit, credit, .. } => vec![debit, credit],
        _ => Vec::new(),
    });
    match sources.chain(feed.tested_cells()).find(|cell| matches!(cell, CellRef::Headers(_))) {
        Some(cell) => Err(format!("with `header = false` there is no header {cell}; give a position from 1")),
        None => Ok(()),
    }
}
