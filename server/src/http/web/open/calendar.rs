use axum::http::Uri;
use chrono::{Days, NaiveDate};
use loadgate_app::pages::open::calendar::{CalendarCell, CalendarPage, VendorDays};
use loadgate_app::paths;
use loadgate_core::{Delivery, DeliveryState, Permission, limits};
use loadgate_gate::checked_date;
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, with_query};
use crate::http::web::visitor::Visitor;

const SHOWN_DAYS: u64 = 14;

#[derive(Deserialize)]
pub struct Chosen {
    feed: Option<String>,
    /// The last day that is shown.
    through: Option<NaiveDate>,
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    actor.require_role(Permission::Read)?;
    let to = checked_date("last day", chosen.through.unwrap_or(visitor.today().await?))?;
    let from = to - Days::new(SHOWN_DAYS - 1);
    let feeds = service.feed_names(actor).await?;
    let dates: Vec<NaiveDate> = from.iter_days().take(SHOWN_DAYS as usize).collect();

    let vendors = service.calendar(actor, chosen.feed.as_deref(), from..=to, offset.next() as usize + 1).await?;
    let shown = vendors.iter().skip(offset.offset as usize).take(limits::PAGE_ITEMS as usize);
    let href = |through: NaiveDate| {
        with_query(paths::CALENDAR, &[("feed", chosen.feed.clone()), ("through", Some(through.to_string()))])
    };
    let page = CalendarPage {
        lines: shown.map(|(feed, deliveries)| line(feed, deliveries, &dates)).collect(),
        days: dates.iter().map(|date| (date.format("%a").to_string(), date.format("%-d %b").to_string())).collect(),
        earlier_href: href(to - Days::new(SHOWN_DAYS)),
        later_href: href(to + Days::new(SHOWN_DAYS)),
        pager: offset.pager(&uri, offset.next() < vendors.len() as i64),
        feeds: present::choices(feeds),
        feed: chosen.feed.unwrap_or_default(),
        last_day: to.to_string(),
    };
    visitor.show(page).await
}

fn line(feed: &str, deliveries: &[Delivery], dates: &[NaiveDate]) -> VendorDays {
    let vendor = deliveries.first().map(|delivery| delivery.vendor.clone()).unwrap_or_default();
    let cell = |&date: &NaiveDate| {
        let delivery = deliveries.iter().find(|delivery| delivery.business_date == date)?;
        let word = match delivery.state {
            DeliveryState::Counted | DeliveryState::Excused if !delivery.is_reliable => "In doubt",
            DeliveryState::AwaitingReview => "Review",

            DeliveryState::Due => "Due",
            other => other.words(),
        };
        let label =
            format!("{word}: {vendor}, {}, {}", loadgate_app::format::day(date), delivery.words().to_lowercase());
        Some(CalendarCell {
            tone: present::delivery_tone(delivery),
            word,
            label,
            href: present::delivery_href(feed, &vendor, date),
        })
    };
    VendorDays { cells: dates.iter().map(cell).collect(), feed: feed.to_owned(), vendor }
}
