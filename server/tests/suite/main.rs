//! The integration suite: one binary, a real server and real PostgreSQL.
#![allow(clippy::unwrap_used)]

mod alerts;
mod audit;
mod close;
mod feeds;
mod figures;
mod harness;
mod intake;
mod model;
mod open;
mod people;
mod publish;
mod reviews;
mod sensitive;
mod whole;
