//! For `SUSPECT_REPLAY`: the stored loads that have a new one's rows, whatever their slot.
//!
//! A flat fee gives thousands of loads one count and total. So each is read once, ever, and found by its fingerprint.

use std::collections::HashMap;

use itertools::Itertools;
use loadgate_core::decide::fingerprint::fingerprint;
use loadgate_core::decide::flags::suspect_replay;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::{Column, LoadId, listed};
use serde_json::json;

use super::flag_queries::FlagQueries;
use crate::Result;
use crate::db::rows;
use crate::db::types::{ids, numbers};

struct Twin {
    id: LoadId,
    slot: i64,
    counts: bool,
}

/// For each new load, the twins that it has under each feed version.
#[derive(Default)]
pub(super) struct Replays {
    twins: HashMap<(i32, String), Vec<Twin>>,
    fingerprints: HashMap<LoadId, Vec<(i32, String)>>,
}

impl Replays {
    pub async fn of(ask: &mut FlagQueries<'_>, all: &[PlannedLoad<'_>]) -> Result<Self> {
        let feed = ask.arrival.feed;
        let mut replays = Self::default();
        let asking =
            all.iter().filter(|load| load.could_count() && suspect_replay::applies(&load.candidate(&feed.feed)));
        let by_size =
            asking.map(|load| ((load.slot().tally.row_count() as i64, json!(load.slot().tally.totals)), load.id));
        let (sizes, loads): (Vec<_>, Vec<Vec<LoadId>>) = by_size.into_group_map().into_iter().unzip();
        if sizes.is_empty() {
            return Ok(replays);
        }
        let (counts, totals): (Vec<_>, Vec<_>) = sizes.into_iter().unzip();
        let alike = sqlx::query_file!("sql/intake/alike_loads.sql", feed.id.0, &counts, &totals);
        for (version, groups) in
            alike.fetch_all(&mut *ask.db).await?.into_iter().into_group_map_by(|group| group.feed_version)
        {
            let columns = ask.comparable(false, &[version]).await?;
            let rule = listed(columns.iter().map(|column| &column.name));
            let lacking =
                groups.iter().filter(|group| !group.rules.contains(&rule)).flat_map(|group| group.loads.clone());
            let (stored, found): (Vec<_>, Vec<_>) =
                fingerprints(ask, &ids(lacking.collect()), &columns).await?.into_iter().unzip();
            sqlx::query!(
                "INSERT INTO loadgate.replay_fingerprints SELECT unnest($1::bigint[]), $2, unnest($3::text[])",
                &numbers(&stored),
                rule,
                &found
            )
            .execute(&mut *ask.db)
            .await?;

            let places = groups.iter().flat_map(|group| &group.places).unique();
            let own =
                fingerprints(ask, &places.flat_map(|place| loads[*place as usize - 1].clone()).collect_vec(), &columns)
                    .await?;
            let wanted = own.values().unique().cloned().collect_vec();
            let twins = sqlx::query_file!("sql/intake/replayed_loads.sql", &wanted, rule, feed.id.0, version);
            for twin in twins.fetch_all(&mut *ask.db).await? {
                let known = replays.twins.entry((version, twin.fingerprint)).or_default();
                known.push(Twin { id: LoadId(twin.id), slot: twin.slot_id, counts: twin.counts });
            }
            own.into_iter().for_each(|(load, own)| replays.fingerprints.entry(load).or_default().push((version, own)));
        }
        Ok(replays)
    }

    /// One that counts if there is any, and of those the latest.
    pub fn twin_of(&self, load: &PlannedLoad<'_>) -> Option<LoadId> {
        let is_elsewhere =
            |twin: &&Twin| (twin.slot != load.history.id.0 || load.is_trimmed()) && !load.supersedes.contains(&twin.id);
        let best =
            self.fingerprints.get(&load.id)?.iter().filter_map(|own| self.twins.get(own)?.iter().find(is_elsewhere));
        best.max_by_key(|twin| (twin.counts, twin.id)).map(|twin| twin.id)
    }
}

async fn fingerprints(
    ask: &mut FlagQueries<'_>,
    loads: &[LoadId],
    columns: &[Column],
) -> Result<HashMap<LoadId, String>> {
    let hashes = rows::hashes_by_load(ask.db, &ask.arrival.feed.feed, loads, columns).await?;
    Ok(hashes.into_iter().map(|(load, mut rows)| (load, fingerprint(&mut rows).to_string())).collect())
}
