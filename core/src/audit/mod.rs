//! The audit trail: its events, and the chain that links them.

mod chain;
mod event;
mod part;
mod sentence;
mod subject;
pub mod verification;
mod walk;

pub use chain::{Link, link_hash};
pub use event::{Act, Action, Body, Event, GivenAnswer, LoadMove, Proposed, RefusedSignOn, ReviewDecision};
pub use part::Part;
pub use subject::Subject;
pub use walk::{Break, Checkpoint, Fault, Stretch, Walk};
