//! Questions for people.

mod approval;
mod carry;
mod decide;
mod diff;
mod effect;
mod find;
mod propose;
mod several;
pub(crate) mod update;
mod version;

pub use approval::ReviewWithDiff;
pub use decide::Verdict;
pub(super) use decide::reject_for_reopening;
pub(super) use diff::diff_csv;
pub use diff::{DiffFilter, DiffRow};
pub(super) use find::one;
pub use find::{QueueFilter, ReviewFilter};
pub(super) use propose::propose_feed_change;
pub use several::{Chosen, Outcome, Several};
pub(super) use version::{lapse_approvals, note_rivals, open_correction, open_for};
