//! What one set of rows changes about another, in a way that explains it.
//!
//! Identical rows are taken out by their hashes, so that only the rest need be held: `Side`, then
//! `unmatched`, then `Comparison::of`.

mod pairing;
mod shape;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

pub use shape::Shape;

use super::codes::code;
use super::feed::{Column, ColumnRole, SlotKind};
use super::fingerprint::{RowHash, RowHasher};
use super::money::{Amount, Inexact, NO_CURRENCY, Totals};
use super::value::Value;

/// A row's load, part and line: its place in the files' order.
pub type RowId = (i64, i16, i32);

/// One side's rows, as hashes and totals.
pub struct Side {
    money: MoneyColumns,
    hasher: RowHasher,
    hashes: Vec<(RowHash, RowId)>,
    total: Totals,
    /// Summed without signs.
    gross: Totals,
}

impl Side {
    pub fn new(columns: &[Column]) -> Self {
        let hasher = RowHasher::over(columns, |_| true);
        Self {
            money: MoneyColumns::of(columns),
            hasher,
            hashes: Vec::new(),
            total: Totals::default(),
            gross: Totals::default(),
        }
    }

    pub fn add(&mut self, id: RowId, values: &[Value<'_>]) -> Result<(), Inexact> {
        self.hashes.push((self.hasher.hash(values), id));
        let (currency, amount) = self.money.read(values);
        self.total.add(currency, amount)?;
        self.gross.add(currency, amount.magnitude())
    }
}

/// The rows of each side that the other lacks, in order. Of a row that stands more often, the last ones.
pub fn unmatched(old: &mut Side, new: &mut Side) -> [Vec<RowId>; 2] {
    old.hashes.sort_unstable();
    new.hashes.sort_unstable();
    let beyond = |these: &Side, those: &Side| {
        let mut others = those.hashes.iter().map(|(hash, _)| hash).peekable();
        let lacking = these.hashes.iter().filter(|(hash, _)| {
            while others.next_if(|other| *other < hash).is_some() {}
            others.next_if_eq(&hash).is_none()
        });
        let mut ids: Vec<RowId> = lacking.map(|(_, id)| *id).collect();
        ids.sort_unstable();
        ids
    };
    [beyond(old, new), beyond(new, old)]
}

#[derive(Clone, Debug)]
pub struct Row {
    pub id: RowId,
    pub values: Vec<Value<'static>>,
}

code!(ChangeKind, "snake_case" { Added, Removed, Changed });

#[derive(Debug)]
pub struct Change {
    pub old: Option<Row>,
    pub new: Option<Row>,
    pub currency: String,
    /// What it does to that currency's total.
    pub difference: Amount,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match (&self.old, &self.new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        }
    }

    /// The new row, if there is one.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.new.iter().chain(&self.old)
    }
}

/// Which sides have keys. They are compared only if both do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keys {
    pub old: bool,
    pub new: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Money {
    pub before: Totals,
    pub after: Totals,
    pub net: Totals,
}

impl Money {
    pub fn new(before: Totals, after: Totals) -> Result<Self, Inexact> {
        Ok(Self { net: after.minus(&before)?, before, after })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Diff {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub unchanged: usize,
    #[serde(flatten)]
    pub money: Money,
    /// Rows added, rows removed and each changed row's difference, summed without signs.
    pub movement: Totals,
    pub shape: Shape,
    /// The shape, in a sentence.
    pub summary: String,
}

#[derive(Debug)]
pub struct Comparison {
    pub columns: Vec<Column>,
    pub diff: Diff,
    /// Largest difference first.
    pub changes: Vec<Change>,
    /// The movement if the new rows were added beside the old.
    pub new_gross: Totals,
}

impl Comparison {
    /// `leftovers` are the rows that `unmatched` named.
    pub fn of(
        columns: Vec<Column>,
        slot: SlotKind,
        keys: Keys,
        [old, new]: [Side; 2],
        leftovers: [Vec<Row>; 2],
    ) -> Result<Self, Inexact> {
        let (money, unchanged) = (old.money, old.hashes.len() - leftovers[0].len());
        let evidence = shape::Evidence::gather(&columns, keys, [&old, &new], &leftovers);
        let (mut changes, mut movement) = (Vec::new(), Totals::default());
        for (old, new) in pairing::pair(&columns, leftovers) {
            let (before, after) =
                (old.as_ref().map(|row| money.read(&row.values)), new.as_ref().map(|row| money.read(&row.values)));
            let (currency, mut difference) =
                after.or(before.map(|(currency, _)| (currency, Amount::ZERO))).unwrap_or((NO_CURRENCY, Amount::ZERO));
            let changes_slot = old.iter().zip(&new).any(|(old, new)| {
                columns.iter().enumerate().any(|(index, column)| {
                    slot.holds(column.role) && differs(column, &old.values[index], &new.values[index])
                })
            });
            // A row that changes its slot or currency leaves one total whole, and enters another.
            let whole_moves = changes_slot || before.is_some_and(|(other, _)| other != currency);
            let entering = difference;
            if let Some((_, amount)) = before.filter(|(same, _)| *same == currency) {
                difference = difference.minus(amount)?;
            }
            if let Some((left, amount)) = before.filter(|_| whole_moves) {
                movement.add(left, amount.magnitude())?;
            }
            movement.add(currency, if whole_moves { entering } else { difference }.magnitude())?;
            changes.push(Change { currency: currency.to_owned(), difference, old, new });
        }
        changes.sort_by_key(|change| (Reverse(change.difference.magnitude()), change.rows().next().map(|row| row.id)));
        let count = |kind: ChangeKind| changes.iter().filter(|change| change.kind() == kind).count();
        let mut diff = Diff {
            added: count(ChangeKind::Added),
            removed: count(ChangeKind::Removed),
            changed: count(ChangeKind::Changed),
            unchanged,
            money: Money::new(old.total, new.total)?,
            movement,
            shape: Shape::Edited,
            summary: String::new(),
        };
        (diff.shape, diff.summary) = evidence.describe(&columns, &diff, &changes);
        Ok(Self { columns, diff, changes, new_gross: new.gross })
    }
}

/// Whether two values of a column differ. Vendors and batches match whatever their case.
pub fn differs(column: &Column, one: &Value<'_>, other: &Value<'_>) -> bool {
    one != other && pairing::compared(column, one) != pairing::compared(column, other)
}

#[derive(Clone, Copy)]
struct MoneyColumns {
    amount: Option<usize>,
    currency: Option<usize>,
}

impl MoneyColumns {
    fn of(columns: &[Column]) -> Self {
        let place = |role: ColumnRole| columns.iter().position(|column| column.role == Some(role));
        Self { amount: place(ColumnRole::Amount), currency: place(ColumnRole::Currency) }
    }

    fn read<'a>(self, values: &'a [Value<'_>]) -> (&'a str, Amount) {
        let amount = if let Some(Value::Decimal(amount)) = self.amount.map(|place| &values[place]) {
            *amount
        } else {
            Amount::ZERO
        };
        (self.currency.and_then(|place| values[place].as_text()).unwrap_or(NO_CURRENCY), amount)
    }
}
