//! The statements that turn a published copy into a view with the rows of `reporting.<feed>`.
//!
//! Each view fails, rather than show a short total, if its manifest names rows that it cannot see.

mod copy;
pub mod delta;
mod duckdb;
mod snowflake;
mod spark;

pub use copy::Copy;

use crate::codes::code;

code!(Dialect, "snake_case" { Duckdb, Spark, Snowflake });

/// Amounts are `DECIMAL(38, scale)`.
pub const USUAL_SCALE: u8 = 9;
pub const LARGEST_SCALE: u8 = 28;

impl Copy<'_> {
    /// Or what is wrong with the location.
    pub fn statements(&self, dialect: Dialect) -> Result<Vec<String>, &'static str> {
        let folder = format!("{}/{}", self.location.trim_end_matches('/'), self.feed);
        if self.location.is_empty() || folder.contains(|sign: char| sign.is_control() || "*?[]{}\\$".contains(sign)) {
            return Err("A warehouse would misread this location. Publish to one without * ? [ ] { } \\ or $.");
        }
        Ok(match dialect {
            Dialect::Duckdb => duckdb::statements(self, &folder),
            Dialect::Spark => spark::statements(self, &folder),
            Dialect::Snowflake => snowflake::statements(self, &folder),
        })
    }
}
