//! Closing the month.

pub(crate) mod checklist;
pub(crate) mod periods;
