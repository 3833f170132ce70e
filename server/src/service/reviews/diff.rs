//! What a review would change: money, and the rows added and removed.

use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, PgConnection, Row as _};

use super::{Review, ReviewWithDiff};
use crate::db::feed_table::{stored, stored_names, table};
use crate::db::{identifier, rows};
use crate::domain::codes::KeyStatus;
use crate::domain::feed::{Column, ColumnRole, change};
use crate::domain::ids::LoadId;
use crate::domain::money::Totals;
use crate::domain::value::Value;
use crate::domain::wording::listed;
use crate::limits;
use crate::service::feeds::Versions;
use crate::service::loads::Load;
use crate::service::{Error, Result, Service, feeds};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Money {
    pub before: Totals,
    pub after: Totals,
    pub net: Totals,
}

/// Rows are compared whole, so an altered row is one removed and one added, and `changed` is 0.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Diff {
    pub added: i64,
    pub removed: i64,
    pub changed: i64,
    pub unchanged: i64,
    #[serde(flatten)]
    pub money: Money,
}

#[derive(Debug)]
pub struct DiffRows {
    pub columns: Vec<Column>,
    pub rows: Vec<DiffRow>,
    pub has_more: bool,
}

#[derive(Debug)]
pub struct DiffRow {
    /// How many more times the row stands after than before; below zero if it is removed.
    pub times: i64,
    /// Its first line in the file that has it more often.
    pub line: i32,
    pub values: Vec<Value<'static>>,
}

impl Review {
    /// As a replacement, unless it was approved as an addition.
    pub fn money(&self) -> Result<Money> {
        let before = Totals::sum(self.against.iter().map(|load| &load.totals))?;
        let kept = self.against.iter().filter(|_| self.was_added());
        let after = Totals::sum(self.loads.iter().chain(kept).map(|load| &load.totals))?;
        Ok(Money { net: after.minus(&before)?, before, after })
    }

    fn replaced(&self) -> &[Load] {
        if self.was_added() { &[] } else { &self.against }
    }
}

/// The two sides of a review, in its feed's table.
struct Sides {
    table: String,
    columns: Vec<Column>,
    new: Vec<LoadId>,
    old: Vec<LoadId>,
}

impl Sides {
    async fn of(db: &mut PgConnection, review: &Review) -> Result<Self> {
        let first = review.loads.first().ok_or_else(|| Error::internal("a review has no loads"))?;
        let versioned = feeds::by_name(&mut *db, &review.feed, Some(first.feed_version)).await?;
        let versions: Vec<i32> = review.replaced().iter().map(|load| load.feed_version).collect();
        let (feed, versions) = (versioned.feed.clone(), Versions::of(&versioned).several(db, &versions).await?);
        let has_keys =
            review.loads.iter().any(|load| matches!(load.key_status, Some(KeyStatus::Present | KeyStatus::Partial)));
        let ids = |loads: &[Load]| loads.iter().map(|load| load.id).collect();
        let columns = change::comparable_columns(&feed, has_keys, &versions);
        Ok(Self { table: table(&feed), columns, new: ids(&review.loads), old: ids(review.replaced()) })
    }

    /// Each distinct row that the sides hold a different number of times. `$1` is the new loads, `$2` the old.
    fn unequal_rows(&self) -> String {
        // The slot stands for the vendor, which matches whatever its case.
        let is_in_slot = |column: &Column| column.role == Some(ColumnRole::Vendor);
        let names = |column: &Column| stored(column).into_iter().map(|(name, _)| name);
        let shown = self.columns.iter().flat_map(|column| {
            let aggregate = if is_in_slot(column) { "min" } else { "" };
            names(column).map(move |name| format!("{aggregate}(line.{name}) AS {name}"))
        });
        let grouped =
            self.columns.iter().filter(|column| !is_in_slot(column)).flat_map(names).map(|name| format!("line.{name}"));
        format!(
            "SELECT sum(side.sign) AS _times,
                    min(line.source_line) FILTER (WHERE side.sign > 0) AS _new_line,
                    min(line.source_line) FILTER (WHERE side.sign < 0) AS _old_line,
                    load.slot_id AS _slot, {}
             FROM {} line
             JOIN loadgate.loads load ON load.id = line.load_id
             CROSS JOIN LATERAL (SELECT CASE WHEN line.load_id = ANY ($1) THEN 1 ELSE -1 END AS sign) side
             WHERE line.load_id = ANY ($1 || $2)
             GROUP BY load.slot_id, {} HAVING sum(side.sign) <> 0",
            listed(shown),
            self.table,
            listed(grouped)
        )
    }
}

impl Service {
    /// Having the review shows that the caller may read it.
    pub async fn with_diff(&self, review: Review) -> Result<ReviewWithDiff> {
        let mut db = self.pool.acquire().await?;
        let sides = Sides::of(&mut db, &review).await?;
        let statement = format!(
            "SELECT coalesce(sum(greatest(_times, 0)), 0)::bigint, coalesce(sum(greatest(-_times, 0)), 0)::bigint FROM ({}) unequal",
            sides.unequal_rows()
        );
        let counts = sqlx::query_as(AssertSqlSafe(statement)).bind(&sides.new).bind(&sides.old);
        let (added, removed): (i64, i64) = counts.fetch_one(&mut *db).await?;
        let unchanged = review.against.iter().map(|load| load.row_count).sum::<i64>() - removed;
        Ok(ReviewWithDiff { diff: Diff { added, removed, changed: 0, unchanged, money: review.money()? }, review })
    }

    /// A page of the rows added and removed, in the files' order, so that an altered row stands beside its old self.
    pub async fn diff_rows(&self, review: &Review, offset: i64) -> Result<DiffRows> {
        let mut db = self.pool.acquire().await?;
        let sides = Sides::of(&mut db, review).await?;
        let names = stored_names(&sides.columns);
        let statement = format!(
            "SELECT _times, CASE WHEN _times > 0 THEN _new_line ELSE _old_line END AS _line, {names}
             FROM ({}) unequal ORDER BY _slot, _line, _times, {names} OFFSET $3 LIMIT $4",
            sides.unequal_rows()
        );
        let page = sqlx::query(AssertSqlSafe(statement)).bind(&sides.new).bind(&sides.old).bind(offset.max(0));
        let found = page.bind(limits::PAGE_ITEMS + 1).fetch_all(&mut *db).await?;
        let rows = found.iter().take(limits::PAGE_ITEMS as usize).map(|row| {
            Ok(DiffRow { times: row.try_get(0)?, line: row.try_get(1)?, values: rows::decode(row, 2, &sides.columns)? })
        });
        let rows: Vec<DiffRow> = rows.collect::<Result<_>>()?;
        Ok(DiffRows { has_more: found.len() > rows.len(), columns: sides.columns, rows })
    }
}

pub(super) async fn shares_a_key(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let sides = Sides::of(db, review).await?;
    let keys = sides.columns.iter().filter(|column| column.is_key()).map(|column| identifier(&column.name));
    let keys: Vec<String> = keys.collect();
    if keys.is_empty() {
        return Ok(false);
    }
    let side = |loads: &str| {
        let keys = listed(keys.iter().map(|key| format!("line.{key}")));
        format!(
            "SELECT load.slot_id, {keys} FROM {} line JOIN loadgate.loads load ON load.id = line.load_id
             WHERE line.load_id = ANY ({loads}) AND ROW({keys}) IS NOT NULL",
            sides.table
        )
    };
    let statement = format!("SELECT EXISTS ({} INTERSECT {})", side("$1"), side("$2"));
    Ok(sqlx::query_scalar(AssertSqlSafe(statement)).bind(&sides.new).bind(&sides.old).fetch_one(db).await?)
}
