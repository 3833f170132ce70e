//! Read access for the reporting layer.

use loadgate_core::{Act, Scope, Subject, quoted};
use sqlx::AssertSqlSafe;

use crate::db::{feed_table, identifier};
use crate::{COMMAND_LINE, Error, Result, Service, feeds, invalid};

impl Service {
    /// The role is the operator's to create: roles span the cluster, and Loadgate has no right to make them.
    /// With some feeds, it gets their rows in place of all that it had: the other views tell of every feed.
    pub async fn grant_reporting(&self, role: &str, feeds: &Scope) -> Result<()> {
        self.operation_as(COMMAND_LINE)
            .run(async |change| {
                let known = sqlx::query!("SELECT 1 AS known FROM pg_roles WHERE rolname::text = $1", role);
                let grantee = identifier(role);
                if known.fetch_optional(change.db()).await?.is_none() {
                    let message = format!(
                        "PostgreSQL has no role {}. Create it first: CREATE ROLE {grantee} LOGIN;",
                        quoted(role)
                    );
                    return Err(Error::NotFound(message));
                }
                let (verb, whom) = if *feeds == Scope::All { ("GRANT", "TO") } else { ("REVOKE", "FROM") };
                // The default privileges cover the views of feeds that are added later.
                let mut grants = format!(
                    "GRANT USAGE ON SCHEMA reporting TO {grantee};
             {verb} SELECT ON ALL TABLES IN SCHEMA reporting {whom} {grantee};
             {verb} EXECUTE ON ALL FUNCTIONS IN SCHEMA reporting {whom} {grantee};
             ALTER DEFAULT PRIVILEGES IN SCHEMA reporting {verb} SELECT ON TABLES {whom} {grantee};
             ALTER DEFAULT PRIVILEGES IN SCHEMA reporting {verb} EXECUTE ON FUNCTIONS {whom} {grantee};"
                );
                if *feeds != Scope::All {
                    let is_own = sqlx::query_scalar!(r#"SELECT current_user::text = $1 AS "is_own!""#, role);
                    if is_own.fetch_one(change.db()).await? {
                        return Err(invalid!(
                            "{grantee} is Loadgate's own role, and cannot be limited. Create one for the reports."
                        ));
                    }
                    for own in feeds::within(change.db(), feeds).await? {
                        let view = feed_table::view(&own.feed);
                        let function = feed_table::as_of(&own.feed);
                        grants += &format!(
                            "GRANT SELECT ON {view} TO {grantee}; GRANT EXECUTE ON FUNCTION {function} TO {grantee};"
                        );
                    }
                }
                sqlx::raw_sql(AssertSqlSafe(grants)).execute(change.db()).await?;
                change.note(
                    Subject::default(),
                    Act::ReportingGranted { database_role: role.into(), feeds: feeds.clone().into() },
                );
                Ok(())
            })
            .await
    }
}
