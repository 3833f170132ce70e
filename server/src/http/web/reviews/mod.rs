//! Questions for people.

mod choices;
pub(crate) mod decision;
pub(crate) mod mend;
pub(crate) mod queue;
pub(crate) mod review;
pub(crate) mod several;
