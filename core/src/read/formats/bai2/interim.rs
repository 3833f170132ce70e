//! Interim reports beside the day's final one. That either repeats their details, or adds to them, and only its balances
//! or summaries tell which. So a file that has any is surveyed first.

use std::collections::{HashMap, HashSet};

use super::account::{Account, Day, Sides};
use crate::read::cut::record::Page;
use crate::read::formats::statement::refusal;
use crate::read::problem::Halt;

#[derive(Default, PartialEq)]
enum Stage {
    #[default]
    Unsurveyed,
    Surveying,
    Surveyed,
}

#[derive(Default)]
pub(super) struct Interims {
    stage: Stage,
    /// The days whose final report adds to them, until that is read.
    adding: HashSet<Day>,
    so_far: HashMap<Day, (Page, Sides)>,
}

impl Interims {
    pub fn surveying() -> Self {
        Self { stage: Stage::Surveying, ..Self::default() }
    }

    pub fn surveyed(self) -> Self {
        Self { stage: Stage::Surveyed, adding: self.adding, ..Self::default() }
    }

    pub fn are_unsurveyed(&self) -> bool {
        self.stage == Stage::Unsurveyed
    }

    pub fn adds_to_its_day(&self, account: &Account) -> bool {
        self.adding.contains(&account.day)
    }

    /// Gives an account what its interim reports have booked.
    pub fn carry_on(&self, account: &mut Account) {
        if let Some((Page { movement, entries, digest, .. }, detailed)) =
            self.so_far.get(&account.day).filter(|_| self.stage == Stage::Surveyed)
        {
            let page = &mut account.statement.page;
            (page.movement, page.entries, page.digest, account.detailed) = (*movement, *entries, *digest, *detailed);
        }
    }

    pub fn end_interim(&mut self, account: Account) {
        if self.stage == Stage::Surveying {
            let (_, so_far) = self.so_far.entry(account.day).or_default();
            *so_far = sum(*so_far, account.detailed);
        } else if self.adds_to_its_day(&account) {
            self.so_far.insert(account.day, (account.statement.page, account.detailed));
        }
    }

    /// Returns whether this is only the survey.
    pub fn end_final(&mut self, account: &Account, line: u64) -> Result<bool, Halt> {
        let earlier =
            self.so_far.remove(&account.day).map(|(_, detailed)| detailed).filter(|detailed| *detailed != [0; 2]);
        if self.stage != Stage::Surveying {
            self.adding.remove(&account.day);
            return Ok(false);
        }
        match earlier
            .map(|earlier| (account.bears_out(account.detailed), account.bears_out(sum(earlier, account.detailed))))
        {
            Some((None, _)) => {
                let message = "This account has an interim report too, and neither balances nor summaries show \
                               whether its details stand here again. Ask the bank for the final report alone.";
                return Err(refusal(line, message));
            }
            Some((Some(false), Some(true))) => drop(self.adding.insert(account.day.clone())),
            _ => {}
        }
        Ok(true)
    }
}

fn sum(one: Sides, other: Sides) -> Sides {
    [one[0] + other[0], one[1] + other[1]]
}
