//! One view model and one component for each page.

pub mod alerts;
pub mod audit;
pub mod close;
pub mod error;
pub mod feeds;
pub mod figures;
pub mod intake;
pub mod open;
pub mod people;
mod prelude;
pub mod reviews;
