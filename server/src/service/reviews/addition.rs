//! When approving a file as an addition would count its rows twice.

use sqlx::{AssertSqlSafe, PgConnection};

use super::Review;
use crate::db::feed_table::table;
use crate::db::identifier;
use crate::domain::ids::LoadId;
use crate::domain::review::Obstacle;
use crate::domain::wording::listed;
use crate::service::{Result, Service, feeds};

impl Service {
    /// Why this cannot be approved as an addition, if it cannot.
    pub async fn obstacle_to_adding(&self, review: &Review) -> Result<Option<Obstacle>> {
        obstacle(&mut *self.pool.acquire().await?, review).await
    }
}

pub(super) async fn obstacle(db: &mut PgConnection, review: &Review) -> Result<Option<Obstacle>> {
    if counts_already(db, review).await? {
        return Ok(Some(Obstacle::AlreadyCounts));
    }
    Ok(shares_a_key(db, review).await?.then_some(Obstacle::SharedKey))
}

/// The very file that counts, read another way. A copy that arrived by itself and reads alike may really be a second file.
async fn counts_already(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let counts = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM loadgate.loads new
               JOIN loadgate.loads old ON old.status = 'ACCEPTED' AND (old.slot_id = new.slot_id OR old.id = ANY (new.supersedes))
               JOIN loadgate.arrivals new_file ON new_file.id = new.arrival_id
               JOIN loadgate.arrivals old_file ON old_file.id = old.arrival_id
               WHERE new.review_id = $1 AND CASE
                   WHEN old.id = ANY (new.supersedes)
                       THEN old_file.file_sha256 = new_file.file_sha256 OR old.totals = new.totals
                            OR (old.vendor, old.batch) IS NOT DISTINCT FROM (new.vendor, new.batch)
                   ELSE old_file.file_sha256 = new_file.file_sha256 AND (
                       old.id <> ALL (new.same_as) AND new.id <> ALL (old.same_as)
                       OR EXISTS (SELECT FROM loadgate.loads WHERE arrival_id = new.arrival_id AND superseded_by = old.id))
                   END
           ) AS "counts!""#,
        review.id.0
    );
    Ok(counts.fetch_one(db).await?)
}

async fn shares_a_key(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let feed = feeds::by_name(&mut *db, &review.feed, review.loads.first().map(|load| load.feed_version)).await?.feed;
    let keys = listed(feed.keys().map(|column| format!("line.{}", identifier(&column.name))));
    if keys.is_empty() {
        return Ok(false);
    }
    let statement = format!(
        "SELECT EXISTS (
             SELECT load_id, {keys} FROM {table} line WHERE load_id = ANY ($1) AND ROW({keys}) IS NOT NULL
             INTERSECT
             SELECT new.id, {keys} FROM loadgate.loads new
             JOIN loadgate.loads old ON old.status = 'ACCEPTED' AND (old.slot_id = new.slot_id OR old.id = ANY (new.supersedes))
             JOIN {table} line ON line.load_id = old.id WHERE new.id = ANY ($1))",
        table = table(&feed)
    );
    let ids: Vec<LoadId> = review.loads.iter().map(|load| load.id).collect();
    Ok(sqlx::query_scalar(AssertSqlSafe(statement)).bind(ids).fetch_one(db).await?)
}
