//! BAI2: a file of groups of accounts, each ended by a trailer that adds up its amounts and records.

mod account;
mod interim;
mod records;

use std::path::Path;

use account::{Account, Group, read_account, read_detail, read_group};
use interim::Interims;
use records::{Fields, Joined};

use super::statement::{Entry, Rows, mismatch, refusal};
use crate::feed::FileSettings;
use crate::read::cut::record::Visit;
use crate::read::problem::Halt;

pub(super) fn is_it(start: &str) -> bool {
    start.trim_start().starts_with("01,")
        && ["\n02,", "\r02,", "/02,", " 02,"].iter().any(|group| start.contains(group))
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, visit: Visit<'_>) -> Result<(), Halt> {
    let Reader { rows, passed_over, .. } = Reader::through(path, settings, visit, Interims::default())?;
    match passed_over {
        Some(why) if rows.is_empty() => Err(why),
        _ => rows.finish("BAI2 account (03) in a group of status 1"),
    }
}

/// What a trailer must state.
#[derive(Clone, Copy, Default)]
struct Sums {
    amounts: i128,
    members: i128,
    records: i128,
}

struct Reader<'a, 'v> {
    rows: Rows<'v>,
    settings: &'a FileSettings,
    /// With its number.
    file: Option<(String, Sums)>,
    group: Option<(Group, Sums)>,
    account: Option<(Account, Sums)>,
    entry: Entry,
    path: &'a Path,
    interims: Interims,
    /// Why the first account that is no day's statement is none. It refuses a file that has no others.
    passed_over: Option<Halt>,
}

impl<'a, 'v> Reader<'a, 'v> {
    fn through(path: &'a Path, settings: &'a FileSettings, visit: Visit<'v>, interims: Interims) -> Result<Self, Halt> {
        let (file, group, account, entry, passed_over) = Default::default();
        let mut reader =
            Self { rows: Rows::begin(visit)?, settings, file, group, account, entry, path, interims, passed_over };
        let last_line = records::for_each(path, settings, |record| reader.take(record))?;
        if reader.file.is_some() {
            let message = "The file's trailer (99) is missing, so it is cut short. Send it again whole.";
            return Err(mismatch(last_line, message.to_owned()));
        }
        Ok(reader)
    }

    fn end_account(&mut self, account: Account, is_interim: bool, line: u64) -> Result<(), Halt> {
        if is_interim {
            let message = "This is an interim report (as-of modifier 1 or 3). It tells the day so far, and its \
                           entries would count twice. Send the final report.";
            self.passed_over.get_or_insert_with(|| refusal(line, message));
            self.interims.end_interim(account);
            return Ok(());
        }
        if self.interims.end_final(&account, line)? {
            return Ok(());
        }
        if let Some(amount) = account.unexplained() {
            let message = format!(
                "The account has moved by {amount}, but has no details (16). Ask the bank for a report with all \
                 details."
            );
            self.passed_over.get_or_insert(mismatch(line, message));
            let why = "its account has balances and summaries, but no details".to_owned();
            return self.rows.skipped(&account.statement, &Entry { line, amount, ..Entry::default() }, why);
        }
        account.check_summaries(line)?;
        self.rows.end(account.statement, line)
    }

    fn take(&mut self, record: &Joined) -> Result<(), Halt> {
        let (line, mut fields) = (record.line, Fields { line: record.line, rest: &record.text });
        let kind = fields.next();
        let own = Sums { records: record.count, ..Sums::default() };
        match (kind, &mut self.file, &mut self.group, &mut self.account) {
            ("16", _, Some((group, _)), Some((account, sums))) => {
                let (units, skipped) = read_detail(&mut fields, account, self.settings, &mut self.entry)?;
                (sums.amounts, sums.records) = (sums.amounts + units, sums.records + record.count);
                let is_told_again = group.is_interim && !self.interims.adds_to_its_day(account);
                let of_group = is_told_again.then_some("its group is an interim report");
                match skipped.or(group.is_test.then_some("its group is a test (status 4)")).or(of_group) {
                    Some(why) => self.rows.skipped(&account.statement, &self.entry, why.to_owned())?,
                    None => self.rows.booked(&mut account.statement, &self.entry)?,
                }
            }
            ("01", None, ..) => self.file = Some((fields.skip(4).next().to_owned(), own)),
            ("02", Some(_), None, _) => {
                let group = read_group(&mut fields, self.settings.edition)?;
                if group.is_interim && self.interims.are_unsurveyed() {
                    let survey =
                        Reader::through(self.path, self.settings, &mut |_| Ok(()), Interims::surveying())?.interims;
                    self.interims = survey.surveyed();
                }
                self.group = Some((group, own));
            }
            ("03", Some((number, _)), Some((group, _)), None) => {
                let (mut account, amounts) = read_account(&mut fields, group, number)?;
                self.interims.carry_on(&mut account);
                self.account = Some((account, Sums { amounts, ..own }));
            }
            ("49", _, Some((group, outer)), account @ Some(_)) => {
                let Some((account, sums)) = account.take() else { return Ok(()) };
                check_trailer(("account's trailer (49)", None), &mut fields, (sums, record.count), outer)?;
                if !group.is_test {
                    let is_interim = group.is_interim;
                    self.end_account(account, is_interim, line)?;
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
