//! What people say of open items: giving an answer, reading it, and taking it back.

mod ahead;
mod find;
mod give;
mod revoke;
mod to_items;

pub(crate) use find::{by_number, one, several};
pub(crate) use give::{Draft, give, put_in_force};
pub(crate) use revoke::revoke;
pub(crate) use to_items::checked_ids;
pub use to_items::{Answered, Answering};
