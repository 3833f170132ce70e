//! The state of the database as numbers, for monitoring. Every server reports the same ones.

use loadgate_core::{Actor, Permission};

use crate::{Result, Service};

pub struct Gauge {
    pub name: String,
    /// Names and values, in turn.
    pub labels: Vec<String>,
    pub value: f64,
}

impl Service {
    pub async fn gauges(&self, actor: &Actor) -> Result<Vec<Gauge>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let gauges = sqlx::query_file_as!(Gauge, "sql/alerts/gauges.sql");
        let mut gauges = gauges.fetch_all(&self.pool).await?;
        gauges.retain(|gauge| {
            actor.sees_all_feeds() || gauge.labels.chunks(2).any(|label| label[0] == "feed" && scope.has(&label[1]))
        });
        Ok(gauges)
    }
}
