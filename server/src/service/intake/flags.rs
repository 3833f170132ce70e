//! Doubts about a load that could count. Its rows are stored by now, and its feed is locked.

use sqlx::PgConnection;

use super::new_load::Candidate;
use super::{Occasion, moves, seen_keys, volume};
use crate::db::rows;
use crate::domain::codes::{KeyStatus, Reason, Status};
use crate::domain::feed::{Column, change};
use crate::domain::ids::LoadId;
use crate::domain::slot::vendor_key;
use crate::domain::wording::counted;
use crate::service::feeds::Versions;
use crate::service::loads::{self, Flag, Load, Which};
use crate::service::{Result, periods};

const REPEATED_DISTINCT_ROWS: u64 = 3;

/// In the order of the decision table.
pub(super) async fn raise(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    all: &mut [Candidate<'_>],
    left_out: &[Load],
) -> Result<()> {
    if !all.iter().any(could_count) {
        return Ok(());
    }
    let mut inquiry = Inquiry { db, occasion, versions: Versions::of(occasion.feed) };
    let moved = moves::moved_loads(inquiry.db, &mut inquiry.versions).await?;
    let respelled =
        moves::respelled_loads(inquiry.db, &all.iter().map(|load| load.history.id).collect::<Vec<_>>()).await?;
    let earlier_reading = inquiry.counted_from_earlier_readings().await?;
    let dated: Vec<_> =
        all.iter().filter(|load| could_count(load)).map(|load| (load.id, load.slot.last_row_date)).collect();
    let closed = periods::touched_by(inquiry.db, occasion.feed, &dated).await?;
    let by_hand = inquiry.manual_upload().await?;
    let shrinking = inquiry.shrinking_corrections(all).await?;
    let mut seen_within = seen_keys::within_arrival(inquiry.db, &occasion.feed.feed, all).await?;
    let is_moved = |load: &Load| moved.values().flatten().any(|(id, _)| *id == load.id);
    let left_out: Vec<&Load> = left_out.iter().filter(|load| !is_moved(load)).collect();
    for load in all.iter_mut().filter(|load| could_count(load)) {
        let moved_here = moved.get(&load.slot.key).map_or(&[][..], Vec::as_slice);
        let respelled_here = respelled.get(&load.history.id).map_or(&[][..], Vec::as_slice);
        let causes = [
            (moved_here, "The feed has changed, and read today,"),
            (respelled_here, "But for leading zeros, spaces or invisible characters,"),
        ];
        let elsewhere =
            || causes.into_iter().flat_map(|(loads, cause)| loads.iter().map(move |&(id, status)| (id, status, cause)));
        let counted_elsewhere = || elsewhere().filter(|(_, status, _)| *status == Status::Accepted);
        load.supersedes = counted_elsewhere().map(|(id, ..)| id).chain(earlier_reading.iter().copied()).collect();
        // One that does not count matters only to a first load, which would otherwise pass unseen.
        let misplaced = counted_elsewhere().next().or(elsewhere().next().filter(|_| load.history.stored.is_empty()));
        let correction = shrinking.iter().find(|(id, ..)| *id != load.id);
        load.unusual_volume = volume::unusual(inquiry.db, occasion, load).await?;
        let held_volume = load.unusual_volume.clone().filter(|_| occasion.feed.feed.review.hold_unusual_volume);
        let flags = [
            inquiry.period_closed(load, closed.iter().any(|(id, _)| *id == load.id)).await?,
            inquiry.slot_moved(misplaced).await?,
            inquiry.suspect_replay(load).await?,
            seen_keys::in_other_arrivals(inquiry.db, occasion, load).await?.or(seen_within.remove(&load.id)),
            repeated_rows(load),
            correction
                .map(|(_, shown, slot)| {
                    flag(
                        Reason::WithCorrection,
                        Some(*shown),
                        format!("The same file removes or changes rows of {slot}, and they may have moved here."),
                    )
                })
                .or_else(|| beside_a_gap(load, &left_out)),
            by_hand.clone(),
            held_volume.map(|message| flag(Reason::UnusualVolume, None, message)),
        ];
        load.flags = flags.into_iter().flatten().collect();
    }
    Ok(())
}

fn could_count(load: &Candidate<'_>) -> bool {
    load.decision.status.stores_rows()
}

fn flag(flag: Reason, load_id: Option<LoadId>, message: String) -> Flag {
    Flag { flag, load_id, message }
}

fn beside_a_gap(load: &Candidate<'_>, left_out: &[&Load]) -> Option<Flag> {
    let vendor = Some(vendor_key(&load.slot.vendor));
    let gap = left_out.iter().find(|gap| gap.vendor.as_deref().map(vendor_key) == vendor)?;
    let message = format!(
        "The same file leaves out {}, whose rows may have moved here. That load counts until it is withdrawn.",
        gap.named()
    );
    Some(flag(Reason::WithCorrection, Some(gap.id), message))
}

fn repeated_rows(load: &Candidate<'_>) -> Option<Flag> {
    let repetition = load.slot.repetition;
    (repetition.distinct_rows >= REPEATED_DISTINCT_ROWS && repetition.times_over > 1).then(|| {
        let rows = counted(load.slot.tally.row_count() / repetition.times_over, "row");
        flag(
            Reason::RepeatedRows,
            None,
            format!(
                "The same {rows} stand in it {} times over, as if an export had been appended to itself.",
                repetition.times_over
            ),
        )
    })
}

struct Inquiry<'a> {
    db: &'a mut PgConnection,
    occasion: &'a Occasion<'a>,
    versions: Versions<'a>,
}

impl Inquiry<'_> {
    async fn about(
        &mut self,
        other: LoadId,
        reason: Reason,
        say: impl FnOnce(String) -> String,
    ) -> Result<Option<Flag>> {
        let other = loads::find(&mut *self.db, Which::Ids(&[other])).await?.pop();
        Ok(other.map(|other| flag(reason, Some(other.id), say(other.named()))))
    }

    async fn counted_from_earlier_readings(&mut self) -> Result<Vec<LoadId>> {
        if self.occasion.reopening.is_none() {
            return Ok(Vec::new());
        }
        let counted = sqlx::query_scalar!(
            r#"SELECT id AS "id: LoadId" FROM loadgate.loads WHERE arrival_id = $1 AND status = 'ACCEPTED'"#,
            self.occasion.arrival.0
        );
        Ok(counted.fetch_all(&mut *self.db).await?)
    }

    async fn period_closed(&mut self, load: &Candidate<'_>, has_closed_rows: bool) -> Result<Option<Flag>> {
        let counted = load.history.stored.iter().filter(|other| other.status == Status::Accepted).map(|other| other.id);
        let displaced: Vec<LoadId> = counted.chain(load.supersedes.iter().copied()).collect();
        let is_closed = has_closed_rows
            || !displaced.is_empty() && {
                let displaced = loads::find(&mut *self.db, Which::Ids(&displaced)).await?;
                !periods::touched(self.db, self.occasion.feed, displaced.iter()).await?.is_empty()
            };
        let message = "It would change a period that has been closed. That is a restatement, and takes two approvers.";
        Ok(is_closed.then(|| flag(Reason::PeriodClosed, None, message.to_owned())))
    }

    async fn manual_upload(&mut self) -> Result<Option<Flag>> {
        if !self.occasion.feed.feed.review.hold_manual_uploads {
            return Ok(None);
        }
        let person = sqlx::query_scalar!(
            "SELECT sender.name FROM loadgate.arrivals arrival JOIN loadgate.users sender ON sender.id = sender_id
             WHERE arrival.id = $1 AND sender.role <> 'pipeline'",
            self.occasion.arrival.0
        );
        let person = person.fetch_optional(&mut *self.db).await?;
        Ok(person.map(|name| {
            flag(Reason::ManualUpload, None, format!("{name} sent it, not a pipeline, and this feed holds such files."))
        }))
    }

    async fn slot_moved(&mut self, misplaced: Option<(LoadId, Status, &str)>) -> Result<Option<Flag>> {
        let Some((other, status, cause)) = misplaced else {
            return Ok(None);
        };
        let effect = if status == Status::Accepted {
            "Approval replaces them."
        } else {
            "They were held, rejected or withdrawn."
        };
        self.about(other, Reason::SlotMoved, |other| format!("{cause} the rows of {other} belong here. {effect}")).await
    }

    /// The columns on which stored loads can be compared, but for those that name the slot.
    async fn comparable(&mut self, with_keys: bool, other_versions: &[i32]) -> Result<Vec<Column>> {
        let feed = &self.occasion.feed.feed;
        let others = self.versions.several(self.db, other_versions).await?;
        let mut columns = change::comparable_columns(feed, with_keys, &others);
        columns.retain(|column| !feed.delivery.slot.holds(column.role));
        Ok(columns)
    }

    async fn suspect_replay(&mut self, load: &Candidate<'_>) -> Result<Option<Flag>> {
        let (feed, row_count) = (self.occasion.feed, load.slot.tally.row_count());
        let least = feed.feed.delivery.replay_min_rows;
        if least == 0 || row_count < least {
            return Ok(None);
        }
        let alike = sqlx::query!(
            r#"SELECT id AS "id: LoadId", feed_version FROM loadgate.loads
               WHERE feed_id = $1 AND row_count = $2 AND md5(totals::text) = md5($3::jsonb::text)
                 AND status IN ('ACCEPTED', 'CORRECTION_PENDING')
                 AND slot_id <> $4 AND id <> ALL ($5)
               ORDER BY status, id DESC"#,
            feed.id.0,
            row_count as i64,
            serde_json::json!(load.slot.tally.totals),
            load.history.id.0,
            &load.supersedes as _
        );
        for other in alike.fetch_all(&mut *self.db).await? {
            let columns = self.comparable(false, &[other.feed_version]).await?;
            if !rows::has_rows_beyond(self.db, &feed.feed, &[load.id], &[other.id], &columns).await? {
                let say = |other: String| {
                    format!(
                        "It repeats the {} of {other} under another date, batch or vendor.",
                        counted(row_count, "row")
                    )
                };
                return self.about(other.id, Reason::SuspectReplay, say).await;
            }
        }
        Ok(None)
    }

    /// The arrival's loads that would take rows out of their slots: each with the load that has its rows, and its slot in words.
    async fn shrinking_corrections(&mut self, all: &[Candidate<'_>]) -> Result<Vec<(LoadId, LoadId, String)>> {
        let mut shrinking = Vec::new();
        // Two are enough to give every load one other than itself.
        for load in all.iter().filter(|_| all.len() > 1) {
            let stored = &load.history.stored;
            let original = stored.iter().find(|other| Some(other.id) == load.decision.because_of);
            let (rows_of, version) = match (load.decision.status, original) {
                (Status::CorrectionPending, _) => (load.id, self.occasion.feed.version),
                (Status::DuplicateRetry, Some(original)) if original.status != Status::Accepted => {
                    (original.id, original.feed_version)
                }
                _ => continue,
            };
            let counted = stored.iter().filter(|other| other.status == Status::Accepted);
            let (ids, mut versions): (Vec<LoadId>, Vec<i32>) =
                counted.map(|other| (other.id, other.feed_version)).unzip();
            versions.push(version);
            let all_keyed =
                stored.iter().filter(|other| ids.contains(&other.id)).all(|other| other.key_fingerprint.is_some());
            let columns = self.comparable(all_keyed && load.slot.key_status == KeyStatus::Present, &versions).await?;
            if shrinking.len() < 2
                && rows::has_rows_beyond(self.db, &self.occasion.feed.feed, &ids, &[rows_of], &columns).await?
            {
                shrinking.push((load.id, rows_of, load.slot.to_string()));
            }
        }
        Ok(shrinking)
    }
}
