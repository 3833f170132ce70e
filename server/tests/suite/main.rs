//! The integration suite: one binary, a real server and real PostgreSQL.
#![allow(clippy::unwrap_used)]

mod access;
mod command_line;
mod concurrency;
mod database;
mod feed_changes;
mod feed_init;
mod fingerprints;
mod harness;
mod intake;
mod pages;
mod reader;
mod reviews;
