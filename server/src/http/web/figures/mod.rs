//! Totals, and the rows behind them.

pub(crate) mod headlines;
pub(crate) mod search;
pub(crate) mod totals;
