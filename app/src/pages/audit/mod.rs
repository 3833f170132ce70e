//! The trail, its evidence, and their checks.

pub mod evidence;
pub mod trail;
