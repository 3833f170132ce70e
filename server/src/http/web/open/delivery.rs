use axum::Form;
use axum::response::{IntoResponse, Redirect};
use chrono::NaiveDate;
use loadgate_app::components::{Badge, Tone};
use loadgate_app::pages::open::delivery::{DeliveryPage, TypedExcuse};
use loadgate_app::paths;
use loadgate_core::assure::item::OpenKind;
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
    let outcome = match (typed.action.as_str(), typed.to.parse()) {
        ("retire", _) => service.retire(actor, &place.feed, &absence(None)).await,
        (_, Ok(to)) => service.excuse(actor, &place.feed, &absence(Some(to))).await,
        (_, Err(_)) => Err(invalid!("Write the last day like 2026-05-31.")),
    };
    let (status, error) = match outcome {
        Ok(answer) => return Ok(Redirect::to(&paths::answer(answer.id)).into_response()),
        Err(error) => form_error(error, Some(if typed.comment.trim().is_empty() { "comment" } else { "to" }))?,
    };
    visitor.show_as(status, DeliveryPage { error: Some(error), ..page(&visitor, &place, typed).await? }).await
}

async fn page(visitor: &Visitor, Place { feed, vendor, date }: &Place, typed: Typed) -> Result<DeliveryPage> {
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
    let told = |excuse: Excuse| {
        let said =
            format!("{excuse}, by {} on {}: “{}”", excuse.given_by, visitor.moment(excuse.given_at), excuse.comment);
        (said, Some(paths::answer(excuse.answer_id)))
    };
    let mut items = service.items_of_day(actor, feed, *date).await?;
    items.retain(|item| {
        item.places.iter().any(|place| place.vendor.as_deref().is_none_or(|own| vendor_key(own) == key))
    });
    // The form below answers these.
    items.retain(|item| {
        !matches!(item.kind, OpenKind::Absent | OpenKind::Due)
            || item.answer_id.or(item.review_id.map(i64::from)).is_some()
    });
    let hint =
        if state == Some(DeliveryState::Missing) { service.rhythm_hint(actor, feed, vendor).await? } else { None };
    Ok(DeliveryPage {
        hint: hint.map(|hint| present::hint(feed, hint)),
        title: format!(
            "{}, {} {}",
            visitor.names.vendor(feed, vendor),
            date.format("%A"),
            loadgate_app::format::day(*date)
        ),
        feed: feed.clone(),
        calendar_href: with_query(paths::CALENDAR, &[("feed", feed), ("through", &date.to_string())]),
        state: delivery.as_ref().map_or(Badge::without_code(Tone::Quiet, "Not expected"), |delivery| Badge {
            tone: present::delivery_tone(delivery),
            words: delivery.words().to_owned(),
            code: delivery.state.to_string(),
        }),
        ways_out: items.iter().map(super::items::way_on).collect(),
        due: delivery.map(|delivery| visitor.moment(delivery.due_at)),
        loads: service
            .delivered_loads(actor, feed, vendor, *date)
            .await?
            .iter()
            .rev()
            .map(present::load_line)
            .collect(),
        excuses: excuses.into_iter().map(told).collect(),
        is_owed,
        typed: visitor.may(Permission::Decide).then_some(TypedExcuse {
            action: href,
            to: typed.to,
            comment: typed.comment,
        }),
        error: None,
    })
}
