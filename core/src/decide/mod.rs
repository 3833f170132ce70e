//! From a file that has been read to its loads' statuses.

pub mod brought;
pub mod digests;
pub mod doubts;
pub mod drift;
pub mod fingerprint;
pub mod flags;
mod message;
pub mod new_load;
pub mod omissions;
pub mod overlap;
pub mod planned_load;
pub mod quarantine;
pub mod questions;
pub mod sameness;
pub mod sieve;
pub mod slot;
pub mod table;

pub use flags::Reason;
pub use message::kept_out;
