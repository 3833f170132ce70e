//! Users, and how they sign in.

pub(crate) mod access;
pub(crate) mod accounts;
pub mod limited;
mod sessions;
pub(crate) mod single_sign_on;
