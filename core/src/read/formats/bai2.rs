//! BAI2: a file of groups of accounts, each ended by a trailer that adds up its amounts and records.

use std::path::Path;
use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use super::lines;
use super::statement::{Entry, Rows, Statement, add_words, bad_value, mismatch, refusal, short_date};
use crate::feed::FileSettings;
use crate::read::cut::record::Visit;
use crate::read::problem::{Halt, Problem};
use crate::{Amount, limits, quoted};

/// Text may hold slashes, so only a whole start of a record is taken for a second one on its line.
static NEXT_ON_THE_LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"/\s*(02,[^,]*,[^,]*,\d,\d{6},|03,[^,]+,([A-Z]{3})?,|16,\d{3},\d*,|(49|98|99),[+-]?\d+,\d+)|/ *88,")
        .ok()
});

pub(super) fn is_it(start: &str) -> bool {
    start.trim_start().starts_with("01,")
        && ["\n02,", "\r02,", "/02,", " 02,"].iter().any(|group| start.contains(group))
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, visit: Visit<'_>) -> Result<(), Halt> {
    let (file, group, account, entry) = Default::default();
    let mut reader = Reader { rows: Rows::begin(visit)?, settings, file, group, account, entry };
    let mut record = Joined::default();
    lines::for_each(path, settings.encoding, |line, text| {
        let mut rest = text.trim_matches(|character: char| character <= ' ');
        while !rest.is_empty() {
            let has_inner_slash = memchr::memchr(b'/', rest.as_bytes()).is_some_and(|slash| slash + 1 < rest.len());
            let next = NEXT_ON_THE_LINE.as_ref().filter(|_| has_inner_slash).and_then(|pattern| pattern.find(rest));
            let (piece, after) = next.map_or((rest, ""), |next| (&rest[..next.start()], &rest[next.start() + 1..]));
            record.add(line, piece.strip_suffix('/').unwrap_or(piece), |whole| reader.take(whole))?;
            rest = after.trim_ascii_start();
        }
        Ok(())
    })?;
    if record.count > 0 {
        reader.take(&record)?;
    }
    let message = "The file's trailer (99) is missing, so it is cut short. Send it again whole.";
    reader.file.map_or(Ok(()), |_| Err(mismatch(record.line, message.to_owned())))?;
    reader.rows.finish("BAI2 account (03) in a group of status 1")
}

/// A record with its continuations, which a line break parts from it.
#[derive(Default)]
struct Joined {
    line: u64,
    text: String,
    count: i128,
}

impl Joined {
    fn add(&mut self, line: u64, piece: &str, take: impl FnOnce(&Self) -> Result<(), Halt>) -> Result<(), Halt> {
        match piece.as_bytes() {
            [b'8', b'8', b',', ..] if self.count > 0 => {
                self.text.extend(["\n", &piece[3..]]);
                self.count += 1;
            }
            [b'0', b'1'..=b'3', b',', ..]
            | [b'1', b'6', b',', ..]
            | [b'4', b'9', b',', ..]
            | [b'9', b'8' | b'9', b',', ..] => {
                if self.count > 0 {
                    take(self)?;
                }
                (self.line, self.count) = (line, 1);
                piece.clone_into(&mut self.text);
            }
            // Text that ran on without an 88. If it was a record, the trailer's count will show it.
            _ if self.text.starts_with("16,") => self.text.extend([" ", piece]),
            _ => {
                return Err(refusal(
                    line,
                    format!("{} is no BAI2 record. Check that this is the right feed.", quoted(piece)),
                ));
            }
        }
        if self.text.len() > limits::get().record_bytes {
            let most = limits::size(limits::get().record_bytes);
            return Err(refusal(self.line, format!("With its continuations (88), the record is longer than {most}.")));
        }
        Ok(())
    }
}

struct Fields<'a> {
    line: u64,
    rest: &'a str,
}

impl<'a> Fields<'a> {
    fn next(&mut self) -> &'a str {
        let end = self.rest.bytes().position(|byte| matches!(byte, b',' | b'\n')).unwrap_or(self.rest.len());
        let field = self.rest[..end].trim_ascii();
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        field
    }

    fn skip(&mut self, fields: i128) -> &mut Self {
        for _ in 0..fields.min(self.rest.len() as i128) {
            self.next();
        }
        self
    }

    fn number(&mut self) -> Result<Option<i128>, Halt> {
        let text = self.next();
        let number = (!text.is_empty()).then(|| text.parse::<i64>().map(i128::from));
        number
            .transpose()
            .map_err(|_| bad_value(self.line, text, "is no whole number, as BAI2's amounts and counts are"))
    }

    /// Passes over a funds type and the fields that it adds. Returns the value date, if that is one of them.
    fn funds(&mut self) -> Result<Option<NaiveDate>, Halt> {
        match self.next() {
            "" | "0" | "1" | "2" | "Z" => {}
            "S" => drop(self.skip(3)),
            "V" => return Ok([short_date(self.next()), short_date(self.next())][0]),
            "D" => {
                let distributions = self.number()?.unwrap_or_default();
                self.skip(2 * distributions);
            }
            other => return Err(bad_value(self.line, other, "is no funds type")),
        }
        Ok(None)
    }

    /// A line of summaries may end before its last one's empty fields.
    fn is_at_a_code(&self) -> bool {
        let mut ahead = Fields { ..*self };
        Some(ahead.next()).is_some_and(|field| field.len() == 3 && field.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

/// What a trailer must state.
#[derive(Clone, Copy, Default)]
struct Sums {
    amounts: i128,
    members: i128,
    records: i128,
}

struct Group {
    date: NaiveDate,
    currency: String,
    is_test: bool,
}

struct Account {
    statement: Statement,
    decimals: u32,
    /// Of credits and of debits: what the summaries 100 and 400 state, and what the details come to.
    stated: [Option<i128>; 2],
    detailed: [i128; 2],
}

struct Reader<'a, 'v> {
    rows: Rows<'v>,
    settings: &'a FileSettings,
    /// With its number.
    file: Option<(String, Sums)>,
    group: Option<(Group, Sums)>,
    account: Option<(Account, Sums)>,
    entry: Entry,
}

impl Reader<'_, '_> {
    fn take(&mut self, record: &Joined) -> Result<(), Halt> {
        let (line, mut fields) = (record.line, Fields { line: record.line, rest: &record.text });
        let kind = fields.next();
        let own = Sums { records: record.count, ..Sums::default() };
        match (kind, &mut self.file, &mut self.group, &mut self.account) {
            ("16", _, Some((group, _)), Some((account, sums))) => {
                let (units, skipped) = read_detail(&mut fields, account, self.settings, &mut self.entry)?;
                (sums.amounts, sums.records) = (sums.amounts + units, sums.records + record.count);
                match skipped.or(group.is_test.then_some("its group is a test (status 4)")) {
                    Some(why) => self.rows.skipped(&account.statement, &self.entry, why.to_owned())?,
                    None => self.rows.booked(&mut account.statement, &self.entry)?,
                }
            }
            ("01", None, ..) => self.file = Some((fields.skip(4).next().to_owned(), own)),
            ("02", Some(_), None, _) => self.group = Some((read_group(&mut fields)?, own)),
            ("03", Some((number, _)), Some((group, _)), None) => {
                let (account, amounts) = read_account(&mut fields, group, number)?;
                self.account = Some((account, Sums { amounts, ..own }));
            }
            ("49", _, Some((group, outer)), account @ Some(_)) => {
                let Some((account, sums)) = account.take() else { return Ok(()) };
                check_trailer(("account's trailer (49)", None), &mut fields, (sums, record.count), outer)?;
                if !group.is_test {
                    account.check_summaries(line)?;
                    self.rows.end(account.statement, line)?;
                }
            }
            ("98", Some((_, outer)), Some((_, sums)), None) => {
                check_trailer(("group's trailer (98)", Some("accounts")), &mut fields, (*sums, record.count), outer)?;
                self.group = None;
            }
            ("99", Some((_, sums)), None, _) => {
                let what = ("file's trailer (99)", Some("groups"));
                check_trailer(what, &mut fields, (*sums, record.count), &mut Sums::default())?;
                self.file = None;
            }
            (_, file, group, account) => {
                let due = match (file, group, account) {
                    (_, _, Some(_)) => "a transaction (16) or the account's trailer (49)",
                    (_, Some(_), _) => "an account (03) or the group's trailer (98)",
                    (Some(_), ..) => "a group (02) or the file's trailer (99)",
                    _ => "the file's header (01)",
                };
                let message =
                    format!("A record {kind} stands where {due} is due. Records are missing: send the file again.");
                return Err(mismatch(line, message));
            }
        }
        Ok(())
    }
}

/// Then adds the sums to those of what holds it.
fn check_trailer(
    (trailer, members): (&str, Option<&str>),
    fields: &mut Fields<'_>,
    (sums, own_records): (Sums, i128),
    outer: &mut Sums,
) -> Result<(), Halt> {
    let records = sums.records + own_records;
    let figures = [
        Some(("as its control total", sums.amounts)),
        members.map(|noun| (noun, sums.members)),
        Some(("records", records)),
    ];
    for (what, found) in figures.into_iter().flatten() {
        if let Some(stated) = fields.number()?.filter(|stated| *stated != found) {
            let message = format!(
                "The {trailer} states {stated} {what}, but the file gives {found}. Records are missing, doubled or \
                 changed: ask the bank for the file again."
            );
            return Err(mismatch(fields.line, message));
        }
    }
    *outer =
        Sums { amounts: outer.amounts + sums.amounts, members: outer.members + 1, records: outer.records + records };
    Ok(())
}

fn read_group(fields: &mut Fields<'_>) -> Result<Group, Halt> {
    let status = fields.skip(2).next();
    let date = fields.next();
    let meaning = match status {
        "1" | "4" => "",
        "2" => "deletes an earlier report (status 2). Propose to withdraw that report's load",
        "3" => "corrects an earlier report (status 3). Ask the bank for the whole day again, with status 1",
        _ => "has no status from 1 to 4. Ask the bank for the file again",
    };
    if !meaning.is_empty() {
        return Err(refusal(fields.line, format!("This group (02) {meaning}.")));
    }
    let date = short_date(date).ok_or_else(|| bad_value(fields.line, date, "is no as-of date, such as 260530"))?;
    Ok(Group { date, currency: fields.skip(1).next().to_owned(), is_test: status == "4" })
}

/// With the sum of its amounts.
fn read_account(fields: &mut Fields<'_>, group: &Group, file_number: &str) -> Result<(Account, i128), Halt> {
    let number = fields.next();
    let named = [fields.next(), &group.currency];
    let currency = named.into_iter().find(|code| !code.is_empty()).unwrap_or("USD").to_ascii_uppercase();
    let known = iso_currency::Currency::from_code(if currency == "CNH" { "CNY" } else { &currency });
    let unknown = || bad_value(fields.line, &currency, "is no currency, so the amounts' decimals are not known");
    let decimals = known.and_then(|known| known.exponent()).ok_or_else(unknown)?.into();
    let statement = Statement::new(number, &currency, file_number, group.date);
    let mut account = Account { statement, decimals, stated: [None; 2], detailed: [0; 2] };
    let mut sum = 0;
    while !fields.rest.is_empty() {
        // Banks leave spare commas between summaries.
        if !fields.is_at_a_code() {
            match fields.next() {
                "" => continue,
                other => {
                    return Err(bad_value(fields.line, other, "stands where the code of a balance or summary is due"));
                }
            }
        }
        let code = fields.next();
        let units = fields.number()?;
        fields.skip((code >= "100" || !fields.is_at_a_code()).into());
        if !fields.is_at_a_code() {
            fields.funds()?;
        }
        sum += units.unwrap_or_default();
        let amount = units.and_then(|units| Amount::new(units, decimals).ok());
        match code {
            "010" => account.statement.page.opening = amount,
            "015" => account.statement.page.closing = amount,
            "100" => account.stated[0] = units,
            "400" => account.stated[1] = units,
            _ => {}
        }
    }
    Ok((account, sum))
}

/// Returns its amount as the trailer adds it, and why it is no entry, if it is none.
fn read_detail(
    fields: &mut Fields<'_>,
    account: &mut Account,
    settings: &FileSettings,
    entry: &mut Entry,
) -> Result<(i128, Option<&'static str>), Halt> {
    let line = fields.line;
    let code = fields.next();
    let units = fields.number()?.unwrap_or_default();
    entry.start(line);
    (entry.booking_date, entry.value_date) = (Some(account.statement.date), fields.funds()?);
    entry.code.push_str(code);
    entry.bank_reference.push_str(fields.next());
    entry.customer_reference.push_str(fields.next());
    fields.rest.split('\n').for_each(|text| add_words(&mut entry.description, text.trim_ascii()));
    let is_debit = match (code.parse::<u16>(), settings.own_codes.as_ref().filter(|test| test.names(code))) {
        (Ok(100..=399), _) => false,
        (Ok(400..=699), _) => true,
        (_, Some(test)) => test.matches(code),
        (Ok(890), _) => return Ok((units, Some("code 890 is a message, not money"))),
        _ => {
            let complaint = "is no standard code of a credit or a debit. Ask the bank which it is. Then give the \
                             amount `sign = { from = \"code\", is = [DEBIT CODES], otherwise = [CREDIT CODES] }`";
            return Err(Problem::bad_value(code, complaint).at_line(line).into());
        }
    };
    account.detailed[usize::from(is_debit)] += units;
    entry.amount = Amount::new(if is_debit { -units } else { units }, account.decimals).unwrap_or_default();
    Ok((units, None))
}

impl Account {
    /// Two balances are the better proof, and are checked for every format alike.
    fn check_summaries(&self, line: u64) -> Result<(), Halt> {
        let page = &self.statement.page;
        let shown = |units: i128| Amount::new(units, self.decimals).unwrap_or_default();
        for (side, what) in ["credits (100)", "debits (400)"].into_iter().enumerate() {
            let stated = self.stated[side].filter(|stated| stated.abs() != self.detailed[side].abs());
            if let Some(stated) = stated.filter(|_| page.opening.zip(page.closing).is_none()) {
                let message = format!(
                    "The account's total {what} are {}, but its details (16) come to {}. Ask the bank for a report \
                     with all details.",
                    shown(stated),
                    shown(self.detailed[side])
                );
                return Err(mismatch(line, message));
            }
        }
        Ok(())
    }
}
