//! From a file's bytes to records, with the feed's columns found among their cells.

pub(super) mod container;
pub(super) mod header;
pub(super) mod layout;
pub(super) mod quoting;
pub(super) mod record;
pub(super) mod records;
pub(super) mod table;
