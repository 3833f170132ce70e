//! The schema: tables by numbered migrations, and then today's functions and views from `migrations/current`.

use loadgate_core::Digest;
use sqlx::migrate::{Migrate, MigrateError};
use sqlx::{Connection, PgConnection};

use super::error::OpenError;

const CURRENT: &str = include_str!(concat!(env!("OUT_DIR"), "/current.sql"));

/// Servers that start together take turns. After an error the connection must be closed, which ends its turn.
pub(super) async fn bring_up_to_date(db: &mut PgConnection) -> Result<(), OpenError> {
    db.lock().await.map_err(OpenError::Migrate)?;
    migrate(db).await?;
    define(db).await?;
    db.unlock().await.map_err(OpenError::Migrate)
}

async fn migrate(db: &mut PgConnection) -> Result<(), OpenError> {
    let mut migrator = sqlx::migrate!("../migrations");
    // Unqualified, the table would move with the role's search path.
    migrator.create_schema("loadgate");
    migrator.dangerous_set_table_name("loadgate.migrations");
    migrator.run(db).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => OpenError::Newer,
        MigrateError::VersionMismatch(_) => OpenError::Unreleased,
        other => OpenError::Migrate(other),
    })
}

/// Only if the text has changed, since replacing a view waits for every report that reads it.
async fn define(db: &mut PgConnection) -> Result<(), OpenError> {
    let failed = |error: sqlx::Error| OpenError::Migrate(MigrateError::Execute(error));
    let sha256 = Digest::of(CURRENT);
    let release: Vec<i32> = env!("CARGO_PKG_VERSION").split('.').filter_map(|part| part.parse().ok()).collect();
    let mut db = db.begin().await?;
    match sqlx::query!("SELECT sha256, release FROM loadgate.definitions").fetch_optional(&mut *db).await? {
        Some(defined) if defined.sha256 == sha256.as_str() => return Ok(db.rollback().await?),
        Some(defined) if defined.release > release => return Err(OpenError::Newer),
        _ => {}
    }
    // What other rules have worked out may differ.
    crate::open::kept::forget(&mut db).await?;
    sqlx::raw_sql(CURRENT).execute(&mut *db).await.map_err(failed)?;
    sqlx::query!(
        "INSERT INTO loadgate.definitions (sha256, release) VALUES ($1, $2)
         ON CONFLICT (singleton) DO UPDATE SET sha256 = $1, release = $2",
        sha256.as_str(),
        &release
    )
    .execute(&mut *db)
    .await?;
    db.commit().await.map_err(failed)
}
