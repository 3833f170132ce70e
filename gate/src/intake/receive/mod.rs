//! From a sender's bytes to a file that has been read, and whose feed is locked.

pub(crate) mod backfill;
mod decryption;
pub mod downloads;
mod idempotency;
pub mod inboxes;
pub(crate) mod staging;
pub(crate) mod submission;
pub(crate) mod take_in;
pub(crate) mod turns;
