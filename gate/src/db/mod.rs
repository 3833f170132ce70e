//! PostgreSQL: the connection, the write path, and the storage of bytes and rows.

pub(crate) mod blobs;
pub mod dump;
mod error;
pub(crate) mod events;
pub(crate) mod feed_table;
mod installed;
pub(crate) mod parquet;
pub mod private;
pub(crate) mod rows;
mod schema;
pub(crate) mod shared_rows;
pub(crate) mod statistics;
pub(crate) mod types;

use std::time::Duration;

use error::OLDEST_POSTGRES;
pub use error::OpenError;
use loadgate_core::limits;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgConnection, PgPool};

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
    schema::bring_up_to_date(&mut connection).await?;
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
