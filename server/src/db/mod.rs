//! PostgreSQL: the connection, the write path, and the storage of bytes and rows.

pub mod blobs;
pub mod change;
pub mod copy;
pub mod events;
pub mod feed_table;
pub mod key_digests;
pub mod private;
pub mod rows;

use std::time::Duration;

use sqlx::PgPool;
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};

use crate::limits;

const OLDEST_POSTGRES: i32 = 15;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("could not connect to PostgreSQL: {0}. Check DATABASE_URL, and that the server is running")]
    Connect(#[from] sqlx::Error),
    #[error("Loadgate needs PostgreSQL {OLDEST_POSTGRES} or later, and a database whose encoding is UTF8")]
    Unsupported,
    #[error("could not migrate the database: {0}. The role must own the database")]
    Migrate(#[from] MigrateError),
}

/// Connects, and brings the schema up to date.
pub async fn open(options: PgConnectOptions) -> Result<PgPool, OpenError> {
    let options = options.application_name("loadgate");
    // A pool would retry a refused connection until its timeout, and then hide the cause.
    let mut connection = sqlx::ConnectOptions::connect(&options).await?;
    let is_supported = sqlx::query_scalar!(
        r#"SELECT current_setting('server_version_num')::int / 10000 >= $1
                  AND current_setting('server_encoding') = 'UTF8' AS "is_supported!""#,
        OLDEST_POSTGRES
    );
    if !is_supported.fetch_one(&mut connection).await? {
        return Err(OpenError::Unsupported);
    }
    let mut migrator = sqlx::migrate!("../migrations");
    // Unqualified, the table would move with the role's search path.
    migrator.create_schema("loadgate");
    migrator.dangerous_set_table_name("loadgate.migrations");
    migrator.run(&mut connection).await?;
    sqlx::Connection::close(connection).await?;
    let pool = PgPoolOptions::new()
        .max_connections((limits::get().intakes + limits::SPARE_CONNECTIONS) as u32)
        .acquire_timeout(Duration::from_secs(30));
    // Compiling a query takes longer than any of these run.
    let pool =
        pool.after_connect(|db, _| Box::pin(async { sqlx::raw_sql("SET jit = off").execute(db).await.map(drop) }));
    Ok(pool.connect_lazy_with(options))
}

/// A name as SQL spells it, whatever it holds.
pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
