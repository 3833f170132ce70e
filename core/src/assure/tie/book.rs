//! Both sides of all ties onto one feed. They are taken together, so that no row serves two of them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use chrono::{Days, NaiveDate};
use itertools::Itertools;

use super::reference::Batches;
use super::{Item, Payout, TieState};
use crate::feed::tie::{Tie, column_of};
use crate::feed::{CellRef, RowTest};
use crate::{Amount, ColumnType, Feed, LoadId, limits};

/// Where a row of the other feed stands, and what it is worth.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub currency: Arc<str>,
    pub amount: Amount,
    pub date: NaiveDate,
    /// Its vendor's key.
    pub account: Arc<str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    pub place: Place,
    pub text: Box<str>,
    /// A bit for each tie whose candidate it is.
    pub ties: u128,
    /// The groups of payouts whose batch it names.
    pub named: Box<[usize]>,
    pub line: i32,
    pub load_id: LoadId,
}

pub(super) struct Bound {
    pub feed: String,
    pub tie: Tie,
    /// Each with its place among the book's columns.
    tests: Vec<(usize, RowTest)>,
    reference: Option<usize>,
}

pub struct Book {
    pub(super) to: String,
    pub(super) ties: Vec<Bound>,
    /// In date order, each with its tie, and with the other feed's sign.
    pub(super) payouts: Vec<(usize, Payout)>,
    pub(super) batches: Batches,
    pub(super) rows: Vec<Row>,
    columns: Vec<String>,
}

/// Places in its book.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub(super) payout: Option<usize>,
    pub(super) row: Option<usize>,
    pub(super) state: TieState,
    pub(super) resolution: Option<i64>,
    pub(super) is_pooled: bool,
}

impl Book {
    /// Each tie comes with its feed, and that feed's payouts.
    pub fn new(other: &Feed, mut ties: Vec<(&Feed, &Tie, Vec<Payout>)>) -> Result<Self, String> {
        ties.iter().try_for_each(|(feed, tie, _)| tie.check(feed, other))?;
        ties.sort_by_key(|(feed, tie, _)| (&feed.name, &tie.name));
        let read = ties.iter().flat_map(|(_, tie, _)| tie.cells()).filter_map(|cell| column_of(other, cell));
        let mut columns: Vec<String> = read.map(|column| column.name.clone()).unique().collect();
        if columns.is_empty() {
            // Only to show. A description mostly stands last.
            let last = other.columns.iter().rfind(|column| column.role.is_none() && column.kind == ColumnType::Text);
            columns.extend(last.map(|column| column.name.clone()));
        }
        let place = |cell: &CellRef| {
            columns.iter().position(|name| column_of(other, cell).is_some_and(|column| column.name == *name))
        };
        let mut bound = Vec::new();
        let mut payouts = Vec::new();
        for (feed, tie, own) in ties {
            let signed = |payout: Payout| Payout {
                amount: if tie.negate { payout.amount.negated() } else { payout.amount },
                ..payout
            };
            payouts.extend(
                own.into_iter()
                    .filter(|payout| payout.amount != Amount::ZERO)
                    .map(|payout| (bound.len(), signed(payout))),
            );
            bound.push(Bound {
                feed: feed.name.clone(),
                tie: tie.clone(),
                tests: tie.tests().filter_map(|test| Some((place(&test.from)?, test.clone()))).collect(),
                reference: tie.reference.as_ref().and_then(place),
            });
        }
        payouts.sort_by_cached_key(|(tie, payout)| {
            (
                payout.date,
                *tie,
                payout.vendor.to_uppercase(),
                payout.batch.as_deref().map(str::to_uppercase),
                payout.currency.clone(),
                payout.amount,
                payout.load_id,
            )
        });
        Ok(Self {
            to: other.name.clone(),
            batches: Batches::of(bound.len(), &payouts),
            ties: bound,
            payouts,
            rows: Vec::new(),
            columns,
        })
    }

    /// Those of the other feed whose cells `offer` takes.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Keeps a counted row of the other feed, if it is a candidate.
    pub fn offer(&mut self, place: Place, (load_id, line): (LoadId, i32), cells: &[&str]) {
        let mut ties = 0;
        let mut named = Vec::new();
        for (index, bound) in self.ties.iter().enumerate() {
            if bound.tests.iter().all(|(cell, test)| test.matches(cells[*cell])) {
                ties |= 1 << index;
                if let Some(cell) = bound.reference {
                    self.batches.find(index, cells[cell], &mut named);
                }
            }
        }
        if ties != 0 {
            let mut text = cells.join(" ");
            text.truncate(text.char_indices().nth(limits::TIE_TEXT_CHARS).map_or(text.len(), |(end, _)| end));
            self.rows.push(Row { place, text: text.into(), ties, named: named.into(), line, load_id });
        }
    }

    /// What arrives of a payout, where its tie has a standing fee.
    pub(super) fn net_of_fee(&self, payout: usize) -> Option<Amount> {
        let (tie, payout) = &self.payouts[payout];
        self.ties[*tie].tie.fee_in(&payout.currency)?.net_of(payout.amount)
    }

    pub(super) fn is_paid_by(&self, payout: usize, row: usize) -> bool {
        [Some(self.payouts[payout].1.amount), self.net_of_fee(payout)].contains(&Some(self.rows[row].place.amount))
    }

    pub(super) fn due_by(&self, payout: usize) -> NaiveDate {
        let (tie, payout) = &self.payouts[payout];
        payout.date + Days::new(self.ties[*tie].tie.within_days.into())
    }

    /// A payout without a row is `DUE` here. Whether its window has passed is for whoever knows the date.
    pub fn item(&self, pair: &Pair) -> Item {
        let tied = pair.payout.map(|index| &self.payouts[index]);
        let row = pair.row.map(|index| &self.rows[index]);
        // A row that nobody claims stands once, under the first tie whose candidate it is.
        let bound = &self.ties
            [tied.map(|(tie, _)| *tie).or(row.map(|row| row.ties.trailing_zeros() as usize)).unwrap_or_default()];
        let payout = tied.map(|(_, payout)| payout);
        let place = row.map(|row| &row.place);
        let item = Item {
            id: String::new(),
            feed: bound.feed.clone(),
            tie: bound.tie.name.clone(),
            vendor: payout.map(|payout| payout.vendor.clone()),
            business_date: payout.map(|payout| payout.date).or(place.map(|place| place.date)).unwrap_or_default(),
            batch: payout.and_then(|payout| payout.batch.clone()),
            currency: payout
                .map(|payout| &*payout.currency)
                .or(place.map(|place| &*place.currency))
                .unwrap_or_default()
                .to_owned(),
            expected: payout.map(|payout| payout.amount),
            found: place.map(|place| place.amount),
            state: pair.state,
            load_id: payout.map(|payout| payout.load_id),
            due_by: pair.payout.map(|index| self.due_by(index)),
            other_feed: self.to.clone(),
            other_load_id: row.map(|row| row.load_id),
            other_source_line: row.map(|row| row.line),
            other_date: place.map(|place| place.date),
            other_text: row.map(|row| row.text.to_string()),
            explanation_id: pair.resolution,
            fee: None,
            is_pooled: pair.is_pooled,
        };
        let fee =
            Some(item.difference().magnitude()).filter(|fee| pair.state == TieState::Matched && *fee != Amount::ZERO);
        let item = Item { fee, ..item };
        // Two parts of a zip can have one row on one line.
        let repeats = pair
            .row
            .map(|index| self.rows[..index].iter().rev().take_while(|earlier| **earlier == self.rows[index]).count());
        let mut hasher = DefaultHasher::new();
        (&item, repeats, pair.payout.map(|index| self.place_in_slot(index))).hash(&mut hasher);
        Amount::hash_slice(&self.named_amounts(pair), &mut hasher);
        Item { id: format!("{:016x}", hasher.finish()), ..item }
    }
}
