//! How one text of a feed differs from another, in words.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::setting_words::{listed_thing, setting, value};
use super::{ColumnRole, Feed, FeedError, weakening};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FeedChange {
    /// The version whose place it takes.
    pub version: i32,
    pub toml: String,
    pub differences: Vec<String>,
    /// The controls that it weakens.
    pub weakened: Vec<String>,
}

impl FeedChange {
    pub fn of((version, old): (i32, &str), new: &str) -> Result<Self, FeedError> {
        let was = Feed::parse(old)?;
        let is = Feed::parse(new)?;
        let weakened = weakening::between(&was, &is);
        let [before, after] = [old, new].map(|text| text.parse::<Table>().unwrap_or_default());
        let mut differences = of_tables(&before, &after, "");
        if was.column_with(ColumnRole::Currency).is_none() && is.column_with(ColumnRole::Currency).is_some() {
            differences.push(
                "Rows that count already stay without a currency, and are totalled apart, until their files are read \
                 again."
                    .to_owned(),
            );
        }
        if is.is_booked() && !was.is_booked() {
            differences.push(format!(
                "Rows that count keep their dates until their files are read again. A review of that opens with this \
                 change, for up to {} files.",
                crate::limits::REREAD_FILES
            ));
        }
        if differences.is_empty() {
            differences.push("Only comments or layout change.".to_owned());
        }
        Ok(Self { version, toml: new.to_owned(), differences, weakened })
    }
}

fn of_tables(old: &Table, new: &Table, place: &str) -> Vec<String> {
    let empty = Table::new();
    let of_key = |key: &String| match (old.get(key), new.get(key)) {
        (was, is) if was == is => Vec::new(),
        (was, is) if place.is_empty() && key != "labels" && was.or(is).is_some_and(Value::is_table) => {
            let [was, is] = [was, is].map(|value| value.and_then(Value::as_table).unwrap_or(&empty));
            of_tables(was, is, "")
        }
        (was, is) if let Some(noun) = listed_thing(key) => {
            let [was, is] = [was, is].map(|value| value.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
            of_lists(was, is, noun)
        }
        (was, is) => {
            let change = match (was.map(value), is.map(value)) {
                (Some(was), Some(is)) => format!("now {is}, and was {was}"),
                (Some(was), None) => format!("no longer {was}"),
                (None, is) => format!("now {}", is.unwrap_or_default()),
            };
            let mut said = format!("{place}{}: {change}.", setting(key));
            said.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
            vec![said]
        }
    };
    old.keys().chain(new.keys()).unique().flat_map(of_key).collect()
}

/// Columns and ties are known by their names, and a control by all that it says.
fn of_lists(old: &[Value], new: &[Value], noun: &str) -> Vec<String> {
    let name = |item: &Value| item.get("name").and_then(Value::as_str).map_or_else(|| item.to_string(), str::to_owned);
    let shared = |own: &[Value], other: &[Value]| {
        own.iter().map(name).filter(|own| other.iter().any(|item| name(item) == *own)).collect_vec()
    };
    let kept = shared(old, new);
    let mut told = Vec::new();
    for was in old {
        match (was.as_table(), new.iter().find(|is| name(is) == name(was)).and_then(Value::as_table)) {
            (Some(before), Some(after)) => {
                told.extend(of_tables(before, after, &format!("In the {noun} {}, ", name(was))))
            }
            _ => told.push(format!("A {noun} is removed {}.", value(was))),
        }
    }
    told.extend(
        new.iter().filter(|is| !kept.contains(&name(is))).map(|is| format!("A {noun} is added {}.", value(is))),
    );
    told.extend((kept != shared(new, old)).then(|| format!("A {noun} changes its place.")));
    told
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_difference_has_its_sentence() {
        let date = "{ name = 'd', role = 'date' }";
        let amount = "{ name = 'a', role = 'amount' }";
        let feed = |columns: &str, rest: &str| format!("name = 'f'\ncolumns = [{columns}]\n{rest}");
        let both = format!("{date}, {amount}");
        let old = feed(&both, "delivery.lag_days = 1");
        for (new, told) in [
            (old.clone() + " # why", "Only comments or layout change."),
            (feed(&both, ""), "How many days later a file comes: no longer 1."),
            (old.replace("= 1", "= 2"), "How many days later a file comes: now 2, and was 1."),
            (old.replace("'amount'", "'amount', from = 'Net'"), "In the column a, the file's column: now “Net”."),
            (old.replace("}]", "}, { name = 'x' }]"), "A column is added (the name: “x”)."),
            (old.replace(&both, &format!("{amount}, {date}")), "A column changes its place."),
        ] {
            assert_eq!(FeedChange::of((1, &old), &new).unwrap().differences, [told]);
        }
        let priced = FeedChange::of((1, &old), &old.replace("}]", "}, { name = 'c', role = 'currency' }]")).unwrap();
        assert!(priced.differences[1].contains("stay without a currency"));
    }
}
