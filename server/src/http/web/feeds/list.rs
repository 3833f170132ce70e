use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use itertools::Itertools;
use loadgate_app::components::{Badge, Reason, Tone};
use loadgate_app::pages::feeds::feed::{ColumnLine, FeedPage, Version};
use loadgate_app::pages::feeds::list::{FeedLine, FeedsPage};
use loadgate_app::pages::open::waivers::{HeldLine, HeldVendor, TypedWaiver, WaiverLine, Waivers};
use loadgate_app::paths;
use loadgate_core::feed::revision::FeedChange;
use loadgate_core::feed::{Pattern, Source};
use loadgate_core::{Column, Feed, Permission, Status, counted, limits, quoted};
use loadgate_gate::feeds::{FeedListing, FeedVersion};
use loadgate_gate::publish::{Publication, PublicationFilter};
use loadgate_gate::{Result, not_found};
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{Said, with_query};
use crate::http::web::reviews::mend;
use crate::http::web::visitor::{Visitor, form_error};

pub async fn list(visitor: Visitor) -> Reply {
    visitor.show(all(&visitor).await?).await
}

/// For someone who has just restricted a feed that they are not given.
pub(super) async fn now_hidden(visitor: &Visitor, name: &str) -> Reply {
    let mut page = all(visitor).await?;
    page.lines.retain(|line| line.name != name);
    page.notice = Some(format!("{name} is saved. It is restricted, so you will see it once an admin gives it to you."));
    visitor.show(page).await
}

async fn all(visitor: &Visitor) -> Result<FeedsPage> {
    let line = |FeedListing { name, version, last_arrival_at, open_reviews, archived_at }| FeedLine {
        is_archived: archived_at.is_some(),
        name,
        version,
        last_arrival_at,
        open_reviews,
    };
    let mut lines: Vec<FeedLine> = visitor.service.feeds(&visitor.actor).await?.into_iter().map(line).collect();
    lines.sort_by_key(|line| line.is_archived);
    Ok(FeedsPage {
        lines,
        notice: None,
        may_open: visitor.may(Permission::Read),
        may_manage: visitor.may(Permission::AddFeeds),
    })
}

#[derive(Deserialize)]
pub struct CameFor {
    vendor: Option<String>,
}

pub async fn show(visitor: Visitor, Path(name): Path<String>, Params(CameFor { vendor }): Params<CameFor>) -> Reply {
    visitor
        .show(page(&visitor, name, vendor.map(|vendor| TypedWaiver { vendor, ..TypedWaiver::default() })).await?)
        .await
}

pub(crate) async fn page(visitor: &Visitor, name: String, typed: Option<TypedWaiver>) -> Result<FeedPage> {
    let versions = visitor.service.feed_versions(&visitor.actor, &name).await?;
    let feed = Feed::parse(&current(&versions)?.toml)?;
    let shown =
        versions.iter().enumerate().rev().map(|(place, version)| compared(&versions[place.saturating_sub(1)], version));
    let filter = PublicationFilter { feed: Some(name.clone()), ..PublicationFilter::default() };
    let copies = visitor.service.publications(&visitor.actor, &filter).await?;
    let several = if feed.delivery.split { " A file may hold several of those." } else { "" };
    let rereading =
        if versions.len() > 1 { Some(mend::rereading(visitor, &name, Default::default()).await?) } else { None };
    let archived_at = visitor.service.feed_text(&visitor.actor, &name).await?.listing.archived_at;
    let excuses =
        visitor.service.excuses(&visitor.actor, &name).await?.into_iter().filter(|excuse| excuse.revoked_at.is_none());
    let excuses = excuses
        .sorted_by_key(|excuse| excuse.to.is_some())
        .take(limits::MAX_PAGE_ITEMS as usize)
        .map(|excuse| (format!("{excuse}: “{}”", excuse.comment), Some(paths::answer(excuse.answer_id))));
    let waiting = visitor.service.waiting_changes(&visitor.actor, &name).await?.into_iter().map(|(review, change)| {
        (format!("Review {review}: {}", change.differences.join(" ")), Some(paths::review(review.0)))
    });
    let waiting = waiting.collect();
    Ok(FeedPage {
        excuses: excuses.collect(),
        archived_at,
        archiving: visitor.may(Permission::ManageFeeds).then(|| archiving(&name, archived_at.is_some())),
        rereading: rereading.filter(|found| found.has_unseen_files || !found.files.rows.is_empty()),
        may_adjust: visitor.may(Permission::Decide) && archived_at.is_none(),
        waiting,
        copies: copies.iter().map(|copy| copy_state(visitor, copy)).collect(),
        waivers: Some(waivers(visitor, &name, typed).await?)
            .filter(|waivers| feed.may_waive_its_key() || !waivers.lines.is_empty()),
        error: None,
        name,
        lead: match feed.delivery.pattern {
            Pattern::Final => format!("One file counts for each {}.{several}", feed.delivery.slot),
            Pattern::Growing => format!(
                "Each file holds all rows so far. New ones count, up to {} back.",
                counted(feed.delivery.open_days, "day")
            ),
            Pattern::Increments => format!(
                "Each file holds some rows. New keys count, up to {} back.",
                counted(feed.delivery.open_days, "day")
            ),
        },
        columns: feed.columns.iter().map(|column| column_line(&feed, column)).collect(),
        versions: shown.collect(),
        may_manage: visitor.may(Permission::ManageFeeds),
        may_upload: visitor.may(Permission::Submit) && archived_at.is_none(),
    })
}

pub async fn archive(
    visitor: Visitor,
    Path(name): Path<String>,
    Params(Undoing { undo }): Params<Undoing>,
    Form(Said { comment }): Form<Said>,
) -> Reply {
    visitor.actor.require_role(Permission::ManageFeeds)?;
    let error = match visitor.service.set_archived(&visitor.actor, &name, !undo, &comment).await {
        Ok(archived) => {
            return Ok(Redirect::to(&archived.review_id.map_or(paths::feed(&name), |review| paths::review(review.0)))
                .into_response());
        }
        Err(error) => error,
    };
    let (status, error) = form_error(error, None)?;
    visitor.show_as(status, FeedPage { error: Some(error), ..page(&visitor, name, None).await? }).await
}

#[derive(Deserialize)]
pub struct Undoing {
    #[serde(default)]
    undo: bool,
}

fn archiving(feed: &str, is_archived: bool) -> Reason {
    let (summary, explanation, button) = match is_archived {
        true => {
            ("Bring this feed back", "Its files are then taken and expected again, from today on.", "Bring it back")
        }
        false => {
            ("Archive this feed", "It then takes no files and owes none. What it holds goes on counting.", "Archive it")
        }
    };
    let action = format!("{}/archive?undo={is_archived}", paths::feed(feed));
    Reason { field: "archiving".to_owned(), action, summary, explanation, button, typed: None }
}

pub(crate) fn current(versions: &[FeedVersion]) -> Result<&FeedVersion> {
    versions.last().ok_or_else(|| not_found!("The feed has no version."))
}

fn compared(before: &FeedVersion, version: &FeedVersion) -> Version {
    Version {
        number: version.version,
        applied_by: version.applied_by.clone(),
        applied_at: version.applied_at,
        differences: FeedChange::of((before.version, &before.toml), &version.toml)
            .ok()
            .filter(|_| before.version != version.version)
            .map_or(Vec::new(), |change| change.differences),
        lines: present::text_diff(&before.toml, &version.toml),
    }
}

fn copy_state(
    visitor: &Visitor,
    Publication { name, location, published_at, behind_since, error, .. }: &Publication,
) -> (Badge, String) {
    let Some(since) = behind_since else {
        let changed = published_at.map(|at| format!(" It last changed on {}.", visitor.moment(at)));
        return (
            Badge::without_code(Tone::Good, &format!("The copy {name} is current")),
            format!("{location} has all that counts.{}", changed.unwrap_or_default()),
        );
    };
    let badge = Badge::without_code(
        if error.is_some() { Tone::Bad } else { Tone::Waiting },
        &format!("The copy {name} is behind"),
    );
    (
        badge,
        format!(
            "{location} lacks the changes since {}. {}",
            visitor.moment(*since),
            error.as_deref().unwrap_or_default()
        ),
    )
}

fn column_line(feed: &Feed, column: &Column) -> ColumnLine {
    let source = match &column.source {
        Source::Default if feed.file.header => quoted(&column.name),
        Source::Default => "its place in the row".to_owned(),
        Source::Cell(cell) => cell.to_string(),
        Source::Constant(value) => format!("always {}", quoted(value)),
        Source::Filename(_) => "the file's name".to_owned(),
        Source::Row { row, from, .. } => format!("{from} of the row where {row}"),
        Source::DebitCredit { debit, credit, debit_signed } => {
            format!("{credit} {} {debit}", if *debit_signed { "plus" } else { "minus" })
        }
    };
    let sign = column.sign.as_ref().map(|test| format!(", negated where {test}")).unwrap_or_default();
    ColumnLine {
        name: column.name.clone(),
        role: column.role.map_or("–", |role| role.as_str()),
        kind: column.kind.as_str(),
        source: source + &sign,
        is_fingerprinted: column.is_content(),
    }
}

async fn waivers(visitor: &Visitor, feed: &str, typed: Option<TypedWaiver>) -> Result<Waivers> {
    let (waivers, held) = visitor.service.waivers(&visitor.actor, feed).await?;
    let likely = || TypedWaiver {
        vendor: held.first().map(|held| held.vendor.clone()).unwrap_or_default(),
        ..TypedWaiver::default()
    };
    let typed = visitor.may(Permission::ManageFeeds).then(|| typed.unwrap_or_else(likely));
    let held = held.into_iter().filter(|held| !held.key_is_back).map(|held| HeldVendor {
        file_count: held.arrivals.len() as i64,
        since: held.since,
        href: with_query(paths::ARRIVALS, &[("feed", feed), ("status", Status::Quarantined.as_str())]),
        grant_href: with_query(&paths::feed(feed), &[("vendor", &held.vendor)]) + "#waivers",
        vendor: held.vendor,
    });
    let lines = waivers.into_iter().map(|waiver| WaiverLine {
        granted: format!("Granted by {}, {}", waiver.granted_by, visitor.moment(waiver.granted_at)),
        until: waiver.ended_at.map_or_else(|| loadgate_app::format::day(waiver.until), |at| visitor.moment(at)),
        can_end: waiver.is_active && waiver.key_is_back,
        is_active: waiver.is_active,
        vendor: waiver.vendor,
        comment: waiver.comment,
    });
    let files = visitor.service.held_files(&visitor.actor, feed).await?.into_iter().map(|file| HeldLine {
        href: paths::arrival(file.arrival_id.0),
        date: file.business_date.map(loadgate_app::format::day).unwrap_or_default(),
        money: present::money(&file.totals),
        kept_out: file.acknowledgement.map(|said| format!("{} acknowledged it: “{}”", said.user, said.comment)),
        filename: file.filename,
        vendor: file.vendor,
    });
    Ok(Waivers { held: held.collect(), files: files.collect(), lines: lines.collect(), typed })
}
