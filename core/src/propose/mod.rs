//! Proposes a feed from a sample. It states what it guesses, and asks what it cannot tell:
//! a proposal with an open question reads no file, so a guess never becomes a wrong number unseen.
//!
//! `table` finds the header and the data, `profile` and `dates` say what each column holds, `roles`
//! picks what each is for, `other_rows` explains what is not data, and `text` writes the feed file.

mod answers;
mod dates;
pub mod fixed;
mod mark;
mod other_rows;
mod presets;
mod profile;
mod roles;
mod sheet;
pub mod succession;
mod table;
mod text;
mod trial;

use std::collections::BTreeSet;

pub use answers::{Answer, Answers, Question, Remarks, RowUse, Sending, Use};
use chrono::NaiveDate;
pub use other_rows::RowRule;
pub use presets::Preset;
pub use succession::{Succession, succession};
pub use trial::Trial;

use crate::assure::rhythm::WEEKDAYS;
use crate::feed::{FileSettings, MAX_FEED_NAME_BYTES, Schedule};
use crate::read::{Parts, ReadError};
use crate::value::number::Direction;
use crate::{Reason, read};

const OFFERED_HEADERS: usize = 30;

#[derive(Debug, Default)]
pub struct Proposal {
    pub name: String,
    pub toml: String,
    pub remarks: Remarks,
    /// If one fits, there is nothing to choose.
    pub preset: Option<Preset>,
    pub columns: Vec<ProposedColumn>,
    /// The ways in which the dates can be read, as labels and patterns, where they need a `format`.
    pub date_formats: Vec<(String, String)>,
    pub date_format: Option<String>,
    pub currency: Option<String>,
    pub rules: Vec<RowRule>,
    /// The texts of the column that gives the sign, each with its meaning if that is known.
    pub directions: Vec<(String, Option<Direction>)>,
    /// Some amounts say CR or DR, and others do not.
    pub has_unmarked: bool,
    pub sheets: Vec<String>,
    /// The lines that could be the header, with their cells.
    pub first_rows: Vec<(u64, String)>,
    pub header_line: Option<u64>,
}

#[derive(Debug)]
pub struct ProposedColumn {
    pub place: usize,
    pub label: String,
    pub examples: Vec<String>,
    pub chosen: Use,
}

/// `today` rules out ways of reading dates that would put them far ahead.
pub fn propose(parts: &Parts, answers: &Answers, today: NaiveDate) -> Result<Proposal, ReadError> {
    let mut remarks = Remarks::default();
    let format = parts.text_format(answers.encoding.unwrap_or(encoding_rs::UTF_8))?;
    if let Some(preset) = Preset::ALL.iter().find(|preset| format.is_some() && preset.format() == format) {
        let mut proposal = preset.proposal(answers.name.as_deref());
        if let Some(encoding) = answers.encoding {
            proposal.toml = proposal.toml.replacen(
                "[file]\n",
                &format!("[file]\nencoding = \"{}\"\n", encoding.name().to_lowercase()),
                1,
            );
        }
        return Ok(proposal);
    }
    for &preset in
        Preset::ALL.iter().filter(|preset| !answers.ignores_presets && format.is_none() && preset.format().is_none())
    {
        let proposal = preset.proposal(answers.name.as_deref());
        match Trial::of(&proposal.toml, parts)? {
            Trial::Refused(refusal) if refusal.reason == Reason::BadValue && preset.has_headers() => {
                remarks
                    .guesses
                    .push(format!("It looks like {}, but that preset refuses it. {refusal}", preset.title()));
            }
            Trial::Refused(refusal) if refusal.reason < Reason::ControlMismatch => {}
            Trial::Refused(_) | Trial::Read { .. } if preset.has_headers() => return Ok(proposal),
            _ => {}
        }
    }

    let defaults = FileSettings::default();
    let settings = FileSettings {
        encoding: answers.encoding.unwrap_or(defaults.encoding),
        sheet: answers.sheet.clone(),
        format,
        ..defaults
    };
    let sample = read::sample(parts, &settings)?;
    let mut table = table::Table::find(&sample, answers, BTreeSet::new());
    let mut profiles = profile::of_each_column(&table, today);
    let payees = other_rows::payees(
        &table,
        &roles::Roles::choose(&table, &profiles, answers, parts.filename(), &mut Remarks::default()),
    );
    if !payees.is_empty() {
        table = table::Table::find(&sample, answers, payees);
        profiles = profile::of_each_column(&table, today);
    }
    let roles = roles::Roles::choose(&table, &profiles, answers, parts.filename(), &mut remarks);
    let other_rows = other_rows::explain(&table, &roles, answers, &mut remarks);
    if answers.sending == Some(Sending::Increments) && roles.key_place().is_none() {
        let text =
            "Which column is each row's unique number? Only that tells a repeated row from a real one.".to_owned();
        let unique = profiles.iter().filter(|profile| {
            roles.uses[profile.place] == Use::Detail && profile.distinct().len() == profile.texts.len()
        });
        let options = unique.map(|profile| (profile.named(), Answer::Uses(vec![(profile.place, Use::Key)]))).collect();
        remarks.questions.push(Question { text, edit: "Give that column role = \"key\".".to_owned(), options });
    }
    if roles.column(Use::Balance).is_some()
        && answers.schedule.is_none_or(|schedule| schedule == Schedule::Daily)
        && answers.max_gap_days.is_none()
    {
        remarks
            .guesses
            .push(format!("A statement is owed every day. If the bank skips weekends, set {WEEKDAYS} under [expect]."));
    }
    let sheet = sheet::to_name(parts, &settings, &sample, &roles, &mut remarks);
    let name = answers.name.clone().unwrap_or_else(|| name_from(parts.filename()));
    let draft = text::Draft {
        format,
        name: &name,
        filename: parts.filename(),
        sample: &sample,
        table: &table,
        roles: &roles,
        other_rows: &other_rows,
        sheet,
        answers,
    };
    let columns = profiles.iter().zip(&roles.uses).map(|(profile, &chosen)| ProposedColumn {
        place: profile.place,
        label: profile.label(),
        examples: profile.examples(),
        chosen,
    });
    Ok(Proposal {
        toml: draft.write(&remarks),
        columns: columns.collect(),
        date_formats: roles.date_formats(),
        date_format: roles.date_format.clone(),
        currency: roles.constant_currency.clone(),
        preset: None,
        rules: other_rows.rules,
        directions: roles.directions.clone(),
        has_unmarked: roles.has_unmarked,
        sheets: sample.sheets.clone(),
        first_rows: sample.rows.iter().take(OFFERED_HEADERS).map(|row| (row.line, row.shown())).collect(),
        header_line: table.header.map(|header| header.line),
        name,
        remarks,
    })
}

/// Without the dates and counters that change from file to file.
fn name_from(filename: &str) -> String {
    let stem = text::sql_name(filename.split('.').next().unwrap_or_default(), MAX_FEED_NAME_BYTES);
    let words: Vec<&str> = stem.split('_').filter(|word| word.starts_with(char::is_alphabetic)).collect();
    if words.is_empty() { "new_feed".to_owned() } else { words.join("_") }
}

impl Preset {
    pub fn proposal(self, name: Option<&str>) -> Proposal {
        let (title, toml) = self.title_and_toml();
        let own_name = self.as_str().replace('-', "_");
        let name = name.unwrap_or(&own_name);
        Proposal {
            name: name.to_owned(),
            toml: toml.replacen(&format!("name = \"{own_name}\""), &format!("name = {}", text::string(name)), 1),
            remarks: Remarks { guesses: vec![format!("This is the preset for: {title}.")], ..Remarks::default() },
            preset: Some(self),
            ..Proposal::default()
        }
    }
}
