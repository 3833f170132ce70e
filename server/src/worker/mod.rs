//! What a server does by itself.

pub mod inbox;
