//! Closing the month.

mod accounts;
pub(crate) mod checklist;
pub(crate) mod periods;
