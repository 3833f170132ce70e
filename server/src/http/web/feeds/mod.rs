//! Making and changing feeds.

mod choices;
pub(crate) mod editor;
pub(crate) mod fixed_width;
pub(crate) mod list;
pub(crate) mod new_feed;
pub(crate) mod new_tie;
