//! Loadgate decides which arriving files count in finance reporting.
//!
//! Imports run one way: `cli` → `http`, `worker` → `service` → `db` → `loadgate_core`.
#![recursion_limit = "256"]

pub mod cli;
pub mod db;
pub mod http;
pub mod keyring;
mod released;
pub mod service;
mod settings;
pub mod worker;

pub use loadgate_core::read;
pub use released::{domain, limits, propose};
