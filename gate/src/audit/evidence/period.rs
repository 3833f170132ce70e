//! The loads that a pack is about.

use crate::db::sql;
use chrono::NaiveDate;
use sqlx::postgres::PgArguments;
use sqlx::{Arguments as _, PgConnection};

use crate::feeds::Versioned;
use crate::{Error, Result};
use loadgate_core::{Feed, on_one_line};

pub(super) struct Period {
    pub feed: Versioned,
    pub from: NaiveDate,
    pub to: NaiveDate,
}

impl Period {
    /// With the name that its folder and tables go by.
    pub fn title(&self) -> String {
        let Feed { name, title, .. } = &*self.feed.feed;
        title
            .as_ref()
            .filter(|title| !title.eq_ignore_ascii_case(name))
            .map_or(name.clone(), |title| format!("{} ({name})", on_one_line(title)))
    }

    /// Gives a query the feed's id as `$1`, the dates as `$2` and `$3`, and the loads as `filed` and `asked`.
    pub fn query(&self, query: &str) -> Result<(String, PgArguments)> {
        let mut arguments = PgArguments::default();
        [arguments.add(self.feed.id.0), arguments.add(self.from), arguments.add(self.to)]
            .into_iter()
            .try_for_each(|added| added)
            .map_err(Error::internal)?;
        Ok((format!("{} {query}", sql!("audit/evidence/loads")), arguments))
    }

    pub async fn fetch<T>(&self, db: &mut PgConnection, query: &str) -> Result<Vec<T>>
    where
        T: for<'row> sqlx::FromRow<'row, sqlx::postgres::PgRow> + Send + Unpin,
    {
        let (query, arguments) = self.query(query)?;
        Ok(sqlx::query_as_with(sqlx::AssertSqlSafe(query), arguments).fetch_all(db).await?)
    }
}
