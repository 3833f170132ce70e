use axum::Form;
use axum::response::{IntoResponse, Redirect};
use chrono::NaiveDate;
use loadgate_app::components::{Badge, Reason, Tone};
use loadgate_app::pages::open::delivery::{DeliveryPage, ExcuseCard, TypedExcuse};
use loadgate_app::paths;
use loadgate_core::assure::delivery::{Delivery, OpenKind};
use loadgate_core::{DeliveryState, Permission, vendor_key};
use loadgate_gate::open::deliveries::DeliveryRange;
use loadgate_gate::open::excuses::{Absence, Excuse};
use loadgate_gate::{Result, invalid};
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::{Visitor, form_error};

#[derive(Deserialize)]
pub struct Place {
    feed: String,
    vendor: String,
    date: NaiveDate,
    /// The excuse that a post takes back.
    revoke: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    action: String,
    to: String,
    comment: String,
}

pub async fn show(visitor: Visitor, Params(place): Params<Place>) -> Reply {
    visitor.show(page(&visitor, &place, Typed { to: place.date.to_string(), ..Typed::default() }).await?).await
}

pub async fn act(visitor: Visitor, Params(place): Params<Place>, Form(typed): Form<Typed>) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    actor.require_role(Permission::Decide)?;
    let absence = |to: Option<NaiveDate>| Absence {
        vendor: place.vendor.clone(),
        from: place.date,
        to,
        comment: typed.comment.clone(),
    };
    let outcome = match (place.revoke, typed.action.as_str(), typed.to.parse()) {
        (Some(id), ..) => service.revoke_excuse(actor, id, &typed.comment).await,
        (_, "retire", _) => service.retire(actor, &place.feed, &absence(None)).await,
        (_, _, Ok(to)) => service.excuse(actor, &place.feed, &absence(Some(to))).await,
        (_, _, Err(_)) => Err(invalid!("Write the last day like 2026-05-31.")),
    };
    let Err(error) = outcome else {
        return Ok(Redirect::to(&present::delivery_href(&place.feed, &place.vendor, place.date)).into_response());
    };
    let (status, error) = form_error(
        error,
        Some(if typed.comment.trim().is_empty() { "comment" } else { "to" }).filter(|_| place.revoke.is_none()),
    )?;
    visitor.show_as(status, DeliveryPage { error: Some(error), ..page(&visitor, &place, typed).await? }).await
}

async fn page(visitor: &Visitor, Place { feed, vendor, date, revoke }: &Place, typed: Typed) -> Result<DeliveryPage> {
    let Visitor { actor, service, .. } = visitor;
    let key = vendor_key(vendor);
    let covers = |excuse: &Excuse| {
        excuse.revoked_at.is_none()
            && vendor_key(&excuse.vendor) == key
            && excuse.from <= *date
            && excuse.to.is_none_or(|to| *date <= to)
    };
    let mut excuses: Vec<Excuse> = service.excuses(actor, feed).await?.into_iter().filter(covers).collect();
    let deliveries = service.deliveries(actor, &DeliveryRange { feed: feed.clone(), from: *date, to: *date }).await?;
    let delivery = deliveries.into_iter().find(|delivery| vendor_key(&delivery.vendor) == key);
    let state = delivery.as_ref().map(|delivery| delivery.state);
    let is_owed = matches!(state, Some(DeliveryState::Missing | DeliveryState::Due | DeliveryState::Quarantined));
    // A vendor that has come back is no longer retired.
    excuses.retain(|excuse| excuse.to.is_some() || state.is_none());

    let href = present::delivery_href(feed, vendor, *date);
    let card = |excuse: Excuse| ExcuseCard {
        said: format!("{excuse}, by {} at {}: “{}”", excuse.given_by, visitor.moment(excuse.given_at), excuse.comment),
        revocation: visitor.may(Permission::Decide).then(|| Reason {
            field: format!("revoke-{}", excuse.id),
            action: format!("{href}&revoke={}", excuse.id),
            summary: "Take this back",
            explanation: "The vendor's files are then expected again, for all of those days.",
            button: "Expect them again",
            typed: (*revoke == Some(excuse.id)).then(|| typed.comment.clone()),
        }),
    };
    let hint =
        if state == Some(DeliveryState::Missing) { service.rhythm_hint(actor, feed, vendor).await? } else { None };
    Ok(DeliveryPage {
        hint: hint.map(|hint| present::hint(visitor.may(Permission::ManageFeeds), feed, hint)),
        title: format!("{vendor}, {}", date.format("%A %-d %B %Y")),
        feed: feed.clone(),
        calendar_href: with_query(paths::CALENDAR, &[("feed", feed), ("through", &date.to_string())]),
        state: delivery.as_ref().map_or(Badge::without_code(Tone::Quiet, "Not expected"), |delivery| Badge {
            tone: present::delivery_tone(delivery),
            words: delivery.words().to_owned(),
            code: delivery.state.to_string(),
        }),
        ways_out: delivery.iter().flat_map(ways_out).collect(),
        due: delivery.map(|delivery| visitor.moment(delivery.due_at)),
        loads: service
            .delivered_loads(actor, feed, vendor, *date)
            .await?
            .iter()
            .rev()
            .map(present::load_line)
            .collect(),
        excuses: excuses.into_iter().map(card).collect(),
        is_owed,
        typed: visitor.may(Permission::Decide).then_some(TypedExcuse {
            action: href,
            to: typed.to,
            comment: typed.comment,
        }),
        error: None,
    })
}

fn ways_out(delivery: &Delivery) -> impl Iterator<Item = (String, String)> {
    let reviews =
        delivery.open_reviews.iter().map(|id| (format!("Review {id} could change this day."), paths::review(id.0)));
    let said = "A later file leaves this day out. Confirm its rows, or take them out of reports.";
    let broken = delivery.doubts.contains(&OpenKind::Break).then(|| {
        (
            "The balances do not follow on across this day.".to_owned(),
            with_query(paths::BALANCES, &[("vendor", &delivery.vendor)]),
        )
    });
    reviews.chain(broken).chain(delivery.left_out.iter().map(|id| (said.to_owned(), paths::load(id.0))))
}
