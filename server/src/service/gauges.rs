//! The state of the database as numbers, for monitoring. Every server reports the same ones.

use loadgate_core::{Actor, Permission};

use super::{Result, Service};

pub struct Gauge {
    pub name: String,
    /// Names and values, in turn.
    pub labels: Vec<String>,
    pub value: f64,
}

impl Service {
    pub async fn gauges(&self, actor: &Actor) -> Result<Vec<Gauge>> {
        actor.require(Permission::ReadLoads)?;
        let gauges = sqlx::query_file_as!(Gauge, "sql/gauges.sql");
        Ok(gauges.fetch_all(&self.pool).await?)
    }
}
