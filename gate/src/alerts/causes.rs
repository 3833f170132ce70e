//! What is wrong right now, grouped by feed. The words name files and vendors, but quote no row: they leave the server.

use itertools::Itertools;
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::{Reason, Scope, counted, some_of};
use sqlx::PgConnection;

use super::cause::Cause;
use super::{AlertKind, AlertSettings};
use crate::db::types::Sql;
use crate::feeds::weakenings;
use crate::open::items::{self, Wanted};
use crate::{Result, publish};

/// About a minute of them.
const SENDING_FAILURES: i32 = 6;
/// Stands in place of a feed's name.
const NO_FEED: &str = "(channels)";

/// One failed poll may be a blip.
const INBOX_FAILURES: i64 = 2;

/// Without an error, a copy may take this long.
const PUBLISHING_MINUTES: i64 = 5;

pub(super) async fn all(db: &mut PgConnection, settings: &AlertSettings) -> Result<Vec<Cause>> {
    let mut causes = reviews(db, settings).await?;
    causes.extend(quarantines(db).await?);
    causes.extend(waivers(db, settings).await?);
    causes.extend(super::missing::deliveries(db).await?);
    causes.extend(open_items(db).await?);
    causes.extend(weakened_controls(db).await?);
    causes.extend(late_copies(db).await?);

    causes.extend(storms(db, settings).await?);
    causes.extend(inboxes(db).await?);
    causes.extend(channels(db).await?);
    Ok(causes)
}

async fn reviews(db: &mut PgConnection, settings: &AlertSettings) -> Result<Vec<Cause>> {
    let groups = sqlx::query!(
        r#"SELECT feed.name AS feed, array_agg(review.id::text ORDER BY review.id) AS "open!",
                  array_agg(review.id::text ORDER BY review.id)
                      FILTER (WHERE opened_at < loadgate.clock() - make_interval(hours => $1)) AS overdue
           FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = feed_id WHERE loadgate.is_open(state)
           GROUP BY 1"#,
        i32::from(settings.review_hours)
    );
    let mut causes = Vec::new();
    for group in groups.fetch_all(db).await? {
        let overdue = format!("open for more than {}", counted(settings.review_hours, "hour"));
        for (kind, ids, state) in [
            (AlertKind::ReviewOpen, Some(group.open), "to decide"),
            (AlertKind::ReviewOverdue, group.overdue, overdue.as_str()),
        ] {
            causes.extend(ids.map(|ids| {
                let title = format!("{} {state}", counted(ids.len(), "review"));
                let detail = format!("Nothing changes until a second person decides: review {}.", some_of(&ids));
                Cause::new(kind, group.feed.clone(), ids, title, detail)
            }));
        }
    }
    Ok(causes)
}

async fn quarantines(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let groups = sqlx::query!(
        r#"SELECT feed.name AS feed, held.reason AS "reason!: Sql<Reason>", count(*) AS "count!",
                  array_agg(DISTINCT coalesce(held.vendor, 'an unknown vendor')) AS "vendors!",
                  (SELECT filename FROM loadgate.arrivals WHERE id = max(held.arrival_id)) AS "latest!"
           FROM loadgate.standing_quarantines(NULL) held JOIN loadgate.feeds feed ON feed.id = held.feed_id
           WHERE answer_id IS NULL GROUP BY 1, 2"#
    );
    let causes = groups.fetch_all(db).await?.into_iter().map(|group| {
        let files = counted(group.count, "file");
        let vendors = some_of(&group.vendors);
        let (kind, title, way_out) = match group.reason.0 {
            Reason::KeyMissing => {
                (AlertKind::KeyMissing, format!("The key is gone from {files}"), "Have it restored, or grant a waiver.")
            }
            Reason::DateMismatch => {
                (AlertKind::Quarantine, format!("{files} refused for the wrong date"), "A job may be sending old data.")
            }
            reason => (
                AlertKind::Quarantine,
                format!("{files} refused for {}", fault(reason)),
                "Its page says what is wrong.",
            ),
        };
        let detail = format!("From {vendors}, and not counted; the latest is {}. {way_out}", group.latest);
        Cause {
            variant: group.reason.0.to_string(),
            count: group.count,
            ..Cause::new(kind, group.feed, group.vendors, title, detail)
        }
    });
    Ok(causes.collect())
}

/// Not where the key is back, since nothing will fail.
async fn waivers(db: &mut PgConnection, settings: &AlertSettings) -> Result<Vec<Cause>> {
    let groups = sqlx::query!(
        r#"SELECT feed.name AS feed, array_agg(vendor || ' through ' || last_day
           ORDER BY last_day, vendor) AS "waivers!"
           FROM loadgate.answers_at(NULL) waiver JOIN loadgate.feeds feed ON feed.id = feed_id
           WHERE kind = 'WAIVER' AND last_day BETWEEN loadgate.today() AND loadgate.today() + $1::integer
             AND NOT loadgate.key_is_back(waiver)
           GROUP BY 1"#,
        i32::from(settings.waiver_days)
    );
    let causes = groups.fetch_all(db).await?.into_iter().map(|group| {
        let title = format!("{} about to end", counted(group.waivers.len(), "waiver"));
        let detail = format!("{}. After that, files without their key are quarantined again.", some_of(&group.waivers));
        Cause::new(AlertKind::WaiverEnding, group.feed, group.waivers, title, detail)
    });
    Ok(causes.collect())
}

/// Only files that bring nothing new: a month-to-date file repeats its earlier days by design, and so does a backfill.
async fn storms(db: &mut PgConnection, settings: &AlertSettings) -> Result<Vec<Cause>> {
    let groups = sqlx::query_file!("sql/alerts/storms.sql", i64::from(settings.storm_retries));
    let causes = groups.fetch_all(db).await?.into_iter().map(|group| {
        let title = format!("The same data came again {} in 24 hours", counted(group.count, "time"));
        let detail =
            format!("It is {}. None of it counted twice, but a job may be stuck on old data.", some_of(&group.slots));
        Cause { count: group.count, ..Cause::new(AlertKind::RetryStorm, group.feed, group.loads, title, detail) }
    });
    Ok(causes.collect())
}

async fn inboxes(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let faults = sqlx::query!(
        r#"SELECT feed, source, max(failures) AS "failures!", max(error) AS "error!",
                  array_agg(machine ORDER BY machine) AS "machines!"
           FROM loadgate.inbox_faults WHERE expires_at > now() AND failures >= $1 GROUP BY 1, 2"#,
        INBOX_FAILURES
    );
    let causes = faults.fetch_all(db).await?.into_iter().map(|fault| {
        let title = format!("The inbox {} is failing", fault.source);
        let detail = format!("On {}: {}", some_of(&fault.machines), fault.error);
        Cause {
            variant: fault.source,
            count: fault.failures,
            ..Cause::new(AlertKind::InboxFailing, fault.feed, fault.machines, title, detail)
        }
    });
    Ok(causes.collect())
}

/// For each feed and kind: how many items there are, and the latest.
async fn open_items(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let wanted = Wanted {
        kinds: Some(&[OpenKind::LeftOut, OpenKind::Break, OpenKind::Volume, OpenKind::Tie]),
        ..Wanted::default()
    };
    let items =
        items::find(db, &Scope::All, wanted).await?.into_iter().sorted_by_key(|item| (item.last_day, item.id.clone()));
    let cause = |((feed, kind), all): ((String, OpenKind), Vec<OpenItem>)| {
        let count = all.len();
        let (alert, title) = match kind {
            OpenKind::LeftOut => (AlertKind::LeftOut, format!("{} left out of a later file", counted(count, "day"))),
            OpenKind::Break => (AlertKind::BalanceBreak, format!("{} in the balances", counted(count, "break"))),
            OpenKind::Volume => (AlertKind::UnusualVolume, counted(count, "unusual volume")),
            _ => (AlertKind::TieBroken, format!("{} not accounted for", counted(count, "amount"))),
        };
        let subject = |item: &OpenItem| match kind {
            OpenKind::Tie => item.last_day.to_string(),
            _ => item.load_ids.iter().join(" "),
        };
        let detail = format!("{}{}", if count > 1 { "The latest: " } else { "" }, all[count - 1].sentence);
        Cause {
            count: count as i64,
            ..Cause::new(alert, feed, all.iter().map(subject).unique().collect(), title, detail)
        }
    };
    let alike = items.into_group_map_by(|item| (item.feed.clone(), item.kind));
    Ok(alike.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)).map(cause).collect())
}

async fn late_copies(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let now = sqlx::query_scalar!(r#"SELECT loadgate.clock() AS "now!""#).fetch_one(&mut *db).await?;
    let causes = publish::find(db, &Default::default()).await?.into_iter().filter_map(|copy| {
        let since = copy
            .behind_since
            .filter(|since| copy.error.is_some() || (now - *since).num_minutes() >= PUBLISHING_MINUTES)?;
        let why =
            copy.error.unwrap_or_else(|| "It is slow, or no running server has it in its configuration".to_owned());
        let detail = format!("{} lacks the changes since {}. {why}.", copy.location, since.format("%F %R UTC"));
        let cause = Cause::new(
            AlertKind::PublishBehind,
            copy.feed,
            vec![copy.name.clone()],
            format!("The copy {} is behind", copy.name),
            detail,
        );
        Some(Cause { variant: copy.name, ..cause })
    });
    Ok(causes.collect())
}

async fn weakened_controls(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let cause = |weakening: Weakening| {
        let version = if weakening.is_archiving { weakening.at.to_rfc3339() } else { weakening.version.to_string() };
        let detail = weakening.sentence();
        let title = format!("{} weakened", counted(weakening.weakened.len(), "control"));
        Cause {
            variant: version.clone(),
            ..Cause::new(AlertKind::ControlWeakened, weakening.feed, vec![version], title, detail)
        }
    };
    Ok(weakenings::recent(db, &Scope::All).await?.into_iter().map(cause).collect())
}

async fn channels(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let stuck = sqlx::query!(
        r#"SELECT channel, count(*) AS "count!" FROM loadgate.outbox
           WHERE attempts >= $1 OR reached <> '{}' AND attempts > 1 GROUP BY channel"#,
        SENDING_FAILURES
    );
    let causes = stuck.fetch_all(db).await?.into_iter().map(|stuck| {
        let title = format!("The channel {} does not reach everyone", stuck.channel);
        let detail = "Its messages are kept, and sent again. An admin sees why under Alerts, Channels.".to_owned();
        let cause =
            Cause::new(AlertKind::ChannelFailing, NO_FEED.to_owned(), vec![stuck.channel.clone()], title, detail);
        Cause { variant: stuck.channel, count: stuck.count, ..cause }
    });
    Ok(causes.collect())
}

fn fault(reason: Reason) -> &'static str {
    match reason {
        Reason::CardNumbers => "card numbers",
        Reason::MissingColumn => "a missing column",
        Reason::BadValue => "a bad value",
        Reason::Empty => "having no rows",
        Reason::ControlMismatch => "not adding up",
        Reason::MixedSlots => "mixing days or vendors",
        Reason::UnknownVendor => "an unknown vendor",
        Reason::KeyRepeated => "a repeated key",
        _ => "being unreadable",
    }
}
