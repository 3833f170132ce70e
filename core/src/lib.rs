//! Loadgate's rules: facts go in, and decisions come out. Nothing here asks a database, a network or a clock.

pub mod access;
pub mod assure;
pub mod audit;
pub mod codes;
mod comment;
pub mod decide;
pub mod feed;
pub mod groups;
pub mod ids;
pub mod isolation;
pub mod limits;
pub mod manifest;
pub mod propose;
pub mod read;
pub mod review;
mod scope;
pub mod search;
pub mod sensitive;
pub mod totals;
pub mod value;
pub mod warehouse;
pub mod wording;

// The words that all of Loadgate speaks in.
pub use access::{Actor, Permission, Role};
pub use assure::balance::Balances;
pub use assure::delivery::{Delivery, DeliveryState};
pub use audit::{Act, Subject};
pub use codes::{ExportFormat, KeyStatus, Origin, ReviewKind, ReviewState, Standing, Status};
pub use comment::Comment;
pub use decide::fingerprint::Digest;
pub use decide::flags::Reason;
pub use decide::slot::vendor_key;
pub use feed::{Column, ColumnRole, ColumnType, Feed};
pub use ids::{ArrivalId, FeedId, LoadId, ReviewId, SlotId, UserId};
pub use manifest::Load;
pub use review::Review;
pub use scope::{ALL_OTHERS, Scope};
pub use value::money::{Amount, Inexact, NO_CURRENCY, Totals};
pub use value::{Value, canonical_text};
pub use wording::{counted, grouped, listed, on_one_line, quoted, some_of};
