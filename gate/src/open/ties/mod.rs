//! Ties between feeds: working them out, keeping the result, reading it, and a reviewer's word on it.

mod change;
mod explain;
mod facts;
mod fees;
mod find;
mod kept;
mod payouts;
mod preview;
mod propose;

pub use explain::Explaining;
pub(crate) use explain::{explain, note_behind};
pub(crate) use facts::Target;
pub use find::{Listed, TieFilter};
pub(crate) use kept::{Basis, check, keep, take_turn};
pub use preview::Preview;
