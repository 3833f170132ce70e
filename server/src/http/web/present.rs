//! The service's answers in the words and shapes that pages show.

use std::collections::BTreeSet;

use axum::http::Uri;
use chrono::{Datelike, Days, NaiveDate, NaiveDateTime, Timelike};
use itertools::Itertools;
use loadgate_app::components::{
    Badge, Choice, DoubtNote, FileProblem, FlagNote, Hint, LoadLine, Money, PagerLinks, RowsColumn, SkippedLine,
    SkippedRows, TextLine, Tone,
};
use loadgate_app::format::{counted, day, days, grouped};
use loadgate_app::names::Names;
use loadgate_app::paths;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::assure::delivery::Delivery;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::decide::flags::Flag;
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::read::{Doubt, Problem, Skipped, SkippedRow};
use loadgate_core::review::diff;
use loadgate_core::{
    Amount, Column, ColumnType, DeliveryState, KeyStatus, Load, NO_CURRENCY, Reason, Standing, Status, Totals, Value,
    limits, vendor_key,
};
use loadgate_gate::feeds::names::Named;
use loadgate_gate::{Result, invalid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use similar::ChangeTag;

pub fn names(feeds: Vec<Named>, unlabelled_elsewhere: Vec<String>) -> Names {
    let mut names = Names { unlabelled_elsewhere, ..Names::default() };
    for Named { name, title, labels } in feeds {
        for (vendor, label) in labels {
            names.labels.entry(vendor_key(&vendor)).or_default().insert(name.clone(), label);
        }
        names.titles.extend(title.map(|title| (name, title)));
    }
    names
}

pub fn money(totals: &Totals) -> Money {
    let lines = totals
        .iter()
        .map(|(currency, amount)| (amount.to_string(), (currency != NO_CURRENCY).then(|| currency.to_owned())));
    Money(lines.collect())
}

/// Before, after and net, each in all of the currencies, so that their lines match.
pub fn before_after_net(change: &diff::Money) -> [Money; 3] {
    let line = |totals: &Totals, currency: &str| {
        (totals.of(currency).to_string(), (currency != NO_CURRENCY).then(|| currency.to_owned()))
    };
    [&change.before, &change.after, &change.net]
        .map(|totals| Money(change.net.iter().map(|(currency, _)| line(totals, currency)).collect()))
}

pub fn status_words(status: Status) -> &'static str {
    match status {
        Status::Accepted => "Counted",
        Status::DuplicateRetry => "Retry, not counted again",
        Status::CorrectionPending => "Awaits review",
        Status::Quarantined => "Refused",
        Status::Rejected => "Rejected",
        Status::Superseded => "Replaced",
        Status::Withdrawn => "Withdrawn",
    }
}

pub fn decision(load: &Load) -> Badge {
    let words = status_words(load.status);
    // A retry is harmless only while its content counts.
    let (tone, words) = match (load.status, load.standing) {
        (Status::Accepted, _) if load.reason == Reason::Adjustment => (Tone::Good, "Counted, as an adjustment"),
        (Status::Accepted, _) if load.carried_from.is_some() => (Tone::Good, "Counted, carried over"),
        (Status::Accepted, _) => (Tone::Good, words),
        (Status::DuplicateRetry, Standing::Counted) if load.pattern.is_some() => (Tone::Quiet, "Counted already"),
        (Status::DuplicateRetry, Standing::AwaitingReview) => (Tone::Waiting, "Retry, awaits review"),
        (Status::DuplicateRetry, Standing::NotCounted) => (Tone::Bad, "Retry, does not count"),
        (Status::CorrectionPending, _) => (Tone::Waiting, words),
        (_, Standing::AwaitingReview) if load.is_overtaken => (Tone::Waiting, "Awaits review, in a later file"),
        _ if load.is_overtaken => (Tone::Quiet, "Overtaken by another file"),
        _ if !load.without_lines.is_empty() => (Tone::Good, "Counted, with lines left out"),
        (Status::Rejected, Standing::Counted) => (Tone::Quiet, "Rejected, but these rows count"),

        (Status::Quarantined | Status::Rejected, _) => (Tone::Bad, words),
        (Status::DuplicateRetry | Status::Superseded | Status::Withdrawn, _) => (Tone::Quiet, words),
    };
    let code = match load.status {
        Status::Quarantined => load.reason.as_str(),
        // As 0.2.0 stored it.
        Status::Rejected if load.is_overtaken => "",
        status => status.as_str(),
    };
    Badge { tone, words: words.to_owned(), code: code.to_owned() }
}

pub fn delivery_tone(delivery: &Delivery) -> Tone {
    match delivery.state {
        _ if delivery.doubts.contains(&OpenKind::Absent) => Tone::Bad,
        DeliveryState::Due => Tone::Quiet,
        _ if !delivery.is_reliable => Tone::Waiting,
        DeliveryState::Counted => Tone::Good,
        _ => Tone::Quiet,
    }
}

pub fn delivery_href(feed: &str, vendor: &str, date: NaiveDate) -> String {
    with_query(paths::DELIVERY, &[("feed", feed), ("vendor", vendor), ("date", &date.to_string())])
}

pub fn load_line(load: &Load) -> LoadLine {
    LoadLine {
        href: paths::load(load.id.0),
        filename: load.filename.clone(),
        feed: load.feed.clone(),
        received_at: load.received_at,
        vendor: load.vendor.clone(),
        date: load.business_date.map(day),
        batch: load.batch.clone(),
        row_count: load.business_date.map(|_| load.row_count),
        money: money(&load.totals),
        balances: load.balances().map(|balances| [money(&balances.opening), money(&balances.closing)]),
        key_status: load.key_status.map(key_words),
        fingerprint: load.content_fingerprint.as_ref().map(ToString::to_string),
        is_whole_file: false,
        decision: decision(load),
        is_current: false,
    }
}

pub fn flags(load: &Load) -> impl Iterator<Item = FlagNote> {
    let unheld = load.unusual_volume.clone().filter(|_| !load.flags.contains(&Reason::UnusualVolume));
    let unheld = unheld.map(|message| Flag { flag: Reason::UnusualVolume, load_id: None, message });
    load.flag_notes.iter().cloned().chain(unheld).map(|note| FlagNote {
        title: note.title().to_owned(),
        code: note.flag.as_str(),
        message: note.message,
        href: note.load_id.map(|id| paths::load(id.0)),
    })
}

pub fn skipped(count: i64, skipped: &Skipped) -> SkippedRows {
    let line = |row: &SkippedRow| SkippedLine {
        part: row.part.clone(),
        line: row.line,
        money: money(&row.money),
        why: row.why.clone(),
    };
    SkippedRows { count, money: money(&skipped.totals), lines: skipped.rows.iter().map(line).collect() }
}

pub fn doubt(doubt: &Doubt) -> DoubtNote {
    DoubtNote { code: doubt.kind.as_str(), message: doubt.message.clone(), answers: Vec::new(), link: None }
}

/// Why a load was so decided, unless one of its flags says just that.
pub fn reason_told(load: &Load) -> String {
    match load.flags.contains(&load.reason) {
        true if load.status == Status::CorrectionPending => {
            "These rows do not count yet. They were held for the reason below.".to_owned()
        }
        true => "It was held for the reason below.".to_owned(),
        false => load.message.clone(),
    }
}

pub fn key_words(status: KeyStatus) -> &'static str {
    match status {
        KeyStatus::None => "None",
        KeyStatus::Present => "Present",
        KeyStatus::Partial => "Partial",
        KeyStatus::Missing => "Missing",
        KeyStatus::Waived => "Waived",
    }
}

/// "VND-4182", or "3 vendors".
pub fn vendors_of(loads: &[Load]) -> Option<String> {
    let vendors: BTreeSet<String> = loads.iter().filter_map(|load| load.vendor.as_deref().map(vendor_key)).collect();
    if vendors.len() > 1 { Some(counted(vendors.len() as i64, "vendor")) } else { loads.first()?.vendor.clone() }
}

pub fn dates_of(loads: &[Load]) -> Option<String> {
    span(loads.iter().filter_map(|load| load.business_date))
}

/// One date, or the first and the last.
pub fn span(dates: impl Iterator<Item = NaiveDate> + Clone) -> Option<String> {
    Some(days(dates.clone().min()?, dates.max()?))
}

pub fn columns(columns: &[Column]) -> Vec<RowsColumn> {
    let is_number = |column: &Column| matches!(column.kind, ColumnType::Decimal | ColumnType::Integer);
    columns.iter().map(|column| RowsColumn { name: column.name.clone(), is_number: is_number(column) }).collect()
}

/// Integers are often identifiers, so only decimals are grouped.
pub fn cells(values: &[Value<'_>]) -> Vec<String> {
    values
        .iter()
        .map(|value| if let Value::Decimal(amount) = value { grouped(amount) } else { value.to_string() })
        .collect()
}

pub fn problems(problems: &[Problem]) -> Vec<FileProblem> {
    problems
        .iter()
        .cloned()
        .map(|Problem { part, line, column, message, .. }| FileProblem { part, line, column, message })
        .collect()
}

/// As a `datetime-local` field holds it.
pub fn typed_moment(local: NaiveDateTime) -> String {
    local.format(if local.second() == 0 { "%Y-%m-%dT%H:%M" } else { "%Y-%m-%dT%H:%M:%S" }).to_string()
}

pub fn choices(names: Vec<String>) -> Vec<Choice> {
    names.iter().map(|name| Choice::new(name, name)).collect()
}

pub fn with_query(path: &str, query: &impl Serialize) -> String {
    match serde_urlencoded::to_string(query).unwrap_or_default() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Links that keep the address's filters, and change only `cursor`.
pub fn pager(uri: &Uri, cursor: &str, next: Option<i64>) -> PagerLinks {
    let mut pairs: Vec<(String, String)> =
        serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap_or_default();
    let is_later_page = pairs.iter().any(|(name, _)| name == cursor);
    pairs.retain(|(name, value)| name != cursor && !value.is_empty());
    let first = is_later_page.then(|| with_query(uri.path(), &pairs));
    pairs.extend(next.map(|next| (cursor.to_owned(), next.to_string())));
    PagerLinks { first, next: next.map(|_| with_query(uri.path(), &pairs)) }
}

/// A form that has only a comment.
#[derive(Deserialize)]
pub struct Said {
    #[serde(default)]
    pub comment: String,
}

/// How many rows come before the page of rows that is shown.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct RowOffset {
    #[serde(default)]
    pub offset: u32,
}

impl RowOffset {
    pub fn next(self) -> i64 {
        i64::from(self.offset) + limits::PAGE_ITEMS
    }

    pub fn pager(self, uri: &Uri, has_more: bool) -> PagerLinks {
        let PagerLinks { first, next } = pager(uri, "offset", has_more.then(|| self.next()));
        PagerLinks { first: first.map(|href| href + "#rows"), next: next.map(|href| href + "#rows") }
    }
}

/// With the way to the feed's text.
pub fn hint(feed: &str, said: String) -> Hint {
    Hint { said, href: paths::edit_feed(feed) }
}

pub fn amount(amount: Amount, currency: &str) -> Money {
    Money(vec![(amount.to_string(), (currency != NO_CURRENCY).then(|| currency.to_owned()))])
}

/// Heads that stand to the left, then heads of figures.
pub fn heads(texts: &[&str], figures: &[&str]) -> Vec<(String, bool)> {
    let each =
        |heads: &[&str], is_number: bool| heads.iter().map(|head| ((*head).to_owned(), is_number)).collect::<Vec<_>>();
    [each(texts, false), each(figures, true)].concat()
}

pub fn items_href(feed: &str, kind: OpenKind) -> String {
    with_query(paths::OPEN, &[("feed", feed), ("kind", kind.as_str())])
}

/// With the way to its items.
pub fn blocker(blocker: &Blocker) -> loadgate_app::components::Said {
    let days = blocker.dates.first().zip(blocker.dates.last()).map(|(from, to)| format!("&from={from}&to={to}"));
    let items = || items_href(&blocker.feed, blocker.kind) + &days.unwrap_or_default();
    (blocker.message.clone(), Some(blocker.review_id.map_or_else(items, |review| paths::review(review.0))))
}

pub fn totals_href(from: NaiveDate, to: NaiveDate, more: &[(&str, &str)]) -> String {
    with_query(paths::TOTALS, &[&[("from", from.to_string().as_str()), ("to", to.to_string().as_str())], more].concat())
}

pub fn last_month(today: NaiveDate) -> (NaiveDate, NaiveDate) {
    let to = today - Days::new(today.day().into());
    (to - Days::new(to.day0().into()), to)
}

/// A form in which several boxes share a name. Their values come joined, as if they had been typed into one field.
pub fn with_lists<T: DeserializeOwned>(pairs: &[(String, String)]) -> Result<T> {
    let filled = pairs.iter().map(|(name, value)| (name, value)).into_group_map();
    let joined: Vec<_> = filled
        .into_iter()
        .map(|(name, values)| (name, values.into_iter().filter(|value| !value.is_empty()).join(", ")))
        .collect();
    let text = serde_urlencoded::to_string(joined).unwrap_or_default();
    serde_urlencoded::from_str(&text)
        .map_err(|error| invalid!("The form is not as its page made it ({error}). Reload the page."))
}

/// "12, 15", as a person types it.
pub fn typed_lines(text: &str) -> Result<Vec<i32>> {
    let numbers = text.split([',', ';', ' ']).filter(|number| !number.is_empty()).map(str::parse);
    numbers
        .collect::<Result<_, _>>()
        .map_err(|_| invalid!("Write the lines as numbers without separators in them, such as 12, 1015."))
}

pub fn text_diff(old: &str, new: &str) -> Vec<TextLine> {
    let line = |change: similar::Change<&str>| {
        let text = change.value().trim_end().to_owned();
        match change.tag() {
            ChangeTag::Equal => TextLine::Kept(text),
            ChangeTag::Insert => TextLine::Added(text),
            ChangeTag::Delete => TextLine::Removed(text),
        }
    };
    similar::TextDiff::from_lines(old, new).iter_all_changes().map(line).collect()
}

pub fn weakenings(all: &[Weakening]) -> Vec<(String, Option<String>)> {
    all.iter().map(|weakening| (weakening.sentence(), Some(paths::feed(&weakening.feed)))).collect()
}
