use axum::http::Uri;
use axum::response::Response;
use loadgate_app::pages::audit::{AuditPage, EventLine};
use loadgate_app::paths;
use serde_json::Value as Json;

use super::present::{self, with_query};
use super::visitor::Visitor;
use crate::domain::chain::{Action, Body, Event};
use crate::http::download::{self, Format};
use crate::http::params::Params;
use crate::service::Result;
use crate::service::audit::{ExportFormat, TrailFilter};
use crate::service::paging::Paging;

pub async fn trail(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<TrailFilter>,
    Params(paging): Params<Paging>,
) -> Result<Response> {
    let Visitor { actor, service, .. } = &visitor;
    let found = service.audit_trail(actor, &filter, paging).await?;
    let export = |format: ExportFormat| {
        let TrailFilter { from, to, feed } = filter.clone();
        with_query(
            paths::AUDIT_EXPORT,
            &[("format", Some(format.to_string())), ("from", from), ("to", to), ("feed", feed)],
        )
    };
    let page = AuditPage {
        lines: found.items.into_iter().map(event_line).collect(),
        feeds: present::choices(service.feed_names(actor).await?),
        pager: present::pager(&uri, "after", found.next),
        csv_href: export(ExportFormat::Csv),
        jsonl_href: export(ExportFormat::Jsonl),
        from: filter.from.unwrap_or_default(),
        to: filter.to.unwrap_or_default(),
        feed: filter.feed.unwrap_or_default(),
    };
    visitor.show(page).await
}

pub async fn export(
    visitor: Visitor,
    Params(format): Params<Format>,
    Params(filter): Params<TrailFilter>,
) -> Result<Response> {
    download::audit(&visitor.service, &visitor.actor, format, filter).await
}

fn event_line(Body { seq, at, actor, event }: Body) -> EventLine {
    let subject = &event.subject;
    let load = subject.load_id.map(|id| (format!("load {id}"), paths::load(id.0)));
    let arrival = subject.arrival_id.map(|id| (format!("arrival {id}"), paths::arrival(id.0)));
    let review = subject.review_id.map(|id| (format!("review {id}"), paths::review(id.0)));
    let feed = subject.feed.as_ref().map(|name| (name.clone(), paths::feed(name)));
    let links = [load.or(arrival), review, feed].into_iter().flatten().collect();
    EventLine { seq, at, actor, action: event.action.to_string(), sentence: sentence(&event), links }
}

fn sentence(event: &Event) -> String {
    let said = |name: &str| match &event.after[name] {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    };
    let comment = event.after["comment"]
        .as_str()
        .filter(|comment| !comment.is_empty())
        .map(|comment| format!(" “{comment}”"))
        .unwrap_or_default();
    let vendor = event.subject.vendor.as_deref().unwrap_or_default();
    match event.action {
        Action::ArrivalReceived => format!("Sent {}.", said("filename")),
        Action::ArrivalReopened => format!("Had the file read again.{comment}"),
        Action::WaiverGranted => {
            format!("Let {vendor}'s files in without their key, until {}.{comment}", said("until"))
        }
        Action::WaiverEnded => format!("Ended {vendor}'s waiver.{comment}"),
        Action::LoadDecided => format!("{}. {}", said("status"), said("message")),
        Action::LoadAccepted => "The load began to count.".to_owned(),
        Action::LoadRejected => "The load was rejected.".to_owned(),
        Action::LoadSuperseded => format!("The load ceased to count: load {} replaced it.", said("superseded_by")),
        Action::LoadWithdrawn => "The load was withdrawn, and ceased to count.".to_owned(),
        Action::QuarantineAcknowledged => format!("Acknowledged the quarantine.{comment}"),
        Action::ReviewLapsed => "The proposed withdrawal lapsed: its load no longer counts.".to_owned(),
        Action::ReviewCommented => format!("Commented.{comment}"),
        Action::ApprovalGiven => format!("Gave the first of two approvals ({}).{comment}", said("as")),
        Action::PeriodClosed => format!("Closed {} to {}.{comment}", said("from"), said("to")),
        Action::PeriodRestated => "A closed period was restated.".to_owned(),
        Action::PeriodReopened => format!("Reopened {} to {}.", said("from"), said("to")),
        Action::RoleChanged => format!("Gave {} the role {}.", said("user"), said("role")),
        Action::TimeZoneChanged => format!("Chose the time zone {}.", said("time_zone")),
        Action::DiffExported => "Downloaded a review's rows.".to_owned(),
        Action::ReviewOpened => format!("A review opened.{comment}"),
        Action::ReviewMoved => format!("The review moved to version {}, because {}.", said("version"), said("cause")),
        Action::ReviewApproved => format!("Approved the review ({}).{comment}", said("as")),
        Action::ReviewRejected => format!("Rejected the review.{comment}"),
        Action::ApprovalRefused => format!("Their approval was refused, because {}.", said("cause")),
        Action::FeedApplied => format!("Saved version {} of the feed.", said("version")),
        Action::FeedSampled => format!("Tried the sample {} for a new feed.", said("filename")),
        Action::UserAdded => format!("Added {} as {}.", said("user"), said("role")),
        Action::UserDisabled => format!("Disabled {}.", said("user")),
        Action::PasswordChanged => format!("Set a new password for {}.", said("user")),
        Action::TokenCreated => format!("Created token {} for {}.", said("token_id"), said("user")),
        Action::TokenRevoked => format!("Revoked token {} of {}.", said("token_id"), said("user")),
        Action::SetupLinkIssued => "Issued a link to create the first admin.".to_owned(),
        Action::SignedIn => format!("Signed in from {}.", said("address")),
        Action::SignInFailed if event.after["user"].is_null() => {
            format!("A sign-in under an unknown name failed, from {}.", said("address"))
        }
        Action::SignInFailed => format!("A sign-in as {} failed, from {}.", said("user"), said("address")),
        Action::SignedOut => "Signed out.".to_owned(),
        Action::ReportingGranted => {
            format!("Let the database role {} read the reporting views.", said("database_role"))
        }
        Action::AuditExported => format!("Exported the audit trail as {}.", said("format").to_uppercase()),
        Action::FileExported => format!("Downloaded {}.", said("filename")),
        Action::RowsExported => "Downloaded a load's rows.".to_owned(),
    }
}
