//! Questions for people.

mod approval;
mod decide;
mod diff;
mod effect;
mod find;
mod propose;
pub(super) mod update;
mod version;

pub use approval::ReviewWithDiff;
pub use decide::Verdict;
pub(super) use decide::reject_for_reopening;
pub(super) use diff::diff_csv;
pub use diff::{DiffFilter, DiffRow};
pub use find::ReviewFilter;
pub(super) use find::one;
pub use loadgate_core::manifest::Comment;
pub use loadgate_core::review::{Decided, Review};
pub(super) use version::{note_rivals, open_correction};
