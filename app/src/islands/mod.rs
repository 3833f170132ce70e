//! What needs a browser. Every page works without these.

mod copy;

pub use copy::CopyButton;
