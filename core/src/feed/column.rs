//! One column of a feed: what it means, and where its value comes from.

use chrono_tz::Tz;
use regex::Regex;
use serde::Deserialize;

use super::cell::{CellRef, RowTest, header_key};
use crate::codes::code;
use crate::value::currency;
use crate::value::date::DateFormat;
use crate::{Amount, limits};

const CENTS: u8 = 2;

code!(ColumnRole, "snake_case" { Vendor, Date, Amount, Currency, Batch, Key, Balance, Booked });

code!(ColumnType, "snake_case" { Text, Decimal, Integer, Date, Timestamp });

impl ColumnRole {
    /// A key may have any type, so that an existing column can become one.
    pub fn implied_type(self) -> Option<ColumnType> {
        match self {
            Self::Vendor | Self::Currency | Self::Batch => Some(ColumnType::Text),
            Self::Date | Self::Booked => Some(ColumnType::Date),
            Self::Amount | Self::Balance => Some(ColumnType::Decimal),
            Self::Key => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Source {
    /// The header of the column's own name or, in a file without headers, its declared place.
    Default,
    Cell(CellRef),
    Constant(String),
    Filename(Regex),
    /// One cell of a title or summary row.
    Row {
        row: RowTest,
        from: CellRef,
        /// Each such row heads a section, and gives the value for the rows below it.
        sections: bool,
    },
    DebitCredit {
        debit: CellRef,
        credit: CellRef,
        debit_signed: bool,
    },
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Column {
    pub name: String,
    pub role: Option<ColumnRole>,
    pub kind: ColumnType,
    pub source: Source,
    /// The part of its cell that is read: the first group, or else the whole match.
    pub extract: Option<Regex>,
    pub formats: Vec<DateFormat>,
    pub sign: Option<RowTest>,
    pub implied_decimals: u8,
    /// It has as many implied decimals as its row's currency. It is read with two, and then set right.
    pub is_in_minor_units: bool,
    /// Where the day of an instant is counted.
    pub timezone: Option<Tz>,
    pub fingerprint: bool,
    pub optional: bool,
}

impl Column {
    pub fn is_key(&self) -> bool {
        self.role == Some(ColumnRole::Key)
    }

    /// Whether it enters the content fingerprint.
    pub fn is_content(&self) -> bool {
        self.fingerprint && !self.is_key()
    }

    /// A figure that was read with `implied_decimals`, once its currency is known.
    pub fn in_currency(&self, figure: Amount, code: &str) -> Amount {
        if !self.is_in_minor_units {
            return figure;
        }
        let (digits, scale) = figure.digits_and_scale();
        Amount::new(digits, scale + currency::decimals(code) - u32::from(CENTS)).unwrap_or(figure)
    }

    /// A running balance has no sum.
    pub fn serves_totals_as(&self, kind: ColumnType) -> bool {
        self.kind == kind && self.role != Some(ColumnRole::Balance)
    }

    /// The feed gives its sign, so a CR or DR in its cell would give a second.
    pub fn has_own_sign(&self) -> bool {
        self.sign.is_some() || matches!(self.source, Source::DebitCredit { .. })
    }

    /// The role that stored totals rest on. A column may gain any other.
    pub fn lasting_role(&self) -> Option<ColumnRole> {
        self.role.filter(|_| !self.may_be_blank())
    }

    /// The cells that its value is read from, in a file with headers.
    pub fn cells(&self) -> Vec<CellRef> {
        match &self.source {
            Source::Default => vec![CellRef::Headers(vec![self.name.clone()])],
            Source::Cell(cell) => vec![cell.clone()],
            Source::DebitCredit { debit, credit, .. } => vec![debit.clone(), credit.clone()],
            Source::Constant(_) | Source::Filename(_) | Source::Row { .. } => Vec::new(),
        }
    }

    /// In a file with headers.
    pub fn reads(&self, header: &str) -> bool {
        match &self.source {
            Source::Default => header_key(&self.name) == header_key(header),
            Source::Cell(cell) => cell.is(header),
            _ => false,
        }
    }

    pub fn may_be_blank(&self) -> bool {
        matches!(self.role, None | Some(ColumnRole::Key | ColumnRole::Balance | ColumnRole::Booked))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    role: Option<ColumnRole>,
    #[serde(rename = "type")]
    kind: Option<ColumnType>,
    #[serde(alias = "at")]
    from: Option<CellRef>,
    value: Option<String>,
    from_filename: Option<String>,
    from_row: Option<WrittenRow>,
    extract: Option<String>,
    format: Option<Patterns>,
    debit: Option<CellRef>,
    credit: Option<CellRef>,
    debit_signed: Option<bool>,
    sign: Option<RowTest>,
    implied_decimals: Option<Implied>,
    timezone: Option<String>,
    fingerprint: Option<bool>,
    optional: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRow {
    row: RowTest,
    #[serde(alias = "at")]
    from: CellRef,
    #[serde(default)]
    sections: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number of decimals, or \"currency\"")]
enum Implied {
    Places(u8),
    By(ByCurrency),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ByCurrency {
    Currency,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a strftime pattern, or a list of them")]
enum Patterns {
    One(String),
    Several(Vec<String>),
}

impl TryFrom<Written> for Column {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let name = written.name.clone();
        written.into_column().map_err(|cause| format!("column `{name}`: {cause}"))
    }
}

impl Written {
    fn into_column(mut self) -> Result<Column, String> {
        let implied = self.role.and_then(ColumnRole::implied_type);
        let kind = self.kind.or(implied).unwrap_or(ColumnType::Text);
        let is_balance = self.role == Some(ColumnRole::Balance);
        let has_role = self.role.is_some() && !is_balance;
        let is_booked = self.role == Some(ColumnRole::Booked);
        let is_arithmetic = self.debit.is_some() || self.sign.is_some() || self.implied_decimals.is_some();
        let implied_decimals = match self.implied_decimals {
            None => 0,
            Some(Implied::Places(places)) => places,
            Some(Implied::By(ByCurrency::Currency)) => CENTS,
        };
        let timezone = self.timezone.as_deref().map(str::parse::<Tz>).transpose();
        let mistakes = [
            (timezone.is_err(), "`timezone` is a name such as \"Europe/Berlin\""),
            (self.timezone.is_some() && kind != ColumnType::Date, "`timezone` is for dates; set `type` or `role`"),
            (
                implied.is_some_and(|implied| implied != kind) && !(is_booked && kind == ColumnType::Timestamp),
                "its role implies another type; leave `type` out",
            ),
            (has_role && self.fingerprint == Some(false), "`fingerprint = false` is not for columns with a role"),
            (is_balance && self.fingerprint == Some(true), "a balance is never fingerprinted; leave `fingerprint` out"),
            (has_role && !is_booked && self.optional == Some(true), "`optional = true` is not for columns with a role"),
            (
                self.format.is_some() && !matches!(kind, ColumnType::Date | ColumnType::Timestamp),
                "`format` is for dates and timestamps; set `type` or `role`",
            ),
            (
                is_arithmetic && kind != ColumnType::Decimal,
                "`debit`, `credit`, `sign` and `implied_decimals` are for amounts and decimals; set `type` or `role`",
            ),
            (self.debit.is_some() != self.credit.is_some(), "`debit` and `credit` go together"),
            (self.debit_signed.is_some() && self.debit.is_none(), "`debit_signed` needs `debit` and `credit`"),
            (implied_decimals > limits::IMPLIED_DECIMALS, "`implied_decimals` runs from 0 to 18"),
        ];
        if let Some((_, mistake)) = mistakes.iter().find(|(made, _)| *made) {
            return Err((*mistake).to_owned());
        }
        let patterns = match self.format.take() {
            None => Vec::new(),
            Some(Patterns::One(pattern)) => vec![pattern],
            Some(Patterns::Several(patterns)) => patterns,
        };
        let extract = self.extract.as_deref().map(Regex::new).transpose();
        Ok(Column {
            extract: extract.map_err(|error| format!("`extract` is not a regular expression: {error}"))?,
            source: self.take_source()?,
            formats: patterns.into_iter().map(DateFormat::try_from).collect::<Result<_, _>>()?,
            name: self.name,
            role: self.role,
            kind,
            sign: self.sign,
            implied_decimals,
            is_in_minor_units: matches!(self.implied_decimals, Some(Implied::By(_))),
            timezone: timezone.unwrap_or_default(),
            fingerprint: self.fingerprint.unwrap_or(!is_balance),
            optional: self.optional.unwrap_or(false),
        })
    }

    fn take_source(&mut self) -> Result<Source, String> {
        let debit_signed = self.debit_signed.unwrap_or(false);
        let sides = self.debit.take().zip(self.credit.take());
        let sources = [
            self.from.take().map(Source::Cell),
            self.value.take().map(Source::Constant),
            self.from_filename.as_deref().map(filename_pattern).transpose()?.map(Source::Filename),
            self.from_row.take().map(|WrittenRow { row, from, sections }| Source::Row { row, from, sections }),
            sides.map(|(debit, credit)| Source::DebitCredit { debit, credit, debit_signed }),
        ];
        let mut sources = sources.into_iter().flatten();
        match (sources.next(), sources.next()) {
            (source, None) => Ok(source.unwrap_or(Source::Default)),
            _ => {
                Err("give only one of `from`, `value`, `from_filename`, `from_row` and `debit` with `credit`"
                    .to_owned())
            }
        }
    }
}

fn filename_pattern(pattern: &str) -> Result<Regex, String> {
    let regex = Regex::new(pattern).map_err(|error| format!("`from_filename` is not a regular expression: {error}"))?;
    if regex.captures_len() < 2 {
        return Err(r"`from_filename` needs a group around the value, such as '_(\d{8})'".to_owned());
    }
    Ok(regex)
}
