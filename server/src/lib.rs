//! Loadgate decides which arriving files count in finance reporting.
//!
//! Imports run one way: `cli` → `http` → `service` → `db`, `read` → `domain`.
#![recursion_limit = "256"]

pub mod db;
pub mod domain;
pub mod limits;
pub mod read;
pub mod service;
