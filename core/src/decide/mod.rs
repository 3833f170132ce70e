//! From a file that has been read to its loads' statuses.

pub mod doubts;
pub mod drift;
pub mod fingerprint;
pub mod flags;
pub mod instant;
mod message;
pub mod new_load;
pub mod overlap;
pub mod planned_load;
pub mod quarantine;
pub mod sameness;
pub mod sieve;
pub mod slot;
pub mod table;

pub use flags::Reason;
