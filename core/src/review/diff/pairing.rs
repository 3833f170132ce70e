//! Which leftover rows are the same line, changed. Where that is not certain, they stay removed and added.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::RandomState;

use super::line::{Line, compared};
use crate::{Column, ColumnRole};

/// Unless these are all the rows that differ, no pair is certain.
pub(super) fn pair(columns: &[Column], [old, new]: [Vec<Line>; 2], are_all: bool) -> Vec<(Option<Line>, Option<Line>)> {
    let mut pairing =
        Pairing { columns, sides: [&old, &new], partners: [vec![None; old.len()], vec![None; new.len()]] };
    if are_all && !old.is_empty() && !new.is_empty() {
        // A key is unique only within its slot, but a row may also have moved to another.
        pairing.by_key(|column| {
            matches!(column.role, Some(ColumnRole::Key | ColumnRole::Vendor | ColumnRole::Date | ColumnRole::Batch))
        });
        pairing.by_key(Column::is_key);
        pairing.by_all_but_one();
    }
    let [partners, _] = pairing.partners;
    let mut new: Vec<Option<Line>> = new.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = old
        .into_iter()
        .zip(partners)
        .map(|(row, partner)| (Some(row), partner.and_then(|place| new[place].take())))
        .collect();
    pairs.extend(new.into_iter().flatten().map(|row| (None, Some(row))));
    pairs
}

struct Pairing<'a> {
    columns: &'a [Column],
    sides: [&'a [Line]; 2],
    partners: [Vec<Option<usize>>; 2],
}

/// For each side, how many rows have some trait, and the last of them.
type Group = [(usize, usize); 2];

fn groups<T: Hash + Eq>(traits: [impl Iterator<Item = (usize, T)>; 2]) -> HashMap<T, Group> {
    let mut groups: HashMap<T, Group> = HashMap::default();
    for (side, rows) in traits.into_iter().enumerate() {
        for (place, shared) in rows {
            let group = &mut groups.entry(shared).or_default()[side];
            *group = (group.0 + 1, place);
        }
    }
    groups
}

impl Pairing<'_> {
    fn has_key(&self, row: &Line) -> bool {
        let mut keys = self.columns.iter().zip(row.cells()).filter(|(column, _)| column.is_key());
        self.columns.iter().any(Column::is_key) && keys.all(|(_, cell)| !cell.is_empty())
    }

    fn single(&self, side: usize, with_key: bool) -> impl Iterator<Item = (usize, &Line)> {
        self.sides[side]
            .iter()
            .enumerate()
            .filter(move |(place, row)| self.partners[side][*place].is_none() && self.has_key(row) == with_key)
    }

    fn join(&mut self, old: usize, new: usize) {
        (self.partners[0][old], self.partners[1][new]) = (Some(new), Some(old));
    }

    fn by_key(&mut self, names_it: fn(&Column) -> bool) {
        let name = |row: &Line| -> Vec<String> {
            self.columns
                .iter()
                .zip(row.cells())
                .filter(|(column, _)| names_it(column))
                .map(|(column, cell)| compared(column, cell).into_owned())
                .collect()
        };
        for group in
            groups([0, 1].map(|side| self.single(side, true).map(|(place, row)| (place, name(row))))).into_values()
        {
            if let [(1, old), (1, new)] = group {
                self.join(old, new);
            }
        }
    }

    /// Two rows pair if they differ in one column, and neither differs so from any third.
    fn by_all_but_one(&mut self) {
        let hasher = RandomState::default();
        let cell = |(index, cell): (usize, &str)| hasher.hash_one((index, compared(&self.columns[index], cell)));
        let whole = |row: &Line| row.cells().enumerate().map(cell).fold(0, u64::wrapping_add);
        let mut rows = [0, 1].map(|side| {
            self.single(side, false).map(|(place, row)| (place, row.cells(), whole(row))).collect::<Vec<_>>()
        });
        // For each row, how many rows of the other side it could pair with, and one of them.
        let mut options = [0, 1].map(|side| vec![(0, 0); self.sides[side].len()]);
        for index in 0..self.columns.len() {
            let rests = rows.each_mut().map(|rows| {
                let rests = rows.iter_mut().filter_map(|(place, cells, whole)| {
                    Some((*place, whole.wrapping_sub(cell((index, cells.next()?)))))
                });
                rests.collect::<Vec<_>>()
            });
            let rest = |side: usize| rests[side].iter().copied();
            let alike = groups([rest(0), rest(1)]);
            for side in [0, 1] {
                for (place, (count, other)) in rest(side)
                    .map(|(place, shared)| (place, alike[&shared][1 - side]))
                    .filter(|(_, (count, _))| *count > 0)
                {
                    options[side][place] = (options[side][place].0 + count, other);
                }
            }
        }
        drop(rows);
        for (old, &(count, new)) in options[0].iter().enumerate() {
            let differences = || self.sides[0][old].differences(&self.sides[1][new], self.columns).count();
            if count == 1 && options[1][new] == (1, old) && differences() == 1 {
                self.join(old, new);
            }
        }
    }
}
