//! Files on their way in.

mod acting_once;
mod backfill;
mod concurrency;
mod counting_twice;
mod decisions;
pub(crate) mod decrypting;
mod doubts;
mod fingerprint;
mod flags;
mod forms;
mod honest_vendors;
mod inbox;
mod incidents;
mod known_rows;
mod large_files;
mod mailbox;
mod overlaps;
mod pipelines;
mod reopening;
mod sftp;
