//! A vendor with a true ledger, and the files that it writes from that. None of the product's code is used here.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;
use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::{KEYLESS, keyed};

pub const DAYS: u32 = 5;
/// Enough to take the path of large files.
const PADDING_BYTES: usize = 300_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sending {
    /// Whole days, several to a file.
    Final,
    /// One batch, of one day, to a file.
    Batches,
    Growing,
    Increments,
    Statements,
}

/// The feed, and how its files are written.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub sending: Sending,
    pub has_keys: bool,
    pub has_notes: bool,
    pub has_times: bool,
    pub is_large: bool,
}

impl Style {
    pub fn toml(self) -> String {
        let mut feed = if self.has_keys { keyed() } else { KEYLESS.to_owned() };
        let mut add = |column: &str| feed = feed.replace("\n]", &format!("\n  {{ {column} }},\n]"));
        if self.sending == Sending::Batches {
            add("name = 'batch', role = 'batch'");
        }
        if self.has_notes {
            add("name = 'note'");
        }
        let delivery = match self.sending {
            Sending::Statements => return bank_feed(),
            Sending::Final => "split = true",
            Sending::Batches => "slot = ['vendor', 'batch']",
            Sending::Growing => "pattern = 'growing'\nopen_days = 9",
            Sending::Increments => "pattern = 'increments'\nopen_days = 9",
        };
        format!("{feed}[delivery]\n{delivery}\n")
    }
}

/// No two rows, and no two versions of one, have the same amount. So the amount tells which it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub id: u32,
    pub day: u32,
    pub amount: i64,
}

impl Row {
    pub fn currency(self) -> &'static str {
        if self.id.is_multiple_of(3) { "EUR" } else { "USD" }
    }
}

#[derive(Clone, Debug)]
pub struct File {
    /// Files are numbered as they are written.
    pub number: u32,
    pub rows: Vec<Row>,
    pub text: String,
}

#[derive(Default)]
pub struct Vendor {
    pub name: String,
    pub ledger: BTreeMap<u32, Row>,
    /// Rows that have changed since it last wrote a file, as they were before and after.
    pub unwritten: BTreeSet<Row>,
    pub delayed: Vec<File>,
    pub delivered: Vec<File>,
    /// What its newest delivered files say, each row with that file's number.
    told: BTreeMap<u32, (u32, Row)>,
    /// For each day, the newest delivered file that has all of it.
    newest: BTreeMap<u32, u32>,
    /// The row that an adjustment stands for.
    pub typed: Option<Row>,
    /// Versions that it may go back to.
    pub former: Vec<Row>,
    files: u32,
}

impl Vendor {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn today(&self) -> u32 {
        self.ledger.values().map(|row| row.day).max().unwrap_or(0)
    }

    pub fn book(&mut self, row: Row) {
        self.unwritten.insert(row);
        self.unwritten.extend(self.ledger.insert(row.id, row));
    }

    /// A file that is still on its way could not be told from a newer one that has the row, so it never comes.
    pub fn void(&mut self, id: u32) {
        self.unwritten.extend(self.ledger.remove(&id));
        self.delayed.retain(|file| file.rows.iter().all(|row| row.id != id));
        self.former.retain(|row| row.id != id);
    }

    /// It has said so by other means than a file.
    pub fn void_by_word(&mut self, id: u32) {
        self.void(id);
        self.told.remove(&id);
    }

    /// Whether its day keeps a row without it, also in what has been told.
    pub fn can_spare(&self, row: Row) -> bool {
        let others = |other: &Row| other.day == row.day && other.id != row.id;
        self.ledger.values().any(|other| others(other) && self.told().contains(other))
            && self.typed.is_none_or(|typed| typed.id != row.id)
    }

    pub fn told(&self) -> BTreeSet<Row> {
        self.told.values().map(|(_, row)| *row).collect()
    }

    /// What reports must hold.
    pub fn truth(&self) -> BTreeSet<Row> {
        self.told().into_iter().chain(self.typed).collect()
    }

    pub fn newest_file_of(&self, row: Row, sending: Sending) -> u32 {
        match sending {
            Sending::Increments => self.told.get(&row.id).map_or(u32::MAX, |(number, _)| *number),
            _ => self.newest[&row.day],
        }
    }

    pub fn note_delivery(&mut self, file: &File, sending: Sending) {
        if self.delivered.iter().any(|other| other.number == file.number) {
            return;
        }
        if sending != Sending::Increments {
            for day in file.rows.iter().map(|row| row.day).unique() {
                if self.newest.get(&day).is_none_or(|newest| *newest < file.number) {
                    self.newest.insert(day, file.number);
                    self.told.retain(|_, (_, row)| row.day != day);
                }
            }
        }
        for &row in &file.rows {
            let is_newest = sending == Sending::Increments || self.newest[&row.day] == file.number;
            if is_newest && self.told.get(&row.id).is_none_or(|(number, _)| *number < file.number) {
                self.told.insert(row.id, (file.number, row));
            }
        }
        self.delivered.push(file.clone());
    }

    /// Files with all that has changed, and with some or `all` of the rest.
    pub fn write(&mut self, style: Style, all: bool, random: &mut Rng) -> Vec<File> {
        let changed = std::mem::take(&mut self.unwritten);
        let today = self.today();
        let earliest = changed.iter().map(|row| row.day).min().unwrap_or(today).min(today);
        let first = if all || random.u8(..3) == 0 { 1 } else { earliest };
        let of_days = |days: RangeInclusive<u32>| {
            self.ledger.values().copied().filter(|row| days.contains(&row.day)).collect_vec()
        };
        let contents = match style.sending {
            Sending::Batches => (first..=today).map(|day| of_days(day..=day)).collect(),
            Sending::Increments => {
                vec![
                    of_days(1..=today)
                        .into_iter()
                        .filter(|row| all || changed.contains(row) || random.u8(..5) == 0)
                        .collect(),
                ]
            }
            _ => vec![of_days(first..=today)],
        };
        let contents = contents.into_iter().filter(|rows: &Vec<Row>| !rows.is_empty());
        contents.map(|rows| self.file(style, rows, random)).collect()
    }

    fn file(&mut self, style: Style, mut rows: Vec<Row>, random: &mut Rng) -> File {
        self.files += 1;
        let text = if style.sending == Sending::Statements {
            rows.sort_by_key(|row| row.day);
            let opening = self.ledger.values().filter(|row| row.day < rows[0].day).map(|row| row.amount).sum();
            let entries = rows.iter().map(|row| (row.day, row.amount, "entry")).collect_vec();
            mt940(rows[rows.len() - 1].day, opening, &entries).replace(":20:X", &format!(":20:{}", self.files))
        } else {
            random.shuffle(&mut rows);
            let padding = "x".repeat(if style.is_large { PADDING_BYTES / rows.len() } else { 0 });
            let line = |row: &Row| {
                let Row { id, day, amount } = row;
                let time = if style.has_times {
                    format!("T23:{:02}:{:02}-05:00", id / 60 % 60, id % 60)
                } else {
                    String::new()
                };
                format!(
                    "{},2026-05-0{day}{time},K{id},{amount}.00,{},sale,B{day},note {id},{}{padding}\n",
                    self.name,
                    row.currency(),
                    self.files
                )
            };
            "vendor_id,settlement_date,invoice_number,amount,currency_code,description,batch,note,export\n".to_owned()
                + &rows.iter().map(line).collect::<String>()
        };
        File { number: self.files, rows, text }
    }
}
