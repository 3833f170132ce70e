//! Users, and how they sign in.

pub(crate) mod account;
pub(crate) mod sign_in;
pub(crate) mod single_sign_on;
pub(crate) mod users;
