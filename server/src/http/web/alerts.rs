use axum::Form;
use axum::extract::Path;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Badge, Reason, Tone};
use loadgate_app::pages::alerts::channels::{ChannelLine, ChannelsPage};
use loadgate_app::pages::alerts::{AlertCard, AlertsPage};
use loadgate_app::paths;
use loadgate_core::{LoadId, Permission, listed};
use loadgate_gate::Result;
use loadgate_gate::alerts::outbox::ChannelState;
use loadgate_gate::alerts::{Alert, AlertFilter, AlertKind};
use loadgate_gate::paging::Paging;
use serde::Deserialize;

use super::present::{self, Said, with_query};
use super::visitor::{Visitor, form_error};
use crate::http::params::Params;
use crate::http::problem::Reply;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<AlertFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    visitor.show(page(&visitor, &uri, filter, paging, None).await?).await
}

/// Where a message's link leads.
pub async fn follow(visitor: Visitor, Path(id): Path<i64>) -> Reply<Redirect> {
    let alert = visitor.service.alert(&visitor.actor, id).await?;
    let own = with_query(paths::ALERTS, &[("ended", alert.ended_at.map(|_| true))]);
    Ok(Redirect::to(&way_out(&alert).filter(|_| alert.ended_at.is_none()).map_or(own, |(_, href)| href)))
}

#[derive(Deserialize)]
pub struct Seen {
    /// Ids, joined by commas.
    #[serde(default)]
    loads: String,
}

pub async fn acknowledge(visitor: Visitor, Params(seen): Params<Seen>, Form(Said { comment }): Form<Said>) -> Reply {
    let ids: Vec<LoadId> = seen.loads.split(',').filter_map(|id| id.trim().parse().ok()).map(LoadId).collect();
    let Err(error) = visitor.service.acknowledge_volumes(&visitor.actor, &ids, &comment).await else {
        return Ok(Redirect::to(paths::ALERTS).into_response());
    };
    let (status, error) = form_error(error, None)?;
    let page =
        page(&visitor, &Uri::from_static(paths::ALERTS), AlertFilter::default(), Paging::default(), Some(comment))
            .await?;
    visitor.show_as(status, AlertsPage { error: Some(error), ..page }).await
}

pub async fn channels(visitor: Visitor) -> Reply {
    let lines = visitor.service.channels(&visitor.actor).await?.into_iter().map(channel_line).collect();
    visitor.show(ChannelsPage { lines, tabs: tabs(&visitor, paths::CHANNELS) }).await
}

pub(super) fn tabs(visitor: &Visitor, shown: &str) -> Vec<(&'static str, String, bool)> {
    let channels = visitor.may(Permission::SeeChannels).then(|| ("Channels", paths::CHANNELS.to_owned()));
    let tabs = [
        ("Open", paths::ALERTS.to_owned()),
        ("Ended", with_query(paths::ALERTS, &[("ended", true)])),
        ("Inboxes", paths::INBOXES.to_owned()),
    ]
    .into_iter()
    .chain(channels);
    tabs.map(|(label, href)| (label, href.clone(), href == shown)).collect()
}

async fn page(
    visitor: &Visitor,
    uri: &Uri,
    filter: AlertFilter,
    paging: Paging,
    typed: Option<String>,
) -> Result<AlertsPage> {
    let Visitor { actor, service, .. } = visitor;
    let found = service.alerts(actor, filter, paging).await?;
    let mut cards = Vec::new();
    for alert in found.items {
        cards.push(card(visitor, alert, typed.clone()).await?);
    }
    let channels = if visitor.may(Permission::SeeChannels) { service.channels(actor).await? } else { Vec::new() };
    Ok(AlertsPage {
        cards,
        shows_ended: filter.ended,
        tabs: tabs(visitor, &with_query(paths::ALERTS, &[("ended", filter.ended.then_some(true))])),
        has_failing_channel: channels.iter().any(|channel| channel.last_error.is_some()),
        pager: present::pager(uri, "after", found.next),
        error: None,
    })
}

async fn card(visitor: &Visitor, alert: Alert, typed: Option<String>) -> Result<AlertCard> {
    let loads = visitor.service.unusual_loads(&alert).await?;
    let unseen: Vec<LoadId> = loads.iter().filter(|load| load.acknowledgement.is_none()).map(|load| load.id).collect();
    let is_just_seen = !loads.is_empty() && unseen.is_empty();
    let tone = match alert.kind {
        _ if alert.ended_at.is_some() || is_just_seen => Tone::Quiet,
        AlertKind::ReviewOpen | AlertKind::WaiverEnding | AlertKind::UnusualVolume | AlertKind::RetryStorm => {
            Tone::Waiting
        }
        _ => Tone::Bad,
    };
    let ending = alert
        .ended_at
        .map(|at| format!(", until {}", visitor.moment(at)))
        .or(is_just_seen.then(|| ", and now acknowledged".to_owned()));
    let may_acknowledge = alert.ended_at.is_none() && !unseen.is_empty() && visitor.may(Permission::Decide);
    Ok(AlertCard {
        when: format!("In {} since {}{}.", alert.feed, visitor.moment(alert.opened_at), ending.unwrap_or_default()),
        way_out: way_out(&alert).filter(|_| alert.ended_at.is_none()),
        acknowledgement: may_acknowledge.then(|| Reason {
            field: format!("volume-{}", alert.id),
            action: with_query(paths::ALERTS, &[("loads", listed(&unseen))]),
            summary: "The volume is right",
            explanation: "This covers the loads above, and changes nothing that counts. If one is wrong, open it and \
                          propose to withdraw it.",
            button: "Acknowledge it",
            typed,
        }),
        loads: loads.iter().map(present::load_line).collect(),
        badge: Badge { tone, words: alert.title, code: alert.kind.to_string() },
        detail: alert.detail,
    })
}

fn way_out(alert: &Alert) -> Option<(&'static str, String)> {
    let only = if let [only] = &alert.subjects[..] { only.parse().ok() } else { None };
    let feed = [("feed", &alert.feed)];
    Some(match alert.kind {
        AlertKind::ReviewOpen | AlertKind::ReviewOverdue => {
            only.map_or(("Go to the queue", paths::REVIEWS.to_owned()), |id| ("Open the review", paths::review(id)))
        }
        AlertKind::TieBroken => ("See the ties", with_query(paths::TIES, &feed)),
        AlertKind::PublishBehind | AlertKind::ControlWeakened => ("See the feed", paths::feed(&alert.feed)),
        AlertKind::BalanceBreak => ("See the balances", with_query(paths::BALANCES, &feed)),
        AlertKind::Quarantine => ("See the files", with_query(paths::QUARANTINES, &feed)),
        AlertKind::KeyMissing | AlertKind::WaiverEnding => ("See the feed's waivers", paths::feed(&alert.feed)),
        AlertKind::DeliveryMissing => (
            "See the calendar",
            with_query(
                paths::CALENDAR,
                &[
                    ("feed", Some(alert.feed.as_str())),
                    ("through", alert.subjects.last().and_then(|latest| latest.get(..10))),
                ],
            ),
        ),
        AlertKind::RetryStorm => (
            "See the retries",
            with_query(paths::ARRIVALS, &[("feed", alert.feed.as_str()), ("status", "DUPLICATE_RETRY")]),
        ),
        AlertKind::InboxFailing => ("See the inboxes", paths::INBOXES.to_owned()),
        AlertKind::UnusualVolume | AlertKind::ChannelFailing | AlertKind::Unknown => return None,
    })
}

fn channel_line(channel: ChannelState) -> ChannelLine {
    let (tone, words) = match (channel.is_served, &channel.last_error, channel.sent_at) {
        (false, ..) => (Tone::Bad, "No running server has it"),
        (_, Some(_), _) => (Tone::Bad, "Failing"),
        (_, _, None) => (Tone::Quiet, "Nothing sent yet"),
        (_, _, Some(_)) => (Tone::Good, "Working"),
    };
    ChannelLine {
        name: channel.name,
        about: format!(
            "{}: {}{}",
            channel.kind,
            listed(channel.topics),
            channel.feeds.names().map(|feeds| format!("; only of {}", listed(feeds))).unwrap_or_default()
        ),
        state: Badge::without_code(tone, words),
        error: channel.last_error,
        sent_at: channel.sent_at,
        waiting: channel.waiting,
        waiting_since: channel.waiting_since,
    }
}
