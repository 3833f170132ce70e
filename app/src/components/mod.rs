//! What several pages share.

mod figures;
mod form;
mod layout;
mod loads;
mod rows;
mod status;

pub use figures::{Fingerprint, Moment, Money, MoneyLines};
pub use form::{Choice, ErrorSummary, Field, FormError, Select, TextArea};
pub use layout::{Empty, Fact, Heading, Pager, PagerLinks, Scroll};
pub use loads::{LoadLine, LoadTable};
pub use rows::{Change, FileProblem, ProblemTable, RowLine, Rows, RowsColumn, RowsTable};
pub use status::{Badge, Banner, FlagList, FlagNote, StatusBadge, Tone};
