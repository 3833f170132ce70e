//! Loadgate decides which arriving files count in finance reporting.
//!
//! Imports run one way: `cli` → `http`, `worker` → `service` → `db`, `propose` → `read` → `domain`.
#![recursion_limit = "256"]

pub mod cli;
pub mod db;
pub mod domain;
pub mod http;
pub mod limits;
pub mod propose;
pub mod read;
pub mod service;
mod settings;
pub mod worker;
