//! The trail, its evidence, and their checks.

pub(crate) mod evidence;
pub(crate) mod trail;
