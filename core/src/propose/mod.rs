//! Proposes a feed from a sample. Each choice that decides a total is proven by the sample's arithmetic, named beyond
//! doubt, or asked. A proposal with an open question reads no file.
//!
//! `table` finds the header and the data, `profile` and `dates` say what each column holds, `status` which rows count,
//! `roles` what each column is for, `other_rows` explains what is not data, and `text` writes the feed file.

mod answers;
mod dates;
mod draft;
pub mod fixed;
mod mark;
pub mod mend;
mod other_rows;
mod presets;
mod profile;
mod roles;
mod sensitive;
mod settings;
mod sheet;
mod status;
pub mod succession;
mod table;
mod text;
mod trial;
mod vocabulary;

pub use answers::{
    Answers, Field, Offer, Question, Remarks, RowUse, Sending, Unit, Use, column_field, row_field, sign_field,
};
use chrono::NaiveDate;
pub use other_rows::RowRule;
pub use presets::Preset;
pub use succession::{Succession, succession};
pub use trial::Trial;
pub(crate) use vocabulary::words;

use crate::feed::FileSettings;
use crate::read::{Parts, ReadError};
use crate::value::number::Direction;
use crate::{Reason, read};
use itertools::Itertools;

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
    pub is_in_minor_units: bool,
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
    let encoding = answers.encoding.map_or_else(|| parts.likely_encoding(), Ok)?;
    let mut remarks = Remarks::default();
    if answers.encoding.is_none() && encoding != encoding_rs::UTF_8 {
        remarks
            .guesses
            .push(format!("It is not UTF-8, and looks like {}. Check that names read well.", encoding.name()));
    }
    let format = parts.text_format(encoding)?;
    let cards = read::card_columns(&FileSettings { encoding, format, ..FileSettings::default() }, parts)?;
    let not_cards: Vec<_> = cards.into_iter().map(|column| column.cell).unique().collect();
    if !not_cards.is_empty() && !answers.has_no_cards {
        return Ok(sensitive::about_cards(&not_cards));
    }
    let answers = &Answers { encoding: Some(encoding), not_cards, ..answers.clone() };
    let of_preset = |preset: Preset, remarks: &Remarks| {
        let mut proposal = preset.proposal(answers);
        proposal.remarks.guesses.extend(remarks.guesses.clone());
        proposal
    };
    if let Some(&preset) = Preset::ALL.iter().find(|preset| format.is_some() && preset.format() == format) {
        return Ok(of_preset(preset, &remarks));
    }
    let tables = Preset::ALL.iter().filter(|preset| preset.format().is_none() && preset.has_headers());
    for &preset in tables.filter(|_| !answers.ignores_presets && format.is_none()) {
        let proposal = of_preset(preset, &remarks);
        match Trial::of(&proposal.toml, parts)? {
            Trial::Refused(refusal) if refusal.reason == Reason::BadValue => {
                remarks
                    .guesses
                    .push(format!("It looks like {}, but that preset refuses it. {refusal}", preset.title()));
            }
            Trial::Refused(refusal) if refusal.reason < Reason::ControlMismatch => {}
            Trial::Refused(_) | Trial::Read { .. } => return Ok(proposal),
            Trial::Unfinished(_) => {}
        }
    }
    let settings = FileSettings { encoding, sheet: answers.sheet.clone(), format, ..FileSettings::default() };
    let sample = read::sample(parts, &settings)?;
    Ok(draft::Drafter { parts, settings: &settings, sample: &sample, today }.proposal(answers, remarks)?)
}
