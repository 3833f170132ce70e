//! The trail, its evidence, and their checks.

mod as_of;
mod backups;
mod chain;
pub(crate) mod every_change;
pub(crate) mod evidence;
mod exports;
mod verify;
