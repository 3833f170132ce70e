//! OFX, also as .qfx and .qbo. Version 1 leaves out the tags that close a value, so both versions are read as tags with
//! the text that follows each.
//!
//! Its one balance may be later than its last entry, so it proves nothing, and is not read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use chrono::NaiveDate;
use encoding_rs::Encoding;

use super::lines;
use super::statement::{Entry, Rows, Statement, add_words, bad_value, day_in, figure, mismatch, refusal, two_digits};
use crate::feed::FileSettings;
use crate::limits;
use crate::read::cut::record::Visit;
use crate::read::problem::Halt;

const HEADER_BYTES: u64 = 512;

pub(super) fn is_it(start: &str) -> bool {
    start.contains("OFXHEADER") || start.to_ascii_uppercase().contains("<OFX>")
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, visit: Visit<'_>) -> Result<(), Halt> {
    let encoding =
        declared_encoding(path)?.filter(|_| settings.encoding == encoding_rs::UTF_8).unwrap_or(settings.encoding);
    let mut reader = Reader { rows: Rows::begin(visit)?, head: Head::default(), open: None, is_whole: false };
    let mut text = lines::decoding(path, encoding)?;
    let mut piece = Vec::new();
    let mut line = 1;
    loop {
        piece.clear();
        let most = limits::get().record_bytes;
        let read = text.by_ref().take(most as u64).read_until(b'<', &mut piece);
        match read.map_err(|error| lines::undecodable(&error, encoding, line))? {
            0 => break,
            length if length == most => {
                return Err(refusal(line, "An element is far too long. Check that this is a bank's file."));
            }
            _ => {}
        }
        let piece = str::from_utf8(&piece).map_err(io::Error::other)?.trim_end_matches('<');
        // A CDATA section is a tag of its own here, which ends where its text does.
        if let Some(literal) = piece.strip_prefix("![CDATA[") {
            reader.add_text(literal.split("]]>").next().unwrap_or_default());
        } else if let Some((tag, value)) = piece.split_once('>') {
            reader.take(line, &tag.trim().to_ascii_uppercase(), value.trim())?;
        }
        line += piece.matches('\n').count() as u64;
    }
    if !reader.is_whole && reader.head.is_begun {
        return Err(mismatch(line, "It ends before </OFX>, so it is cut short. Download it again.".to_owned()));
    }
    reader.rows.finish("OFX statement of a bank or a card")
}

/// Version 1 says `CHARSET:1252`, and version 2 is XML.
fn declared_encoding(path: &Path) -> io::Result<Option<&'static Encoding>> {
    let mut start = Vec::new();
    File::open(path)?.take(HEADER_BYTES).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    let after = |label: &str| {
        start.split_once(label)?.1.trim_start_matches(['"', '\'', ' ']).split(['"', '\'', ' ', '\r', '\n']).next()
    };
    let label = match (after("ENCODING:"), after("CHARSET:")) {
        (Some("USASCII"), Some(page)) if page.starts_with("125") => format!("windows-{page}"),
        (Some("USASCII"), _) => "windows-1252".to_owned(),
        (named, _) => named.or(after("encoding=")).unwrap_or_default().to_owned(),
    };
    Ok(Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding))
}

/// What the statement that is being read has said so far.
#[derive(Default)]
struct Head {
    is_begun: bool,
    account: String,
    currency: String,
    last_day: Option<NaiveDate>,
    /// By currency.
    statements: BTreeMap<String, Statement>,
}

/// The entry that is being read.
#[derive(Default)]
struct Open {
    entry: Entry,
    has_amount: bool,
    /// Within `CURRENCY`, which says that the amount is in another. `ORIGCURRENCY` only says what it was before.
    is_foreign: bool,
    currency: Option<String>,
    is_at_name: bool,
}

struct Reader<'v> {
    rows: Rows<'v>,
    head: Head,
    open: Option<Open>,
    is_whole: bool,
}

impl Reader<'_> {
    fn take(&mut self, line: u64, tag: &str, value: &str) -> Result<(), Halt> {
        match tag {
            "OFX" => (self.is_whole, self.head.is_begun) = (false, true),
            "/OFX" => self.is_whole = self.open.is_none() && self.head.statements.is_empty(),
            "INVTRAN" => {
                return Err(refusal(
                    line,
                    "This is a broker's statement, whose trades are not read. Download its cash account, or CSV.",
                ));
            }
            "CORRECTFITID" => {
                return Err(refusal(
                    line,
                    "This entry corrects or deletes an earlier one. Download those days again, whole.",
                ));
            }
            "STMTTRN" | "/STMTTRN" | "/BANKTRANLIST" => {
                self.give_entry()?;
                self.open =
                    (tag == "STMTTRN").then(|| Open { entry: Entry { line, ..Entry::default() }, ..Open::default() });
            }
            "/STMTRS" | "/CCSTMTRS" | "/INVSTMTRS" => self.end(line)?,
            _ if let Some(open) = &mut self.open => open.take(line, tag, value)?,
            "CURDEF" => self.head.currency = value.to_ascii_uppercase(),
            "ACCTID" => value.clone_into(&mut self.head.account),
            "DTEND" | "DTASOF" if self.head.last_day.is_none() => self.head.last_day = date(line, value).ok(),
            _ => {}
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        if let Some(Open { entry, is_at_name, .. }) = &mut self.open {
            add_words(if *is_at_name { &mut entry.counterparty } else { &mut entry.description }, text);
        }
    }

    fn give_entry(&mut self) -> Result<(), Halt> {
        let Some(Open { entry, has_amount, currency, .. }) = self.open.take() else { return Ok(()) };
        if !has_amount || entry.booking_date.is_none() {
            return Err(refusal(
                entry.line,
                "This entry lacks its amount (TRNAMT) or its date (DTPOSTED). Download the file again.",
            ));
        }
        let currency = currency.unwrap_or_else(|| self.head.currency.clone());
        self.rows.booked(self.head.statement(currency, entry.booking_date, entry.line)?, &entry)
    }

    fn end(&mut self, line: u64) -> Result<(), Halt> {
        self.give_entry()?;
        let mut head = std::mem::replace(&mut self.head, Head { is_begun: true, ..Head::default() });
        if head.statements.is_empty() {
            head.statement(head.currency.clone(), None, line)?;
        }
        head.statements.into_values().try_for_each(|statement| self.rows.end(statement, line))
    }
}

impl Head {
    fn statement(&mut self, currency: String, booked_on: Option<NaiveDate>, line: u64) -> Result<&mut Statement, Halt> {
        let Some(date) = self.last_day.or(booked_on).filter(|_| !self.account.is_empty() && !currency.is_empty())
        else {
            return Err(refusal(line, "The statement lacks its account (ACCTID), its currency (CURDEF) or its dates."));
        };
        Ok(self
            .statements
            .entry(currency)
            .or_insert_with_key(|currency| Statement::new(&self.account, currency, "", date)))
    }
}

impl Open {
    fn take(&mut self, line: u64, tag: &str, value: &str) -> Result<(), Halt> {
        let entry = &mut self.entry;
        // Version 1 often has a bare ampersand.
        let text = || quick_xml::escape::unescape(value).unwrap_or(value.into());
        self.is_at_name = tag == "NAME";
        match tag {
            "TRNAMT" => {
                let size = figure(value.strip_prefix(['-', '+']).unwrap_or(value).trim_start());
                let size = size.ok_or_else(|| bad_value(line, value, "is no amount (TRNAMT)"))?;
                (entry.amount, self.has_amount) = (if value.starts_with('-') { size.negated() } else { size }, true);
            }
            "DTPOSTED" => entry.booking_date = Some(date(line, value)?),
            "DTAVAIL" => entry.value_date = date(line, value).ok(),
            "TRNTYPE" => entry.code.push_str(value),
            "FITID" => entry.bank_reference.push_str(&text()),
            "CHECKNUM" | "REFNUM" => add_words(&mut entry.customer_reference, &text()),
            "NAME" => add_words(&mut entry.counterparty, &text()),
            "MEMO" => add_words(&mut entry.description, &text()),
            "CURRENCY" | "ORIGCURRENCY" => self.is_foreign = tag == "CURRENCY",
            "CURSYM" if self.is_foreign => self.currency = Some(value.to_ascii_uppercase()),
            _ => {}
        }
        Ok(())
    }
}

/// As written, whatever time and zone follow.
fn date(line: u64, text: &str) -> Result<NaiveDate, Halt> {
    let read = || {
        day_in((two_digits(text, 0)? * 100 + two_digits(text, 2)?) as i32, two_digits(text, 4)?, two_digits(text, 6)?)
    };
    read().ok_or_else(|| bad_value(line, text, "is no date, such as 20260530"))
}
