//! Keeping a copy of what counts in a folder or a bucket, for a warehouse to read.

mod files;
mod publish;
mod read_back;
mod state;
mod statements;
mod store;

pub use publish::{Published, Target};
pub(super) use state::find;
pub use state::{Publication, PublicationFilter};
pub use statements::{Statements, Wanted};
