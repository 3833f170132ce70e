//! Exact decimals, and totals that never mix currencies.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// The currency of a feed that has none.
pub const NO_CURRENCY: &str = "XXX";
const CENTS: u32 = 2;

#[derive(Clone, Copy, Debug, Default, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Amount(Decimal);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("has more than 28 digits, which cannot be held exactly")]
pub struct Inexact;

impl Amount {
    pub const ZERO: Self = Self(Decimal::ZERO);

    /// As pages show it, or as plainly typed: "−10,000.00", "10000".
    pub fn as_shown(text: &str) -> Option<Self> {
        let text = text.trim().replace('−', "-");
        super::number::parse(&text, Some(super::number::DecimalMark::Point)).and_then(|number| number.amount(0)).ok()
    }

    /// `digits` × 10^-`scale`, kept in canonical scale so that Postgres prints it as it was hashed.
    #[inline]
    pub fn new(digits: i128, scale: u32) -> Result<Self, Inexact> {
        let (digits, scale) = if scale == CENTS { (digits, scale) } else { rescaled(digits, scale)? };
        Decimal::try_from_i128_with_scale(digits, scale).map(Self).map_err(|_| Inexact)
    }

    /// `Decimal`'s own addition rounds when it runs out of digits.
    #[inline]
    pub fn plus(self, other: Self) -> Result<Self, Inexact> {
        let scale = self.0.scale().max(other.0.scale());
        let aligned = |amount: Self| match scale - amount.0.scale() {
            0 => Ok(amount.0.mantissa()),
            shift => amount.0.mantissa().checked_mul(10_i128.pow(shift)).ok_or(Inexact),
        };
        Self::new(aligned(self)?.checked_add(aligned(other)?).ok_or(Inexact)?, scale)
    }

    pub fn is_negative(self) -> bool {
        self.0.mantissa() < 0
    }

    pub fn minus(self, other: Self) -> Result<Self, Inexact> {
        self.plus(other.negated())
    }

    pub fn negated(self) -> Self {
        if self.0.is_zero() { self } else { Self(-self.0) }
    }

    pub fn digits_and_scale(self) -> (i128, u32) {
        (self.0.mantissa(), self.0.scale())
    }

    /// Equal amounts have equal units, and units add up as amounts do, but wrap around. For finding sums quickly.
    pub fn units(self) -> u128 {
        const POWERS: [u128; 29] = {
            let mut powers = [1; 29];
            let mut scale = 28;
            while scale > 0 {
                (powers[scale - 1], scale) = (powers[scale] * 10, scale - 1);
            }
            powers
        };
        let (digits, scale) = self.digits_and_scale();
        (digits as u128).wrapping_mul(POWERS[scale as usize])
    }

    pub fn magnitude(self) -> Self {
        Self(self.0.abs())
    }

    /// No grouping, at least two decimals, no further trailing zeros, no negative zero.
    pub fn write_canonical(self, out: &mut String) {
        let mut buffer = itoa::Buffer::new();
        let magnitude = self.0.mantissa().unsigned_abs();
        let digits = match u64::try_from(magnitude) {
            Ok(short) => buffer.format(short),
            Err(_) => buffer.format(magnitude),
        };
        let scale = self.0.scale() as usize;
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
        if self.is_negative() {
            out.push('-');
        }
        out.push_str(if whole.is_empty() { "0" } else { whole });
        out.push('.');
        let point = out.len();
        (fraction.len()..scale).for_each(|_| out.push('0'));
        out.push_str(fraction);
        if scale != CENTS as usize {
            out.truncate(point + out[point..].trim_end_matches('0').len());
            (out.len()..point + CENTS as usize).for_each(|_| out.push('0'));
        }
    }
}

/// Apart, because dividing 128 bits is slow, and most amounts need none of it.
#[inline(never)]
fn rescaled(mut digits: i128, mut scale: u32) -> Result<(i128, u32), Inexact> {
    while scale > CENTS && digits % 10 == 0 {
        digits /= 10;
        scale -= 1;
    }
    Ok((digits.checked_mul(10_i128.pow(CENTS.saturating_sub(scale))).ok_or(Inexact)?, scale.max(CENTS)))
}

/// `Decimal`'s own is a call that first aligns the scales.
impl PartialEq for Amount {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Hash for Amount {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Ord for Amount {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0.scale() == other.0.scale() || other.0.is_zero() {
            self.0.mantissa().cmp(&other.0.mantissa())
        } else {
            self.0.cmp(&other.0)
        }
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_canonical(&mut text);
        formatter.pad(&text)
    }
}

impl From<Decimal> for Amount {
    fn from(decimal: Decimal) -> Self {
        Self(decimal)
    }
}

impl From<Amount> for Decimal {
    fn from(amount: Amount) -> Self {
        amount.0
    }
}

impl From<Amount> for String {
    fn from(amount: Amount) -> Self {
        amount.to_string()
    }
}

impl TryFrom<String> for Amount {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Decimal::from_str_exact(&text).map(Self).map_err(|_| "this is no amount. Write it like 10000.00")
    }
}

/// Currency code to amount.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(value_type = BTreeMap<String, String>, example = json!({"USD": "4000.00"}))]
pub struct Totals(BTreeMap<String, Amount>);

impl Totals {
    #[inline]
    pub fn add(&mut self, currency: &str, amount: Amount) -> Result<(), Inexact> {
        match self.0.get_mut(currency) {
            Some(total) => *total = total.plus(amount)?,
            None => drop(self.0.insert(currency.to_owned(), amount)),
        }
        Ok(())
    }

    pub fn sum<'a>(all: impl IntoIterator<Item = &'a Self>) -> Result<Self, Inexact> {
        let mut sum = Self::default();
        for (currency, amount) in all.into_iter().flat_map(Self::iter) {
            sum.add(currency, amount)?;
        }
        Ok(sum)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Inexact> {
        let mut net = self.clone();
        for (currency, amount) in other.iter() {
            net.add(currency, amount.negated())?;
        }
        Ok(net)
    }

    /// As a sentence has it: "4,210.50 USD".
    pub fn grouped(&self) -> String {
        if self.iter().len() == 0 {
            return self.to_string();
        }
        self.iter()
            .map(|(currency, amount)| in_words(crate::grouped(amount), currency))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    pub fn of_one(currency: &str, amount: Amount) -> Self {
        Self([(currency.to_owned(), amount)].into())
    }

    pub fn only(mut self, currencies: &[String]) -> Self {
        self.0.retain(|currency, _| currencies.contains(currency));
        self
    }

    pub fn get(&self, currency: &str) -> Option<Amount> {
        self.0.get(currency).copied()
    }

    pub fn of(&self, currency: &str) -> Amount {
        self.0.get(currency).copied().unwrap_or_default()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Amount)> {
        self.0.iter().map(|(currency, amount)| (currency.as_str(), *amount))
    }
}

/// "100.00 USD", or "100.00" in a feed without currencies.
pub fn in_words(amount: impl fmt::Display, currency: &str) -> String {
    if currency == NO_CURRENCY { amount.to_string() } else { format!("{amount} {currency}") }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.iter().map(|(currency, amount)| match currency {
            NO_CURRENCY => amount.to_string(),
            _ => format!("{amount} {currency}"),
        });
        formatter.pad(&if self.0.is_empty() { Amount::ZERO.to_string() } else { crate::wording::listed(each) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_read_as_pages_show_it() {
        let read = ["10,000.00", " 10000 ", "−1,010.25", "10.000,00", "ten"].map(Amount::as_shown);
        assert_eq!(
            read.map(|amount| amount.map_or(String::new(), |own| own.to_string())),
            ["10000.00", "10000.00", "-1010.25", "", ""]
        );
    }

    fn amount(text: &str) -> Amount {
        Amount::try_from(text.to_owned()).unwrap()
    }

    #[test]
    fn canonical_text() {
        let cases = [
            ("1250", "1250.00"),
            ("-0.5", "-0.50"),
            ("1.2340", "1.234"),
            ("-0.00", "0.00"),
            ("0.0007", "0.0007"),
            ("100.000", "100.00"),
        ];
        for (written, canonical) in cases {
            assert_eq!(amount(written).to_string(), canonical);
        }
    }

    #[test]
    fn a_sum_is_exact_or_refused() {
        assert_eq!(amount("0.1").plus(amount("0.205")), Ok(amount("0.305")));
        assert_eq!(amount("100000000000000000000").plus(amount("0.0000000001")), Err(Inexact));
    }
}
