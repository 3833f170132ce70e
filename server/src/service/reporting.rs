//! Read access for the reporting layer.

use loadgate_core::{Act, Subject, quoted};
use sqlx::AssertSqlSafe;

use super::{COMMAND_LINE, Error, Result, Service};
use crate::db::change::Change;
use crate::db::identifier;

impl Service {
    /// The role is the operator's to create: roles span the cluster, and Loadgate has no right to make them.
    pub async fn grant_reporting(&self, role: &str) -> Result<()> {
        let mut change = Change::begin(&self.pool, COMMAND_LINE).await?;
        let known = sqlx::query!("SELECT 1 AS known FROM pg_roles WHERE rolname::text = $1", role);
        let grantee = identifier(role);
        if known.fetch_optional(change.db()).await?.is_none() {
            let message =
                format!("PostgreSQL has no role {}. Create it first: CREATE ROLE {grantee} LOGIN;", quoted(role));
            return Err(Error::NotFound(message));
        }
        // The default privileges cover the views of feeds that are added later.
        let grants = format!(
            "GRANT USAGE ON SCHEMA reporting TO {grantee};
             GRANT SELECT ON ALL TABLES IN SCHEMA reporting TO {grantee};
             GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA reporting TO {grantee};
             ALTER DEFAULT PRIVILEGES IN SCHEMA reporting GRANT SELECT ON TABLES TO {grantee};
             ALTER DEFAULT PRIVILEGES IN SCHEMA reporting GRANT EXECUTE ON FUNCTIONS TO {grantee}"
        );
        sqlx::raw_sql(AssertSqlSafe(grants)).execute(change.db()).await?;
        change.note(Subject::default(), Act::ReportingGranted { database_role: role.into() });
        change.commit().await?;
        Ok(())
    }
}
