//! Bytes to rows. The only reader: the command line, intake and previews all come through here.
//!
//! `container` unpacks parts, `header` finds the feed's columns, and `formats` gives blocks of records. On any core,
//! `forework` then tells data from the rest, and has `cells` type the values. In the file's order, `scan` checks each
//! row beside those before it, and `summary` adds the rows up by slot. `relay` holds the two together.

mod balances;
mod cells;
mod compare;
mod container;
mod controls;
mod currency_marks;
mod doubt;
mod forework;
mod formats;
mod groups;
mod habits;
mod header;
mod keys;
mod layout;
mod markers;
mod part_copies;
mod passes;
mod piece;
mod problem;
mod quoting;
mod reading;
mod record;
mod records;
mod relay;
mod router;
mod row;
mod row_shape;
mod sample;
mod scan;
mod shape;
mod skipped;
mod slot_summary;
mod stated;
mod sum_row;
mod summary;
mod table;
mod totals_row;
mod typed;

pub(crate) use balances::running;
pub use compare::compare;
pub use container::Parts;
pub use controls::Tally;
pub use doubt::{Doubt, Place as DoubtPlace};
pub use formats::is_pgp;
pub use groups::{Group, Groups, groups};
pub use markers::{Marker, MarkerColumn};
pub use passes::{read, read_visiting};
pub use piece::Piece;
pub use problem::{Problem, ReadError, Refusal};
pub use reading::Reading;
pub use row::{At, Row};
pub use sample::{Sample, SampleRow, sample};
pub use scan::markers;
pub use shape::Shape;
pub use skipped::{Skipped, SkippedRow};
pub use slot_summary::SlotSummary;
pub use summary::unknown_vendor;
pub use totals_row::{is_totals_label, is_within_a_percent};
