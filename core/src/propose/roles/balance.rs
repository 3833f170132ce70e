//! Which column is a running balance. Its figures must bear that out, whatever its header says.

use itertools::Itertools;

use super::Roles;
use super::proof::links;
use crate::assure::rhythm::WEEKDAYS;
use crate::feed::Schedule;
use crate::propose::profile::{Profile, amount};
use crate::propose::table::Table;
use crate::propose::vocabulary::BALANCE;
use crate::propose::{Answers, Remarks, Use, dates};
use crate::read::running::{Moved, Stop};

impl Roles<'_> {
    pub(super) fn choose_balance(&mut self, table: &Table<'_>, answers: &Answers, remarks: &mut Remarks) {
        let proven = self.proof.as_ref().map(|proof| proof.balance);
        let is_one =
            |profile: &Profile<'_>| proven == Some(profile.place) || profile.has_figures() && profile.says(&BALANCE);
        let tried = self
            .free()
            .filter(|profile| is_one(profile))
            .map(|profile| (profile, self.links(table, profile)))
            .collect_vec();
        let follows = |profile: &Profile<'_>| {
            tried
                .iter()
                .any(|(other, links)| other.place == profile.place && links.as_ref().is_ok_and(|links| *links > 0))
        };
        self.guess(
            Use::Balance,
            remarks,
            "follows from row to row, so every file is checked against it as a balance",
            follows,
        );
        let stop = tried.iter().find_map(|(profile, links)| Some((profile, links.as_ref().err()?)));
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
            is_one,
        );
        let is_daily =
            answers.schedule.is_none_or(|schedule| schedule == Schedule::Daily) && answers.max_gap_days.is_none();
        if self.column(Use::Balance).is_some() && is_daily && answers.skips_weekends.is_none() {
            remarks.guesses.push(format!(
                "A statement is owed every day. If the bank skips weekends, set {WEEKDAYS} under [expect]."
            ));
        }
    }

    /// With the roles and signs that the feed will have.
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
        rows.into_group_map().into_iter().sorted_by_key(|(account, _)| *account).map(|(_, rows)| links(&rows)).sum()
    }
}
