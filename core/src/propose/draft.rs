//! From a sample's cells to a proposal that has been tried on them.

use super::RowUse;
use crate::read::SampleRow;
use std::collections::BTreeSet;
use std::io;

use chrono::NaiveDate;

use super::answers::{Answers, Offer, Remarks, Use};
use super::roles::Roles;
use super::table::Table;
use super::text::{self, Text};
use super::{Proposal, ProposedColumn, Trial, other_rows, profile, sensitive, settings, sheet, status};
use crate::feed::{FileSettings, MAX_FEED_NAME_BYTES};
use crate::read::{Parts, Sample};
use crate::{Reason, Totals};

const OFFERED_HEADERS: usize = 30;
/// Each takes a reading of the sample.
const TOTALLED_OFFERS: usize = 24;

pub(super) struct Drafter<'a> {
    pub parts: &'a Parts,
    pub settings: &'a FileSettings,
    pub sample: &'a Sample,
    pub today: NaiveDate,
}

impl Drafter<'_> {
    pub fn proposal(&self, answers: &Answers, remarks: Remarks) -> io::Result<Proposal> {
        let (mut proposal, _) = self.tried(answers, remarks)?;
        let questions = proposal.remarks.questions.iter_mut().filter(|question| question.is_about_money);
        for offer in questions.flat_map(|question| &mut question.options).take(TOTALLED_OFFERS) {
            offer.total = self.total_under(answers, offer)?;
        }
        proposal.toml = text::with_remarks(&settings::with_settings(&proposal.toml, answers), &proposal);
        Ok(proposal)
    }

    /// By the reader itself. No way of reading the dates changes it.
    fn total_under(&self, answers: &Answers, offer: &Offer) -> io::Result<Option<Totals>> {
        let mut answers = answers.clone();
        answers.choose(offer);
        let open = self.draft(&answers, Remarks::default(), &BTreeSet::new()).remarks.questions;
        let others = open.iter().filter(|question| !question.is_about_money);
        others.filter_map(|question| question.options.first()).for_each(|first| answers.choose(first));
        Ok(match self.tried(&answers, Remarks::default())?.1 {
            Trial::Read { reading, .. } => reading.total().ok(),
            _ => None,
        })
    }

    /// A type or a key that the sample itself refutes is given up.
    fn tried(&self, answers: &Answers, remarks: Remarks) -> io::Result<(Proposal, Trial)> {
        let mut answers = answers.clone();
        let mut untyped = BTreeSet::new();
        loop {
            let proposal = self.draft(&answers, remarks.clone(), &untyped);
            let trial = Trial::of(&settings::with_settings(&proposal.toml, &answers), self.parts)?;
            let given_up = (untyped.len(), answers.uses.len());
            let lacks_keys = match &trial {
                Trial::Refused(refusal) => {
                    let bad = refusal.problems.iter().filter(|problem| problem.reason == Reason::BadValue);
                    untyped.extend(bad.filter_map(|problem| problem.column.clone()));
                    refusal.reason == Reason::KeyRepeated
                }
                Trial::Read { reading, .. } => reading.first_blank_key.is_some(),
                Trial::Unfinished(_) => false,
            };
            for key in proposal.columns.iter().filter(|column| lacks_keys && column.chosen == Use::Key) {
                answers.uses.entry(key.place).or_insert(Use::Detail);
            }
            if given_up == (untyped.len(), answers.uses.len()) {
                return Ok((proposal, trial));
            }
        }
    }

    /// Its text has no comments yet, and is a feed whatever is still open.
    fn draft(&self, answers: &Answers, mut remarks: Remarks, untyped: &BTreeSet<String>) -> Proposal {
        let Self { parts, sample, today, .. } = *self;
        let filename = parts.filename();
        // A first look shows which rows are not what they seem.
        let mut table = Table::find(sample, answers, Default::default(), Vec::new());
        let mut profiles = profile::of_each_column(&table, today);
        let first_look = Roles::choose(&table, &profiles, answers, filename, &mut Remarks::default());
        let kept = status::choose(&first_look, answers, &mut remarks);
        let second_thoughts = other_rows::second_thoughts(&table, &first_look, answers, &mut remarks);
        if !second_thoughts.is_empty() || !kept.is_empty() {
            table = Table::find(sample, answers, second_thoughts, kept);
            profiles = profile::of_each_column(&table, today);
        }
        let roles = Roles::choose(&table, &profiles, answers, filename, &mut remarks);
        let other_rows = other_rows::explain(&table, &roles, answers, &mut remarks);
        // `keep` must not hide money that no rule explains, so the reader gets to refuse it.
        let is_unexplained = |row: &&&SampleRow| {
            roles.amount_of(row).is_some()
                && other_rows.rules.iter().any(|rule| rule.line == row.line && rule.chosen == RowUse::Data)
        };
        for row in table.others.iter().filter(is_unexplained) {
            table.kept.iter_mut().for_each(|kept| kept.count(row));
        }
        let sheet = sheet::to_name(parts, self.settings, sample, &roles, &mut remarks);
        remarks.personal = sensitive::leaving_out_the_personal(&roles);
        let name = answers.name.clone().unwrap_or_else(|| name_from(filename));
        let (format, table, roles) = (self.settings.format, &table, &roles);
        let text = Text {
            format,
            name: &name,
            filename,
            sample,
            table,
            roles,
            other_rows: &other_rows,
            sheet,
            answers,
            untyped,
        };
        let columns = profiles.iter().zip(&roles.uses).map(|(profile, &chosen)| ProposedColumn {
            place: profile.place,
            label: profile.label(),
            examples: profile.examples(),
            chosen,
        });
        Proposal {
            toml: text.write(),
            columns: columns.collect(),
            date_formats: roles.date_formats(),
            date_format: roles.date_format.clone(),
            is_in_minor_units: roles.is_in_minor_units,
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
        }
    }
}

/// Without the dates and counters that change from file to file.
fn name_from(filename: &str) -> String {
    let stem = text::sql_name(filename.split('.').next().unwrap_or_default(), MAX_FEED_NAME_BYTES);
    let words: Vec<&str> = stem.split('_').filter(|word| word.starts_with(char::is_alphabetic)).collect();
    if words.is_empty() { "new_feed".to_owned() } else { words.join("_") }
}
