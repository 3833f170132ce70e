//! One feed's published copy, as statements need to know it.

use crate::ColumnType;

pub(super) const INCOMPLETE: &str = "The manifest names rows that are not here yet. Run the statements again.";

pub struct Copy<'a> {
    pub feed: &'a str,
    /// Those of its view, `load_id` first.
    pub columns: &'a [(String, ColumnType)],
    /// What was published to, without the feed's name.
    pub location: &'a str,
    pub scale: u8,
}

impl Copy<'_> {
    pub(super) fn each(&self, column: impl Fn(&str, ColumnType) -> String) -> String {
        crate::listed(self.columns.iter().map(|(name, kind)| column(name, *kind)))
    }

    pub(super) fn type_of(&self, kind: ColumnType, timestamp: &str) -> String {
        match kind {
            ColumnType::Text => "STRING".to_owned(),
            ColumnType::Decimal => format!("DECIMAL(38, {})", self.scale),
            ColumnType::Integer => "BIGINT".to_owned(),
            ColumnType::Date => "DATE".to_owned(),
            ColumnType::Timestamp => timestamp.to_owned(),
        }
    }
}
