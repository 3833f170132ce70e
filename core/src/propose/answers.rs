//! What a person has said about a sample, and what is said to them.

use std::collections::BTreeMap;

use encoding_rs::Encoding;

use crate::codes::code;
use crate::feed::Schedule;
use crate::value::number::{DecimalMark, Direction};

/// What a person has said. Whatever is unset is guessed or asked.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub name: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub sheet: Option<String>,
    pub ignores_presets: bool,
    /// By the column's place, counted from 0.
    pub uses: BTreeMap<usize, Use>,
    pub date_format: Option<String>,
    pub decimal_mark: Option<DecimalMark>,
    /// For a file that has no column of currencies.
    pub currency: Option<String>,
    pub is_in_hundredths: bool,
    pub split: Option<bool>,
    /// The place of a cell, and the text that marks a row to leave out.
    pub skip: Option<(usize, String)>,
    /// 0 for a file without a header.
    pub header_line: Option<u64>,
    /// What a row that is unlike the data is, by its line.
    pub rows: BTreeMap<u64, RowUse>,
    /// What each text means in the column that gives the sign.
    pub directions: BTreeMap<String, Direction>,
    /// What an amount without CR or DR is.
    pub unmarked: Option<Direction>,
    pub sending: Option<Sending>,
    pub schedule: Option<Schedule>,
    /// In place of `schedule`.
    pub max_gap_days: Option<i64>,
    pub two_approvers_above: Option<String>,
    pub hold_manual_uploads: bool,
    pub hold_changes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Uses(Vec<(usize, Use)>),
    DateFormat(String),
    DecimalMark(DecimalMark),
    Direction(String, Direction),
    Unmarked(Direction),
}

impl Answers {
    /// The `[review]` table. A control that its own feed's author could lift would be none.
    pub fn review_settings(&self) -> String {
        let threshold = self
            .two_approvers_above
            .as_deref()
            .map(|amount| format!("two_approvers_above = {}\n", toml::Value::from(amount.trim())));
        let settings =
            threshold.unwrap_or_default() + if self.hold_manual_uploads { "hold_manual_uploads = true\n" } else { "" };
        if settings.is_empty() && !self.hold_changes {
            settings
        } else {
            format!("\n[review]\n{settings}hold_changes = true\n")
        }
    }

    pub fn take(&mut self, answer: Answer) {
        match answer {
            Answer::Direction(text, direction) => drop(self.directions.insert(text, direction)),
            Answer::Unmarked(direction) => self.unmarked = Some(direction),
            Answer::Uses(uses) => self.uses.extend(uses),
            Answer::DateFormat(pattern) => self.date_format = Some(pattern),
            Answer::DecimalMark(mark) => self.decimal_mark = Some(mark),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    /// How to answer it in the feed file.
    pub edit: String,
    /// With their labels.
    pub options: Vec<(String, Answer)>,
}

/// What is said beside the feed.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// What looks wrong with the sample, or may go wrong with the next file.
    pub warnings: Vec<String>,
    pub guesses: Vec<String>,
    pub questions: Vec<Question>,
}

code!(Use, "snake_case" {
    Detail,
    Date,
    Amount,
    Debit,
    Credit,
    /// Says for each row whether its amount is a debit or a credit.
    Sign,
    Currency,
    Vendor,
    Batch,
    Key,
    /// The balance after its row.
    Balance,
    /// Stored, but not fingerprinted.
    Unstable,
    Ignore,
});

code!(RowUse, "snake_case" { Data, Skip, Check });

code!(
/// How a vendor sends its files.
Sending, "snake_case" {
    Final,
    Growing,
    /// Growing, in a window that starts in the middle of a day.
    Window,
    Increments,
    /// A file a day without a key, and in it a few rows of earlier days.
    LateRows,
});
