//! What keeps a day from being relied on, and what people say of it.

pub mod balances;
pub(crate) mod blockers;
pub mod day;
pub mod deliveries;
pub mod excuses;
mod gaps;
pub mod quarantines;
pub mod ties;
pub mod waivers;
