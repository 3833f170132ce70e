//! The rows of two sides, and which of them differ.

use crate::decide::fingerprint::RowHasher;
use crate::{Amount, Column, ColumnRole, Inexact, NO_CURRENCY, Totals, Value};

/// A row's load, part and line: its place in the files' order.
pub type RowId = (i64, i16, i32);

/// One side's rows, as hashes and totals.
pub struct Side {
    pub(super) money: MoneyColumns,
    hasher: RowHasher,
    /// Half of each row's SHA-256, which is plenty.
    pub(super) hashes: Vec<(u128, RowId)>,
    pub(super) total: Totals,
    /// Summed without signs.
    pub(super) gross: Totals,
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
        self.hashes.push((u128::from_le_bytes(self.hasher.hash(values).as_chunks().0[0]), id));
        let (currency, amount) = self.money.read(values);
        self.total.add(currency, amount)?;
        self.gross.add(currency, amount.magnitude())
    }
}

/// The rows of each side that the other lacks, in order. Of a row that stands more often, the last ones.
pub fn unmatched(old: &mut Side, new: &mut Side) -> [Vec<RowId>; 2] {
    std::thread::scope(|threads| {
        threads.spawn(|| old.hashes.sort_unstable());
        new.hashes.sort_unstable();
    });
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

/// Which sides have keys. They are compared only if both do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keys {
    pub old: bool,
    pub new: bool,
}

#[derive(Clone, Copy)]
pub(super) struct MoneyColumns {
    amount: Option<usize>,
    currency: Option<usize>,
}

impl MoneyColumns {
    pub fn of(columns: &[Column]) -> Self {
        let place = |role: ColumnRole| columns.iter().position(|column| column.role == Some(role));
        Self { amount: place(ColumnRole::Amount), currency: place(ColumnRole::Currency) }
    }

    pub fn currency_among<'a>(self, mut cells: impl Iterator<Item = &'a str>) -> &'a str {
        self.currency.and_then(|place| cells.nth(place)).filter(|code| !code.is_empty()).unwrap_or(NO_CURRENCY)
    }

    pub fn read<'a>(self, values: &'a [Value<'_>]) -> (&'a str, Amount) {
        let amount = if let Some(Value::Decimal(amount)) = self.amount.map(|place| &values[place]) {
            *amount
        } else {
            Amount::ZERO
        };
        (self.currency.and_then(|place| values[place].as_text()).unwrap_or(NO_CURRENCY), amount)
    }
}
