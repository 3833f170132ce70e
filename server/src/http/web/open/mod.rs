//! What keeps a day from being relied on, and what people say of it.

pub(crate) mod answers;
pub(crate) mod balances;
pub(crate) mod calendar;
pub(crate) mod delivery;
pub(crate) mod home;
pub(crate) mod items;
pub(crate) mod past;
pub(crate) mod tie_lines;
pub(crate) mod ties;
pub(crate) mod waivers;
