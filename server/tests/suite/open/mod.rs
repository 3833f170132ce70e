//! What keeps a day from being relied on, and what people say of it.

mod balances;
mod deliveries;
mod home;
pub(crate) mod reliance;
mod ties;
