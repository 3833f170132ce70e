//! Questions for people.

mod choices;
pub(crate) mod decision;
pub(crate) mod erase;
pub(crate) mod mend;
pub(crate) mod queue;
pub(crate) mod review;
mod rows;
pub(crate) mod several;
mod story;
