//! A proposal as a commented feed file.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::answers::Use;
use super::other_rows::OtherRows;
use super::profile::{Holds, Profile, words};
use super::roles::{DateElsewhere, Roles};
use super::table::Table;
use super::{Answers, Remarks};
use crate::feed::{header_key, is_reserved_column_name};
use crate::listed;
use crate::read::Sample;

/// Leaves room for a number that tells twins apart.
const NAME_BYTES: usize = 58;

pub(super) struct Draft<'a> {
    pub name: &'a str,
    pub sample: &'a Sample,
    pub table: &'a Table<'a>,
    pub roles: &'a Roles<'a>,
    pub other_rows: OtherRows,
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
        let mut comments = Vec::new();
        for question in &remarks.questions {
            comments.push(format!("QUESTION: {}", question.text));
            comments.extend(question.options.iter().map(|(label, _)| format!("  - {label}")));
            comments.extend([format!("  {}", question.edit), String::new()]);
        }
        comments.extend((!remarks.guesses.is_empty()).then(|| "Guessed from the sample:".to_owned()));
        comments.extend(remarks.guesses.iter().map(|guess| format!("  - {guess}")));
        let mut lines: Vec<String> = comments
            .iter()
            .map(|comment| format!("# {}", comment.replace(char::is_control, " ")).trim_end().to_owned())
            .collect();

        lines.extend([format!("name = {}", string(self.name)), "columns = [".to_owned()]);
        lines.extend(self.columns().iter().map(|settings| format!("  {{ {} }},", listed(settings))));
        lines.push("]".to_owned());
        let controls = self.other_rows.controls.iter().map(|((place, text), check, from)| {
            (
                "[[controls]]",
                vec![
                    format!("check = \"{check}\""),
                    format!("row = {}", row_test(&(place + 1).to_string(), &[text])),
                    format!("from = {}", from + 1),
                ],
            )
        });
        for (heading, settings) in
            [("[file]", self.file())].into_iter().chain(controls).chain([("[delivery]", self.delivery())])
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
                    row_test(&(label.0 + 1).to_string(), &[&label.1]),
                    place + 1
                ),
            ),
        });
        let currency =
            self.roles.constant_currency.as_ref().map(|code| ("currency", format!("value = {}", string(code))));
        for (role, source) in date.into_iter().chain(currency) {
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
                let sign = roles
                    .column(Use::Sign)
                    .map(|sign| format!("sign = {}", row_test(&self.cell(sign), &Roles::debit_marks(sign))));
                vec![role("amount"), sign, hundredths]
            }
            Use::Debit => vec![
                role("amount"),
                Some(format!("debit = {}", self.cell(profile))),
                roles.column(Use::Credit).map(|credit| format!("credit = {}", self.cell(credit))),
                roles.is_debit_signed.then(|| "debit_signed = true".to_owned()),
                hundredths,
            ],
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
        let mut skips: BTreeMap<usize, Vec<&String>> = BTreeMap::new();
        self.other_rows.skips.iter().for_each(|(place, text)| skips.entry(*place).or_default().push(text));
        // By header where there is one, so that the test follows its column.
        let cell = |place: usize| {
            self.roles
                .profiles
                .get(place)
                .filter(|_| place > 0)
                .map_or_else(|| (place + 1).to_string(), |profile| self.cell(profile))
        };
        let skips: Vec<String> = skips.into_iter().map(|(place, texts)| row_test(&cell(place), &texts)).collect();
        let settings = [
            self.table.header.is_none().then(|| "header = false".to_owned()),
            self.answers.encoding.map(|encoding| format!("encoding = \"{}\"", encoding.name().to_lowercase())),
            self.sample
                .sheet
                .as_ref()
                .or(self.answers.sheet.as_ref())
                .map(|sheet| format!("sheet = {}", string(sheet))),
            self.sample.is_backslashed.then(|| "quoting = \"backslash\"".to_owned()),
            self.roles.decimal_mark.map(|mark| format!("decimal_mark = \"{mark}\"")),
            (!skips.is_empty()).then(|| format!("skip = [{}]", listed(&skips))),
        ];
        settings.into_iter().flatten().collect()
    }

    fn delivery(&self) -> Vec<String> {
        let settings = [
            (self.roles.column(Use::Batch).is_some(), r#"slot = ["vendor", "batch"]"#),
            (self.roles.split, "split = true"),
        ];
        settings.into_iter().filter(|(is_set, _)| *is_set).map(|(_, setting)| setting.to_owned()).collect()
    }
}

fn row_test(cell: &str, texts: &[impl AsRef<str>]) -> String {
    format!("{{ from = {cell}, is = [{}] }}", listed(texts.iter().map(|text| string(text.as_ref()))))
}
