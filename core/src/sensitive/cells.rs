//! Cells that have been erased. Each is known again by its hash, so that a later file's row still equals the stored one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::{ERASED, Needle};
use crate::{Column, ColumnRole, ColumnType, Digest, Value};

/// Totals and slots rest on the others.
pub fn is_erasable(column: &Column) -> bool {
    column.kind == ColumnType::Text && matches!(column.role, None | Some(ColumnRole::Key))
}

/// It is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErasedCell {
    /// Of the whole cell as it was, like `byte_count`.
    pub sha256: Digest,
    pub byte_count: i32,
    pub erased: String,
    /// Where a tie needs more of it than is left: with the batch or the test's words that it had.
    pub for_ties: Option<String>,
}

/// All of one feed's.
#[derive(Clone, Default)]
pub struct ErasedCells(Option<Arc<Known>>);

struct Known {
    /// They spare most cells their hashing.
    byte_counts: HashSet<usize>,
    by_hash: HashMap<Digest, String>,
}

impl fmt::Debug for ErasedCells {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} erased cells", self.0.as_ref().map_or(0, |known| known.by_hash.len()))
    }
}

impl ErasedCells {
    pub fn of(cells: Vec<ErasedCell>) -> Self {
        let byte_counts: HashSet<usize> = cells.iter().map(|cell| cell.byte_count as usize).collect();
        let by_hash = cells.into_iter().map(|cell| (cell.sha256, cell.erased)).collect();
        Self((!byte_counts.is_empty()).then(|| Arc::new(Known { byte_counts, by_hash })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// What is stored for this cell, if it has been erased.
    pub fn get(&self, cell: &str) -> Option<&str> {
        let known = self.0.as_ref().filter(|known| known.byte_counts.contains(&cell.len()))?;
        known.by_hash.get(&Digest::of(cell)).map(String::as_str)
    }

    /// Likewise for a row, if any of its cells has been.
    #[inline]
    pub fn in_row<'a>(&'a self, columns: &[Column], values: &[Value<'a>]) -> Option<Vec<Value<'a>>> {
        self.0.as_ref()?;
        let mut stored: Option<Vec<Value<'a>>> = None;
        for (place, value) in values.iter().enumerate().filter(|(place, _)| is_erasable(&columns[*place])) {
            if let Some(erased) = value.as_text().and_then(|cell| self.get(cell)) {
                stored.get_or_insert_with(|| values.to_vec())[place] = Value::Text(Cow::Borrowed(erased));
            }
        }
        stored
    }
}

/// What the ties of a feed look for in its cells. It stands in feeds and in the manifest, which no erasure reaches.
#[derive(Default)]
pub struct TieWords {
    pub words: Vec<String>,
    /// Where payouts are named by their keys: what stands for this erasure's text, on both sides.
    pub mark: Option<String>,
}

/// What one erasure does to a feed's cells.
pub struct Rewriting {
    /// Each stored cell, with what it becomes.
    pub changes: BTreeMap<String, String>,
    /// Those of this erasure, and those of earlier ones that it changes further.
    pub cells: Vec<ErasedCell>,
}

impl Rewriting {
    /// `stored` are the cells that have the needle, each with whether it stands as a key.
    pub fn of(needle: &Needle, mut stored: BTreeMap<String, bool>, known: &[ErasedCell], ties: &TieWords) -> Self {
        let mut earlier = HashMap::<&str, Vec<&ErasedCell>>::default();
        known.iter().for_each(|cell| earlier.entry(&cell.erased).or_default().push(cell));
        for form in earlier.keys().filter(|form| needle.is_in(form, &[])) {
            stored.entry((*form).to_owned()).or_default();
        }
        let mut taken: HashMap<String, Option<String>> =
            known.iter().map(|cell| (cell.erased.clone(), cell.for_ties.clone())).collect();
        let mut numbers = HashMap::<String, usize>::default();
        let mut rewriting = Self { changes: BTreeMap::new(), cells: Vec::new() };
        for (cell, is_key) in stored {
            let Some(plain) = needle.erase(&cell) else { continue };
            let earlier = earlier.get(cell.as_str());
            let whole = earlier.and_then(|cells| cells[0].for_ties.clone()).unwrap_or_else(|| cell.clone());
            let for_ties = needle.erase_with(ties.mark.as_deref().unwrap_or(ERASED), &whole, &ties.words);
            let for_ties = Some(for_ties.unwrap_or(whole)).filter(|for_ties| *for_ties != plain);
            // Two keys must not become one, nor two cells that a tie tells apart.
            let mut erased = plain.clone();
            while taken.get(&erased).is_some_and(|other| is_key || *other != for_ties) {
                let number = numbers.entry(plain.clone()).and_modify(|number| *number += 1).or_insert(2);
                erased = format!("{plain} ({number})");
            }
            taken.insert(erased.clone(), for_ties.clone());
            let originals = match earlier {
                Some(cells) => cells.iter().map(|cell| (cell.sha256.clone(), cell.byte_count)).collect(),
                None => vec![(Digest::of(&cell), cell.len() as i32)],
            };
            rewriting.cells.extend(originals.into_iter().map(|(sha256, byte_count)| ErasedCell {
                sha256,
                byte_count,
                erased: erased.clone(),
                for_ties: for_ties.clone(),
            }));
            rewriting.changes.insert(cell, erased);
        }
        rewriting
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn erase(text: &str, stored: &[(&str, bool)], known: &[ErasedCell], words: &[&str]) -> Rewriting {
        let ties = TieWords { words: words.iter().map(ToString::to_string).collect(), mark: None };
        let stored = stored.iter().map(|(cell, is_key)| (cell.to_string(), *is_key)).collect();
        Rewriting::of(&Needle::text(text).unwrap(), stored, known, &ties)
    }

    #[test]
    fn keys_stay_apart_and_other_cells_need_not() {
        let first = erase("ann", &[("to Ann", false), ("to ANN", false), ("Ann", true)], &[], &[]);
        assert_eq!(Vec::from_iter(first.changes.values()), ["[erased]", "to [erased]", "to [erased]"]);
        assert_eq!(erase("bob", &[("Bob", true)], &first.cells, &[]).changes["Bob"], "[erased] (2)");
    }

    #[test]
    fn a_cell_that_is_erased_twice_is_still_known_by_what_it_first_was() {
        let first = erase("ann", &[("Ann and Bob", false)], &[], &[]);
        let second = ErasedCells::of(erase("bob", &[("[erased] and Bob", false)], &first.cells, &[]).cells);
        assert_eq!(second.get("Ann and Bob"), Some("[erased] and [erased]"));
        assert_eq!(second.get("Ann and Rob"), None);
    }

    #[test]
    fn a_tie_keeps_only_its_own_words() {
        let cells = erase("PO-7 Ann", &[("payout PO-7 Ann", false)], &[], &["po-7"]).cells;
        assert_eq!((&*cells[0].erased, cells[0].for_ties.as_deref()), ("payout [erased]", Some("payout PO-7[erased]")));
    }
}
