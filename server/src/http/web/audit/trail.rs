use axum::http::Uri;
use chrono::{DateTime, Utc};
use loadgate_app::components::{Badge, Choice, Tone};
use loadgate_app::format::counted;
use loadgate_app::pages::audit::trail::{AuditPage, EventLine, Filters, Verified};
use loadgate_app::paths;
use loadgate_core::audit::verification::Verification;
use loadgate_core::audit::{Action, Body};
use loadgate_gate::Result;
use loadgate_gate::audit::{Entry, TrailFilter};
use loadgate_gate::paging::Paging;

use crate::http::download;
use crate::http::download::Format;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::Visitor;

const SHOWN_FINDINGS: usize = 10;

pub async fn trail(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<TrailFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    let meant = as_meant(&visitor, filter.clone()).await?;
    let found = service.audit_trail(actor, &meant, paging).await?;
    let typed = |time: &Option<String>| {
        let at = time.as_deref().map(|text| visitor.typed_moment(text)).transpose()?;
        Result::<_>::Ok(
            at.map(|at| present::typed_moment(at.with_timezone(&visitor.zone).naive_local())).unwrap_or_default(),
        )
    };
    let mut actions: Vec<Choice> =
        Action::ALL.iter().map(|action| Choice::new(action, action.as_str().replace('_', " "))).collect();
    actions.sort_by(|one, other| one.label.cmp(&other.label));

    let page = AuditPage {
        lines: found.items.into_iter().map(event_line).collect(),
        verified: service
            .last_verifications(actor)
            .await?
            .into_iter()
            .map(|(at, result)| verified(&visitor, at, result))
            .collect(),
        feeds: present::choices(service.feed_names(actor).await?),
        actors: present::choices(service.audit_actors(actor).await?),
        actions,
        pager: present::pager(&uri, "after", found.next),
        zone: visitor.zone.name(),
        is_limited: !actor.sees_all_feeds(),
        is_extract: filter.extract().is_some(),
        filters: Filters {
            from: typed(&filter.from)?,
            to: typed(&filter.to)?,
            actor: filter.actor.unwrap_or_default(),
            action: filter.action.map(|action| action.to_string()).unwrap_or_default(),
            feed: filter.feed.unwrap_or_default(),
            vendor: filter.vendor.unwrap_or_default(),
        },
    };
    visitor.show(page).await
}

pub async fn export(visitor: Visitor, Params(format): Params<Format>, Params(filter): Params<TrailFilter>) -> Reply {
    let filter = as_meant(&visitor, filter).await?;
    Ok(visitor.service.export_audit(&visitor.actor, format.chosen(), filter).await.map(download::export)?)
}

/// Times are in the visitor's zone, as the page shows them.
async fn as_meant(visitor: &Visitor, filter: TrailFilter) -> Result<TrailFilter> {
    let exact = |time: &Option<String>| {
        time.as_deref().map(|text| Result::<_>::Ok(visitor.typed_moment(text)?.to_rfc3339())).transpose()
    };
    let vendor = visitor.service.vendor_meant(&visitor.actor, filter.feed.as_deref(), filter.vendor.clone()).await?;
    Ok(TrailFilter { from: exact(&filter.from)?, to: exact(&filter.to)?, vendor, ..filter })
}

fn verified(visitor: &Visitor, at: DateTime<Utc>, result: Verification) -> Verified {
    let (tone, words) = match result.ok {
        true => (Tone::Good, format!("Verified on {}", visitor.moment(at))),
        false => (
            Tone::Bad,
            format!("Verification found {} on {}", counted(result.finding_count as i64, "fault"), visitor.moment(at)),
        ),
    };
    let findings = result.findings.into_iter().take(SHOWN_FINDINGS);
    Verified {
        badge: Badge::without_code(tone, &words),
        extent: format!(
            "It checked {}, and {} against their files: {}, {}.",
            counted(result.checkpoint.seq, "event"),
            result.scope,
            counted(result.loads as i64, "load"),
            counted(result.rows as i64, "row")
        ),
        findings: findings.map(|finding| (finding.message, finding.load_id.map(|id| paths::load(id.0)))).collect(),
        unlisted: result.finding_count.saturating_sub(SHOWN_FINDINGS) as i64,
    }
}

fn event_line(Entry { seq, at, body }: Entry) -> EventLine {
    let Some(Body { actor, event, .. }) = body else {
        let sentence = "This event cannot be read. Tell whoever runs the server.".to_owned();
        return EventLine { seq, at, actor: String::new(), action: String::new(), sentence, links: Vec::new() };
    };
    let subject = &event.subject;
    let load = subject.load_id.map(|id| ("its file".to_owned(), paths::load(id.0)));
    let arrival = subject.arrival_id.map(|id| (format!("arrival {id}"), paths::arrival(id.0)));
    let review = subject.review_id.map(|id| (format!("review {id}"), paths::review(id.0)));
    let period = event.after["period_id"].as_i64().map(|id| (format!("period {id}"), paths::PERIODS.to_owned()));
    let user = event.after["user"]
        .as_str()
        .map(|name| (format!("acts of {name}"), with_query(paths::AUDIT, &[("actor", name)])));
    let feed = subject.feed.as_ref().map(|name| (name.clone(), paths::feed(name)));
    let links = [load.or(arrival), review, period, user, feed].into_iter().flatten().collect();
    EventLine { seq, at, actor, action: event.action.to_string(), sentence: event.sentence(), links }
}
