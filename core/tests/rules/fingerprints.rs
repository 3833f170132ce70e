//! Seeded properties: how a file is written never changes its fingerprint; what it says always does.

use loadgate_fixtures::files::{HEADER, KEYLESS, with_file};
use loadgate_fixtures::offline::fingerprint;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    cents: i64,
    currency: &'static str,
    description: String,
}

#[derive(Clone, Debug)]
struct Style {
    column_order: Vec<usize>,
    delimiter: char,
    quotes_all: bool,
    line_break: &'static str,
    /// For thousands and for decimals.
    marks: (&'static str, &'static str),
    /// Before and after a negative number.
    minus: (&'static str, &'static str),
    date: &'static str,
}

fn line() -> impl Strategy<Value = Line> {
    let description = r#"([a-cé|\\,;"]([a-c|\\,;" \t\n]{0,6}[a-c|\\"])?)?"#;
    (-99_999_999_999..99_999_999_999_i64, prop::sample::select(&["USD", "EUR"][..]), description)
        .prop_map(|(cents, currency, description)| Line { cents, currency, description })
}

fn style() -> impl Strategy<Value = Style> {
    use prop::sample::select;
    let marks = &[("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u{202f}", ","), ("'", ".")][..];
    let minus = &[("-", ""), ("−", ""), ("(", ")"), ("", "-")][..];
    let dates = &["2026-05-30", "30.05.2026", "5/30/2026", "30 May 2026", "2026-05-30T23:30:00-08:00"][..];
    let order = Just(vec![0, 1, 2, 3, 4]).prop_shuffle();
    (
        order,
        select(&[',', ';', '\t', '|'][..]),
        any::<bool>(),
        select(&["\n", "\r\n"][..]),
        select(marks),
        select(minus),
        select(dates),
    )
        .prop_map(|(column_order, delimiter, quotes_all, line_break, marks, minus, date)| Style {
            column_order,
            delimiter,
            quotes_all,
            line_break,
            marks,
            minus,
            date,
        })
}

impl Style {
    fn number(&self, cents: i64) -> String {
        let whole = (cents.abs() / 100).to_string();
        let groups: Vec<&str> = whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
        let (before, after) = if cents < 0 { self.minus } else { ("", "") };
        let fraction = format!("{:02}", cents.abs() % 100);
        format!(
            "{before}{}{}{}{after}",
            groups.join(self.marks.0),
            self.marks.1,
            fraction.strip_suffix('0').unwrap_or(&fraction)
        )
    }

    fn write(&self, lines: &[Line]) -> String {
        let header: Vec<String> = HEADER.trim().split(',').map(str::to_owned).collect();
        let rows = lines.iter().map(|line| {
            vec!["V1".into(), self.date.into(), self.number(line.cents), line.currency.into(), line.description.clone()]
        });
        let cell = |text: &String| match self.quotes_all || text.contains([self.delimiter, '"', '\n']) {
            true => format!("\"{}\"", text.replace('"', "\"\"").replace('\n', self.line_break)),
            false => text.clone(),
        };
        let row = |cells: Vec<String>| {
            self.column_order
                .iter()
                .map(|&place| cell(&cells[place]))
                .collect::<Vec<_>>()
                .join(&self.delimiter.to_string())
        };
        [header].into_iter().chain(rows).map(|cells| row(cells) + self.line_break).collect()
    }

    fn backslashed(&self, lines: &[Line]) -> String {
        let escaped = |text: &str| {
            text.chars()
                .flat_map(|mark| ['\\', mark].into_iter().skip(usize::from(!"\\|\n".contains(mark))))
                .collect::<String>()
        };
        lines
            .iter()
            .map(|line| {
                format!(
                    "V1|{}|{}|{}|{}\n",
                    self.date,
                    self.number(line.cents),
                    line.currency,
                    escaped(&line.description)
                )
            })
            .collect()
    }
}

fn lines_twice() -> impl Strategy<Value = (Vec<Line>, Vec<Line>)> {
    prop::collection::vec(line(), 1..8).prop_flat_map(|lines| (Just(lines.clone()), Just(lines).prop_shuffle()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(4182), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn at_random_order_separator_quoting_and_spelling_never_change_it((lines, shuffled) in lines_twice(), one in style(), other in style()) {
        let expected = fingerprint(KEYLESS, one.write(&lines));
        prop_assert_eq!(&fingerprint(KEYLESS, other.write(&shuffled)), &expected);
        let unload = with_file(KEYLESS, "header = false\nquoting = \"backslash\"\ndelimiter = \"|\"");
        prop_assert_eq!(&fingerprint(&unload, other.backslashed(&shuffled)), &expected);
    }

    #[test]
    fn at_random_any_other_value_or_count_of_a_row_changes_it(
        lines in prop::collection::vec(line(), 2..8), place in any::<prop::sample::Index>(), other in line(), style in style()
    ) {
        let place = place.index(lines.len());
        let written = style.write(&lines);
        let line = &lines[place];
        let replacements = [
            vec![],
            vec![line.clone(), line.clone()],
            vec![Line { cents: line.cents + 1, ..line.clone() }],
            vec![Line { cents: -line.cents, ..line.clone() }],
            vec![Line { currency: "CHF", ..line.clone() }],
            vec![Line { description: other.description, ..line.clone() }],
        ];
        let altered = replacements.iter().filter(|rows| **rows != [line.clone()]).map(|rows| style.write(&[&lines[..place], rows, &lines[place + 1..]].concat()));
        for file in altered.chain([written.replace("V1", "V2"), written.replace(style.date, "2026-05-31")]) {
            prop_assert_ne!(fingerprint(KEYLESS, file), fingerprint(KEYLESS, &written));
        }
    }
}

#[test]
fn many_rows_have_the_fingerprint_that_the_recipe_gives() {
    use loadgate_core::decide::fingerprint::{Digest, fingerprint};
    use sha2::{Digest as _, Sha256};
    let mut hashes: Vec<[u8; 32]> = (0..60_000).map(|row| Sha256::digest((row % 59_000).to_string()).into()).collect();
    let mut texts: Vec<String> = hashes.iter().map(hex::encode).collect();
    texts.sort();
    assert_eq!(fingerprint(&mut hashes), Digest::of(texts.join("|")));
}
