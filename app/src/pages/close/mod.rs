//! Closing the month.

pub mod checklist;
pub mod periods;
