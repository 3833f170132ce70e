//! Bytes to rows. The only reader: the command line, intake and previews all come through here.
//!
//! `cut` unpacks parts and finds the feed's columns, and `formats` gives blocks of records. On any core, `values` then
//! tells data from the rest and types the cells. In the file's order, `scan` runs the `checks` on each row, and `summary`
//! adds the rows up by slot. `relay` holds the two together.

mod balances;
mod checks;
pub mod compare;
mod cut;
mod doubt;
pub mod find;
mod formats;
pub mod groups;
mod letter;
mod passes;
mod piece;
mod problem;
mod reading;
mod relay;
mod router;
mod row;
pub mod salvage;
pub(crate) mod sample;
mod scan;
mod shape;
mod slot_summary;
mod summary;
mod values;

pub(crate) use balances::running;
pub use checks::cards::{CardColumn, card_columns};
pub use checks::controls::Tally;
pub use checks::markers::{Marker, MarkerColumn};
pub use checks::skipped::{Skipped, SkippedRow};
pub use checks::totals_row::{is_totals_label, is_within_a_percent};
pub use compare::compare;
pub use cut::container::Parts;
pub use doubt::{Doubt, Place as DoubtPlace};
pub use formats::{Unpacking, is_pgp};
pub use groups::{Group, Groups, groups};
pub use letter::letter;
pub use passes::{read, read_visiting};
pub use piece::Piece;
pub use problem::{Problem, ReadError, Refusal};
pub use reading::Reading;
pub use row::{At, Row};
pub use sample::{Sample, SampleRow, sample};
pub use scan::markers;
pub use shape::Shape;
pub use slot_summary::SlotSummary;
pub use summary::unknown_vendor;
pub(crate) use values::typed::is_dash;
