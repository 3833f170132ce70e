//! The `[file]`, `[[controls]]`, `[delivery]` and `[review]` parts of a feed.

use encoding_rs::Encoding;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::cell::{CellRef, RowTest, header_key};
use super::column::ColumnRole;
use crate::codes::code;
use crate::sensitive::ErasedCells;
use crate::value::number::{DecimalMark, Direction};
use crate::{Amount, Permission, Role};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FileSettings {
    /// Unset, it is delimited text, or a form that is known by its bytes.
    pub format: Option<FileFormat>,
    pub header: bool,
    #[serde(deserialize_with = "delimiter")]
    pub delimiter: Option<u8>,
    #[serde(deserialize_with = "encoding")]
    pub encoding: &'static Encoding,
    pub decimal_mark: Option<DecimalMark>,
    pub quoting: Quoting,
    pub null: Vec<String>,
    pub sheet: Option<String>,
    pub keep: Vec<RowTest>,
    pub skip: Vec<RowTest>,
    pub detect_totals: bool,
    pub trust: Vec<DoubtKind>,
    /// Their numbers only look like those of cards.
    pub not_cards: Vec<CellRef>,
    /// What an amount without CR or DR is.
    pub unmarked: Option<Direction>,
    #[serde(skip)]
    pub edition: Edition,
    /// The bytes that are read have passed before.
    #[serde(skip)]
    pub has_passed: bool,
    /// In BAI2, the amount's `sign`, which is only for a bank's own codes.
    #[serde(skip)]
    pub own_codes: Option<RowTest>,
    /// For a reading that only looks for slots.
    #[serde(skip)]
    pub ignores_balances: bool,
    /// All that the feed reads, for formats that have no row of headers.
    #[serde(skip)]
    pub cells: Vec<CellRef>,
    /// For a file that has some of them.
    #[serde(skip)]
    pub erased: ErasedCells,
}

code!(FileFormat, "snake_case" { Camt053, Mt940, Bai2, Ofx, Json, Fixed });

impl FileFormat {
    pub fn is_a_banks(self) -> bool {
        !matches!(self, Self::Json | Self::Fixed)
    }
}

impl FileSettings {
    pub fn bank_format(&self) -> Option<FileFormat> {
        self.format.filter(|format| format.is_a_banks())
    }

    /// Bytes that have passed before are not turned away.
    pub fn stops_cards(&self) -> bool {
        self.edition >= Edition::THIRD && !self.has_passed
    }

    /// Whether `not_cards` names the column at this place, or with this header.
    pub fn has_no_cards_in(&self, place: &CellRef, header: &str) -> bool {
        self.not_cards.iter().any(|declared| match (declared, place) {
            (CellRef::Headers(headers), _) => headers.iter().any(|own| header_key(own) == header_key(header)),
            (CellRef::Span(first, last), CellRef::Span(start, end)) => first <= end && start <= last,
            _ => declared == place,
        })
    }
}

code!(DoubtKind, "snake_case" { SumRow, NewMarker, SignedDebits, UnevenRows, AllSkipped, FarDate, MissingPage, UtcDay,
    #[serde(other)] Unknown });

/// The reader's rules, as one release had them. Each reading records its own, so whatever reads the same bytes
/// otherwise, or refuses more of them, must ask for the edition that brought it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edition(pub i16);

impl Edition {
    pub const FIRST: Self = Self(1);
    pub const SECOND: Self = Self(2);
    pub const THIRD: Self = Self(3);
    pub const LATEST: Self = Self::THIRD;
}

impl Default for FileSettings {
    fn default() -> Self {
        Self {
            format: None,
            has_passed: false,
            own_codes: None,
            ignores_balances: false,
            cells: Vec::new(),
            header: true,
            delimiter: None,
            encoding: encoding_rs::UTF_8,
            decimal_mark: None,
            quoting: Quoting::Double,
            null: vec![r"\N".to_owned()],
            sheet: None,
            keep: Vec::new(),
            skip: Vec::new(),
            detect_totals: true,
            trust: Vec::new(),
            not_cards: Vec::new(),
            erased: ErasedCells::default(),
            unmarked: None,
            edition: Edition::LATEST,
        }
    }
}

fn delimiter<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    match String::deserialize(deserializer)?.as_bytes() {
        [byte] if !matches!(byte, b'"' | b'\\' | b'\n' | b'\r' | 0) => Ok(Some(*byte)),
        _ => Err(D::Error::custom(r#"`delimiter` is one ASCII character, such as ";" or, in double quotes, "\t""#)),
    }
}

fn encoding<'de, D: Deserializer<'de>>(deserializer: D) -> Result<&'static Encoding, D::Error> {
    let label = String::deserialize(deserializer)?;
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| D::Error::custom(r#"`encoding` is a WHATWG label, such as "windows-1252" or "utf-16le""#))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quoting {
    Double,
    Backslash,
}

/// A row that states what the data must add up to.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub check: ControlKind,
    pub row: RowTest,
    #[serde(alias = "at")]
    pub from: CellRef,
    /// Where money out is stated apart from money in.
    pub less: Option<CellRef>,
    #[serde(default)]
    pub optional: bool,
    pub currency_from: Option<CellRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    Total,
    /// Several rows, or none, that together state the total.
    Subtotals,
    Rows,
    Opening,
    Closing,
}

impl ControlKind {
    pub fn is_total(self) -> bool {
        matches!(self, Self::Total | Self::Subtotals)
    }

    pub fn is_balance(self) -> bool {
        matches!(self, Self::Opening | Self::Closing)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Delivery {
    pub slot: SlotKind,
    pub split: bool,
    pub lag_days: u16,
    pub allow_empty: bool,
    pub blank_keys: BlankKeys,
    pub repeated_keys: RepeatedKeys,
    pub replay_min_rows: u64,
    pub key_window_days: u16,
    pub vendors: Option<Vec<String>>,
    pub pattern: Pattern,
    /// How many days before the vendor's latest may still gain rows unasked.
    pub open_days: u16,
    pub first_day_may_be_cut: bool,
    /// Of a growing file, where it speaks for more days than those from its first date to its last.
    pub covers: Option<Cover>,
}

code!(
/// What each file holds: the last word on its slots, all of their rows so far, or some rows with their keys.
Pattern, "snake_case" { Final, Growing, Increments });

code!(Cover, "snake_case" { Month });

impl Delivery {
    /// `None` where every file is final.
    pub fn overlap(&self) -> Option<Pattern> {
        Some(self.pattern).filter(|pattern| *pattern != Pattern::Final)
    }
}

impl Default for Delivery {
    fn default() -> Self {
        Self {
            slot: SlotKind::Date,
            split: false,
            lag_days: 0,
            allow_empty: false,
            blank_keys: BlankKeys::Quarantine,
            repeated_keys: RepeatedKeys::Quarantine,
            replay_min_rows: 3,
            key_window_days: 7,
            vendors: None,
            pattern: Pattern::Final,
            open_days: 3,
            first_day_may_be_cut: false,
            covers: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(try_from = "Vec<String>")]
pub enum SlotKind {
    #[strum(to_string = "vendor and date")]
    Date,
    #[strum(to_string = "vendor and batch")]
    Batch,
    #[strum(to_string = "vendor, date and batch")]
    DateAndBatch,
}

impl SlotKind {
    pub fn holds(self, role: Option<ColumnRole>) -> bool {
        match role {
            Some(ColumnRole::Vendor) => true,
            Some(ColumnRole::Date) => self != Self::Batch,
            Some(ColumnRole::Batch) => self != Self::Date,
            _ => false,
        }
    }
}

impl TryFrom<Vec<String>> for SlotKind {
    type Error = &'static str;

    fn try_from(mut parts: Vec<String>) -> Result<Self, Self::Error> {
        parts.sort();
        match parts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["date", "vendor"] => Ok(Self::Date),
            ["batch", "vendor"] => Ok(Self::Batch),
            ["batch", "date", "vendor"] => Ok(Self::DateAndBatch),
            _ => Err(r#"`slot` is ["vendor", "date"], ["vendor", "batch"] or ["vendor", "date", "batch"]"#),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlankKeys {
    Quarantine,
    Allow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RepeatedKeys {
    Quarantine,
    Collapse,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ReviewSettings {
    /// In any one currency.
    pub two_approvers_above: Option<Amount>,
    pub hold_manual_uploads: bool,
    pub hold_unusual_volume: bool,
    /// A change to the feed waits for a second person.
    pub hold_changes: bool,
    /// The roles that may approve, answer and close, if not all who decide.
    pub approvers: Option<Vec<Role>>,
}

impl ReviewSettings {
    pub fn approving_roles(&self) -> Vec<Role> {
        let is_listed = |role: &Role| self.approvers.as_ref().is_none_or(|listed| listed.contains(role));
        Role::ALL.iter().copied().filter(|role| role.may(Permission::Decide)).filter(is_listed).collect()
    }
}
