//! From a file's bytes to its loads.

pub(super) mod attempts;
mod backfill;
mod current;
pub(super) mod file;
mod flag_queries;
mod flags;
mod gaps;
mod history;
mod idempotency;
mod lessons;
pub(super) mod moves;
mod record;
mod reopen;
mod rows;
mod screening;
mod seen_keys;
mod submission;
mod take_in;
mod upload;
mod volumes;

pub use backfill::{BackfillLine, BackfillReport, Grouping};
pub(super) use file::ReadFile;
pub use submission::{Admission, Submission};
pub use upload::Upload;
