//! Rows that equal a sum of the others, in whatever words: totals that would double a file.
//!
//! Which amount to look for is known only at the end. So the first pass keeps four bytes of each, and only a file in
//! which one of those fits is read again, for the row itself.

use std::collections::{BTreeSet, HashMap};

use foldhash::fast::RandomState;
use itertools::Itertools;

use crate::feed::DoubtKind;
use crate::read::doubt::Doubt;
use crate::read::row::{At, Row};
use crate::value::money::in_words;
use crate::wording::bare_words;
use crate::{Amount, ColumnRole, Feed, counted, limits, listed, quoted};

const OTHERWISE: &str = "Leave it out with `skip` under [file], or check it with [[controls]].";

/// Rows that one of them may be the total of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scope {
    File,
    Currency(usize),
    Part(usize, usize),
    Slot(usize, usize),
}

#[derive(Clone, Copy, Default)]
struct Sum {
    units: u128,
    rows: u64,
}

/// Rows of one part, slot and currency that stand together.
struct Run {
    scopes: [Scope; 4],
    sum: Sum,
}

/// A row that equals the two or more since the subtotal before it.
struct Subtotal {
    at: At,
    rows_through: u64,
    previous: Option<usize>,
}

#[derive(Default)]
pub(in crate::read) struct SumWatch {
    currencies: Vec<String>,
    run: Option<Run>,
    sums: HashMap<Scope, Sum, RandomState>,
    all: Sum,
    /// Of each amount, doubled.
    hashes: Vec<u32>,
    subtotals: Vec<Subtotal>,
    /// By the sum of all rows through it.
    subtotal_at: HashMap<u128, usize, RandomState>,
    last: Option<(At, usize, Amount)>,
    largest_before_last: Amount,
}

fn hash(units: u128) -> u32 {
    ((units >> 64) as u64 ^ units as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) as u32
}

impl SumWatch {
    fn scopes(&mut self, slot: usize, row: &Row<'_>) -> [Scope; 4] {
        let currency = self.currencies.iter().position(|known| known == row.currency).unwrap_or_else(|| {
            self.currencies.push(row.currency.to_owned());
            self.currencies.len() - 1
        });
        [Scope::File, Scope::Currency(currency), Scope::Part(row.part, currency), Scope::Slot(slot, currency)]
    }

    pub fn see(&mut self, slot: usize, row: &Row<'_>) {
        let units = row.amount.units();
        let at = (row.part, row.line);
        if units == 0 {
            return;
        }
        let scopes = self.scopes(slot, row);
        if self.run.as_ref().is_some_and(|run| run.scopes != scopes) {
            self.end_run();
        }
        self.run.get_or_insert(Run { scopes, sum: Sum::default() }).sum.add(Sum { units, rows: 1 });
        self.hashes.push(hash(units.wrapping_mul(2)));

        let start = self.all.units.wrapping_sub(units);
        let previous = self.subtotal_at.get(&start).copied();
        let rows_before = previous.map(|previous| self.subtotals[previous].rows_through).or((start == 0).then_some(0));
        let is_subtotal = rows_before.is_some_and(|before| self.all.rows >= before + 2);
        self.all.add(Sum { units, rows: 1 });
        if is_subtotal && self.subtotals.len() < limits::TOTALS_SUSPECTS {
            self.subtotal_at.insert(self.all.units, self.subtotals.len());
            self.subtotals.push(Subtotal { at, rows_through: self.all.rows, previous });
        }
        let Scope::Currency(currency) = scopes[1] else { return };
        if let Some((_, _, earlier)) = self.last.replace((at, currency, row.amount)) {
            self.largest_before_last = self.largest_before_last.max(earlier.magnitude());
        }
    }

    fn end_run(&mut self) {
        if let Some(Run { scopes, sum }) = self.run.take() {
            scopes.into_iter().for_each(|scope| self.sums.entry(scope).or_default().add(sum));
        }
    }

    /// `labelled` are rows that their words have given away. `None` if no row can be in doubt.
    pub fn suspects(mut self, labelled: &[At]) -> Option<Suspects> {
        self.end_run();
        let mut known: HashMap<At, &str> = labelled.iter().map(|&at| (at, "equals a sum of other rows")).collect();
        if let Some((at, currency, amount)) = self.last {
            if self.sums[&Scope::Currency(currency)].units == 0 && amount.magnitude() > self.largest_before_last {
                known.insert(at, "is the last and largest row, and brings the total to zero");
            }
            // Subtotals reach to the end, or to a total of them all.
            let before_last = self.all.units.wrapping_sub(amount.units());
            let has_grand_total = before_last == amount.units().wrapping_mul(2);
            let ends = |units: u128, rows: u64| {
                self.subtotal_at.get(&units).filter(|&&end| self.subtotals[end].rows_through == rows)
            };
            let end = ends(before_last, self.all.rows - 1)
                .filter(|_| has_grand_total)
                .or(ends(self.all.units, self.all.rows));
            let chain = std::iter::successors(end.map(|&end| &self.subtotals[end]), |later| {
                Some(&self.subtotals[later.previous?])
            });
            let mut chain: Vec<At> = chain.map(|subtotal| subtotal.at).collect();
            chain.extend((has_grand_total && !chain.is_empty()).then_some(at));
            known.extend(
                chain.iter().filter(|_| chain.len() > 1).map(|&at| (at, "equals the sum of the rows above it")),
            );
        }
        self.sums.retain(|_, sum| sum.rows > 2 && sum.units != 0);
        let wanted: std::collections::HashSet<u32, RandomState> =
            self.sums.values().map(|sum| hash(sum.units)).collect();
        let may_have_total = std::mem::take(&mut self.hashes).iter().any(|hash| wanted.contains(hash));
        (may_have_total || !known.is_empty()).then(|| Suspects {
            watch: self,
            known,
            found: Vec::new(),
            suspect_words: BTreeSet::new(),
            ordinary_words: BTreeSet::new(),
        })
    }
}

impl Sum {
    fn add(&mut self, other: Self) {
        *self = Self { units: self.units.wrapping_add(other.units), rows: self.rows + other.rows };
    }
}

struct Found {
    at: At,
    slot: usize,
    money: String,
    why: &'static str,
    label: String,
    words: String,
}

/// The second pass finds the rows, and the third whether other rows have their words.
pub(in crate::read) struct Suspects {
    watch: SumWatch,
    known: HashMap<At, &'static str>,
    found: Vec<Found>,
    suspect_words: BTreeSet<String>,
    ordinary_words: BTreeSet<String>,
}

fn label(feed: &Feed, row: &Row<'_>) -> String {
    let described =
        feed.columns.iter().zip(row.values).filter(|(column, _)| matches!(column.role, None | Some(ColumnRole::Key)));
    listed(described.filter_map(|(_, value)| value.as_text()))
}

impl Suspects {
    pub fn find(&mut self, feed: &Feed, slot: usize, row: &Row<'_>) {
        let at = (row.part, row.line);
        let doubled = row.amount.units().wrapping_mul(2);
        let scopes = self.watch.scopes(slot, row);
        let halved =
            scopes.into_iter().find(|scope| self.watch.sums.get(scope).is_some_and(|sum| sum.units == doubled));
        let why = halved.map(|scope| match scope {
            Scope::File | Scope::Part(..) => "equals the sum of all other rows",
            Scope::Currency(_) => "equals the sum of all other rows in its currency",
            Scope::Slot(..) => "equals the sum of the other rows of its day or batch",
        });
        if let Some(why) = why.or(self.known.get(&at).copied()).filter(|_| self.found.len() < limits::TOTALS_SUSPECTS) {
            let label = label(feed, row);
            let money = in_words(row.amount, row.currency);
            self.suspect_words.insert(bare_words(&label));
            self.found.push(Found { at, slot, money, why, words: bare_words(&label), label });
        }
    }

    pub fn note_words(&mut self, feed: &Feed, row: &Row<'_>) {
        if self.found.binary_search_by_key(&(row.part, row.line), |found| found.at).is_err() {
            let words = bare_words(&label(feed, row));
            if self.suspect_words.contains(&words) {
                self.ordinary_words.insert(words);
            }
        }
    }

    /// One for all rows that have the same words. A slot's key and a part's name are given by their place.
    pub fn doubts<'a>(
        &self,
        slot_key: impl Fn(usize) -> String,
        part_name: impl Fn(usize) -> Option<&'a str>,
    ) -> Vec<Doubt> {
        let alike =
            self.found.iter().into_group_map_by(|found| &found.words).into_values().sorted_by_key(|all| all[0].at);
        let doubts = alike.map(|all| {
            let Found { at: (part, line), money, why, label, words, .. } = all[0];
            let label = if label.is_empty() { String::new() } else { format!(", {},", quoted(label)) };
            let more = match all.len() - 1 {
                0 => String::new(),
                more => format!(" It has {} like it.", counted(more, "further row")),
            };
            let message = format!("Line {line}{label} {why}. If it is a total, its {money} must not count.{more}");
            let doubt = Doubt::new(DoubtKind::SumRow, *line, message, OTHERWISE).in_part(part_name(*part));
            let places = all.iter().map(|found| (slot_key(found.slot), found.at.0, found.at.1)).collect();
            Doubt {
                places,
                ..doubt.setting_precedents(
                    Some(words).filter(|words| !words.is_empty() && !self.ordinary_words.contains(*words)),
                )
            }
        });
        doubts.collect()
    }
}
