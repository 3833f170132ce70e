//! What keeps a day from being relied on, and what people say of it.

pub mod answers;
pub mod balances;
pub mod calendar;
pub mod delivery;
pub mod home;
pub mod items;
pub mod past;
pub mod ties;
pub mod waivers;
