//! What keeps a day from being relied on, and what people say of it.

mod answers;
mod balances;
mod deliveries;
mod home;
mod items;
mod kept;
pub(crate) mod reliance;
mod ties;
