//! The rules, as pure code: no queries, clock or HTTP.

pub mod access;
pub mod calendar;
pub mod chain;
pub mod codes;
pub mod decision;
pub mod diff;
pub mod feed;
pub mod fingerprint;
pub mod ids;
pub mod money;
pub mod review;
pub mod slot;
pub mod value;
pub mod volume;
pub mod wording;
