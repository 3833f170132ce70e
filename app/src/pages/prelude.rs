//! What every page is made of.

pub use chrono::{DateTime, Utc};
pub use leptos::prelude::*;

pub use crate::components::{Field, *};
pub use crate::format::{counted, grouped};
pub use crate::paths;
pub use crate::shell::Page;
