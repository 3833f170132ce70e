//! Bytes to rows. The only reader: the command line, intake and previews all come through here.
//!
//! `container` unpacks parts, `formats` cuts them into records, `header` finds the
//! feed's columns, `scan` sorts records into data and the rest, `cells` types the values, and
//! `summary` adds the rows up by slot.

mod balances;
mod cells;
mod compare;
mod container;
mod controls;
mod currency_marks;
mod doubt;
mod formats;
mod groups;
mod header;
mod keys;
mod layout;
mod markers;
mod part_copies;
mod piece;
mod problem;
mod quoting;
mod record;
mod router;
mod row_shape;
mod sample;
mod scan;
mod skipped;
mod slot_hashes;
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
pub use piece::Piece;
pub use problem::{Problem, ReadError, Refusal};
pub use sample::{Sample, SampleRow, sample};
pub use scan::{At, Row, Shape, markers};
pub use skipped::{Skipped, SkippedRow};
pub use slot_summary::SlotSummary;
pub use summary::{Reading, read, read_visiting, unknown_vendor};
pub use totals_row::{is_totals_label, is_within_a_percent};
