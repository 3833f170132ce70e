//! Why an operation did not happen. A quarantine or a duplicate is an outcome, not an error.

use loadgate_connectors::upload::UploadError;
use loadgate_core::access::Denied;
use loadgate_core::feed::FeedError;
use loadgate_core::review::Obstacle;
use loadgate_core::{Inexact, limits};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unauthenticated(&'static str),
    #[error("Too many failed sign-ins. Wait {} minutes, then try again.", limits::SIGN_IN_WINDOW_MINUTES)]
    Throttled,
    #[error(transparent)]
    Denied(#[from] Denied),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Erased(String),
    #[error("Nothing was closed, because of {}. Settle them, or close despite them and say why.",
        loadgate_core::counted(loadgate_core::assure::blocker::item_count(.0), "open item"))]
    Blocked(Vec<loadgate_core::assure::blocker::Blocker>),
    #[error(
        "This Idempotency-Key was used for another file or other parameters, so nothing was recorded. Give each \
         delivery its own."
    )]
    KeyReused,
    #[error(transparent)]
    Review(#[from] Obstacle),
    #[error(transparent)]
    Upload(UploadError),
    #[error("Too many files are waiting their turn, so nothing was recorded. Send it again in a moment.")]
    Busy,

    #[error("database: {0}")]
    Database(#[from] sqlx::Error),
    #[error("{0}")]
    Internal(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn internal(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Internal(std::io::Error::other(cause))
    }
}

impl From<FeedError> for Error {
    fn from(error: FeedError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<Inexact> for Error {
    fn from(error: Inexact) -> Self {
        Self::Invalid(format!("A total {error}."))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}

#[macro_export]
macro_rules! invalid { ($($words:tt)*) => { $crate::Error::Invalid(format!($($words)*)) }; }
#[macro_export]
macro_rules! conflict { ($($words:tt)*) => { $crate::Error::Conflict(format!($($words)*)) }; }
#[macro_export]
macro_rules! not_found { ($($words:tt)*) => { $crate::Error::NotFound(format!($($words)*)) }; }

impl From<UploadError> for Error {
    fn from(error: UploadError) -> Self {
        match error {
            UploadError::Io(error) => Self::Internal(error),
            refusal => Self::Upload(refusal),
        }
    }
}
