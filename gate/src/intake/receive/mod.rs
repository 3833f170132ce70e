//! From a sender's bytes to a file that has been read, and whose feed is locked.

pub(crate) mod attempts;
pub(crate) mod backfill;
mod decryption;
mod idempotency;
pub mod inboxes;
pub(crate) mod staging;
pub(crate) mod submission;
pub(crate) mod take_in;
pub(crate) mod turns;
