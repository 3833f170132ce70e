//! Why a database cannot be used.

use sqlx::migrate::MigrateError;

pub(super) const OLDEST_POSTGRES: u32 = 15;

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
