//! Users, and how they sign in.

pub mod account;
pub mod sign_in;
pub mod user;
pub mod users;
