//! What a file's slots already hold, and which of it has the same content.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use sqlx::PgConnection;

use super::ReadFile;
use crate::db::rows;
use crate::domain::codes::Status;
use crate::domain::decision::{Earlier, SlotFacts};
use crate::domain::feed::{Column, change};
use crate::domain::fingerprint::{Content, Digest, RowHasher, fingerprint};
use crate::domain::ids::{LoadId, SlotId};
use crate::read::SlotSummary;
use crate::service::Result;
use crate::service::feeds::{Versioned, Versions};

/// A load that stores rows.
pub(super) struct Stored {
    pub id: LoadId,
    pub status: Status,
    pub filename: String,
    pub received_at: DateTime<Utc>,
    slot_id: SlotId,
    pub feed_version: i32,
    row_count: i64,
    content_fingerprint: Digest,
    pub key_fingerprint: Option<Digest>,
}

pub(super) struct SlotHistory {
    pub id: SlotId,
    pub stored: Vec<Stored>,
    pub facts: SlotFacts,
}

/// One for each of `slots`. The feed must be locked.
pub(super) async fn of(
    db: &mut PgConnection,
    feed: &Versioned,
    file: &Arc<ReadFile>,
    slots: &[SlotSummary],
) -> Result<Vec<SlotHistory>> {
    let keys: Vec<&str> = slots.iter().map(|slot| slot.key.as_str()).collect();
    let ids = sqlx::query_scalar!(
        r#"WITH wanted AS (SELECT * FROM unnest($2::text[]) WITH ORDINALITY AS wanted (key, place)),
                new AS (INSERT INTO loadgate.slots (feed_id, key) SELECT $1, key FROM wanted
                        ON CONFLICT DO NOTHING RETURNING id, key)
           SELECT coalesce(new.id, old.id) AS "id!: SlotId"
           FROM wanted LEFT JOIN new USING (key)
           LEFT JOIN loadgate.slots old ON old.feed_id = $1 AND old.key = wanted.key
           ORDER BY place"#,
        feed.id.0,
        &keys as _
    )
    .fetch_all(&mut *db)
    .await?;
    let stored = sqlx::query_as!(
        Stored,
        r#"SELECT load.id, load.status AS "status: Status", arrival.filename, arrival.received_at,
                  load.slot_id AS "slot_id!", load.feed_version, load.row_count,
                  load.content_fingerprint AS "content_fingerprint!: Digest", load.key_fingerprint AS "key_fingerprint: Digest"
           FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
           WHERE load.slot_id = ANY (array(SELECT unnest($1::bigint[]))) AND load.status <> 'DUPLICATE_RETRY' ORDER BY load.id"#,
        &ids as _
    );
    let mut by_slot: HashMap<SlotId, Vec<Stored>> = HashMap::new();
    for load in stored.fetch_all(&mut *db).await? {
        by_slot.entry(load.slot_id).or_default().push(load);
    }

    let mut comparer = Comparer { db, feed, file, versions: Versions::of(feed), projections: HashMap::new() };
    let mut histories = Vec::new();
    for (place, (slot, id)) in slots.iter().zip(ids).enumerate() {
        let stored = by_slot.remove(&id).unwrap_or_default();
        let mut facts = SlotFacts::default();
        for load in &stored {
            let same_content = comparer.same_content(place, slot, &[load]).await?;
            facts.earlier.push(Earlier { id: load.id, status: load.status, same_content });
        }
        let counted: Vec<&Stored> = stored.iter().filter(|load| load.status == Status::Accepted).collect();
        facts.same_as_all_counted = counted.len() > 1 && comparer.same_content(place, slot, &counted).await?;
        histories.push(SlotHistory { id, stored, facts });
    }
    Ok(histories)
}

struct Comparer<'a> {
    db: &'a mut PgConnection,
    feed: &'a Versioned,
    file: &'a Arc<ReadFile>,
    versions: Versions<'a>,
    /// For a choice of columns, the new file's fingerprint in each slot.
    projections: HashMap<Vec<String>, Vec<Digest>>,
}

impl Comparer<'_> {
    /// Whether the new rows are those of `others` taken together.
    async fn same_content(&mut self, place: usize, new: &SlotSummary, others: &[&Stored]) -> Result<bool> {
        let row_count = new.tally.row_count() as i64;
        if row_count != others.iter().map(|other| other.row_count).sum::<i64>() {
            return Ok(false);
        }
        if row_count == 0 {
            return Ok(true);
        }
        let feed = self.feed.feed.clone();
        let versions: Vec<i32> = others.iter().map(|other| other.feed_version).collect();
        let versions = self.versions.several(self.db, &versions).await?;
        if let ([other], [version]) = (others, &versions[..])
            && change::hashes_alike(&feed, version)
        {
            let content = Content {
                fingerprint: other.content_fingerprint.clone(),
                key_fingerprint: other.key_fingerprint.clone(),
            };
            return Ok(new.content.is_same_as(&content));
        }
        let columns = change::comparable_columns(&feed, new.content.key_fingerprint.is_some(), &versions);
        let ids: Vec<LoadId> = others.iter().map(|other| other.id).collect();
        let theirs = rows::fingerprint_of(self.db, &feed, &ids, &columns).await?;
        Ok(self.projection(&columns).await?[place] == theirs)
    }

    async fn projection(&mut self, columns: &[Column]) -> Result<&[Digest]> {
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        if !self.projections.contains_key(&names) {
            let (feed, file) = (self.feed.feed.clone(), self.file.clone());
            let mut hasher = RowHasher::over(&feed.columns, |column| names.contains(&column.name));
            let fingerprints = tokio::task::spawn_blocking(move || {
                let mut hashes = vec![Vec::new(); file.reading.slots.len()];
                file.reading.for_each_row(&feed, &file.parts, |place, row| {
                    hashes[place].push(hasher.hash(row.values));
                    Ok(true)
                })?;
                std::io::Result::Ok(hashes.iter_mut().map(|rows| fingerprint(rows)).collect())
            });
            self.projections.insert(names.clone(), fingerprints.await??);
        }
        Ok(&self.projections[&names])
    }
}
