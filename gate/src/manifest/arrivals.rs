//! Reading what arrived.

use bytes::Bytes;
use chrono::{DateTime, NaiveDate, Utc};
use futures_util::Stream;
use itertools::Itertools;
use loadgate_core::decide::brought::Brought;
use loadgate_core::limits::SEARCHED_HASH_MIN_CHARS;
use loadgate_core::manifest::LoadFilter;
use loadgate_core::read::{Doubt, Problem, Skipped};
use loadgate_core::{
    Act, Actor, ArrivalId, Digest, Load, LoadId, Origin, Permission, ReviewId, Standing, Status, Subject, limits,
};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, QueryBuilder};

use super::loads;
use super::loads::Which;
use crate::db::blobs;
use crate::db::types::{Sql, ids, numbers};
use crate::paging::{Page, Paging};
use crate::{Result, Service, checked_text, conflict, erasure, not_found, scope};

/// One delivery, with its newest reading.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Arrival {
    pub id: ArrivalId,
    pub feed: String,
    pub filename: String,
    pub file_sha256: Digest,
    pub byte_count: i64,
    /// Of its content, if it came encrypted or signed.
    #[serde(default)]
    pub decrypted_sha256: Option<Digest>,
    /// The fingerprints of the PGP keys whose signatures were checked.
    #[serde(default)]
    pub signed_by: Vec<String>,
    /// The review by which its bytes are gone.
    #[serde(default)]
    pub erased_by: Option<ReviewId>,
    /// It was refused for them, so nobody can download it.
    #[serde(default)]
    pub has_card_numbers: bool,
    pub sender: String,
    pub origin: Origin,
    pub received_at: DateTime<Utc>,
    pub execution_date: Option<NaiveDate>,
    pub run_id: Option<String>,
    pub stated_vendor: Option<String>,
    /// Nothing was recorded, and the ids name nothing.
    pub dry_run: bool,
    /// Whether all of its content counts now.
    pub counts: bool,
    pub standing: Standing,
    /// Where files overlap: what it brought, in a sentence.
    pub summary: Option<String>,
    pub loads: Vec<Load>,
    /// Oldest first.
    pub reopenings: Vec<Reopened>,
    pub skipped_rows: i64,
    #[serde(default)]
    pub skipped: Skipped,
    /// Signs that its total may be wrong. Each holds the loads that it concerns, unless they are retries.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// Loads of its earlier readings that count.
    #[serde(default)]
    pub earlier_counted: Vec<Load>,
    pub notices: Vec<String>,
    /// The first hundred.
    pub problems: Vec<Problem>,
    pub problem_count: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Reopened {
    pub user: String,
    pub at: DateTime<Utc>,
    pub comment: String,
    /// The loads of the reading before.
    pub earlier_loads: Vec<LoadId>,
}

impl Arrival {
    pub fn is_quarantined(&self) -> bool {
        self.loads.iter().any(|load| load.status == Status::Quarantined)
    }

    /// What it brought in all, unless one load tells that.
    pub fn brought(&self) -> Option<String> {
        let has_several = self.loads.iter().filter(|load| load.carried_from.is_none()).count() > 1;
        self.summary.clone().or_else(|| has_several.then(|| Brought::of(&self.loads).sentence()))
    }

    /// The load that explains the arrival's standing.
    pub fn leading_load(&self) -> Option<&Load> {
        let telling = || self.loads.iter().filter(|load| load.standing == self.standing);
        // Where files overlap, the news is in the latest load that stores rows.
        telling().rfind(|load| self.summary.is_some() && load.status.stores_rows()).or(telling().next())
    }
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Part of a file name, or the first six or more characters of a fingerprint or of a file's SHA-256.
    pub q: Option<String>,
}

impl Service {
    pub async fn arrival(&self, actor: &Actor, id: ArrivalId) -> Result<Arrival> {
        let scope = actor.require(Permission::ReadLoads)?;
        let arrival = one(&mut *self.pool.acquire().await?, id).await?;
        scope::owns(&scope, &arrival.feed, format_args!("arrival {id}")).map(|()| arrival)
    }

    /// Newest first.
    pub async fn arrivals(
        &self,
        actor: &Actor,
        filter: &LoadFilter,
        search: &Search,
        paging: Paging,
    ) -> Result<Page<Arrival>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let mut query =
            QueryBuilder::new("SELECT DISTINCT load.arrival_id FROM loadgate.loads load WHERE load.arrival_id < ");
        query.push_bind(paging.after.unwrap_or(i64::MAX));
        query.push(" AND (loadgate.counts(load.status) OR NOT EXISTS (SELECT FROM loadgate.readings");
        query.push(
            " WHERE arrival_id = load.arrival_id AND id > load.reading_id
          AND reopening_comment IS NOT NULL))",
        );
        loads::push_filter(&mut query, &scope, filter)?;
        if let Some(search) = &search.q {
            let search = checked_text("search", search, limits::FILENAME_BYTES)?;
            query.push(r#" AND load.arrival_id IN (SELECT id FROM loadgate.arrivals WHERE filename COLLATE "C" ~ "#);
            query.push_bind(in_any_case(search));
            let trigrams = plain_trigrams(search);
            if !trigrams.is_empty() {
                query.push(r#" AND loadgate.trigrams(filename) COLLATE "C" @> "#).push_bind(trigrams);
            }
            if search.len() >= SEARCHED_HASH_MIN_CHARS && search.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                let hash = search.to_ascii_lowercase();
                for (ids, column) in [
                    ("id FROM loadgate.arrivals", "file_sha256"),
                    ("arrival_id FROM loadgate.loads", "content_fingerprint"),
                ] {
                    query.push(format!(r#" UNION ALL SELECT {ids} WHERE left({column}, 6) COLLATE "C" = left("#));
                    query.push_bind(hash.clone()).push(format!(", 6) AND {column} ^@ ")).push_bind(hash.clone());
                }
            }
            query.push(")");
        }
        query.push(" ORDER BY 1 DESC LIMIT ").push_bind(paging.fetch_limit()?);
        let mut db = self.pool.acquire().await?;
        // Planned for these values: which index helps depends on them.
        let ids = ids(query.build_query_scalar().persistent(false).fetch_all(&mut *db).await?);
        paging.page(several(&mut db, &ids).await?, |arrival| arrival.id.0)
    }

    pub async fn export_file(
        &self,
        actor: &Actor,
        id: ArrivalId,
    ) -> Result<(Arrival, impl Stream<Item = sqlx::Result<Bytes>> + use<>)> {
        actor.require_role(Permission::ReadFiles)?;
        self.export_bytes(actor, self.arrival(actor, id).await?).await
    }

    pub async fn export_decrypted_file(
        &self,
        actor: &Actor,
        id: ArrivalId,
    ) -> Result<(Arrival, impl Stream<Item = sqlx::Result<Bytes>> + use<>)> {
        actor.require_role(Permission::ReadFiles)?;
        let arrival = self.arrival(actor, id).await?;
        let file_sha256 =
            arrival.decrypted_sha256.clone().ok_or_else(|| not_found!("Arrival {id} was not decrypted."))?;
        let stem = [".pgp", ".gpg", ".asc"].iter().find_map(|ending| arrival.filename.strip_suffix(ending));
        let filename = stem.unwrap_or(&arrival.filename).to_owned();
        self.export_bytes(actor, Arrival { file_sha256, filename, ..arrival }).await
    }

    async fn export_bytes(
        &self,
        actor: &Actor,
        arrival: Arrival,
    ) -> Result<(Arrival, impl Stream<Item = sqlx::Result<Bytes>> + use<>)> {
        erasure::refuse_if_gone(format_args!("The file of arrival {} was", arrival.id), arrival.erased_by)?;
        if arrival.has_card_numbers {
            return Err(conflict!(
                "This file holds card numbers, so nobody can download it. Its page says where they are."
            ));
        }
        let subject = Subject { arrival_id: Some(arrival.id), ..Subject::feed(&arrival.feed) };
        let exported = Act::FileExported { filename: arrival.filename.clone() };
        self.operation(actor, Permission::ReadFiles)?.note(subject, exported).await?;
        let bytes = blobs::stream(self.pool.clone(), arrival.file_sha256.clone());
        Ok((arrival, bytes))
    }
}

/// As a pattern. Whether PostgreSQL knows Ü for the capital of ü depends on how its database was made.
fn in_any_case(text: &str) -> String {
    let spelled =
        |letters: &mut dyn Iterator<Item = char>| letters.map(|own| format!("\\U{:08x}", own as u32)).join("");
    let either = |letter: char| {
        let cases = [
            spelled(&mut [letter].into_iter()),
            spelled(&mut letter.to_lowercase()),
            spelled(&mut letter.to_uppercase()),
        ];
        format!("(?:{})", cases.iter().unique().join("|"))
    };
    text.chars().map(either).collect()
}

/// Those that the index has in lower case, whatever the database's locale.
fn plain_trigrams(text: &str) -> Vec<String> {
    let windows = text.chars().tuple_windows().map(|(one, two, three)| String::from_iter([one, two, three]));
    windows.filter(|trigram| trigram.is_ascii()).map(|trigram| trigram.to_ascii_lowercase()).collect()
}

pub(crate) async fn one(db: &mut PgConnection, id: ArrivalId) -> Result<Arrival> {
    several(db, &[id]).await?.pop().ok_or_else(|| not_found!("There is no arrival {id}."))
}

async fn several(db: &mut PgConnection, ids: &[ArrivalId]) -> Result<Vec<Arrival>> {
    let rows = sqlx::query_file!("sql/manifest/arrivals/several.sql", &numbers(ids)).fetch_all(&mut *db).await?;
    let readings: Vec<i64> = rows.iter().map(|row| row.reading_id).collect();
    let earlier: Vec<LoadId> = rows.iter().flat_map(|row| &row.earlier_counted).copied().map(LoadId).collect();
    let mut earlier = if earlier.is_empty() { Vec::new() } else { loads::find(&mut *db, Which::Ids(&earlier)).await? };
    let mut all_loads = loads::find(db, Which::Readings(&readings)).await?;
    let arrivals = rows.into_iter().map(|row| {
        let mut loads: Vec<Load> = all_loads.extract_if(.., |load| load.arrival_id.0 == row.id).collect();
        let judged_again: Vec<LoadId> = loads.iter().filter_map(|load| load.in_place_of).collect();
        loads.retain(|load| !judged_again.contains(&load.id));
        let standing = loads.iter().map(|load| load.standing).max().unwrap_or(Standing::NotCounted);
        Arrival {
            id: ArrivalId(row.id),
            feed: row.feed,
            filename: row.filename,
            file_sha256: row.file_sha256.into(),
            byte_count: row.byte_count,
            decrypted_sha256: row.decrypted_sha256.map(Digest::from),
            signed_by: row.signed_by.unwrap_or_default(),
            erased_by: row.erased_by.map(ReviewId),
            has_card_numbers: row.has_cards,
            sender: row.sender,
            origin: row.origin.0,
            received_at: row.received_at,
            execution_date: row.execution_date,
            run_id: row.run_id,
            stated_vendor: row.stated_vendor,
            dry_run: false,
            reopenings: row.reopenings.0,
            counts: standing == Standing::Counted,
            standing,
            loads,
            skipped_rows: row.skipped_rows,
            summary: row.summary,
            skipped: row.skipped.0,
            doubts: row.doubts.0,
            earlier_counted: earlier.extract_if(.., |load| load.arrival_id.0 == row.id).collect(),
            notices: row.notices,
            problems: row.problems.0,
            problem_count: row.problem_count,
        }
    });
    Ok(arrivals.collect())
}
