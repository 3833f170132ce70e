use axum::http::Uri;
use axum::response::{IntoResponse, Redirect, Response};
use chrono::{Days, NaiveDate};
use loadgate_app::components::{Badge, Bar, Choice, Tone};
use loadgate_app::format::counted;
use loadgate_app::pages::home::{Figure, HomeLine, HomePage, Series};
use loadgate_app::paths;
use serde::Deserialize;

use super::past;
use super::present::{self, RowOffset, with_query};
use super::visitor::Visitor;
use crate::domain::access::Permission;
use crate::domain::codes::Status;
use crate::domain::money::NO_CURRENCY;
use crate::http::params::Params;
use crate::limits;
use crate::service::Result;
use crate::service::day::{CHARTED_DAYS, Day, DayLine};
use crate::service::deliveries::DeliveryState;

#[derive(Deserialize)]
pub struct Chosen {
    date: Option<NaiveDate>,
    series: Option<String>,
    as_of: Option<String>,
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
) -> Result<Response> {
    if !visitor.may(Permission::Read) {
        return Ok(Redirect::to(paths::ARRIVALS).into_response());
    }
    let moment = match &chosen.as_of {
        Some(text) => Some(past::moment(&visitor, text).await?),
        None => None,
    };
    let local = moment.map(|moment| moment.with_timezone(&visitor.zone).naive_local());
    let yesterday = visitor.today().await? - Days::new(1);
    // What that morning's page would have opened on.
    let date = chosen.date.or(local.and_then(|local| local.date().pred_opt())).unwrap_or(yesterday);
    let day = visitor.service.day(&visitor.actor, date, moment).await?;
    let href = |date: NaiveDate| {
        with_query(
            paths::HOME,
            &[("date", Some(date.to_string())), ("series", chosen.series.clone()), ("as_of", chosen.as_of.clone())],
        )
    };
    let (verdict, findings) = verdict(&day, date, href);
    let lines = day.lines.iter().skip(offset.offset as usize).take(limits::PAGE_ITEMS as usize);
    let page = HomePage {
        date: date.to_string(),
        title: format!("{}{}", if date == yesterday { "Yesterday, " } else { "" }, date.format("%A %-d %B %Y")),
        previous_href: href(date - Days::new(1)),
        next_href: href(date + Days::new(1)),
        verdict,
        findings,
        as_of: local.map(present::typed_moment).unwrap_or_default(),
        zone: visitor.zone.name(),
        past: match moment {
            Some(moment) => Some(past::since(&visitor, date, moment).await?),
            None => None,
        },
        lines: lines.map(|line| home_line(line, date, moment.is_some())).collect(),
        pager: offset.pager(&uri, offset.next() < day.lines.len() as i64),
        series: series(&day, date, chosen.series.as_deref(), href),
    };
    visitor.show(page).await
}

fn verdict(day: &Day, date: NaiveDate, href: impl Fn(NaiveDate) -> String) -> (Badge, Vec<(String, Option<String>)>) {
    let count = |holds: &dyn Fn(&DayLine) -> bool| day.lines.iter().filter(|line| holds(line)).count() as i64;
    let reviews =
        day.lines.iter().flat_map(|line| &line.open_reviews).collect::<std::collections::BTreeSet<_>>().len() as i64;
    let absent = count(&|line| matches!(line.state, Some(DeliveryState::Missing | DeliveryState::Quarantined)));
    let (due, quarantined) = (
        count(&|line| line.state == Some(DeliveryState::Due)),
        day.lines.iter().map(|line| line.quarantined_files).sum(),
    );
    let findings = [
        (absent, format!("Nothing counts for {}: no usable file has come.", counted(absent, "vendor")), None),
        (reviews, format!("{} could still change it.", counted(reviews, "open review")), Some(paths::REVIEWS)),
        (
            quarantined,
            format!("Quarantined, and not counted: {} of this day.", counted(quarantined, "file")),
            Some(paths::QUARANTINES),
        ),
        (
            day.unplaced_quarantines,
            format!("Quarantined, and perhaps of this day: {}.", counted(day.unplaced_quarantines, "unreadable file")),
            Some(paths::QUARANTINES),
        ),
        (due, format!("Still to come, and not late: {}.", counted(due, "file")), None),
    ];
    let findings =
        findings.into_iter().filter(|(count, ..)| *count > 0).map(|(_, said, href)| (said, href.map(str::to_owned)));
    let mut findings: Vec<_> = findings.collect();
    let (tone, words) = match (day.lines.is_empty(), findings.is_empty()) {
        _ if absent > 0 => (Tone::Bad, "This day's number is not complete"),
        (_, false) => (Tone::Waiting, "This day's number may still change"),
        (true, true) => (Tone::Quiet, "Nothing has arrived for this day, and nothing was expected"),
        (false, true) => {
            findings.push(("Every expected file counts, once. Nothing awaits review.".to_owned(), None));
            (Tone::Good, "You can rely on this day's number")
        }
    };
    let latest = day
        .latest_counted_date
        .filter(|latest| *latest != date && day.lines.iter().all(|line| line.state != Some(DeliveryState::Counted)));
    findings.extend(latest.map(|latest| (format!("The latest day that counts is {latest}."), Some(href(latest)))));
    (Badge::without_code(tone, words), findings)
}

fn home_line(line: &DayLine, date: NaiveDate, is_past: bool) -> HomeLine {
    // The list of files shows their status of today.
    let files = |status: Status| {
        with_query(
            paths::ARRIVALS,
            &[
                ("feed", line.feed.as_str()),
                ("vendor", &line.vendor),
                ("date", &date.to_string()),
                ("status", if is_past { "" } else { status.as_str() }),
            ],
        )
    };
    let (tone, words) = match line.state {
        _ if line.is_settled() => (Tone::Good, "Counted"),
        Some(DeliveryState::Counted) if line.open_reviews.is_empty() => (Tone::Waiting, "Counted, with a quarantine"),
        Some(DeliveryState::Counted) => (Tone::Waiting, "Counted, may change"),
        Some(DeliveryState::AwaitingReview) => (Tone::Waiting, "Awaits review"),
        Some(DeliveryState::Quarantined) => (Tone::Bad, "Quarantined"),
        Some(DeliveryState::Missing) => (Tone::Bad, "Nothing counts"),
        Some(DeliveryState::Due) => (Tone::Quiet, "Not due yet"),
        None => (Tone::Quiet, "Not expected"),
    };
    let pending = line.open_reviews.first().map(|first| Figure {
        money: present::money(&line.pending),
        detail: counted(line.open_reviews.len() as i64, "review"),
        href: if line.open_reviews.len() == 1 { paths::review(first.0) } else { paths::REVIEWS.to_owned() },
    });
    let counts = Figure {
        money: present::money(&line.counted),
        detail: counted(line.counted_rows, "row"),
        href: files(Status::Accepted),
    };
    let retried = Figure {
        money: present::money(&line.retried),
        detail: counted(line.retries, "repeated file"),
        href: files(Status::DuplicateRetry),
    };
    HomeLine {
        feed: line.feed.clone(),
        vendor: line.vendor.clone(),
        state: Badge::without_code(tone, words),
        counted: (line.state == Some(DeliveryState::Counted)).then_some(counts),
        pending,
        quarantined: (line.quarantined_files > 0)
            .then(|| (line.quarantined_files, with_query(paths::QUARANTINES, &[("feed", &line.feed)]))),
        retried: (line.retries > 0).then_some(retried),
    }
}

/// One feed in one currency: no sum of several would mean anything.
fn series(day: &Day, date: NaiveDate, wanted: Option<&str>, href: impl Fn(NaiveDate) -> String) -> Option<Series> {
    let unit = |currency: &str| if currency == NO_CURRENCY { String::new() } else { currency.to_owned() };
    let name = |(feed, currency): &(String, String)| format!("{feed} {}", unit(currency)).trim_end().to_owned();
    let (chosen, totals) =
        day.series.iter().rev().max_by_key(|(key, totals)| (Some(name(key).as_str()) == wanted, totals.len()))?;
    let dates = (0..CHARTED_DAYS).rev().map(|back| date - Days::new(back));
    let bar = |day: NaiveDate| Bar {
        date: day.to_string(),
        amount: totals.get(&day).map(ToString::to_string),
        href: href(day),
        is_chosen: day == date,
    };
    Some(Series {
        choices: day.series.keys().map(|key| Choice::new(name(key), name(key))).collect(),
        chosen: name(chosen),
        unit: unit(&chosen.1),
        bars: dates.map(bar).collect(),
    })
}
