//! A feed's settings and their values, for someone who has never seen a feed file.

use itertools::Itertools;
use toml::Value;

use crate::listed;

const SETTINGS: [(&str, &str); 71] = [
    ("allow_empty", "accepting files without rows"),
    ("approvers", "who may approve"),
    ("blank_keys", "what happens to rows without a key"),
    ("by", "the time by which a file is due"),
    ("check", "what is checked"),
    ("covers", "which days a file covers"),
    ("credit", "the credit column"),
    ("currency_from", "where the currency stands"),
    ("days", "the weekdays on which a file is owed"),
    ("debit", "the debit column"),
    ("debit_signed", "debits having their own sign"),
    ("decimal_mark", "the decimal mark"),
    ("delimiter", "the mark between cells"),
    ("detect_totals", "looking out for rows of totals"),
    ("each", "what one payout is"),
    ("encoding", "the character set"),
    ("extract", "the part of the cell that is read"),
    ("fees", "the standing fees"),
    ("fingerprint", "being part of the fingerprint"),
    ("first_day_may_be_cut", "allowing a file to start within a day"),
    ("format", "the format"),
    ("from", "the file's column"),
    ("from_filename", "the part of the file's name that is read"),
    ("from_row", "the row that it is read from"),
    ("group", "the group that it is added up with"),
    ("header", "having a header line"),
    ("hold_changes", "a second person for changes to the feed"),
    ("hold_manual_uploads", "a second person for uploads by hand"),
    ("hold_unusual_volume", "a second person for unusual volumes"),
    ("holidays", "the holidays"),
    ("implied_decimals", "the number of digits that are decimals"),
    ("keep", "the rows that are read"),
    ("is", "its value"),
    ("key_window_days", "how many days a key is remembered"),
    ("labels", "the names of vendors and accounts"),
    ("lag_days", "how many days later a file comes"),
    ("less", "what is subtracted"),
    ("max_gap_days", "the most days between two files"),
    ("name", "the name"),
    ("negate", "the bank showing it with the other sign"),
    ("not_cards", "the columns that only look like card numbers"),
    ("null", "the texts that mean empty"),
    ("open_days", "how many days back a file may add rows"),
    ("optional", "being optional"),
    ("pattern", "how files follow each other"),
    ("payouts", "the rows that are payouts"),
    ("quoting", "the use of quotation marks"),
    ("reference", "the bank's column that names the payout"),
    ("repeated_keys", "what happens when a key repeats"),
    ("replay_min_rows", "how many equal rows suggest an old file"),
    ("restricted", "being seen only by those who are given it"),
    ("role", "the meaning"),
    ("row", "the row"),
    ("rows", "the bank's rows that may be payouts"),
    ("schedule", "how often a file is owed"),
    ("sheet", "the sheet"),
    ("sign", "what makes an amount negative"),
    ("skip", "the rows that are left out"),
    ("slot", "what one file stands for"),
    ("split", "allowing several days or vendors in a file"),
    ("starts_with", "how its value begins"),
    ("timezone", "the time zone"),
    ("title", "the name on pages"),
    ("to", "the bank's feed"),
    ("trust", "the doubts that are passed over"),
    ("two_approvers_above", "the amount above which two people approve"),
    ("type", "the type"),
    ("unmarked", "what an amount without CR or DR is"),
    ("value", "the fixed value"),
    ("vendors", "the vendors that are expected"),
    ("within_days", "how many days a payout may take"),
];

pub(super) fn setting(key: &str) -> String {
    SETTINGS
        .iter()
        .find(|(known, _)| *known == key)
        .map_or_else(|| key.replace('_', " "), |(_, words)| (*words).to_owned())
}

/// The things of which a feed has a list.
pub(super) fn listed_thing(key: &str) -> Option<&'static str> {
    [("columns", "column"), ("controls", "check"), ("ties", "bank match")]
        .into_iter()
        .find(|(known, _)| *known == key)
        .map(|(_, noun)| noun)
}

pub(super) fn value(of: &Value) -> String {
    match of {
        Value::Boolean(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        Value::String(text) => format!("“{text}”"),
        Value::Array(all) if all.is_empty() => "none".to_owned(),
        Value::Array(all) => listed(all.iter().map(value)),
        Value::Table(all) => {
            format!("({})", all.iter().map(|(key, own)| format!("{}: {}", setting(key), value(own))).join("; "))
        }
        other => other.to_string(),
    }
}
