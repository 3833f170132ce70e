//! Making and changing feeds.

pub mod draft;
pub mod editor;
pub mod feed;
pub mod fixed_width;
pub mod list;
pub mod new_feed;
pub mod new_tie;
