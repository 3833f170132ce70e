//! Which date a row belongs to, and how it is spelled.

use regex::Regex;

use super::amount::prefer;
use super::{DateElsewhere, Roles};
use crate::propose::answers::Use;
use crate::propose::profile::Profile;
use crate::propose::table::Table;
use crate::propose::{Answers, Question, Remarks, dates};
use crate::{listed, quoted};

/// The words of the date that finance books by, the likeliest first.
const BUSINESS_DATES: &[&str] = &[
    "business",
    "payout",
    "disbursement",
    "settlement",
    "booking",
    "buchungsdatum",
    "buchungstag",
    "posted",
    "posting",
    "transaction",
    "end",
];
const IN_FILENAMES: [&str; 2] = [r"(\d{4}-\d{2}-\d{2})", r"(?:^|\D)(\d{8})(?:\D|$)"];

impl Roles<'_> {
    pub(super) fn choose_date(&mut self, table: &Table<'_>, answers: &Answers, filename: &str, remarks: &mut Remarks) {
        let fits_answer = |profile: &Profile<'_>| {
            answers
                .date_format
                .as_ref()
                .is_some_and(|pattern| profile.texts.iter().all(|text| dates::read(text, Some(pattern)).is_some()))
        };
        let mut dated: Vec<_> = self
            .free()
            .filter(|profile| (profile.has_dates() || fits_answer(profile)) && profile.is_complete())
            .collect();
        // Eight digits may be a voucher's number.
        prefer(&mut dated, |profile| profile.texts.iter().any(|text| !text.bytes().all(|byte| byte.is_ascii_digit())));
        dated.sort_by_key(|profile| match profile.is_called(&["date", "datum"]) {
            true => 0,
            false => 1 + BUSINESS_DATES.iter().take_while(|word| !profile.has_word(&[word])).count(),
        });
        if let [best, others @ ..] = &dated[..] {
            let rivals = if others.is_empty() {
                String::new()
            } else {
                format!(", rather than {}", listed(others.iter().map(|other| other.named())))
            };
            self.guess(Use::Date, remarks, &format!("is the business date{rivals}"), |profile| {
                profile.place == best.place
            });
        }
        let Some(date) = self.column(Use::Date) else {
            return self.find_date_elsewhere(table, filename, remarks);
        };
        let answered =
            answers.date_format.as_deref().and_then(|told| dates::as_told(told, &date.written, &date.spellings));
        match (answered, &date.spellings[..]) {
            (Some(pattern), _) => self.date_format = Some(pattern.to_owned()),
            (None, []) => {}
            (None, [only]) => {
                self.date_format = Some(only.pattern.clone());
                remarks.guesses.push(format!("Its dates are written {}.", only.label));
            }
            (None, several) => remarks.questions.push(dates::question(&date.named(), several)),
        }
    }

    fn find_date_elsewhere(&mut self, table: &Table<'_>, filename: &str, remarks: &mut Remarks) {
        let in_title = table.titles.iter().find_map(|row| {
            let label = row.filled().next()?;
            let (place, date) = row.filled().skip(1).find(|(_, text)| dates::read(text, None).is_some())?;
            let guess = format!("The rows have no date, so {date} is taken from the title row {}.", quoted(label.1));
            Some((DateElsewhere::Title { label: (label.0, label.1.to_owned()), place }, guess))
        });
        let in_filename = IN_FILENAMES.into_iter().find_map(|pattern| {
            let date = dates::read(Regex::new(pattern).ok()?.captures(filename)?.get(1)?.as_str(), None)?;
            Some((
                DateElsewhere::Filename(pattern),
                format!("The rows have no date, so {date} is taken from the file's name."),
            ))
        });
        match in_title.or(in_filename) {
            Some((source, guess)) => {
                self.date_elsewhere = Some(source);
                remarks.guesses.push(guess);
            }
            None => remarks.questions.push(Question::new(
                "Where is the business date? No column has a date in every row.",
                "Give a column role = \"date\", with its `format`, `from_row` or `from_filename`.",
                [],
            )),
        }
    }

    /// Labels and patterns.
    pub fn date_formats(&self) -> Vec<(String, String)> {
        let spellings = self.column(Use::Date).into_iter().flat_map(|date| &date.spellings);
        spellings.map(|spelling| (spelling.label.clone(), spelling.pattern.clone())).collect()
    }
}
