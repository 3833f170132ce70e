//! Totals, and the rows behind them.

pub mod search;
pub mod totals;
