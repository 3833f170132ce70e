//! A proposal as a commented feed file.

use std::collections::BTreeSet;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::answers::{Sending, Use};
use super::mark::{Mark, Says};
use super::other_rows::{Control, OtherRows};
use super::profile::{Holds, Profile};
use super::roles::{DateElsewhere, Roles};
use super::table::Table;
use super::vocabulary::{FOREIGN, PART, words};
use super::{Answers, Proposal};
use crate::feed::{FileFormat, header_key, is_reserved_column_name};
use crate::read::Sample;
use crate::value::number::Direction;
use crate::{listed, on_one_line};

/// Leaves room for a number that tells twins apart.
const NAME_BYTES: usize = 58;
const DATE_IN_NAME: &str = r"(\d{4}-?\d\d-?\d\d)";

pub(super) struct Text<'a> {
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
    /// The names of columns whose type the sample has refuted.
    pub untyped: &'a BTreeSet<String>,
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

/// What is said of a feed stands above it. With an open question, it is no feed yet.
pub(super) fn with_remarks(toml: &str, Proposal { remarks, rules, .. }: &Proposal) -> String {
    let mut comments: Vec<String> = remarks.warnings.iter().map(|warning| format!("WARNING: {warning}")).collect();
    for question in &remarks.questions {
        comments.push(format!("QUESTION: {}", question.text));
        comments.extend(
            question.options.iter().map(|offer| format!("  - {}  ({})", offer.with_total(), offer.as_options())),
        );
        comments.extend([format!("  {}", question.edit), String::new()]);
    }
    comments.extend(
        remarks.personal.iter().map(|offer| format!("{} To leave them out: {}", offer.label, offer.as_options())),
    );
    comments.extend((!remarks.guesses.is_empty()).then(|| "From the sample:".to_owned()));
    comments.extend(remarks.guesses.iter().map(|guess| format!("  - {guess}")));
    comments.extend(rules.iter().map(|rule| format!("  - Line {}: {}", rule.line, rule.words)));
    let comments = comments.iter().map(|comment| format!("# {}", on_one_line(comment)).trim_end().to_owned() + "\n");
    let open = listed(remarks.questions.iter().map(|question| string(&question.text)));
    let guard = (!open.is_empty()).then(|| format!("unanswered = [{open}]\n"));
    comments.chain(guard).collect::<String>() + toml
}

impl Text<'_> {
    pub fn write(&self) -> String {
        let mut lines = vec![format!("name = {}", string(self.name)), "columns = [".to_owned()];
        lines.extend(self.columns().iter().map(|settings| format!("  {{ {} }},", listed(settings))));
        lines.push("]".to_owned());
        let controls =
            self.other_rows.controls.iter().map(|Control { mark, check, place, less, currency, is_aligned }| {
                let cells = [("from", Some(*place)), ("less", *less), ("currency_from", *currency)].into_iter();
                let cells =
                    cells.filter_map(|(key, place)| Some(format!("{key} = {}", self.cell_at(place?, *is_aligned))));
                let head = [format!("check = \"{check}\""), format!("row = {}", self.test(mark, *is_aligned))];
                ("[[controls]]", head.into_iter().chain(cells).collect())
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
            let verb = if matches!(says, Says::InPart(_)) { "words" } else { "is" };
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
            let is_nameless_blank = profile.header.is_empty()
                && profile.holds == Holds::Nothing
                && chosen == Use::Detail
                && self.table.header.is_some();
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
            let overhangs = self.table.header.is_some_and(|header| profile.place >= header.width());
            let meaning = match chosen {
                Use::Detail if overhangs => vec!["optional = true".to_owned()],
                _ => self.meaning(profile, chosen, !self.untyped.contains(&name)),
            };
            columns.push([format!("name = \"{name}\"")].into_iter().chain(meaning).chain(source).collect());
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
        let in_amount = self.roles.column(Use::Amount).filter(|_| self.roles.is_currency_in_amount);
        let in_amount = in_amount.map(|amount| format!("from = {}, extract = '[A-Za-z]{{3}}'", self.cell(amount)));
        let constant = self.roles.constant_currency.as_ref().map(|code| format!("value = {}", string(code)));
        let currency = in_amount.or(constant).map(|source| ("currency", source));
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

    fn meaning(&self, profile: &Profile<'_>, chosen: Use, is_typed: bool) -> Vec<String> {
        let roles = self.roles;
        let role = |role: &str| Some(format!("role = \"{role}\""));
        let format = |pattern: &String| format!("format = {}", string(pattern));
        let has_currency = roles.column(Use::Currency).is_some() || roles.constant_currency.is_some();
        let hundredths = roles
            .is_in_minor_units
            .then(|| format!("implied_decimals = {}", if has_currency { "\"currency\"" } else { "2" }));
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
                let is_bare = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
                let kind = match profile.holds {
                    _ if !is_typed => None,
                    Holds::Decimals => self.is_money(profile).then_some("decimal"),
                    Holds::Dates if profile.written.iter().any(is_bare) => None,
                    Holds::Dates | Holds::Timestamps if pattern.is_none() && !profile.spellings.is_empty() => None,
                    Holds::Dates if profile.written.iter().all(|text| !text.contains(':')) => Some("date"),
                    Holds::Timestamps => Some("timestamp"),
                    _ => None,
                };
                vec![
                    kind.map(|kind| format!("type = \"{kind}\"")),
                    kind.and(pattern).map(format),
                    hundredths.filter(|_| kind == Some("decimal")),
                    (chosen == Use::Unstable).then(|| "fingerprint = false".to_owned()),
                ]
            }
        };
        settings.into_iter().flatten().collect()
    }

    /// Only then is the next file sure to have a figure there: a voucher "2026.001" may be followed by "2026.001-A".
    fn is_money(&self, profile: &Profile<'_>) -> bool {
        let has_cents = |text: &&str| text.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2);
        !profile.says(&FOREIGN)
            && (profile.is_named_as_money() || profile.says(&PART) || profile.texts.iter().any(has_cents))
    }

    fn file(&self) -> Vec<String> {
        let keeps = self.table.kept.iter().map(|kept| {
            format!(
                "{{ from = {}, is = [{}] }}",
                self.cell(&self.roles.profiles[kept.place]),
                listed(kept.counted.iter().map(|text| string(text)))
            )
        });
        let skips: Vec<String> =
            self.other_rows.skips.iter().map(|(mark, is_title)| self.test(mark, !is_title)).collect();
        let settings = [
            self.format.map(|format| format!("format = \"{format}\"")),
            self.table.header.is_none().then(|| "header = false".to_owned()),
            self.sheet.map(|sheet| format!("sheet = {}", string(sheet))),
            self.sample.is_backslashed.then(|| "quoting = \"backslash\"".to_owned()),
            self.roles.decimal_mark.map(|mark| format!("decimal_mark = \"{mark}\"")),
            self.roles.unmarked.map(|direction| format!("unmarked = \"{direction}\"")),
            (!self.table.kept.is_empty()).then(|| format!("keep = [{}]", listed(keeps))),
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
            // A sample of one day does not show that no file has two.
            (self.answers.split != Some(false), "split = true"),
            (matches!(sending, Sending::Growing | Sending::Window), r#"pattern = "growing""#),
            (sending == Sending::Window, "first_day_may_be_cut = true"),
            (sending == Sending::Increments, r#"pattern = "increments""#),
        ];
        settings.into_iter().filter(|(is_set, _)| *is_set).map(|(_, setting)| setting.to_owned()).collect()
    }
}
