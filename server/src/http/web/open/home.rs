use crate::http::web::figures::headlines;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect};
use chrono::{Days, NaiveDate};
use loadgate_app::components::{Badge, Bar, Tone};
use loadgate_app::format::counted;
use loadgate_app::pages::open::home::{Elsewhere, Figure, HomeLine, HomePage, Series};
use loadgate_app::paths;
use loadgate_core::assure::day::{Day, DayLine};
use loadgate_core::assure::item::OpenKind;
use loadgate_core::assure::reliance::Trust;
use loadgate_core::{DeliveryState, NO_CURRENCY, Permission, Status};
use loadgate_gate::Result;
use loadgate_gate::open::day;
use loadgate_gate::open::day::CHARTED_DAYS;
use serde::Deserialize;

use super::items::source_href;
use super::past;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, with_query};
use crate::http::web::visitor::Visitor;

const TOLD_ITEMS: usize = 3;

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
) -> Reply {
    if !visitor.may(Permission::Read) {
        return Ok(Redirect::to(if visitor.may(Permission::ReadLoads) { paths::ARRIVALS } else { paths::ACCOUNT })
            .into_response());
    }
    let moment = match &chosen.as_of {
        Some(text) => Some(past::moment(&visitor, text).await?),
        None => None,
    };
    let local = moment.map(|moment| moment.with_timezone(&visitor.zone).naive_local());
    let yesterday = visitor.today().await? - Days::new(1);
    // What that morning's page would have opened on.
    let date = chosen.date.or(local.and_then(|local| local.date().pred_opt())).unwrap_or(yesterday);
    let wanted = chosen.series.as_deref().unwrap_or_default();
    let feed = wanted.split(' ').next().unwrap_or_default();
    let Visitor { actor, service, .. } = &visitor;
    let shown = offset.offset as usize..offset.next() as usize;
    let (day, charted) =
        tokio::try_join!(service.day(actor, date, moment, shown.clone()), service.series(actor, feed, date, moment))?;
    let href = |date: NaiveDate| {
        with_query(
            paths::HOME,
            &[("date", Some(date.to_string())), ("series", chosen.series.clone()), ("as_of", chosen.as_of.clone())],
        )
    };
    let (verdict, findings) = verdict(&day, date, href);
    let lines = day.lines.iter().skip(shown.start).take(shown.len());
    let sums = service.total_of_day(actor, date, moment).await?;

    let weakenings = if moment.is_none() { service.recent_weakenings(actor).await? } else { Vec::new() };
    let page = HomePage {
        weakenings: present::weakenings(&weakenings),
        elsewhere: if moment.is_none() { Some(elsewhere(&visitor, date).await?) } else { None },
        totals: headlines::of(&sums, ", by each row's date", &headlines::counted(&[], (date, date), moment)),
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
        series: charted.and_then(|found| series(found, date, wanted, href)),
    };
    visitor.show(page).await
}

fn verdict(day: &Day, date: NaiveDate, href: impl Fn(NaiveDate) -> String) -> (Badge, Vec<(String, Option<String>)>) {
    let (trust, doubts) = day.verdict();
    let day_text = date.to_string();
    let items =
        |kind: OpenKind| with_query(paths::OPEN, &[("kind", kind.as_str()), ("from", &day_text), ("to", &day_text)]);
    let mut findings: Vec<_> = doubts.into_iter().map(|(kind, said)| (said, Some(items(kind)))).collect();
    findings.extend(
        (trust == Trust::Reliable)
            .then(|| ("Every file that is owed counts, once. Nothing awaits review.".to_owned(), None)),
    );
    findings.extend(day.growth().map(|said| (said, None)));
    let tone = match trust {
        Trust::Reliable => Tone::Good,
        Trust::MayChange => Tone::Waiting,
        Trust::Incomplete => Tone::Bad,
        Trust::NothingExpected => Tone::Quiet,
    };
    let latest = day
        .latest_counted_date
        .filter(|latest| *latest != date && day.lines.iter().all(|line| line.state != Some(DeliveryState::Counted)));
    findings.extend(latest.map(|latest| (format!("The latest day that counts is {latest}."), Some(href(latest)))));
    (Badge::without_code(tone, trust.words()), findings)
}

/// What the day's own verdict does not tell.
async fn elsewhere(visitor: &Visitor, date: NaiveDate) -> Result<Elsewhere> {
    let Visitor { actor, service, .. } = visitor;
    let (from, to) = present::last_month(visitor.today().await?);
    let (items, close) =
        tokio::try_join!(service.items_for_a_person(actor, from), service.close_standing(actor, from, to))?;
    let Some(items) = items else {
        let said = "What is open on other days is still being worked out.".to_owned();
        return Ok(Elsewhere { item_count: 0, largest: Vec::new(), close: Some((said, Some(paths::OPEN.to_owned()))) });
    };
    let of_the_month =
        items.iter().filter(|item| item.last_day >= from && item.since.is_some_and(|since| since <= to)).count();
    let month = from.format("%B %Y");
    let said = match (close.unclosed, of_the_month) {
        (0, _) => format!("{month} is closed."),
        (unclosed, 0) => format!("{month} is still to be closed, in {}.", counted(unclosed, "feed")),
        (_, open) => format!("{month} is still to be closed, and has {}.", counted(open as i64, "open item")),
    };
    let items: Vec<_> = items.iter().filter(|item| item.places.iter().all(|place| place.day != date)).collect();
    Ok(Elsewhere {
        item_count: items.len() as i64,
        largest: items.iter().take(TOLD_ITEMS).map(|item| (item.sentence.clone(), Some(source_href(item)))).collect(),
        close: (close.feeds > 0)
            .then(|| (said, Some(if close.unclosed == 0 { paths::PERIODS } else { paths::CLOSE }.to_owned()))),
    })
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
    let tone = line.delivery.as_ref().map_or(Tone::Quiet, present::delivery_tone);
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
        href: present::delivery_href(&line.feed, &line.vendor, date),
        state: Badge::without_code(tone, line.words()),
        proof: line.delivery.as_ref().and_then(|delivery| delivery.proof()),
        counted: (line.state == Some(DeliveryState::Counted) || line.counted_rows > 0).then_some(counts),
        pending,
        quarantined: (line.quarantined_files > 0).then(|| {
            (
                line.quarantined_files,
                present::items_href(&line.feed, OpenKind::Quarantine) + &format!("&from={date}&to={date}"),
            )
        }),
        retried: (line.retries > 0).then_some(retried),
    }
}

/// One feed in one currency: no sum of several would mean anything.
fn series(found: day::Series, date: NaiveDate, wanted: &str, href: impl Fn(NaiveDate) -> String) -> Option<Series> {
    let unit = |currency: &str| if currency == NO_CURRENCY { String::new() } else { currency.to_owned() };
    let name = |currency: &String| format!("{} {}", found.feed, unit(currency)).trim_end().to_owned();
    let (chosen, totals) =
        found.by_currency.iter().rev().max_by_key(|(currency, totals)| (name(currency) == wanted, totals.len()))?;
    let names = found.feeds.iter().flat_map(|feed| {
        if *feed == found.feed { found.by_currency.keys().map(name).collect() } else { vec![feed.clone()] }
    });
    let dates = (0..CHARTED_DAYS).rev().map(|back| date - Days::new(back));
    let bar = |day: NaiveDate| Bar {
        date: day.to_string(),
        amount: totals.get(&day).map(ToString::to_string),
        href: href(day),
        short_date: day.format("%-d %b").to_string(),
        is_chosen: day == date,
        is_in_doubt: found.days_in_doubt.contains(&day),
    };
    Some(Series {
        choices: present::choices(names.collect()),
        chosen: name(chosen),
        unit: unit(chosen),
        bars: dates.map(bar).collect(),
    })
}
