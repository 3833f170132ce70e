//! What keeps a day from being relied on, and what people say of it.

pub(crate) mod balance;
pub(crate) mod check;
pub(crate) mod delivery;
pub(crate) mod items;
pub(crate) mod quarantine;
pub(crate) mod tie;
pub(crate) mod waiver;
