//! The ways in which a message leaves.

pub mod email;
pub mod letter;
pub mod web;
