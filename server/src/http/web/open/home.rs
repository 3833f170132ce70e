use crate::http::web::figures::headlines;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect};
use chrono::{Days, NaiveDate};
use loadgate_app::components::{Badge, Tone, Trend};
use loadgate_app::format::{self, counted};
use loadgate_app::pages::open::home::{Figure, HomeLine, HomePage, Need, Needs};
use loadgate_app::paths;
use loadgate_core::assure::day::{Day, DayLine};
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::assure::reliance::Trust;
use loadgate_core::{DeliveryState, NO_CURRENCY, Permission, Status};
use loadgate_gate::Result;
use loadgate_gate::open::day::{TREND_DAYS, Trends};
use serde::Deserialize;

use super::items::{kind_badge, source_href};
use super::past;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, with_query};
use crate::http::web::visitor::Visitor;

const TOLD_ITEMS: usize = 4;

#[derive(Deserialize)]
pub struct Chosen {
    date: Option<NaiveDate>,

    as_of: Option<String>,
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
) -> Reply {
    if !visitor.may(Permission::Read) {
        return Ok(Redirect::to(if visitor.may(Permission::ReadLoads) { paths::ARRIVALS } else { paths::FEEDS })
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

    let Visitor { actor, service, .. } = &visitor;
    let shown = offset.offset as usize..offset.next() as usize;
    let needs = async { if moment.is_none() { needs(&visitor).await.map(Some) } else { Ok(None) } };
    let (day, sums, needs) = tokio::try_join!(
        service.day(actor, date, moment, shown.clone()),
        service.total_of_day(actor, date, moment),
        needs
    )?;
    let href =
        |date: NaiveDate| with_query(paths::HOME, &[("date", Some(date.to_string())), ("as_of", chosen.as_of.clone())]);
    let (verdict, findings) = verdict(&day, date, href);
    let lines: Vec<&DayLine> = day.lines.iter().skip(shown.start).take(shown.len()).collect();
    let trends = service.trends(actor, &lines, date, moment).await?;

    let weakenings = if moment.is_none() { service.recent_weakenings(actor).await? } else { Vec::new() };
    let page = HomePage {
        weakenings: present::weakenings(&weakenings),
        needs,
        totals: headlines::of(&sums, "", &headlines::counted(&[], (date, date), moment)),
        date: date.to_string(),
        title: format!(
            "{}{} {}",
            if date == yesterday { "Yesterday, " } else { "" },
            date.format("%A"),
            format::day(date)
        ),
        previous_href: href(date - Days::new(1)),
        next_href: href(date + Days::new(1)),
        totals_href: present::totals_href(date, date, &[]),
        verdict,
        findings,
        as_of: local.map(present::typed_moment).unwrap_or_default(),
        zone: visitor.zone.name(),
        past: match moment {
            Some(moment) => Some(past::since(&visitor, date, moment).await?),
            None => None,
        },
        lines: lines.iter().zip(trends).map(|(line, trends)| home_line(line, trends, date, moment.is_some())).collect(),
        pager: offset.pager(&uri, offset.next() < day.lines.len() as i64),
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

async fn needs(visitor: &Visitor) -> Result<Needs> {
    let Visitor { actor, service, .. } = visitor;
    let (from, to) = present::last_month(visitor.today().await?);
    let (items, close) = tokio::try_join!(service.items_for_a_person(actor), service.close_standing(actor, from, to))?;
    let Some(items) = items else {
        let said = "What is open on other days is still being worked out.".to_owned();
        return Ok(Needs { item_count: 0, largest: Vec::new(), close: Some((said, Some(paths::OPEN.to_owned()))) });
    };
    let month = from.format("%B %Y");
    let (said, href) = match close.unclosed {
        0 => (format!("{month} is closed."), paths::PERIODS),
        unclosed => (format!("{month} is still to be closed, in {}.", counted(unclosed, "feed")), paths::CLOSE),
    };
    let need = |item: &OpenItem| Need {
        badge: kind_badge(item.kind),
        sentence: item.sentence.clone(),
        href: source_href(item),
        money: present::money(&item.money),
    };
    Ok(Needs {
        item_count: items.len() as i64,
        largest: items.iter().take(TOLD_ITEMS).map(need).collect(),
        close: (close.feeds > 0).then(|| (said, Some(href.to_owned()))),
    })
}

fn home_line(line: &DayLine, trends: Trends, date: NaiveDate, is_past: bool) -> HomeLine {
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
    let pending = line.open_reviews.first().map(|first| {
        let href = if line.open_reviews.len() == 1 { paths::review(first.0) } else { paths::REVIEWS.to_owned() };
        let reviews = counted(line.open_reviews.len() as i64, "review");
        let change = present::money(&line.pending).as_change();
        (if change.is_empty() { reviews } else { format!("{reviews}: {change} if approved") }, href)
    });
    let refused = (line.quarantined_files > 0).then(|| {
        let href = present::items_href(&line.feed, OpenKind::Quarantine) + &format!("&from={date}&to={date}");
        (counted(line.quarantined_files, "refused file"), href)
    });
    let retried = (line.retries > 0).then(|| {
        let said = format!("{}: {} not counted again", counted(line.retries, "repeated file"), line.retried.grouped());
        (said, files(Status::DuplicateRetry))
    });
    let counts = Figure {
        money: present::money(&line.counted),
        detail: counted(line.counted_rows, "row"),
        href: files(Status::Accepted),
    };
    HomeLine {
        feed: line.feed.clone(),
        vendor: line.vendor.clone(),
        href: present::delivery_href(&line.feed, &line.vendor, date),
        state: Badge::without_code(tone, line.words()),
        proof: line.delivery.as_ref().and_then(|delivery| delivery.proof()),
        notes: [pending, refused, retried].into_iter().flatten().map(|(said, href)| (said, Some(href))).collect(),
        counted: (line.state == Some(DeliveryState::Counted) || line.counted_rows > 0).then_some(counts),
        trend: trend(&line.feed, trends, date),
    }
}

/// In the currency that has the most days: no sum of several would mean anything.
fn trend(feed: &str, trends: Trends, date: NaiveDate) -> Option<Trend> {
    let (currency, totals) = trends.into_iter().rev().max_by_key(|(_, totals)| totals.len())?;
    let first = date - Days::new(TREND_DAYS - 1);
    Some(Trend {
        days: first
            .iter_days()
            .take(TREND_DAYS as usize)
            .map(|day| totals.get(&day).map(ToString::to_string))
            .collect(),
        currency: if currency == NO_CURRENCY { String::new() } else { currency },
        href: present::totals_href(first, date, &[("feed", feed), ("by", "vendor"), ("by", "day")]),
    })
}
