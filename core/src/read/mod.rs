//! Bytes to rows. The only reader: the command line, intake and previews all come through here.
//!
//! `container` unpacks parts, `formats` cuts them into records, `header` finds the
//! feed's columns, `scan` sorts records into data and the rest, `cells` types the values, and
//! `summary` adds the rows up by slot.

mod cells;
mod compare;
mod container;
mod controls;
mod formats;
mod groups;
mod header;
mod keys;
mod layout;
mod part_copies;
mod problem;
mod quoting;
mod record;
mod row_shape;
mod sample;
mod scan;
mod stated;
mod summary;
mod table;
mod totals_row;

pub use compare::compare;
pub use container::Parts;
pub use controls::Tally;
pub use groups::{Group, Groups, groups};
pub use problem::{Problem, ReadError, Refusal};
pub use sample::{Sample, SampleRow, sample};
pub use scan::{Row, Shape};
pub use summary::{Reading, SlotSummary, read, unknown_vendor};
pub use totals_row::is_totals_label;
