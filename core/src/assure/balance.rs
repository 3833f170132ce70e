//! A load's two balances, and how it stands to the load before it.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::codes::code;
use crate::value::money::in_words;
use crate::{Amount, Comment, Inexact, LoadId, Totals, grouped, vendor_key};

/// Both have the same currencies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Balances {
    pub opening: Totals,
    pub closing: Totals,
}

impl Balances {
    pub fn of(opening: Option<Totals>, closing: Option<Totals>) -> Option<Self> {
        Some(Self { opening: opening?, closing: closing? })
    }

    pub fn add(&mut self, currency: &str, (opening, closing): Step) -> Result<(), Inexact> {
        self.opening.add(currency, opening).and(self.closing.add(currency, closing))
    }

    /// For the rows that are new, since the others count already and lead up to them.
    pub fn of_addition(&self, added: &Totals) -> Option<Self> {
        let mut own = Self::default();
        for (currency, closing) in self.closing.iter() {
            own.add(currency, (closing.minus(added.of(currency)).ok()?, closing)).ok()?;
        }
        Some(own)
    }

    /// Where `loads` open and close when taken together, oldest first, if they all have balances that chain.
    pub fn joined<'a>(loads: impl Iterator<Item = Option<&'a Self>>) -> Option<Self> {
        let loads = loads.collect::<Option<Vec<_>>>()?;
        let mut joined = Self::default();
        for (currency, _) in Totals::sum(loads.iter().map(|load| &load.closing)).ok()?.iter() {
            let steps: Vec<Step> =
                loads.iter().filter_map(|load| load.opening.get(currency).zip(load.closing.get(currency))).collect();
            joined.add(currency, ends(&steps)?).ok()?;
        }
        Some(joined).filter(|_| !loads.is_empty())
    }

    /// A file that gives no balances contradicts none.
    pub fn agree(one: Option<&Self>, other: Option<&Self>) -> bool {
        one.zip(other).is_none_or(|(one, other)| one == other)
    }

    /// A second statement of one day. If the first also opened there, this may as well be its correction.
    pub fn follows_on(&self, counted: &Self) -> bool {
        self.opening == counted.closing && self.opening != counted.opening
    }
}

/// A balance before and after.
pub type Step = (Amount, Amount);

/// Where the steps start and end, if some order of them is one unbroken chain. A ring starts at the first.
pub fn ends(steps: &[Step]) -> Option<Step> {
    let first = steps.first()?;
    let last = steps.last()?;
    if steps.windows(2).all(|pair| pair[0].1 == pair[1].0) {
        return Some((first.0, last.1));
    }
    let mut balances: Vec<Amount> = steps.iter().flat_map(|&(before, after)| [before, after]).collect();
    balances.sort_unstable();
    balances.dedup();
    // How much oftener each balance is left than reached, and which others it is linked with.
    let mut surplus = vec![0_i64; balances.len()];
    let mut linked = Vec::from_iter(0..balances.len());
    let mut islands = balances.len();
    for step in steps {
        let [before, after] = [step.0, step.1].map(|balance| balances.partition_point(|other| *other < balance));
        surplus[before] += 1;
        surplus[after] -= 1;
        let [one, other] = [before, after].map(|mut place| {
            while linked[place] != place {
                linked[place] = linked[linked[place]];
                place = linked[place];
            }
            place
        });
        linked[one] = other;
        islands -= usize::from(one != other);
    }
    let with = |wanted: i64| surplus.iter().position(|surplus| *surplus == wanted).map(|place| balances[place]);
    match surplus.iter().map(|surplus| surplus.abs()).sum::<i64>() {
        0 if islands == 1 => Some((first.0, first.0)),
        2 if islands == 1 => with(1).zip(with(-1)),
        _ => None,
    }
}

code!(BalanceState, "SCREAMING_SNAKE_CASE" { First, Follows, Break, Explained, #[serde(other)] Unknown });

/// One counted load in one currency.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Balance {
    pub feed: String,
    pub vendor: String,
    pub currency: String,
    pub business_date: NaiveDate,
    pub load_id: LoadId,
    #[schema(value_type = String)]
    pub opening: Amount,
    #[schema(value_type = String)]
    pub closing: Amount,
    /// Where it should open.
    #[schema(value_type = Option<String>)]
    pub previous_closing: Option<Amount>,
    pub state: BalanceState,
    pub previous_date: Option<NaiveDate>,
    /// Of its rows that people have left out.
    #[schema(value_type = String)]
    pub left_out: Amount,
    pub explanation: Option<Comment>,
    /// How its opening differs, in words, if it does.
    pub break_sentence: Option<String>,
}

impl Balance {
    pub fn difference(&self) -> Amount {
        self.previous_closing.and_then(|previous| self.opening.minus(previous).ok()).unwrap_or_default()
    }

    /// Of a break, explained or not.
    pub fn sentence(&self) -> String {
        let day = |date: NaiveDate| date.format("%-d %B").to_string();
        let money = |amount: Amount| in_words(grouped(amount), &self.currency);

        let left_out = (self.left_out != Amount::ZERO).then(|| {
            format!("An approval left {} out of the statement of {}.", money(self.left_out), day(self.business_date))
        });
        self.break_sentence.iter().cloned().chain(left_out).collect::<Vec<_>>().join(" ")
    }
}

/// Each vendor's in each currency. `balances` are in their order.
pub fn by_account(balances: &[Balance]) -> impl Iterator<Item = &[Balance]> {
    balances
        .chunk_by(|one, other| vendor_key(&one.vendor) == vendor_key(&other.vendor) && one.currency == other.currency)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_chain_in_any_order_but_not_with_one_missing() {
        type Case = (&'static [(i128, i128)], Option<(i128, i128)>);
        let cases: [Case; 7] = [
            (&[(1, 2), (2, 5)], Some((1, 5))),
            (&[(2, 5), (5, 2), (1, 2), (2, 7)], Some((1, 7))),
            (&[(2, 1), (3, 2), (1, 3)], Some((2, 2))),
            (&[(1, 2), (3, 4)], None),
            (&[(1, 2), (1, 2)], None),
            (&[(1, 2), (7, 8), (8, 7)], None),
            (&[], None),
        ];
        let step = |&(before, after): &(i128, i128)| (Amount::new(before, 0).unwrap(), Amount::new(after, 0).unwrap());
        for (steps, expected) in cases {
            assert_eq!(ends(&Vec::from_iter(steps.iter().map(step))), expected.as_ref().map(step), "{steps:?}");
        }
    }
}
