//! The loads that a pack is about.

use chrono::NaiveDate;
use sqlx::postgres::PgArguments;
use sqlx::{Arguments as _, PgConnection};

use crate::feeds::Versioned;
use crate::{Error, Result};

pub(super) struct Period {
    pub feed: Versioned,
    pub from: NaiveDate,
    pub to: NaiveDate,
}

impl Period {
    /// Gives a query the ids of those loads as `asked`, the feed's id as `$1`, and the dates as `$2` and `$3`.
    pub fn query(&self, query: &str) -> Result<(String, PgArguments)> {
        let mut arguments = PgArguments::default();
        [arguments.add(self.feed.id.0), arguments.add(self.from), arguments.add(self.to)]
            .into_iter()
            .try_for_each(|added| added)
            .map_err(Error::internal)?;
        Ok((
            format!(
                "WITH asked AS (SELECT id FROM loadgate.filed_loads WHERE feed_id = $1 AND day BETWEEN $2 AND $3)
                 {query}"
            ),
            arguments,
        ))
    }

    pub async fn fetch<T>(&self, db: &mut PgConnection, query: &str) -> Result<Vec<T>>
    where
        T: for<'row> sqlx::FromRow<'row, sqlx::postgres::PgRow> + Send + Unpin,
    {
        let (query, arguments) = self.query(query)?;
        Ok(sqlx::query_as_with(sqlx::AssertSqlSafe(query), arguments).fetch_all(db).await?)
    }
}
