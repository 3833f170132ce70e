//! Files on their way in.

pub mod arrival;
pub mod arrivals;
pub mod inboxes;
pub mod mend;
pub mod upload;
