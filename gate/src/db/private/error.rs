//! Why the private PostgreSQL cannot run.

use std::io;
use std::path::PathBuf;

use crate::db::OLDEST_POSTGRES;

#[derive(Debug, thiserror::Error)]
pub enum PrivateError {
    #[error(
        "PostgreSQL's server programs, of version {OLDEST_POSTGRES} or later, were not found. Install them (`sudo \
         apt-get install postgresql`), put their folder on PATH, or set DATABASE_URL to use another server"
    )]
    NotInstalled,
    #[error(
        "the private database was made by PostgreSQL {0}, which alone can open it, and was not found. Nothing was \
         changed. Install it (`sudo apt-get install postgresql-{0}`), or put its folder on PATH. To move to a newer \
         version after that, run `loadgate backup FILE`, then `loadgate restore FILE` with a new --data-dir"
    )]
    OtherVersion(u32),
    #[error("another Loadgate is using {0}. Stop it, or give this one another --data-dir")]
    InUse(PathBuf),
    #[error("the private PostgreSQL did not start. It said:\n{0}")]
    Failed(String),
    #[error("could not use the data folder {0}: {1}. Choose another with --data-dir")]
    Folder(PathBuf, io::Error),
}
