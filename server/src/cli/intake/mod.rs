//! Files on their way in.

pub(crate) mod backfill;
pub(crate) mod inbox;
pub(crate) mod offline;
pub(crate) mod submit;
mod transfer;
