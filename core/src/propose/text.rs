//! A proposal as a commented feed file.

use std::collections::BTreeSet;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::answers::{Sending, Use};
use super::mark::{Mark, Says};
use super::other_rows::{Control, OtherRows};
use super::profile::{Holds, Profile, words};
use super::roles::{DateElsewhere, Roles};
use super::table::Table;
use super::{Answers, Remarks};
use crate::feed::{FileFormat, Schedule, header_key, is_reserved_column_name};
use crate::listed;
use crate::read::Sample;
use crate::value::number::Direction;

/// Leaves room for a number that tells twins apart.
const NAME_BYTES: usize = 58;
const DATE_IN_NAME: &str = r"(\d{4}-?\d\d-?\d\d)";

pub(super) struct Draft<'a> {
    pub name: &'a str,
    pub format: Option<FileFormat>,
    pub filename: &'a str,
    pub sample: &'a Sample,
    /// Only where the feed's columns cannot tell it.
    pub sheet: Option<&'a str>,
    pub table: &'a Table<'a>,
    pub roles: &'a Roles<'a>,
    pub other_rows: &'a OtherRows,
    pub answers: &'a Answers,
}

pub(super) fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub(super) fn sql_name(text: &str, max_bytes: usize) -> String {
    let plain: String = text.replace('ß', "ss").nfd().filter(char::is_ascii).collect();
    let mut name = words(&plain).join("_");
    name.truncate(max_bytes);
    name.trim_end_matches('_').to_owned()
}

impl Draft<'_> {
    pub fn write(&self, remarks: &Remarks) -> String {
        let mut comments: Vec<String> = remarks.warnings.iter().map(|warning| format!("WARNING: {warning}")).collect();
        for question in &remarks.questions {
            comments.push(format!("QUESTION: {}", question.text));
            comments.extend(question.options.iter().map(|(label, _)| format!("  - {label}")));
            comments.extend([format!("  {}", question.edit), String::new()]);
        }
        comments.extend((!remarks.guesses.is_empty()).then(|| "Guessed from the sample:".to_owned()));
        comments.extend(remarks.guesses.iter().map(|guess| format!("  - {guess}")));
        comments.extend(self.other_rows.rules.iter().map(|rule| format!("  - Line {}: {}", rule.line, rule.words)));
        let mut lines: Vec<String> = comments
            .iter()
            .map(|comment| format!("# {}", comment.replace(char::is_control, " ")).trim_end().to_owned())
            .collect();

        lines.extend([format!("name = {}", string(self.name)), "columns = [".to_owned()]);
        lines.extend(self.columns().iter().map(|settings| format!("  {{ {} }},", listed(settings))));
        lines.push("]".to_owned());
        let controls = self.other_rows.controls.iter().map(|Control { mark, check, place, is_aligned }| {
            let row = self.test(mark, *is_aligned);
            let from = self.cell_at(*place, *is_aligned);
            ("[[controls]]", vec![format!("check = \"{check}\""), format!("row = {row}"), format!("from = {from}")])
        });
        for (heading, settings) in [("[file]", self.file())]
            .into_iter()
            .chain(controls)
            .chain([("[delivery]", self.delivery()), ("[expect]", self.expect())])
        {
            lines.extend((!settings.is_empty()).then(|| format!("\n{heading}")).into_iter().chain(settings));
        }
        lines.join("\n") + "\n"
    }

    /// By its header, if that names no other column.
    fn cell(&self, profile: &Profile<'_>) -> String {
        let key = header_key(profile.header);
        let is_unique =
            !key.is_empty() && self.roles.profiles.iter().filter(|other| header_key(other.header) == key).count() == 1;
        if is_unique { string(profile.header) } else { (profile.place + 1).to_string() }
    }

    /// By header where that is safe, so that it follows its column. A first cell stays first, and a key may be lost.
    fn cell_at(&self, place: usize, is_aligned: bool) -> String {
        let profile = self
            .roles
            .profiles
            .get(place)
            .filter(|_| self.format.is_some() || is_aligned && place > 0 && self.roles.key_place() != Some(place));
        profile.map_or_else(|| (place + 1).to_string(), |profile| self.cell(profile))
    }

    fn test(&self, mark: &Mark, is_aligned: bool) -> String {
        mark.0.iter().rev().fold(String::new(), |further, (place, says)| {
            let verb = if matches!(says, Says::InPart(_)) { "contains" } else { "is" };
            let cell = match self.roles.profiles.get(*place) {
                Some(profile) if is_aligned && says.text().is_empty() => self.cell(profile),
                _ => self.cell_at(*place, is_aligned),
            };
            let and = if further.is_empty() { further } else { format!(", and = {further}") };
            format!("{{ from = {cell}, {verb} = [{}]{and} }}", string(says.text()))
        })
    }

    fn columns(&self) -> Vec<Vec<String>> {
        let mut taken = BTreeSet::new();
        let mut named = |wish: &str| {
            let wish = if wish.starts_with(char::is_alphabetic) && !is_reserved_column_name(wish) {
                wish.to_owned()
            } else {
                format!("column_{wish}")
            };
            let mut names = [wish.clone()].into_iter().chain((2..).map(|number| format!("{wish}_{number}")));
            names.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        let mut columns = Vec::new();
        for (profile, &chosen) in self.roles.profiles.iter().zip(&self.roles.uses) {
            let is_nameless_blank =
                profile.header.is_empty() && profile.holds == Holds::Nothing && self.table.header.is_some();
            if matches!(chosen, Use::Ignore | Use::Credit) || is_nameless_blank {
                continue;
            }
            let name = named(&match (chosen, sql_name(profile.header, NAME_BYTES - "column_".len())) {
                (Use::Debit, _) => "amount".to_owned(),
                (Use::Detail | Use::Unstable, name) if name.is_empty() => (profile.place + 1).to_string(),
                (_, name) if name.is_empty() => chosen.to_string(),
                (_, name) => name,
            });
            let cell = self.cell(profile);
            let is_implied = chosen == Use::Debit
                || (cell.starts_with(['"', '\'']) && header_key(&name) == header_key(profile.header));
            let source = (!is_implied).then(|| format!("from = {cell}"));
            columns.push(
                [format!("name = \"{name}\"")].into_iter().chain(self.meaning(profile, chosen)).chain(source).collect(),
            );
        }
        let date = self.roles.date_elsewhere.as_ref().map(|source| match source {
            DateElsewhere::Filename(pattern) => ("date", format!("from_filename = '{pattern}'")),
            DateElsewhere::Title { label, place } => (
                "date",
                format!(
                    "from_row = {{ row = {}, from = {} }}",
                    self.test(&Mark(vec![(label.0, Says::lastingly(&label.1))]), false),
                    place + 1
                ),
            ),
        });
        let currency =
            self.roles.constant_currency.as_ref().map(|code| ("currency", format!("value = {}", string(code))));
        // The date in its name if it has one, so that "_retry" makes no other batch.
        let is_dated = Regex::new(DATE_IN_NAME).is_ok_and(|pattern| pattern.is_match(self.filename));
        let batch = self
            .is_batched_by_name()
            .then(|| ("batch", format!("from_filename = '{}'", if is_dated { DATE_IN_NAME } else { "^([^.]+)" })));
        for (role, source) in date.into_iter().chain(currency).chain(batch) {
            columns.push(vec![format!("name = \"{}\"", named(role)), format!("role = \"{role}\""), source]);
        }
        columns
    }

    fn meaning(&self, profile: &Profile<'_>, chosen: Use) -> Vec<String> {
        let roles = self.roles;
        let role = |role: &str| Some(format!("role = \"{role}\""));
        let format = |pattern: &String| format!("format = {}", string(pattern));
        let hundredths = roles.is_in_hundredths.then(|| "implied_decimals = 2".to_owned());
        let settings = match chosen {
            Use::Date => vec![role("date"), roles.date_format.as_ref().map(format)],
            Use::Amount => {
                let sign = roles.column(Use::Sign).map(|sign| {
                    let texts = |direction| listed(roles.texts_for(direction).into_iter().map(string));
                    let debits = Some(texts(Direction::Debit))
                        .filter(|texts| !texts.is_empty())
                        .map(|texts| format!(", is = [{texts}]"));
                    format!(
                        "sign = {{ from = {}{}, otherwise = [{}] }}",
                        self.cell(sign),
                        debits.unwrap_or_default(),
                        texts(Direction::Credit)
                    )
                });
                vec![role("amount"), sign, hundredths]
            }
            Use::Debit => vec![
                role("amount"),
                Some(format!("debit = {}", self.cell(profile))),
                roles.column(Use::Credit).map(|credit| format!("credit = {}", self.cell(credit))),
                roles.is_debit_signed.then(|| "debit_signed = true".to_owned()),
                hundredths,
            ],
            Use::Balance => vec![role("balance"), hundredths],
            Use::Currency | Use::Vendor | Use::Batch | Use::Key => vec![role(chosen.as_str())],
            Use::Detail | Use::Sign | Use::Unstable | Use::Credit | Use::Ignore => {
                // Typed, so that a spreadsheet's other spelling of the same value leaves the fingerprint alone.
                let mut patterns = profile.spellings.iter().map(|spelling| &spelling.pattern);
                let pattern = if profile.spellings.len() == 1 {
                    patterns.next()
                } else {
                    patterns.find(|pattern| roles.date_format.as_ref() == Some(pattern))
                };
                let kind = match profile.holds {
                    Holds::Decimals if !profile.written.contains(&"-") => Some("decimal"),
                    Holds::Dates | Holds::Timestamps if pattern.is_none() && !profile.spellings.is_empty() => None,
                    Holds::Dates if profile.written.iter().all(|text| !text.contains(':')) => Some("date"),
                    Holds::Timestamps => Some("timestamp"),
                    _ => None,
                };
                vec![
                    kind.map(|kind| format!("type = \"{kind}\"")),
                    kind.and(pattern).map(format),
                    (chosen == Use::Unstable).then(|| "fingerprint = false".to_owned()),
                ]
            }
        };
        settings.into_iter().flatten().collect()
    }

    fn file(&self) -> Vec<String> {
        let skips: Vec<String> =
            self.other_rows.skips.iter().map(|(mark, is_title)| self.test(mark, !is_title)).collect();
        let settings = [
            self.format.map(|format| format!("format = \"{format}\"")),
            self.table.header.is_none().then(|| "header = false".to_owned()),
            self.answers.encoding.map(|encoding| format!("encoding = \"{}\"", encoding.name().to_lowercase())),
            self.sheet.map(|sheet| format!("sheet = {}", string(sheet))),
            self.sample.is_backslashed.then(|| "quoting = \"backslash\"".to_owned()),
            self.roles.decimal_mark.map(|mark| format!("decimal_mark = \"{mark}\"")),
            self.roles.unmarked.map(|direction| format!("unmarked = \"{direction}\"")),
            (!skips.is_empty()).then(|| format!("skip = [\n  {},\n]", skips.join(",\n  "))),
        ];
        settings.into_iter().flatten().collect()
    }

    /// Late rows then count with the file that brought them.
    fn is_batched_by_name(&self) -> bool {
        self.answers.sending == Some(Sending::LateRows) && self.roles.column(Use::Batch).is_none()
    }

    fn delivery(&self) -> Vec<String> {
        let sending = self.answers.sending.unwrap_or(Sending::Final);
        let settings = [
            (self.roles.column(Use::Batch).is_some() || self.is_batched_by_name(), r#"slot = ["vendor", "batch"]"#),
            (self.roles.split, "split = true"),
            (matches!(sending, Sending::Growing | Sending::Window), r#"pattern = "growing""#),
            (sending == Sending::Window, "first_day_may_be_cut = true"),
            (sending == Sending::Increments, r#"pattern = "increments""#),
        ];
        settings.into_iter().filter(|(is_set, _)| *is_set).map(|(_, setting)| setting.to_owned()).collect()
    }

    fn expect(&self) -> Vec<String> {
        let schedule = self
            .answers
            .schedule
            .filter(|schedule| *schedule != Schedule::Daily)
            .map(|schedule| format!("schedule = \"{schedule}\""));
        Vec::from_iter(self.answers.max_gap_days.map(|days| format!("max_gap_days = {days}")).or(schedule))
    }
}
