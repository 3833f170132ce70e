//! Arrivals, loads and their rows: what is on record, and what counts.

pub mod arrivals;
pub mod changes;
pub(crate) mod copy;
pub(crate) mod digests;
pub mod export;
pub mod loads;
pub(crate) mod write;
