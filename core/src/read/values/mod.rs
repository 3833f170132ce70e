//! From a record's cells to typed values.

pub(super) mod cells;
pub(super) mod classify;
pub(super) mod currency_marks;
pub(super) mod notes;
pub(super) mod stated;
pub(super) mod typed;
