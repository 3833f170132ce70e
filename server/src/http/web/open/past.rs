//! The home page, set to a past moment.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_app::pages::open::past::{ChangeLine, Past};
use loadgate_app::paths;
use loadgate_core::{Status, Totals};
use loadgate_gate::manifest::changes::LaterChange;
use loadgate_gate::{Result, invalid};

use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::Visitor;

pub async fn moment(visitor: &Visitor, text: &str) -> Result<DateTime<Utc>> {
    let moment = visitor.typed_moment(text)?;
    match moment <= visitor.service.now().await? {
        true => Ok(moment),
        false => Err(invalid!("{} is still to come. Choose a past moment.", visitor.moment(moment))),
    }
}

pub async fn since(visitor: &Visitor, date: NaiveDate, moment: DateTime<Utc>) -> Result<Past> {
    let changes = visitor.service.changes_since(&visitor.actor, date, moment).await?;
    Ok(Past {
        moment: visitor.moment(moment),
        now_href: with_query(paths::HOME, &[("date", date)]),
        unlisted: changes.first().map_or(0, |first| first.total_count - changes.len() as i64),
        changes: changes.into_iter().map(change_line).collect::<Result<_>>()?,
    })
}

fn change_line(change: LaterChange) -> Result<ChangeLine> {
    let (what, money) = match change.status {
        Status::Accepted => ("Began to count", change.totals.0),
        ceased => (present::status_words(ceased), Totals::default().minus(&change.totals)?),
    };
    let (by, href) = match change.review_id {
        Some(review) => (format!("approved by {}", change.actor), paths::review(review.0)),
        None => (format!("let in by {}", change.actor), paths::load(change.load_id.0)),
    };
    Ok(ChangeLine {
        at: change.at,
        filename: change.filename,
        file_href: paths::load(change.load_id.0),
        feed: change.feed,
        vendor: change.vendor,
        date: loadgate_app::format::day(change.business_date),
        what,
        by,
        by_href: href,
        money: present::money(&money),
    })
}
