//! The settings that a preset takes as any other feed does: its encoding, when files are owed, and who reviews.

use toml_edit::{Array, DocumentMut, Item, Table, Value, value};

use super::answers::Answers;
use crate::Amount;
use crate::feed::{CellRef, Schedule};

/// For a preset's text as for any other.
pub(super) fn with_settings(toml: &str, answers: &Answers) -> String {
    let Ok(feed) = toml.parse::<DocumentMut>() else { return toml.to_owned() };
    let mut feed = with_encoding(feed, answers.encoding.filter(|encoding| *encoding != encoding_rs::UTF_8));
    if !answers.not_cards.is_empty() {
        add_not_cards(&mut feed, &answers.not_cards);
    }
    if let Some(title) = &answers.title {
        feed["title"] = value(title.trim());
    }
    let mut set = |table: &str, key: &str, to: Option<Item>| match to {
        Some(to) => feed.entry(table).or_insert(Item::Table(Table::new()))[key] = to,
        None => drop(feed.get_mut(table).and_then(Item::as_table_like_mut).and_then(|table| table.remove(key))),
    };
    let schedule = answers.schedule.filter(|schedule| *schedule != Schedule::Daily && answers.max_gap_days.is_none());
    let is_daily = schedule.is_none() && answers.max_gap_days.is_none();

    set("expect", "schedule", schedule.map(|schedule| value(schedule.as_str())));
    set("expect", "max_gap_days", answers.max_gap_days.map(value));
    if answers.skips_weekends.is_some() || !is_daily {
        let weekdays = Array::from_iter(["mon", "tue", "wed", "thu", "fri"]);
        set("expect", "days", (is_daily && answers.skips_weekends == Some(true)).then(|| value(weekdays)));
    }
    let threshold = answers.two_approvers_above.as_deref();
    let threshold =
        threshold.map(|typed| Amount::as_shown(typed).map_or(typed.to_owned(), |amount| amount.to_string()));
    set("review", "two_approvers_above", threshold.map(value));

    set("review", "hold_manual_uploads", answers.hold_manual_uploads.then(|| value(true)));
    // A control that its own feed's author could lift would be none.
    let is_held = answers.hold_changes || answers.hold_manual_uploads || answers.two_approvers_above.is_some();
    set("review", "hold_changes", is_held.then(|| value(true)));
    feed.to_string()
}

pub(super) fn with_encoding(mut feed: DocumentMut, encoding: Option<&'static encoding_rs::Encoding>) -> DocumentMut {
    if let Some(encoding) = encoding {
        feed.entry("file").or_insert(Item::Table(Table::new()))["encoding"] = value(encoding.name().to_lowercase());
    }
    feed
}

pub(super) fn add_not_cards(feed: &mut DocumentMut, cells: &[CellRef]) {
    let list = &mut feed.entry("file").or_insert(Item::Table(Table::new()))["not_cards"];
    let mut all = list.as_array().cloned().unwrap_or_default();
    all.extend(cells.iter().map(|cell| match cell {
        CellRef::Headers(headers) => Value::from(headers.concat()),
        CellRef::Position(place) => Value::from(*place as i64 + 1),
        CellRef::Span(first, last) => Value::from_iter([*first as i64, *last as i64]),
    }));
    *list = value(all);
}
