//! PostgreSQL: the connection, the write path, and the storage of bytes and rows.

pub mod blobs;
pub mod change;
pub mod copy;
pub mod dump;
pub mod events;
pub mod feed_table;
mod installed;
pub mod key_digests;
pub mod parquet;
pub mod private;
pub mod rows;
pub mod shared_rows;
pub mod statistics;
pub(crate) mod types;

use std::time::Duration;

use loadgate_core::limits;
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgConnection, PgPool};

const OLDEST_POSTGRES: u32 = 15;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("could not connect to PostgreSQL: {0}. Check DATABASE_URL, and that the server is running")]
    Connect(#[from] sqlx::Error),
    #[error("Loadgate needs PostgreSQL {OLDEST_POSTGRES} or later, and a database whose encoding is UTF8")]
    Unsupported,
    #[error(
        "a newer Loadgate has migrated this database, and this one, {}, could misread it. \
         Run the newer one, or restore a backup from before the upgrade",
        env!("CARGO_PKG_VERSION")
    )]
    Newer,
    #[error(
        "this database was made by a build of Loadgate that is no release. Run that build, or use an empty database"
    )]
    Unreleased,
    #[error("could not migrate the database: {0}. The role must own the database")]
    Migrate(MigrateError),
}

/// With the server's major version.
async fn connect(options: &PgConnectOptions) -> Result<(PgConnection, u32), OpenError> {
    // A pool would retry a refused connection until its timeout, and then hide the cause.
    let mut connection = sqlx::ConnectOptions::connect(&plain(options.clone())).await?;
    let server = sqlx::query!(
        r#"SELECT current_setting('server_version_num')::int / 10000 AS "major!",
                  current_setting('server_encoding') AS "encoding!""#
    );
    let server = server.fetch_one(&mut connection).await?;
    let major = server.major.unsigned_abs();
    if major >= OLDEST_POSTGRES && server.encoding == "UTF8" {
        Ok((connection, major))
    } else {
        Err(OpenError::Unsupported)
    }
}

/// Connects, and brings the schema up to date. Servers that start together take turns at that.
pub async fn open(options: PgConnectOptions) -> Result<PgPool, OpenError> {
    let (mut connection, _) = connect(&options).await?;
    let mut migrator = sqlx::migrate!("../migrations");
    // Unqualified, the table would move with the role's search path.
    migrator.create_schema("loadgate");
    migrator.dangerous_set_table_name("loadgate.migrations");
    migrator.run(&mut connection).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => OpenError::Newer,
        MigrateError::VersionMismatch(_) => OpenError::Unreleased,
        other => OpenError::Migrate(other),
    })?;
    connection.close().await?;
    Ok(pool(options))
}

pub fn pool(options: PgConnectOptions) -> PgPool {
    let pool = PgPoolOptions::new()
        .max_connections((limits::get().intakes + limits::SPARE_CONNECTIONS) as u32)
        .acquire_timeout(Duration::from_secs(30))
        // One that has just been used needs no round trip to show that it lives.
        .test_before_acquire(false)
        .before_acquire(|db, about| {
            Box::pin(async move { Ok(about.idle_for < Duration::from_millis(100) || db.ping().await.is_ok()) })
        });
    // Compiling a query takes longer than any of these run.
    let pool =
        pool.after_connect(|db, _| Box::pin(async { sqlx::raw_sql("SET jit = off").execute(db).await.map(drop) }));
    pool.connect_lazy_with(plain(options))
}

/// With no setting in its greeting that PgBouncer would refuse.
fn plain(options: PgConnectOptions) -> PgConnectOptions {
    options.extra_float_digits(None).application_name("loadgate")
}

/// A name as SQL spells it, whatever it holds.
pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The text of a file in `server/sql`, for a query that is put together as the program runs.
macro_rules! sql {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/sql/", $name, ".sql"))
    };
}
pub(crate) use sql;
