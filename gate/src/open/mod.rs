//! What keeps a day from being relied on, and what people say of it.

pub mod answers;
pub mod balances;
pub mod day;
pub mod deliveries;
pub mod excuses;
pub mod items;
pub(crate) mod kept;
pub(crate) mod overview;
pub mod quarantines;
pub mod ties;
pub mod waivers;
