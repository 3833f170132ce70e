//! The narrowest test that tells one row of a sample from the data, without what will differ in the next file.

use super::roles::Roles;
use super::table::{is_number, is_sum_label};
use super::vocabulary::is_balance_label;
use crate::feed::has_words;
use crate::quoted;
use crate::read::SampleRow;
use crate::value::months;

/// How many blank cells are asked of a row that has both a date and an amount, or no words.
const FURTHER_BLANKS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Says {
    Exactly(String),
    /// As whole words.
    InPart(String),
}

impl Says {
    /// "Summe 21.12.2026" will be another day's tomorrow, so only "Summe" is asked for.
    pub fn lastingly(label: &str) -> Self {
        let is_passing = |word: &&str| word.contains(char::is_numeric) || months::named(word).is_some();
        let words: Vec<&str> = label.split(' ').collect();
        let runs = words.split(is_passing).map(|run| run.join(" "));
        let mut runs = runs.map(|run| run.trim_matches(|letter: char| !letter.is_alphabetic()).to_owned());
        match runs.find(|run| run.chars().count() > 1) {
            Some(run) if words.iter().any(is_passing) => Self::InPart(run),
            _ => Self::Exactly(label.to_owned()),
        }
    }

    pub fn text(&self) -> &str {
        let (Self::Exactly(text) | Self::InPart(text)) = self;
        text
    }
}

/// Cells by their place, each of which must say what stands beside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mark(pub Vec<(usize, Says)>);

impl Mark {
    /// `None` if nothing but its figures tells the row from data.
    pub fn of(row: &SampleRow, label: Option<(usize, &str)>, roles: &Roles<'_>) -> Option<Self> {
        let is_blank = |place: &usize| row.text(*place).is_empty();
        let date = roles.date_place();
        let money = roles.money_places();
        let no_money = Some(&money).filter(|money| money.iter().all(is_blank));
        // A first cell stays first when the key's column is lost, and may then stand under the date's header.
        let may_shift = label.is_some_and(|(place, _)| place == 0) && roles.key_place() == Some(0);
        let no_date = date.filter(|date| is_blank(date) && !may_shift);
        let mut blanks: Vec<usize> = no_date.into_iter().chain(no_money.into_iter().flatten().copied()).collect();
        if no_date.is_some() && no_money.is_some() && !row.filled().any(|(_, text)| is_number(text)) {
            // No money can be lost by it, so it need not know the next footer's words.
            return Some(Self::with_blanks(None, &blanks));
        }
        let is_in_a_role = label.is_some_and(|(place, _)| date == Some(place) || money.contains(&place));
        if label.is_none() || (blanks.is_empty() && !is_in_a_role && !may_shift) {
            let always_filled =
                roles.profiles.iter().filter(|profile| profile.is_complete()).map(|profile| profile.place);
            let further = always_filled
                .filter(|place| is_blank(place) && !blanks.contains(place) && roles.key_place() != Some(*place));
            blanks.extend(further.take(FURTHER_BLANKS).collect::<Vec<_>>());
        }
        let could_be_a_payment = blanks.is_empty() && !is_in_a_role && !may_shift;
        let label = label.map(|(place, text)| {
            (
                place,
                if could_be_a_payment && !is_sum_label(text) && !is_balance_label(text) {
                    Says::Exactly(text.to_owned())
                } else {
                    Says::lastingly(text)
                },
            )
        });
        Some(Self::with_blanks(label, &blanks)).filter(|mark| !mark.0.is_empty())
    }

    pub fn with_blanks(label: Option<(usize, Says)>, blanks: &[usize]) -> Self {
        Self(label.into_iter().chain(blanks.iter().map(|&place| (place, Says::Exactly(String::new())))).collect())
    }

    pub fn matches(&self, row: &SampleRow) -> bool {
        self.0.iter().all(|(place, says)| {
            let cell = row.text(*place).to_lowercase();
            let text = says.text().to_lowercase();
            if matches!(says, Says::InPart(_)) { has_words(&cell, &text) } else { cell == text }
        })
    }

    pub fn in_words(&self, roles: &Roles<'_>) -> String {
        let conditions = self.0.iter().map(|(place, says)| {
            let cell =
                roles.profiles.get(*place).map_or_else(|| format!("column {}", place + 1), |profile| profile.named());
            match says {
                Says::Exactly(text) if text.is_empty() => format!("{cell} is blank"),
                Says::Exactly(text) => format!("{cell} is {}", quoted(text)),
                Says::InPart(text) => format!("{cell} contains {}", quoted(text)),
            }
        });
        conditions.collect::<Vec<_>>().join(" and ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_loses_its_dates_and_counts() {
        for (label, lasting) in
            [("Summe 21.12.2026", "Summe"), ("Total for December", "Total for"), ("12 records", "records")]
        {
            assert_eq!(Says::lastingly(label), Says::InPart(lasting.to_owned()));
        }
        for label in ["Grand total:", "T", "2026"] {
            assert_eq!(Says::lastingly(label), Says::Exactly(label.to_owned()));
        }
    }
}
