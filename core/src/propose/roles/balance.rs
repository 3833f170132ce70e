//! Which column is a running balance. Its figures must bear that out, whatever its header says.

use itertools::Itertools;

use super::{BALANCES, Roles};
use crate::propose::profile::{Holds, Profile, amount};
use crate::propose::table::Table;
use crate::propose::{Remarks, Use, dates};
use crate::read::running::{self, Moved, Stop};

impl Roles<'_> {
    pub(super) fn choose_balance(&mut self, table: &Table<'_>, remarks: &mut Remarks) {
        let figures = self.free().filter(|profile| profile.holds == Holds::Decimals);
        let tried: Vec<_> = figures.map(|profile| (profile, self.links(table, profile))).collect();
        // One link may be chance, unless the header says the same.
        let is_it = |profile: &Profile<'_>| {
            let needed = if profile.says(BALANCES) { 1 } else { 3 };
            tried.iter().any(|(other, links)| {
                other.place == profile.place && links.as_ref().is_ok_and(|links| *links >= needed)
            })
        };
        self.guess(
            Use::Balance,
            remarks,
            "follows from row to row, so every file is checked against it as a balance",
            is_it,
        );
        let stop = tried
            .iter()
            .filter(|(profile, _)| profile.says(BALANCES))
            .find_map(|(profile, links)| Some((profile, links.as_ref().err()?)));
        if let Some((profile, stop)) = stop.filter(|_| self.column(Use::Balance).is_none()) {
            remarks.guesses.push(format!(
                "{} stops following from the amounts on line {}, so it proves nothing. Check the signs, and that the \
                 sample is whole.",
                profile.named(),
                stop.row.line
            ));
        }
        self.guess(
            Use::Unstable,
            remarks,
            "is a running balance, which other days can move, so it is not fingerprinted",
            |profile| profile.holds == Holds::Decimals && profile.says(BALANCES),
        );
    }

    /// How often the column follows from one row to another.
    fn links(&self, table: &Table<'_>, profile: &Profile<'_>) -> Result<usize, Stop> {
        // Of a long sample, the last rows do not follow on from the first.
        let head = if table.is_whole { table.data.len() } else { table.data.len() / 2 };
        let rows = table.data[..head].iter().filter_map(|row| {
            let text = |wanted: Use| self.column(wanted).map_or("", |column| row.text(column.place));
            let date = dates::read(text(Use::Date), self.date_format.as_deref()).unwrap_or_default();
            let after = amount(row.text(profile.place), self.decimal_mark);
            let moved = Moved { part: 0, line: row.line as u32, date, amount: self.amount_of(row)?, after };
            Some(((text(Use::Vendor), text(Use::Currency)), moved))
        });
        let mut links = 0;
        for (_, rows) in rows.into_group_map().into_iter().sorted_by_key(|(account, _)| *account) {
            running::opening(&rows, None)?;
            links += rows.iter().filter_map(|row| row.after).dedup().count().saturating_sub(1);
        }
        Ok(links)
    }
}
