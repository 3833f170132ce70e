use axum::extract::Path;
use axum::http::Uri;
use axum::response::Redirect;
use loadgate_app::components::{Badge, Tone};
use loadgate_app::pages::alerts::channels::{ChannelLine, ChannelsPage};
use loadgate_app::pages::alerts::{AlertCard, AlertsPage};
use loadgate_app::paths;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Permission, listed};
use loadgate_gate::Result;
use loadgate_gate::alerts::outbox::ChannelState;
use loadgate_gate::alerts::{Alert, AlertFilter, AlertKind};
use loadgate_gate::paging::Paging;

use super::present::{self, with_query};
use super::visitor::Visitor;
use crate::http::params::Params;
use crate::http::problem::Reply;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<AlertFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    visitor.show(page(&visitor, &uri, filter, paging).await?).await
}

/// Where a message's link leads.
pub async fn follow(visitor: Visitor, Path(id): Path<i64>) -> Reply<Redirect> {
    let alert = visitor.service.alert(&visitor.actor, id).await?;
    let own = with_query(paths::ALERTS, &[("ended", alert.ended_at.map(|_| true))]);
    Ok(Redirect::to(&way_out(&alert).filter(|_| alert.ended_at.is_none()).map_or(own, |(_, href)| href)))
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

async fn page(visitor: &Visitor, uri: &Uri, filter: AlertFilter, paging: Paging) -> Result<AlertsPage> {
    let Visitor { actor, service, .. } = visitor;
    let found = service.alerts(actor, filter, paging).await?;
    let cards = found.items.into_iter().map(|alert| card(visitor, alert)).collect();
    let channels = if visitor.may(Permission::SeeChannels) { service.channels(actor).await? } else { Vec::new() };
    Ok(AlertsPage {
        cards,
        shows_ended: filter.ended,
        tabs: tabs(visitor, &with_query(paths::ALERTS, &[("ended", filter.ended.then_some(true))])),
        has_failing_channel: channels.iter().any(|channel| channel.last_error.is_some()),
        pager: present::pager(uri, "after", found.next),
    })
}

fn card(visitor: &Visitor, alert: Alert) -> AlertCard {
    let tone = match alert.kind {
        _ if alert.ended_at.is_some() => Tone::Quiet,
        AlertKind::ReviewOpen | AlertKind::WaiverEnding | AlertKind::UnusualVolume | AlertKind::RetryStorm => {
            Tone::Waiting
        }
        _ => Tone::Bad,
    };
    let ending = alert.ended_at.map(|at| format!(", until {}", visitor.moment(at))).unwrap_or_default();
    AlertCard {
        when: format!("In {} since {}{ending}.", visitor.names.feed(&alert.feed), visitor.moment(alert.opened_at)),
        way_out: way_out(&alert).filter(|_| alert.ended_at.is_none()),
        badge: Badge { tone, words: alert.title, code: alert.kind.to_string() },
        detail: alert.detail,
    }
}

fn way_out(alert: &Alert) -> Option<(&'static str, String)> {
    let only = if let [only] = &alert.subjects[..] { only.parse().ok() } else { None };
    let items = |kind: OpenKind| ("See the open items", present::items_href(&alert.feed, kind));
    Some(match alert.kind {
        AlertKind::ReviewOpen | AlertKind::ReviewOverdue => {
            only.map_or(("Go to the queue", paths::REVIEWS.to_owned()), |id| ("Open the review", paths::review(id)))
        }
        AlertKind::TieBroken => items(OpenKind::Tie),
        AlertKind::PublishBehind | AlertKind::ControlWeakened => ("See the feed", paths::feed(&alert.feed)),
        AlertKind::BalanceBreak => items(OpenKind::Break),
        AlertKind::UnusualVolume => items(OpenKind::Volume),
        AlertKind::LeftOut => items(OpenKind::LeftOut),
        AlertKind::Quarantine => items(OpenKind::Quarantine),
        AlertKind::KeyMissing | AlertKind::WaiverEnding => ("See the feed's waivers", paths::feed(&alert.feed)),
        AlertKind::DeliveryMissing => items(OpenKind::Absent),
        AlertKind::RetryStorm => (
            "See the retries",
            with_query(paths::ARRIVALS, &[("feed", alert.feed.as_str()), ("status", "DUPLICATE_RETRY")]),
        ),
        AlertKind::InboxFailing => ("See the inboxes", paths::INBOXES.to_owned()),
        AlertKind::ChannelFailing | AlertKind::Unknown => return None,
    })
}

fn channel_line(channel: ChannelState) -> ChannelLine {
    let (tone, words) = match (channel.is_served, &channel.last_error, channel.sent_at) {
        (false, ..) => (Tone::Bad, "No running server has it"),
        (_, Some(_), _) => (Tone::Bad, "Failing"),
        _ if !channel.unknown_feeds.is_empty() => (Tone::Bad, "It names an unknown feed"),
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
        error: channel.last_error.or_else(|| {
            channel.unknown_feeds.first().map(|feed| {
                format!("There is no feed {feed}, so it hears nothing of it. Whoever runs the server can correct that.")
            })
        }),
        sent_at: channel.sent_at,
        waiting: channel.waiting,
        waiting_since: channel.waiting_since,
    }
}
