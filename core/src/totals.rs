//! Totals by each row's own date: what is asked, and how the parts that the database gives add up to lines.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Datelike, Days, Months, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use crate::assure::blocker::Blocker;
use crate::{Amount, Inexact, ReviewId, Totals, vendor_key};

pub const VENDOR: &str = "vendor";
pub const DAY: &str = "day";
pub const MONTH: &str = "month";

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// All, if it is empty.
    pub feeds: Vec<String>,
    /// `vendor`, `day`, `month`, or text columns.
    pub by: Vec<String>,
    /// Decimal columns to add up beside the amount.
    pub sums: Vec<String>,
    pub compare: Option<Compare>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compare {
    PeriodBefore,
    AsOf(DateTime<Utc>),
}

impl Question {
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.by.iter().filter(|name| ![VENDOR, DAY, MONTH].contains(&name.as_str()))
    }

    pub fn is_by_date(&self) -> bool {
        self.by.iter().any(|name| name == DAY || name == MONTH)
    }

    /// How many there are, if the range is whole months.
    fn months(&self) -> Option<Months> {
        let is_whole = self.from.day() == 1 && self.to.succ_opt()?.day() == 1;
        let number = |date: NaiveDate| date.year() * 12 + date.month() as i32;
        is_whole.then(|| Months::new((number(self.to) - number(self.from) + 1).unsigned_abs()))
    }

    fn days(&self) -> Days {
        Days::new((self.to - self.from).num_days().unsigned_abs() + 1)
    }

    /// As many months, or else as many days.
    pub fn period_before(&self) -> (NaiveDate, NaiveDate) {
        (self.months().map_or(self.from - self.days(), |months| self.from - months), self.from - Days::new(1))
    }

    /// The day of this range that stands where `earlier` does in the period before.
    fn matching(&self, earlier: NaiveDate) -> NaiveDate {
        self.months().map_or(earlier + self.days(), |months| earlier + months)
    }
}

/// Some of one load's rows, in one currency.
#[derive(Clone, Debug)]
pub struct Part {
    pub feed: String,
    pub vendor: String,
    /// Theirs if the question is by date, and else any in its range.
    pub date: NaiveDate,
    pub currency: String,
    /// One for each of the question's columns.
    pub cells: Vec<Option<String>>,
    pub row_count: i64,
    pub amount: Amount,
    pub sums: Vec<Option<Amount>>,
    pub is_adjustment: bool,
    pub counts_now: bool,
    /// At the moment that is compared with.
    pub counted_then: bool,
    /// The approval by which it began or ceased to count since.
    pub review: Option<ReviewId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = TotalsLine)]
pub struct Line {
    pub feed: String,
    pub currency: String,
    pub row_count: i64,
    #[schema(value_type = String)]
    pub amount: Amount,
    /// How much of it was typed in by hand.
    #[schema(value_type = String)]
    pub adjusted: Amount,
    #[schema(value_type = BTreeMap<String, String>)]
    pub sums: BTreeMap<String, Amount>,
    pub is_in_doubt: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compared: Option<Compared>,
    /// What was asked for in `by`.
    #[serde(flatten)]
    pub by: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Compared {
    #[schema(value_type = String)]
    pub amount: Amount,
    #[schema(value_type = String)]
    pub difference: Amount,
    /// Against a past moment: the approvals behind the difference.
    pub reviews: BTreeSet<ReviewId>,
    /// Likewise: files have begun to count without one.
    pub has_new_files: bool,
}

/// `before` are the parts of the period before, if that is compared with.
pub fn lines(
    question: &Question,
    parts: Vec<Part>,
    before: Vec<Part>,
    blockers: &[Blocker],
) -> Result<Vec<Line>, Inexact> {
    let before = before.into_iter().map(|part| Part {
        date: question.matching(part.date),
        counts_now: false,
        counted_then: true,
        ..part
    });
    let mut lines: BTreeMap<_, Line> = BTreeMap::new();
    for part in parts.into_iter().chain(before) {
        let mut cells = part.cells.iter().cloned();
        let by: Vec<Option<String>> = question
            .by
            .iter()
            .map(|name| match name.as_str() {
                VENDOR => Some(part.vendor.clone()),
                DAY => Some(part.date.to_string()),
                MONTH => Some(part.date.format("%Y-%m").to_string()),
                _ => cells.next().flatten(),
            })
            .collect();
        let sorted_by: Vec<_> = question
            .by
            .iter()
            .zip(&by)
            .map(|(name, text)| if name == VENDOR { text.as_deref().map(vendor_key) } else { text.clone() })
            .collect();
        let new = || Line {
            feed: part.feed.clone(),
            currency: part.currency.clone(),
            by: question.by.iter().cloned().zip(by).collect(),
            compared: question.compare.map(|_| Compared::default()),
            ..Line::default()
        };
        lines.entry((part.feed.clone(), sorted_by, part.currency.clone())).or_insert_with(new).add(question, &part)?;
    }
    let judged = |line: Line| {
        let said = |name: &str| line.by.get(name).and_then(Option::as_deref);
        let is_its_day =
            |date: &NaiveDate| said(DAY).or(said(MONTH)).is_none_or(|start| date.to_string().starts_with(start));
        Line {
            is_in_doubt: blockers.iter().any(|blocker| blocker.touches(&line.feed, said(VENDOR), is_its_day)),
            ..line
        }
    };
    Ok(lines.into_values().map(judged).collect())
}

impl Line {
    fn add(&mut self, question: &Question, part: &Part) -> Result<(), Inexact> {
        if part.counts_now {
            (self.row_count, self.amount) = (self.row_count + part.row_count, self.amount.plus(part.amount)?);
            self.adjusted = self.adjusted.plus(if part.is_adjustment { part.amount } else { Amount::ZERO })?;
            for (name, sum) in question.sums.iter().zip(&part.sums).filter_map(|(name, sum)| Some((name, (*sum)?))) {
                let so_far = self.sums.entry(name.clone()).or_default();
                *so_far = so_far.plus(sum)?;
            }
        }
        let Some(compared) = &mut self.compared else { return Ok(()) };
        compared.amount = compared.amount.plus(if part.counted_then { part.amount } else { Amount::ZERO })?;
        compared.difference = self.amount.minus(compared.amount)?;
        if matches!(question.compare, Some(Compare::AsOf(_))) && part.counts_now != part.counted_then {
            compared.reviews.extend(part.review);
            compared.has_new_files |= part.review.is_none();
        }
        Ok(())
    }
}

/// Each feed's lines in one currency as one, where the question has split them.
pub fn subtotals(lines: &[Line]) -> Result<Vec<Line>, Inexact> {
    let mut all = BTreeMap::new();
    for line in lines.iter().filter(|line| !line.by.is_empty()) {
        let new = || Line { feed: line.feed.clone(), currency: line.currency.clone(), ..Line::default() };
        let sum: &mut Line = all.entry((&line.feed, &line.currency)).or_insert_with(new);
        sum.row_count += line.row_count;
        (sum.amount, sum.adjusted) = (sum.amount.plus(line.amount)?, sum.adjusted.plus(line.adjusted)?);
        sum.is_in_doubt |= line.is_in_doubt;
        for (name, amount) in &line.sums {
            let so_far = sum.sums.entry(name.clone()).or_default();
            *so_far = so_far.plus(*amount)?;
        }
        if let Some(then) = &line.compared {
            let compared = sum.compared.get_or_insert_default();
            (compared.amount, compared.difference) =
                (compared.amount.plus(then.amount)?, compared.difference.plus(then.difference)?);
        }
    }
    Ok(all.into_values().collect())
}

pub fn by_currency<'a>(amounts: impl IntoIterator<Item = (&'a String, Amount)>) -> Result<Totals, Inexact> {
    let mut totals = Totals::default();
    amounts.into_iter().try_for_each(|(currency, amount)| totals.add(currency, amount))?;
    Ok(totals)
}
