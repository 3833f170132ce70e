//! What a file's rows are checked for, beside one another.

pub(super) mod cards;
pub(super) mod controls;
pub(super) mod keys;
pub(super) mod markers;
pub(super) mod part_copies;
pub(super) mod row_shape;
pub(super) mod skipped;
pub(super) mod sum_row;
pub(super) mod totals_row;
