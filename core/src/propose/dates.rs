//! Which `format`, if any, a column of dates needs.

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;

use super::answers::{Offer, Question};
use crate::value::date;
use crate::value::date::{DateError, DateFormat};

const ORDERS: [(&str, &str); 7] = [
    ("%d %m %Y", "day first"),
    ("%m %d %Y", "month first"),
    ("%d %m %y", "day first"),
    ("%m %d %y", "month first"),
    ("%y %m %d", "year first"),
    ("%d %b %y", "day first"),
    ("%y %b %d", "year first"),
];
const TIMES: [&str; 10] = [
    "",
    ", %H:%M",
    ", %H:%M:%S",
    "T%H:%M:%S",
    " %H:%M",
    " %H:%M:%S%.f",
    " %I:%M %p",
    " %I:%M:%S %p",
    " %H:%M:%S %z",
    " %H:%M:%S %Z",
];

pub(super) fn is_date(text: &str) -> bool {
    matches!(date::parse(text, &[]), Ok(_) | Err(DateError::Ambiguous(..)))
}

pub(super) fn read(text: &str, pattern: Option<&str>) -> Option<NaiveDate> {
    let format = pattern.and_then(|pattern| DateFormat::try_from(pattern.to_owned()).ok());
    date::parse(text, format.as_slice()).ok().map(|moment| moment.date)
}

/// One way to read every date of a column.
#[derive(Clone, Debug)]
pub(super) struct Spelling {
    pub pattern: String,
    pub label: String,
}

/// None where the spelling can mean only one date, whichever date is written in it.
pub(super) fn spellings(texts: &[&str], today: NaiveDate) -> Vec<Spelling> {
    let Some((example, separator)) =
        texts.first().and_then(|text| Some((text, text.chars().find(|mark| "/.- ".contains(*mark))?)))
    else {
        return Vec::new();
    };
    let fitting = ORDERS.iter().filter_map(|(order, words)| {
        let patterns = TIMES.iter().map(|time| order.replace(' ', &separator.to_string()) + time);
        let (pattern, dates) = patterns.into_iter().find_map(|pattern| {
            let format = [DateFormat::try_from(pattern.clone()).ok()?];
            let dates: Option<Vec<NaiveDate>> =
                texts.iter().map(|text| Some(date::parse(text, &format).ok()?.date)).collect();
            Some((pattern, dates?))
        })?;
        let is_plausible = dates.iter().all(|date| date.year() <= today.year() + 1);
        let label = format!("{words}: {example} is {}", dates[0].format("%-d %B %Y"));
        Some((Spelling { pattern, label }, is_plausible, dates))
    });
    // A misreading scatters dates that stand in order over many years.
    let fitting = fitting.collect_vec();
    let is_in_order = |dates: &[NaiveDate]| dates.is_sorted() || dates.iter().rev().is_sorted();
    let has_order = fitting.iter().any(|(_, is_plausible, dates)| *is_plausible && is_in_order(dates));
    let fitting = fitting.into_iter().map(|(spelling, is_plausible, dates)| {
        let is_scattered = has_order && !is_in_order(&dates) && dates.iter().map(Datelike::year).unique().count() > 3;
        (spelling, is_plausible && !is_scattered)
    });
    let (mut plausible, far_off): (Vec<_>, Vec<_>) = fitting.partition(|(_, is_plausible)| *is_plausible);
    // With points, the day comes first, and the reader knows that of a whole year.
    if separator == '.' && plausible.first().is_some_and(|(spelling, _)| spelling.pattern.starts_with("%d")) {
        plausible.truncate(usize::from(!plausible[0].0.pattern.contains("%Y")));
        return plausible.into_iter().map(|(spelling, _)| spelling).collect();
    }
    if plausible.is_empty() { far_off } else { plausible }.into_iter().map(|(spelling, _)| spelling).collect()
}

/// The pattern that a person has given or, if that lacks only the time or has other separators, the one in its order.
pub(super) fn as_told<'a>(told: &'a str, texts: &[&str], spellings: &'a [Spelling]) -> Option<&'a str> {
    let order = |pattern: &str| {
        pattern.replace('Y', "y").replace('b', "m").chars().filter(|letter| "dmy".contains(*letter)).collect::<String>()
    };
    let alike =
        || spellings.iter().map(|spelling| spelling.pattern.as_str()).find(|pattern| order(pattern) == order(told));
    Some(told).filter(|_| texts.iter().all(|text| read(text, Some(told)).is_some())).or_else(alike)
}

pub(super) fn question(column: &str, spellings: &[Spelling]) -> Question {
    let settings = spellings.iter().map(|spelling| format!("format = \"{}\"", spelling.pattern)).join(" or ");
    let offers = spellings.iter().map(|spelling| Offer::new(&spelling.label, "date_format", &spelling.pattern));
    Question::new(format!("How are the dates in {column} written?"), format!("Give that column {settings}."), offers)
        .without_totals()
}
