//! Users, and how they sign in.

pub mod accounts;
pub mod forms;
pub(crate) mod secrets;
pub mod sign_in;
mod single_sign_on;
