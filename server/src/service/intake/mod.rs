//! From a file's bytes to its loads.

mod adjustment;
pub(super) mod attempts;
mod backfill;
mod current;
mod decryption;
pub(super) mod file;
mod flag_queries;
mod flags;
mod gaps;
mod history;
mod idempotency;
mod lessons;
pub(super) mod moves;
mod new_vendors;
mod omissions;
mod record;
mod reopen;
mod replays;
mod reread;
mod rows;
mod screening;
mod seen_keys;
mod staging;
mod statements;
mod submission;
mod take_in;
pub(super) mod turns;
mod upload;
mod volumes;

pub use adjustment::Adjustment;
pub use backfill::{BackfillLine, BackfillReport, Grouping};
pub(super) use file::ReadFile;
pub(super) use reread::readings_under;
pub use reread::{Difference, Rereading};
pub use submission::{Admission, Submission};
pub use upload::Upload;
