//! Keeping a copy of what counts in a folder or a bucket, for a warehouse to read.

mod checkpoint;
mod files;
mod log;
mod parts;
mod pass;
mod read_back;
mod reporting;
mod state;
mod statements;
mod tables;

pub use pass::{Published, Target};
pub(crate) use reporting::renew_grants;
pub(super) use state::find;
pub use state::{Publication, PublicationFilter};
pub use statements::{Statements, Wanted};
