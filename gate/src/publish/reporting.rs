//! Read access for the reporting layer.

use loadgate_core::{Act, Feed, Scope, Subject, quoted};
use sqlx::{AssertSqlSafe, PgConnection};

use crate::db::{feed_table, identifier};
use crate::{COMMAND_LINE, Error, Result, Service, feeds, invalid};

impl Service {
    /// The role is the operator's to create: roles span the cluster, and Loadgate has no right to make them.
    /// With some feeds, it gets their rows in place of all that it had: the other views tell of every feed.
    /// It gets a restricted feed only by name.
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
                let (verb, whom) = if feeds.is_a_limit() { ("REVOKE", "FROM") } else { ("GRANT", "TO") };
                // The default privileges cover the views of feeds that are added later.
                let mut grants = format!(
                    "GRANT USAGE ON SCHEMA reporting TO {grantee};
             {verb} SELECT ON ALL TABLES IN SCHEMA reporting {whom} {grantee};
             {verb} EXECUTE ON ALL FUNCTIONS IN SCHEMA reporting {whom} {grantee};
             ALTER DEFAULT PRIVILEGES IN SCHEMA reporting {verb} SELECT ON TABLES {whom} {grantee};
             ALTER DEFAULT PRIVILEGES IN SCHEMA reporting {verb} EXECUTE ON FUNCTIONS {whom} {grantee};"
                );
                let is_own = sqlx::query_scalar!(r#"SELECT current_user::text = $1 AS "is_own!""#, role)
                    .fetch_one(change.db())
                    .await?;
                if is_own && *feeds != Scope::All {
                    return Err(invalid!(
                        "{grantee} is Loadgate's own role, and cannot be given feeds. Create one for the reports."
                    ));
                }
                for own in
                    feeds::within(change.db(), &Scope::All).await?.iter().filter(|own| own.feed.restricted && !is_own)
                {
                    grants += &revoking(&own.feed, &grantee);
                }
                for own in feeds::within(change.db(), &Scope::Only(feeds.named())).await? {
                    grants += &granting(&own.feed, &grantee);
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

/// For a feed that is restricted, or was until now. Who may read it follows from each role's latest grant.
pub(crate) async fn renew_grants(db: &mut PgConnection, feed: &Feed) -> Result<()> {
    let roles = sqlx::query_file!("sql/publish/readers.sql", feed.name).fetch_all(&mut *db).await?;
    let statement = |(role, given): (String, Option<Scope>)| {
        let grantee = identifier(&role);
        match given {
            Some(given) if given.named().contains(&feed.name) || !feed.restricted && !given.is_a_limit() => {
                granting(feed, &grantee)
            }
            _ if feed.restricted => revoking(feed, &grantee),
            _ => String::new(),
        }
    };
    let roles = roles.into_iter().map(|role| (role.name, role.feeds.map(|feeds| Scope::chosen(&feeds))));
    sqlx::raw_sql(AssertSqlSafe(roles.map(statement).collect::<String>())).execute(db).await?;
    Ok(())
}

fn granting(feed: &Feed, grantee: &str) -> String {
    let [view, function] = [feed_table::view(feed), feed_table::as_of(feed)];
    format!("GRANT SELECT ON {view} TO {grantee}; GRANT EXECUTE ON FUNCTION {function} TO {grantee};")
}

fn revoking(feed: &Feed, grantee: &str) -> String {
    let [view, function] = [feed_table::view(feed), feed_table::as_of(feed)];
    format!("REVOKE ALL ON {view} FROM {grantee}; REVOKE ALL ON FUNCTION {function} FROM {grantee};")
}
