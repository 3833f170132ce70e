//! `loadgate feed init`.

use std::io::{IsTerminal, stderr, stdin};
use std::path::PathBuf;

use anyhow::{Context, Result};
use chrono::Utc;
use encoding_rs::Encoding;
use loadgate_core::feed::header_key;
use loadgate_core::propose::{Answers, Field, Offer, Preset, Proposal, Question, Trial, Use, propose, succession};
use loadgate_core::read::Parts;
use loadgate_core::{Feed, counted, listed};
use serde_json::json;

use crate::cli::client::one_of;
use crate::cli::intake::offline::{file_name, load_json, problem_lines, skipped_lines};
use crate::cli::output::{Exit, Output, tell};

#[derive(clap::Args)]
pub struct Init {
    /// A sample of the files that will arrive
    #[arg(required_unless_present = "preset")]
    file: Option<PathBuf>,
    /// The file that came next, from which it works out how this vendor sends files
    #[arg(conflicts_with = "preset")]
    next: Option<PathBuf>,
    /// Start from a known format: adyen, stripe, paypal-trr, paypal-stl, paypal-activity, amazon-v2, checkout, snowflake,
    /// camt053, mt940, bai2 or ofx
    #[arg(long, value_parser = one_of::<Preset>,
        conflicts_with_all = ["no_preset", "amount", "date", "date_format", "encoding", "sheet", "header_line"])]
    preset: Option<Preset>,
    /// Go by the sample's columns even if it is of a known format
    #[arg(long)]
    no_preset: bool,
    /// The feed's name [default: from the file's name]
    #[arg(long)]
    name: Option<String>,
    /// The header, or the position from 1, of the figure that reporting adds up; for two columns, "IN less OUT"
    #[arg(long, value_name = "COLUMN")]
    amount: Option<String>,
    /// Likewise, of the business date
    #[arg(long, value_name = "COLUMN")]
    date: Option<String>,
    /// How that date is written, such as %d/%m/%Y
    #[arg(long, value_name = "PATTERN")]
    date_format: Option<String>,
    /// The sample's encoding, such as windows-1252 [default: as it looks]
    #[arg(long, value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The worksheet to read
    #[arg(long)]
    sheet: Option<String>,
    /// The line that holds the headers, or 0 if none does
    #[arg(long, value_name = "LINE")]
    header_line: Option<u64>,
    /// Answer a question, as the proposal's comments spell it; it may repeat
    #[arg(long, value_name = "NAME=VALUE", value_parser = field)]
    answer: Vec<Field>,
}

pub(super) fn field(text: &str) -> Result<Field, &'static str> {
    let (name, value) = text.rsplit_once('=').ok_or("it needs an = between its two parts")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Init {
    pub fn run(self, output: Output) -> Result<Exit> {
        let parts = self.file.as_ref().map(|file| anyhow::Ok(Parts::open(file, &file_name(file)?)?)).transpose()?;
        let proposal = match (self.preset, &parts) {
            (Some(preset), _) => preset.proposal(&self.answers()?),
            (None, parts) => self.interview(parts.as_ref().context("give a file or --preset")?, output)?,
        };
        let questions = &proposal.remarks.questions;
        let trial =
            parts.filter(|_| questions.is_empty()).map(|parts| Trial::of(&proposal.toml, &parts)).transpose()?;
        let asked = questions.iter().map(|question| {
            json!({"question": question.text,
                "options": question.options.iter().map(|offer| &offer.label).collect::<Vec<_>>(),
                "totals": question.options.iter().map(|offer| &offer.total).collect::<Vec<_>>(),
                "answers": question.options.iter().map(|offer| offer.fields.iter().map(|(name, value)| format!("{name}={value}")).collect()).collect::<Vec<Vec<_>>>(), "edit": question.edit})
        });
        let rules = proposal.rules.iter().map(|rule| format!("Line {}: {}", rule.line, rule.words));
        let guesses: Vec<String> = proposal.remarks.guesses.iter().cloned().chain(rules).collect();
        let mut document = json!({"toml": proposal.toml, "guesses": guesses, "warnings": proposal.remarks.warnings,
            "questions": asked.collect::<Vec<_>>()});
        match &trial {
            Some(Trial::Read { reading, .. }) => document["loads"] = reading.slots.iter().map(load_json).collect(),
            Some(Trial::Refused(refusal)) => document["problems"] = json!(refusal.problems),
            Some(Trial::Unfinished(_)) | None => {}
        }
        output.show(&document, [proposal.toml.trim_end().to_owned()])?;
        proposal.remarks.warnings.iter().for_each(|warning| tell(&format!("Warning: {warning}")));
        for question in questions {
            tell(&format!("Open question: {} {}", question.text, question.edit));
            question
                .options
                .iter()
                .for_each(|offer| tell(&format!("  {}  ({})", offer.with_total(), offer.as_options())));
        }
        let sample = if self.next.is_some() { "first sample" } else { "sample" };
        trial.iter().flat_map(|trial| describe(trial, sample)).for_each(|line| tell(&line));
        Ok(Exit::Well)
    }

    fn answers(&self) -> Result<Answers> {
        let mut answers = Answers {
            name: self.name.clone(),
            encoding: self.encoding,
            sheet: self.sheet.clone(),
            header_line: self.header_line,
            ignores_presets: self.no_preset
                || self.amount.is_some()
                || self.date.is_some()
                || self.header_line.is_some(),
            date_format: self.date_format.clone(),
            ..Answers::default()
        };
        for (name, value) in &self.answer {
            answers.set(name, value).map_err(anyhow::Error::msg)?;
        }
        answers.ignores_presets |= !answers.uses.is_empty();
        Ok(answers)
    }

    fn interview(&self, parts: &Parts, output: Output) -> Result<Proposal> {
        let mut answers = self.answers()?;
        let way_out = "could not read the sample (--encoding and --sheet stand for the settings of those names)";
        let mut proposal = propose(parts, &answers, Utc::now().date_naive()).context(way_out)?;
        let place_of = |wanted: &str| {
            let is_it = |label: &str| {
                [wanted, wanted.trim().trim_matches('"')].iter().any(|wanted| header_key(label) == header_key(wanted))
            };
            let found = proposal
                .columns
                .iter()
                .find(|column| is_it(&column.label) || wanted.trim().parse() == Ok(column.place + 1));
            let all = || listed(proposal.columns.iter().map(|column| &column.label));
            found
                .map(|column| column.place)
                .with_context(|| format!("the sample has no column {wanted}. It has {}", all()))
        };
        let named = match self.amount.as_deref() {
            Some(both)
                if place_of(both).is_err()
                    && let Some((credit, debit)) = both.split_once(" less ") =>
            {
                vec![(credit, Use::Credit), (debit, Use::Debit)]
            }
            amount => Vec::from_iter(amount.map(|amount| (amount, Use::Amount))),
        };
        for (wanted, chosen) in named.into_iter().chain(self.date.as_deref().map(|date| (date, Use::Date))) {
            answers.uses.insert(place_of(wanted)?, chosen);
        }
        if self.amount.is_some() || self.date.is_some() {
            proposal = propose(parts, &answers, Utc::now().date_naive())?;
        }
        let has_person = !output.json && stdin().is_terminal() && stderr().is_terminal();
        while let Some(question) =
            proposal.remarks.questions.iter().find(|question| has_person && !question.options.is_empty())
        {
            let Some(answer) = ask(question)? else { break };
            answers.choose(answer);
            proposal = propose(parts, &answers, Utc::now().date_naive())?;
        }
        let Some(next) = &self.next else { return Ok(proposal) };
        let Some(feed) = Feed::parse(&proposal.toml).ok().filter(|_| proposal.remarks.questions.is_empty()) else {
            proposal
                .remarks
                .warnings
                .push("The two files can be compared only once the questions are answered.".to_owned());
            return Ok(proposal);
        };
        let found = succession(&feed, [parts, &Parts::open(next, &file_name(next)?)?])
            .context("could not read both files under one feed")?;
        found.answer(&mut answers);
        let mut proposal = propose(parts, &answers, Utc::now().date_naive())?;
        proposal.toml.insert_str(0, &format!("# {}\n", found.words));
        if found.sending.is_some() { &mut proposal.remarks.guesses } else { &mut proposal.remarks.warnings }
            .push(found.words);
        Ok(proposal)
    }
}

/// `None` if the person leaves it open.
fn ask(question: &Question) -> Result<Option<&Offer>> {
    tell(&question.text);
    question.options.iter().zip(1..).for_each(|(offer, number)| tell(&format!("  {number}. {}", offer.with_total())));
    loop {
        eprint!("Type its number, or nothing to leave it open: ");
        let typed = stdin().lines().next().transpose()?.unwrap_or_default();
        let chosen = typed.trim().parse::<usize>().ok().and_then(|number| question.options.get(number.checked_sub(1)?));
        if chosen.is_some() || typed.trim().is_empty() {
            return Ok(chosen);
        }
    }
}

fn describe(trial: &Trial, sample: &str) -> Vec<String> {
    match trial {
        Trial::Unfinished(error) => vec![error.to_string()],
        Trial::Refused(refusal) => {
            let heading = format!("As it stands, this feed would quarantine the {sample} ({}):", refusal.reason);
            [heading]
                .into_iter()
                .chain(problem_lines(&refusal.problems[..refusal.problems.len().min(5)], refusal.problem_count))
                .collect()
        }
        Trial::Read { reading, .. } => {
            let rows = counted(reading.slots.iter().map(|slot| slot.tally.row_count()).sum::<u64>(), "row");
            let total = reading.total().map_or_else(|error| error.to_string(), |total| total.to_string());
            let summary = format!(
                "The {sample} reads as {rows} in {}, total {total}. Check that against the file.",
                counted(reading.slots.len(), "load")
            );
            let doubts = reading
                .shape
                .doubts
                .iter()
                .map(|doubt| format!("It would wait for a review. {} {}", doubt.message, doubt.otherwise));
            [summary]
                .into_iter()
                .chain(skipped_lines(reading.shape.skipped_rows, &reading.shape.skipped))
                .chain(doubts)
                .collect()
        }
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("not a WHATWG label")
}
