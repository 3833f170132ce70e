//! Files on their way in.

pub(crate) mod arrival;
pub(crate) mod arrival_actions;
mod arrival_forms;
pub(crate) mod arrivals;
pub(crate) mod inboxes;
pub(super) mod mend;
pub(crate) mod upload;
