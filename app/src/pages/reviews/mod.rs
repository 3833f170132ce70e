//! Questions for people.

pub mod adjust;
pub mod decision;
pub mod erase;
pub mod queue;
pub mod reread;
pub mod review;
pub mod several;
