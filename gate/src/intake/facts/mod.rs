//! What the rules need to know of a new file, fetched under its feed's lock.

pub(crate) mod adjustments;
mod flag_queries;
pub(crate) mod flags;
pub(crate) mod gaps;
pub(crate) mod history;
pub(crate) mod kept_out;
pub(crate) mod moves;
mod new_vendors;
pub(crate) mod omissions;
pub(crate) mod precedents;
mod replays;
pub(crate) mod screening;
pub(crate) mod seen_keys;
pub(crate) mod statements;
pub(crate) mod volumes;
