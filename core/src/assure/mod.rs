//! Which files are expected, and whether a day can be relied on.

pub mod blocker;
pub mod day;
pub mod delivery;
pub mod reliance;
pub mod rhythm;
