//! Tests of the rules that take whole files, and no database.
#![allow(clippy::unwrap_used)]

mod cards;
mod doubts;
mod editions;
mod fingerprints;
mod first_proposal;
mod proposals;
mod reader;
mod statements;
mod unknown_layouts;
