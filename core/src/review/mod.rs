//! Questions for people: what each would change, and who may decide it.

pub mod choice;
pub mod diff;
pub mod effect;
pub mod independence;
pub mod policy;
pub mod proposal;
mod record;
pub mod statements;
pub mod update;
pub mod warning;

pub use policy::{Obstacle, Position, SecondApprover};
pub use proposal::ApproveAs;
pub use record::{Decided, REJECTION, Review, Rival};
