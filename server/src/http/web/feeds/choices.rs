//! The form of a feed's draft: what it offers, and the answers that it gives back.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use loadgate_app::components::{Choice, Patterns, Way};
use loadgate_app::pages::feeds::draft::{DraftColumn, DraftRule, Setting};
use loadgate_core::propose::{
    Answers, Proposal, ProposedColumn, RowRule, RowUse, Sending, Use, column_field, row_field, sign_field,
};
use loadgate_core::quoted;

use serde::Deserialize;

/// The sheet and header that the choices of columns and rows were made for.
pub(super) const TABLE_FIELD: &str = "table";

/// Before a column's field: what was proposed for it. That is no answer, so that it can follow the other choices.
pub(super) const PROPOSED: &str = "proposed_";

pub(super) const ENCODINGS: [(&str, &str); 5] = [
    ("", "As it looks"),
    ("windows-1252", "Western European (older Excel)"),
    ("windows-1250", "Central European"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("utf-16le", "UTF-16"),
];

/// The draft's form, which has a field for each column.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Typed(pub(crate) BTreeMap<String, String>);

impl Typed {
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn table(&self) -> String {
        ["sheet", "header_line"].map(|name| self.get(name).unwrap_or_default()).join("/")
    }

    /// Leaves what a person has chosen, for this sheet and header.
    pub fn keep_choices(&mut self) {
        let is_current = self.get(TABLE_FIELD).is_none_or(|table| table == self.table());
        let all = self.0.clone();
        self.0.retain(|name, value| {
            let is_of_the_table =
                ["column_", "line_", "sign_", "status_"].iter().any(|prefix| name.starts_with(prefix));
            let is_chosen = !name.starts_with(PROPOSED) && all.get(&format!("{PROPOSED}{name}")) != Some(value);
            !value.is_empty() && is_chosen && (is_current || !is_of_the_table)
        });
    }

    pub(crate) fn answers(&self) -> Answers {
        let mut answers = Answers {
            name: self.get("name"),
            title: self.get("title"),
            two_approvers_above: self.get("two_approvers_above"),
            hold_manual_uploads: self.get("hold").as_deref() == Some("uploads"),
            hold_changes: self.get("hold").is_some(),
            encoding: self.get("encoding").and_then(|label| Encoding::for_label_no_replacement(label.as_bytes())),
            sheet: self.get("sheet"),
            ignores_presets: self.get("by_columns").is_some(),
            max_gap_days: self
                .get("schedule")
                .filter(|schedule| schedule == IRREGULAR)
                .map(|_| self.get("max_gap_days").and_then(|days| days.parse().ok()).unwrap_or(USUAL_GAP_DAYS)),
            header_line: self.get("header_line").and_then(|line| line.parse().ok()),
            skip: self
                .get("skip_column")
                .and_then(|place| Some((place.parse().ok()?, self.get("skip_text").unwrap_or_default()))),
            ..Answers::default()
        };
        // The form has fields besides answers.
        self.0
            .iter()
            .filter(|(_, value)| !value.trim().is_empty())
            .for_each(|(name, value)| drop(answers.set(name, value.trim())));
        answers
    }
}

pub(super) fn rule(rule: &RowRule) -> DraftRule {
    // What is proposed is no answer, so that it can follow the other choices.
    let value = |meaning: RowUse| if meaning == rule.proposed { "" } else { meaning.as_str() };
    let choices =
        [(RowUse::Data, "A transaction"), (RowUse::Skip, "Not data: skip it"), (RowUse::Check, "A total to check")];
    DraftRule {
        field: row_field(rule.line),
        line: rule.line,
        cells: rule.cells.clone(),
        words: rule.words.clone(),
        chosen: value(rule.chosen).to_owned(),
        choices: choices.map(|(meaning, label)| Choice::new(value(meaning), label)).into(),
    }
}

pub(super) fn column(column: &ProposedColumn) -> DraftColumn {
    DraftColumn {
        field: column_field(column.place),
        label: column.label.clone(),
        examples: column.examples.join(" · "),
        chosen: column.chosen.to_string(),
    }
}

pub(super) fn use_words(chosen: Use) -> &'static str {
    match chosen {
        Use::Detail => "A detail to keep",
        Use::Date => "The day that the row is for",
        Use::Amount => "The amount that counts",
        Use::Debit => "Money out (debit)",
        Use::Credit => "Money in (credit)",
        Use::Sign => "Says debit or credit",
        Use::Currency => "The amount's currency",
        Use::Vendor => "The vendor or account",
        Use::Batch => "The batch or payout",
        Use::Key => "The row's unique number (key)",
        Use::Balance => "The balance after the row",
        Use::Unstable => "A detail that may differ in a resend",
        Use::Ignore => "Leave it out",
    }
}

pub(crate) fn settings(proposal: &Proposal, typed: &Typed) -> Vec<Setting> {
    let text = |name: &str, label: &str| Setting {
        name: name.to_owned(),
        label: label.to_owned(),
        value: typed.get(name).unwrap_or_default(),
        choices: None,
    };
    let choice = |name: &str, label: &str, choices: &[(&str, &str)]| Setting {
        choices: Some(choices.iter().map(|(value, label)| Choice::new(value, label)).collect()),
        ..text(name, label)
    };
    let sheets: Vec<_> = [("", "The fullest")]
        .into_iter()
        .chain(proposal.sheets.iter().map(|name| (name.as_str(), name.as_str())))
        .collect();
    let found = proposal.header_line.map_or("As found: none".to_owned(), |line| format!("As found: line {line}"));
    let lines: Vec<_> =
        proposal.first_rows.iter().map(|(line, cells)| (line.to_string(), format!("Line {line}: {cells}"))).collect();
    let lines: Vec<_> = [("", found.as_str()), ("0", "There is none")]
        .into_iter()
        .chain(lines.iter().map(|(line, label)| (line.as_str(), label.as_str())))
        .collect();
    let of_the_file = [
        Some(choice("encoding", "Encoding", &ENCODINGS)),
        (sheets.len() > 2 || typed.get("sheet").is_some()).then(|| choice("sheet", "Worksheet", &sheets)),
        (lines.len() > 2).then(|| choice("header_line", "The row of headers", &lines)),
    ]
    .into_iter()
    .flatten();
    if proposal.columns.is_empty() {
        return of_the_file.collect();
    }
    let in_or_out = |unset| [("", unset), ("credit", "Money in"), ("debit", "Money out")];
    let directions = proposal.directions.iter().map(|(text, direction)| Setting {
        value: direction.map(|direction| direction.to_string()).unwrap_or_default(),
        ..choice(&sign_field(text), &format!("A row marked {} is", quoted(text)), &in_or_out("Choose"))
    });
    let formats = proposal.date_formats.iter().map(|(label, pattern)| (pattern.as_str(), label.as_str()));
    let formats: Vec<_> = [("", "Choose")].into_iter().chain(formats).collect();
    let date_format = Setting {
        value: proposal.date_format.clone().unwrap_or_default(),
        ..choice("date_format", "How dates are written", &formats)
    };
    let places: Vec<_> =
        proposal.columns.iter().map(|column| (column.place.to_string(), column.label.as_str())).collect();
    let places: Vec<_> = [("", "Keep all rows")]
        .into_iter()
        .chain(places.iter().map(|(place, label)| (place.as_str(), *label)))
        .collect();
    let has_currencies = proposal.columns.iter().any(|column| column.chosen == Use::Currency);
    let settings = [
        proposal
            .has_unmarked
            .then(|| choice("unmarked", "An amount without CR or DR is", &in_or_out("As the sample suggests"))),
        (formats.len() > 1).then_some(date_format),
        Some(choice(
            "decimal_mark",
            "How numbers are written",
            &[("", "As the file shows"), (".", "1,234.50"), (",", "1.234,50")],
        )),
        Some(choice(
            "unit",
            "Amounts are in",
            &[
                ("", if proposal.is_in_minor_units { "The smallest unit, as it says" } else { "As the file shows" }),
                ("whole", "Whole units, such as dollars"),
                ("minor", "The smallest unit, such as cents"),
            ],
        )),
        (!has_currencies).then(|| Setting {
            value: proposal.currency.clone().unwrap_or_default(),
            ..text("currency", "Currency, such as USD")
        }),
        Some(choice(
            "split",
            "One file holds",
            &[("", "Any number of days, batches or vendors"), ("false", "Only one vendor's one day or batch")],
        )),
        Some(choice("skip_column", "Leave out the rows where this column…", &places)),
        Some(text("skip_text", "…says")),
    ];
    directions.chain(settings.into_iter().flatten()).chain(of_the_file).collect()
}

const IRREGULAR: &str = "irregular";
const USUAL_GAP_DAYS: i64 = 16;

/// A preset knows how its files overlap, but not how often they come.
pub(super) fn patterns(proposal: &Proposal, typed: &Typed) -> Patterns {
    // Three files, one below the other, each from its first day to its last. The last number is where its news begins.
    let ways = [
        (
            Sending::Final,
            "One final file for each day or batch",
            "A second file for the same day is a correction.",
            [[0, 3, 0], [3, 6, 3], [6, 9, 6]],
        ),
        (
            Sending::Growing,
            "Everything so far",
            "The month to date, the last seven days, or snapshots through the day.",
            [[0, 3, 0], [0, 6, 3], [0, 9, 6]],
        ),
        (
            Sending::Window,
            "The last so many hours",
            "Likewise, but a file starts in the middle of its first day.",
            [[0, 5, 0], [2, 7, 5], [4, 9, 7]],
        ),
        (
            Sending::Increments,
            "Some new rows each time",
            "Files may overlap. Every row needs its unique number.",
            [[0, 4, 0], [3, 7, 4], [6, 9, 7]],
        ),
        (
            Sending::LateRows,
            "Each day's file, with a few late rows",
            "There is no unique number. Each file counts as a batch, known by its name.",
            [[0, 3, 0], [2, 6, 2], [5, 9, 5]],
        ),
    ];
    let schedules = [
        ("", "Daily, or more often"),
        ("weekly", "Weekly"),
        ("monthly", "Monthly"),
        (IRREGULAR, "On no fixed day"),
        ("none", "No file is owed"),
    ];
    Patterns {
        ways: ways
            .into_iter()
            .filter(|_| proposal.preset.is_none())
            .map(|(way, label, example, files)| Way { value: way.as_str(), label, example, files })
            .collect(),
        skips_weekends: typed.get("skips_weekends").unwrap_or_else(|| proposal.toml.contains("\ndays = ").to_string()),
        chosen: typed.get("sending").unwrap_or_else(|| Sending::Final.to_string()),
        schedules: schedules.map(|(value, label)| Choice::new(value, label)).into(),
        schedule: typed.get("schedule").unwrap_or_default(),
        max_gap_days: typed.get("max_gap_days").unwrap_or_else(|| USUAL_GAP_DAYS.to_string()),
    }
}

pub(super) fn review_settings(typed: &Typed) -> Vec<Setting> {
    let setting = |name: &str, label: &str, choices: Option<Vec<Choice>>| Setting {
        name: name.to_owned(),
        label: label.to_owned(),
        value: typed.get(name).unwrap_or_default(),
        choices,
    };
    let held = [
        ("", "Corrections"),
        ("changes", "Also changes to this feed"),
        ("uploads", "Also changes, and uploads by hand"),
    ];
    vec![
        setting("title", "Its name on pages, such as Stripe (optional)", None),
        setting("hold", "A second person approves", Some(held.map(|(value, label)| Choice::new(value, label)).into())),
        setting(
            "two_approvers_above",
            "Two approvers above, such as 10,000.00 (then changes to this feed wait too)",
            None,
        ),
    ]
}
