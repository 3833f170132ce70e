//! Which files are expected, whether balances follow on and payouts arrive, and whether a day can be relied on.

pub mod answer;
pub mod balance;
pub mod blocker;
pub mod day;
pub mod delivery;
pub mod item;
pub mod reliance;
pub mod rhythm;
pub mod tie;
