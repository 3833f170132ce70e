//! Questions for people.

pub mod adjust;
pub mod queue;
pub mod reread;
pub mod review;
pub mod several;
