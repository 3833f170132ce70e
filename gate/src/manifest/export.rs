//! The manifest as a file, with the columns of `reporting.manifest`.

use loadgate_core::manifest::LoadFilter;
use loadgate_core::{Act, Actor, ExportFormat, Permission, Subject};
use serde::{Deserialize, Serialize};
use sqlx::{Execute as _, QueryBuilder};

use super::loads;
use crate::audit::utc_moment;
use crate::table::{Export, Table, spooled};
use crate::{Error, Result, Service};

/// When the files came.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Received {
    /// A UTC date or an RFC 3339 time, included.
    pub from: Option<String>,
    /// Likewise, excluded.
    pub to: Option<String>,
}

impl Service {
    /// Oldest first, as it stands at one moment.
    pub async fn export_manifest(
        &self,
        actor: &Actor,
        format: ExportFormat,
        filter: &LoadFilter,
        received: &Received,
    ) -> Result<Export> {
        let scope = actor.require(Permission::Read)?;
        if let Some(feed) = &filter.feed {
            self.feed_in(&scope, feed).await?;
        }
        let mut query = QueryBuilder::new(
            "SELECT manifest.* FROM loadgate.manifest JOIN loadgate.loads load ON load.id = load_id WHERE true",
        );
        loads::push_filter(&mut query, &scope, filter)?;
        for (comparison, bound) in [(">=", &received.from), ("<", &received.to)] {
            if let Some(bound) = utc_moment(bound.as_deref())? {
                query.push(format!(" AND received_at {comparison} ")).push_bind(bound);
            }
        }
        let arguments =
            query.push(" ORDER BY load_id").build().take_arguments().map_err(Error::internal)?.unwrap_or_default();

        let Received { from, to } = received.clone();
        let exported = Act::ManifestExported { format, from, to, filter: filter.clone() };
        let subject = Subject { feed: filter.feed.clone(), ..Subject::default() };
        self.operation(actor, Permission::Read)?.note(subject, exported).await?;
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let mut db = self.pool.acquire().await?;
        let table = Table::of_query(&mut db, "Manifest", query.into_string(), arguments).await?;
        Ok(Export { filename: format!("loadgate-manifest.{format}"), bytes: spooled(table.encode(format)).await? })
    }
}
