//! Ties between feeds: working them out, keeping the result, reading it, and a reviewer's word on it.

mod explain;
mod facts;
mod find;
mod kept;
mod preview;

pub use explain::Explaining;
pub use find::{Listed, TieFilter};
pub(crate) use find::{blockers, open_days};
pub(crate) use kept::check;
pub use preview::Preview;
