//! What several pages share.

mod attachments;
mod chart;
mod controls;
mod diff;
mod figures;
mod form;
mod grid;
mod layout;
mod loads;
mod patterns;
mod rows;
mod status;
mod text_diff;
mod tie_table;
mod tokens;
mod trend;
mod words;

pub use attachments::{AttachedFiles, Attachments};
pub use chart::{Bar, Chart};
pub use controls::Weakenings;
pub use diff::{DiffLine, DiffTable};
pub use figures::{Fingerprint, Headline, Headlines, Moment, Money, MoneyLines};
pub use form::{
    Apply, Choice, ErrorSummary, Field, FormError, Input, KeptComment, Reason, ReasonForm, Select, SelectField,
    TextArea,
};
pub use grid::{Grid, GridCell, GridTable, Said, Sentences, Ticks, linked, small_notes};
pub use layout::{Empty, Fact, Heading, Pager, PagerLinks, Scroll, Table, Tabs};
pub use loads::{LoadLine, LoadTable};
pub use patterns::{PatternChoices, Patterns, Way};
pub use rows::{
    Boxes, FileProblem, ProblemTable, RowLine, Rows, RowsColumn, RowsTable, SkippedLine, SkippedRows, SkippedTable,
};
pub use status::{Badge, Banner, DoubtList, DoubtNote, FlagList, FlagNote, Hint, HintNote, StatusBadge, Tone};
pub use text_diff::{TextDiff, TextLine};
pub use tie_table::*;
pub use tokens::{NewToken, TokenForm, TokenList};
pub use trend::{Trend, TrendBars};
use words::prose_with_settings;
pub use words::{feed_title, prose, reader, vendor_label};
