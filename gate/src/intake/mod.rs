//! From a file's bytes to its loads.

mod adjustment;
mod current;
mod decide;
mod erased;
pub(crate) mod facts;
pub(crate) mod file;
pub mod receive;
mod record;
mod reopen;
mod reread;
mod resting;
mod rows;

pub use adjustment::Adjustment;
pub(super) use file::ReadFile;
pub(crate) use file::{read_file, salvage};
pub use receive::backfill::{BackfillLine, BackfillReport, Grouping};
pub use receive::submission::{Admission, Submission};
pub(super) use reread::readings_under;
pub use reread::{Difference, Rereading};
pub(super) use resting::judge_again;
