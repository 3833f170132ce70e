//! The model's files: few enough that the same content keeps coming back.

use fastrand::Rng;
use loadgate_fixtures::files::keyed;
use sha2::{Digest, Sha256};

use super::oracle::Load;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub vendor: u8,
    pub day: u8,
}

/// What differs between versions of the feed.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub has_note: bool,
    pub negates_euros: bool,
}

impl Reading {
    pub fn toml(self) -> String {
        let note = if self.has_note { r#""description" }, { name = "note" }"# } else { r#""description" }"# };
        let sign = if self.negates_euros {
            r#""amount", sign = { from = "currency_code", is = ["EUR"] } }"#
        } else {
            r#""amount" }"#
        };
        // The oracle knows no doubts, and `sign` makes the currency a marker: the first USD after EUR would be held.
        keyed().replace(r#""description" }"#, note).replace(r#""amount" }"#, sign) + "[file]\ntrust = ['new_marker']\n"
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub key: Option<String>,
    pub thousandths: i64,
    pub currency: &'static str,
    pub description: String,
    pub note: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub slot: Slot,
    /// A bit for each of three lines.
    present: u8,
    /// What its invoice numbers start with.
    pub keys: Option<char>,
    note: u8,
    pub is_broken: bool,
    pub is_stale: bool,
}

pub fn canonical(thousandths: i64) -> String {
    let text = format!(
        "{}{}.{:03}",
        if thousandths < 0 { "-" } else { "" },
        thousandths.abs() / 1000,
        thousandths.abs() % 1000
    );
    text.strip_suffix('0').unwrap_or(&text).to_owned()
}

impl File {
    pub fn random(random: &mut Rng) -> Self {
        Self {
            slot: Slot { vendor: random.u8(1..=2), day: random.u8(1..=2) },
            present: random.u8(1..8),
            keys: random.choice([Some('A'), Some('A'), Some('A'), Some('B'), None, None]).unwrap(),
            note: u8::from(random.u8(..5) == 0),
            is_broken: random.u8(..25) == 0,
            is_stale: random.u8(..25) == 0,
        }
    }

    pub fn read(&self, reading: Reading) -> Vec<Line> {
        let Slot { vendor, day } = self.slot;
        let all = [(1_250_100, "USD"), (-200, "USD"), (9_007_199_254_740_993, "EUR")].into_iter().zip(0..);
        let line = |((thousandths, currency), number): ((i64, &'static str), u8)| Line {
            key: self.keys.map(|series| format!("{series}-{day}-{number}")),
            thousandths: if reading.negates_euros && currency == "EUR" { -thousandths } else { thousandths },
            currency,
            description: format!("line {number} of {vendor}/{day}"),
            note: reading.has_note.then_some(self.note),
        };
        all.filter(|(_, number)| self.present >> number & 1 == 1).map(line).collect()
    }

    /// Saved anew each time: in another order, case and form.
    pub fn text(&self, random: &mut Rng) -> String {
        let Slot { vendor, day } = self.slot;
        let mut lines = self.read(Reading::default());
        random.shuffle(&mut lines);
        let letter = random.choice(["V", "v"]).unwrap();
        let ending = random.choice(["\n", "\r\n"]).unwrap();
        let zeros = "00".repeat(random.usize(..2));
        let row = |line: &Line| {
            let amount = if self.is_broken { "n/a".to_owned() } else { canonical(line.thousandths) + &zeros };
            format!(
                "{letter}{vendor},2026-05-0{day},{},{amount},{},{},{}{ending}",
                line.key.as_deref().unwrap_or_default(),
                line.currency,
                line.description,
                self.note
            )
        };
        format!("vendor_id,settlement_date,invoice_number,amount,currency_code,description,note{ending}")
            + &lines.iter().map(row).collect::<String>()
    }
}

/// On the columns that both have, and on keys if the new load has them.
pub fn same_content(new: &Load, others: &[&Load]) -> bool {
    comparable(&[new], new, others) == comparable(others, new, others)
}

pub fn fingerprint(Load { slot, lines, .. }: &Load) -> String {
    let hash = |line: &Line| {
        let note = line.note.map(|note| format!("|{note}")).unwrap_or_default();
        hex::encode(Sha256::digest(format!(
            "V{}|2026-05-0{}|{}|{}|{}{note}",
            slot.vendor,
            slot.day,
            canonical(line.thousandths),
            line.currency,
            line.description
        )))
    };
    let mut hashes: Vec<String> = lines.iter().map(hash).collect();
    hashes.sort();
    hex::encode(Sha256::digest(hashes.join("|")))
}

/// In order: on keys if `new` has them, and on notes if it and all of `others` do.
pub fn comparable(loads: &[&Load], new: &Load, others: &[&Load]) -> Vec<Line> {
    on_columns(
        loads,
        new.lines[0].key.is_some(),
        new.reading.has_note && others.iter().all(|other| other.reading.has_note),
    )
}

fn on_columns(loads: &[&Load], with_keys: bool, with_notes: bool) -> Vec<Line> {
    let lines = loads.iter().flat_map(|load| load.lines.clone());
    let mut lines: Vec<Line> = lines
        .map(|line| Line { key: line.key.filter(|_| with_keys), note: line.note.filter(|_| with_notes), ..line })
        .collect();
    lines.sort();
    lines
}

/// As a diff sees them, which is on keys only if both sides have some.
fn sides(new: &Load, counted: &[&Load]) -> [Vec<Line>; 2] {
    let with_keys = new.lines[0].key.is_some() && counted.iter().any(|old| old.lines[0].key.is_some());
    let with_notes = new.reading.has_note && counted.iter().all(|old| old.reading.has_note);
    [&[new], counted].map(|loads| on_columns(loads, with_keys, with_notes))
}

pub fn changes_nothing(new: &Load, counted: &[&Load]) -> bool {
    let [own, theirs] = sides(new, counted);
    own == theirs && (new.lines[0].key.is_none() || counted.iter().any(|old| old.lines[0].key.is_some()))
}

pub fn holds_all(new: &Load, counted: &[&Load]) -> bool {
    let [own, theirs] = sides(new, counted);
    theirs.len() > 1 && theirs.windows(2).all(|pair| pair[0] != pair[1]) && theirs.iter().all(|line| own.contains(line))
}
