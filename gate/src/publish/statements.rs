//! A warehouse's statements for one feed.

use loadgate_core::warehouse::{Copy, Dialect};
use loadgate_core::{Actor, Permission, limits, warehouse};
use serde::{Deserialize, Serialize};

use super::files::checked_scale;
use crate::db::feed_table::view_columns;
use crate::{Result, Service, checked_text, feeds, invalid, scope};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// duckdb, spark or snowflake
    #[param(inline)]
    pub dialect: Dialect,
    /// What is published to, as the warehouse names it: a folder, a URL or a stage
    pub from: String,
    /// The decimals that amounts are published with [default: as last published, else 9]
    pub scale: Option<u8>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Statements {
    pub statements: Vec<String>,
}

impl Service {
    pub async fn warehouse_statements(&self, actor: &Actor, feed: &str, wanted: &Wanted) -> Result<Statements> {
        let scope = actor.require(Permission::ReadLoads)?;
        scope::check(&scope, feed)?;
        self.statements_for(feed, wanted).await
    }

    /// For a command on the database.
    pub async fn statements_for(&self, feed: &str, wanted: &Wanted) -> Result<Statements> {
        let mut db = self.pool.acquire().await?;
        let location = checked_text("location", &wanted.from, limits::FILENAME_BYTES)?;
        let feed = feeds::by_name(&mut *db, feed, None).await?.feed;
        // A stage has another name than its bucket. The largest scale rounds nothing.
        let published = sqlx::query_scalar!(
            r#"SELECT scale AS "scale!" FROM loadgate.publications WHERE feed = $1 AND scale IS NOT NULL
               ORDER BY location = $2 DESC, scale DESC LIMIT 1"#,
            feed.name,
            location.trim_end_matches('/')
        );
        let published = published.fetch_optional(&mut *db).await?.map(|scale| scale as u8);
        let scale = checked_scale(wanted.scale)?.or(published).unwrap_or(warehouse::USUAL_SCALE);
        let copy = Copy { feed: &feed.name, columns: &view_columns(&mut db, &feed).await?, location, scale };
        Ok(Statements { statements: copy.statements(wanted.dialect).map_err(|why| invalid!("{why}"))? })
    }
}
