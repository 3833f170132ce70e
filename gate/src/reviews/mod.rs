//! Questions for people.

mod approval;
mod carry;
mod decide;
mod diff;
mod effect;
mod find;
mod overtake;
mod periods;
mod preview;
mod propose;
mod read;
mod several;
mod statements;
pub(crate) mod update;
mod version;
mod waiting_changes;

pub use decide::Verdict;
pub(super) use decide::reject_its_file;
pub(super) use diff::diff_csv;
pub use diff::{DiffFilter, DiffRow};
pub use find::{QueueFilter, ReviewFilter};
pub use preview::{LeftOutRow, ReviewWithDiff};
pub(super) use propose::{lapse, propose_answer, propose_archiving, propose_erasure, propose_feed_change};
pub(super) use read::{at, one};
pub use several::{Chosen, Outcome, Several};
pub(super) use version::{lapse_approvals, note_rivals, open_correction, open_for, take_over};
