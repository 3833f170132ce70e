//! A standing fee, by which each payout arrives short.

use std::fmt;

use itertools::Itertools;
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, InlineTable, TableLike};

use super::{Item, TieState};
use crate::value::currency;
use crate::value::money::in_words;
use crate::{Amount, NO_CURRENCY, counted, grouped};

/// So many payouts must be short alike before the rule is offered.
const ALIKE: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fee {
    pub currency: Option<String>,
    pub fixed: Option<Amount>,
    pub percent: Option<Amount>,
}

impl Fee {
    pub fn currency(&self) -> &str {
        self.currency.as_deref().unwrap_or(NO_CURRENCY)
    }

    pub(crate) fn check(&self, has_currency: bool) -> Result<(), String> {
        let parts = [self.fixed, self.percent];
        let mistake = match &self.currency {
            None if has_currency => "a fee needs its `currency`",
            Some(_) if !has_currency => "this feed has no currency, so leave it out of the fee",
            Some(code) if !code.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit()) => {
                "a fee's `currency` is a code in capitals, such as \"EUR\""
            }
            _ if parts == [None, None] || parts.iter().flatten().any(|part| *part <= Amount::ZERO) => {
                "a fee needs `fixed`, `percent` or both, above zero"
            }
            _ if self.percent >= Some(Decimal::ONE_HUNDRED.into()) => "a fee's `percent` is below 100",
            _ => return Ok(()),
        };
        Err(mistake.to_owned())
    }

    /// What arrives of a payout. A percentage is rounded half up, to the currency's smallest unit.
    pub(super) fn net_of(&self, payout: Amount) -> Option<Amount> {
        let share = Decimal::from(payout.magnitude()).checked_mul(self.percent.unwrap_or_default().into())?;
        let share = (share / Decimal::ONE_HUNDRED)
            .round_dp_with_strategy(currency::decimals(self.currency()), RoundingStrategy::MidpointAwayFromZero);
        let rest = payout.magnitude().minus(share.into()).ok()?.minus(self.fixed.unwrap_or_default()).ok()?;
        (rest > Amount::ZERO).then(|| if payout.is_negative() { rest.negated() } else { rest })
    }

    fn as_toml(&self) -> InlineTable {
        let amounts = [("fixed", self.fixed), ("percent", self.percent)];
        let amounts = amounts.map(|(name, amount)| (name, amount.map(|amount| amount.to_string())));
        let settings = [("currency", self.currency.clone())].into_iter().chain(amounts);
        settings.filter_map(|(name, text)| Some((name, text?))).collect()
    }

    /// A feed's text, with this as that tie's fee in its currency. Its comments and layout stay.
    pub fn added_to(&self, toml: &str, tie: &str) -> Option<String> {
        let mut feed: DocumentMut = toml.parse().ok()?;
        let ties = feed.get_mut("ties")?;
        let place = (0..).map_while(|place| ties.get(place)).position(|own| own["name"].as_str() == Some(tie))?;
        let own: &mut dyn TableLike = ties.get_mut(place)?.as_table_like_mut()?;
        let mut fees =
            own.remove("fees").and_then(|fees| fees.into_value().ok()?.as_array().cloned()).unwrap_or_default();
        fees.retain(|other| {
            other.as_inline_table().and_then(|other| other.get("currency")?.as_str()) != self.currency.as_deref()
        });
        fees.push(self.as_toml());
        fees.fmt();
        own.insert("fees", toml_edit::value(fees));
        Some(feed.to_string())
    }
}

impl fmt::Display for Fee {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = self.percent.map(|percent| format!("{}%", Decimal::from(percent).normalize()));
        let fixed = self.fixed.map(|fixed| in_words(grouped(fixed), self.currency()));
        formatter.write_str(&percent.into_iter().chain(fixed).join(" and "))
    }
}

/// A rule that would match several payouts which differ.
#[derive(Clone, Debug, PartialEq)]
pub struct FeeOffer {
    pub feed: String,
    pub tie: String,
    pub fee: Fee,
    pub payouts: usize,
}

impl FeeOffer {
    /// For each tie and currency, the fixed amount or percentage that fits the most.
    pub fn among<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<Self> {
        let differing = items.into_iter().filter(|item| item.state == TieState::Differs);
        let alike = differing.into_group_map_by(|item| (&item.feed, &item.tie, &item.currency));
        let best = |items: Vec<&Item>| {
            let fits = |fee: &Fee| {
                items.iter().filter(|item| item.expected.and_then(|all| fee.net_of(all)) == item.found).count()
            };
            let fees = items.iter().flat_map(|item| possible_fees(item)).unique().map(|fee| (fits(&fee), fee));
            let (payouts, fee) = fees.max_by_key(|(payouts, fee)| (*payouts, fee.fixed.is_some()))?;
            (payouts >= ALIKE).then(|| Self { feed: items[0].feed.clone(), tie: items[0].tie.clone(), fee, payouts })
        };
        alike.into_iter().sorted_by_key(|(tie, _)| *tie).filter_map(|(_, items)| best(items)).collect()
    }

    pub fn sentence(&self) -> String {
        format!(
            "{} of {} are each {} short, which looks like a standing fee.",
            counted(self.payouts, "payout"),
            self.feed,
            self.fee
        )
    }

    pub fn setting(&self) -> String {
        format!("fees = [{}]", self.fee.as_toml())
    }
}

fn possible_fees(item: &Item) -> Vec<Fee> {
    let [expected, found] = [item.expected, item.found].map(|amount| amount.unwrap_or_default().magnitude());
    let short = expected.minus(found).unwrap_or_default();
    let share =
        Decimal::from(short).checked_div(expected.into()).and_then(|share| share.checked_mul(Decimal::ONE_HUNDRED));
    let currency = Some(item.currency.clone()).filter(|code| code != NO_CURRENCY);
    [(Some(short), None), (None, share.map(|share| share.round_dp(2).into()))]
        .into_iter()
        .map(|(fixed, percent)| Fee { currency: currency.clone(), fixed, percent })
        .filter(|fee| fee.check(currency.is_some()).is_ok())
        .collect()
}
