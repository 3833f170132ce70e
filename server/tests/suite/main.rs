//! The integration suite: one binary, a real server and real PostgreSQL.
#![allow(clippy::unwrap_used)]

mod access;
mod alerts;
mod as_of;
mod audit_exports;
mod audit_verify;
mod backfill;
mod channels;
mod command_line;
mod concurrency;
mod database;
mod deliveries;
mod diffs;
mod email;
mod every_change;
mod evidence;
mod feed_changes;
mod feed_init;
mod fingerprints;
mod flags;
mod harness;
mod home;
mod inbox;
mod incidents;
mod intake;
mod limits;
mod model;
mod operations;
mod pages;
mod pipelines;
mod reader;
mod reopening;
mod reviews;
mod second_approvers;
mod verify;
mod withdrawals;
