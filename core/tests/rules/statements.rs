//! Banks' formats, and balances within one file.

use itertools::Itertools;
use loadgate_core::propose::{Answers, Preset, propose};
use loadgate_core::read::{self, Reading};
use loadgate_core::{Balances, Feed, Reason};
use loadgate_fixtures::bank::{Form, Page, page};
use loadgate_fixtures::files::{gzip, zip};
use loadgate_fixtures::offline::{read, with_parts};
use proptest::prelude::*;

const MT940: &str = include_str!("../../../fixtures/statements/mt940-dialects.sta");
const BAI2: &str = include_str!("../../../fixtures/statements/bai2-dialects.bai");
const CAMT: &str = include_str!("../../../fixtures/statements/camt053-dialects.xml");

fn loads(feed: &str, file: impl AsRef<[u8]>) -> String {
    let Reading { slots, .. } = match read(feed, file) {
        Ok(reading) => reading,
        Err(refusal) => return format!("{} {refusal}", refusal.reason),
    };
    let ends = |balances: &Balances| format!("{} to {}", balances.opening, balances.closing);
    slots
        .iter()
        .map(|slot| format!("{}: {}", slot.last_row_date, slot.balances.as_ref().map_or("none".to_owned(), ends)))
        .join("; ")
}

/// Each row's line and cells, from `account` on.
fn rows(form: Form, file: impl AsRef<[u8]>) -> Vec<String> {
    let feed = Feed::parse(&form.feed()).unwrap();
    let mut rows = Vec::new();
    let outcome = with_parts("file", file.as_ref(), |parts| {
        Ok(read::read(&feed, parts)?.for_each_row(&feed, parts, |_, row| {
            rows.push(format!("{} {}", row.line, row.values[2..].iter().join("|")));
            Ok(true)
        })?)
    });
    outcome.map(|()| rows).unwrap()
}

#[track_caller]
fn assert_says(feed: &str, file: impl AsRef<[u8]>, words: &str) {
    let said = loads(feed, file);
    assert!(said.contains(words), "{said}");
}

#[test]
fn mt940_is_read_in_its_dialects() {
    let expected = [
        "7 DE02120300000000202051|7/1|2025-12-31|2026-01-02|1250.50|EUR|NTRF|B1|INV-77|Nordlicht Handel|GUTSCHRIFT \
         Rechnung 77 vom ersten Dezember Nordlicht Handel",
        "10 DE02120300000000202051|7/1|2025-12-31|2025-12-31|-0.50|EUR|NMSC||||",
        "18 DE02120300000000202051|7/2|2026-01-02|2025-12-31|40.00|EUR|NCHG|B3|||fee back charged at 12 :20:15 in \
         error -sorry second note",
    ];
    for file in
        [MT940.to_owned(), MT940.replace('\n', "\r\n"), format!("\u{feff}\u{1}{}\u{3}", MT940.replace('\n', "\r"))]
    {
        assert_eq!(rows(Form::Mt940, file), expected);
    }
    assert_eq!(
        loads(&Form::Mt940.feed(), MT940),
        "2026-01-02: -10.00 EUR to 1280.00 EUR; 2026-01-05: 1280.00 EUR to 1280.00 EUR"
    );
}

#[test]
fn bai2_is_read_in_its_dialects() {
    let expected = [
        "6 001122|17|2026-05-30||1500.00|JPY|195|B1|C1||Wire, from 03/16, Osaka second line",
        "8 001122|17|2026-05-30|2026-06-01|500.00|JPY|142|B2|||ACH",
        "9 001122|17|2026-05-30||-400.00|JPY|475|B3|1042||",
        "13 33|17|2026-05-30||2.50|USD|301||||Deposit",
    ];
    assert_eq!(rows(Form::Bai2, BAI2), expected);
    let feed = Form::Bai2.feed();
    assert_eq!(loads(&feed, BAI2), "2026-05-30: -500.00 JPY to 1100.00 JPY; 2026-05-30: 10.00 USD to 12.50 USD");
    assert_eq!(read(&feed, BAI2).unwrap().shape.skipped_rows, 2);
    let own_code = BAI2.replace("16,475,", "16,960,");
    assert_eq!(loads(&feed, &own_code), loads(&feed, BAI2));
    assert_says(&feed, BAI2.replace("16,301,250", "16,930,250"), r#"BAD_VALUE Line 13: "930" is no standard code"#);
    let own_code = BAI2.replace("16,475,", "16,930,");
    assert_says(&feed, &own_code, "CONTROL_MISMATCH");
    let signed = feed.replace(
        r#"role = "amount""#,
        r#"role = "amount", sign = { from = "code", is = ["930"], otherwise = ["920"] }"#,
    );
    assert_eq!(loads(&signed, own_code), loads(&feed, BAI2));
}

#[test]
fn camt053_is_read_in_its_dialects() {
    let expected = [
        "7 12345|7|2026-05-29||100.00|CHF|||||Batch",
        "11 12345|7|2026-05-30|2026-06-02|-20.00|CHF|PMNT/RCDT/RRTN|B2|E2|Müller & Söhne|<back>",
    ];
    let latin = encoding_rs::WINDOWS_1252.encode(&CAMT.replace("UTF-8", "ISO-8859-1")).0.into_owned();
    let wide: Vec<u8> =
        format!("\u{feff}{}", CAMT.replace("UTF-8", "UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [CAMT.into(), latin, wide, gzip(CAMT), zip(&[("a.xml", CAMT.as_bytes())])] {
        assert_eq!(rows(Form::Camt053, file), expected);
    }
    let on_one_line = rows(Form::Camt053, CAMT.replace('\n', ""));
    assert_eq!(on_one_line.iter().map(|row| &row[..2]).collect_vec(), ["2 ", "4 "]);
    let reading = read(&Form::Camt053.feed(), CAMT).unwrap();
    assert_eq!(reading.shape.skipped.rows[0].why, r#"its status is "PDNG", not BOOK"#);
}

#[test]
fn a_refusal_names_its_place_in_a_bankers_words() {
    let cases = [
        (
            Form::Mt940,
            MT940.replace("RD40,", "RC40,"),
            r#"CONTROL_MISMATCH Line 24: The opening balance of "DE02120300000000202051 EUR" is 1,240.00 EUR and the entries come to -40.00 EUR, but the closing balance is 1,280.00 EUR: a difference of 80.00 EUR."#,
        ),
        (
            Form::Mt940,
            MT940.replace(":62F:C260105EUR1280,\n", ""),
            "Line 29: The statement that opens here has no closing balance",
        ),
        (Form::Mt940, MT940.replace(":60F:D000000EUR10,", ":34F:EUR0,"), "interim report (MT942)"),
        (Form::Mt940, MT940.repeat(2), "stands here a second time"),
        (Form::Mt940, CAMT.to_owned(), "It holds no MT940 statement"),
        (
            Form::Bai2,
            BAI2.replace("49,1500,3", "49,1501,3"),
            "Line 14: The account's trailer (49) states 1501 as its control total, but the file gives 1500",
        ),
        (Form::Bai2, BAI2.replace("98,6900,2,15", "98,6900,3,15"), "states 3 accounts"),
        (Form::Bai2, BAI2.replace("99,6909,2,22", ""), "The file's trailer (99) is missing"),
        (Form::Bai2, BAI2.replace("BANK,4,", "BANK,3,"), "corrects an earlier report"),
        (
            Form::Bai2,
            BAI2.replace("015,1250,,", "100,1250,,"),
            "total credits (100) are 12.50, but its details (16) come to 2.50",
        ),
        (Form::Camt053, CAMT.replace("BkToCstmrStmt", "BkToCstmrAcctRpt"), "intraday report (CAMT.052)"),
        (Form::Camt053, CAMT.replace("BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn"), "notification (CAMT.054)"),
        (Form::Camt053, CAMT.replace("<Envelope ", "<!DOCTYPE a [<!ENTITY b 'c'>]><Envelope "), "DOCTYPE"),
        (Form::Camt053, CAMT.replace("</c:Stmt></c:BkToCstmrStmt></c:Document></Envelope>", ""), "<Stmt> never ends"),
        (Form::Camt053, CAMT.replace(">020.<", ">-20<"), r#"Line 11: "-20" is no amount (Amt)"#),
        (Form::Camt053, CAMT.replace("\"CHF\">100", "\"EUR\">100"), r#"This entry is in "EUR""#),
    ];
    for (form, file, words) in cases {
        assert_says(&form.feed(), file, words);
    }
}

#[test]
fn a_running_balance_follows_in_either_direction_and_in_any_order_within_a_day() {
    let feed = Form::Csv.feed();
    let file = |rows: &[&str]| {
        "day,amount,text,balance\n".to_owned() + &rows.iter().map(|row| format!("2026-05-0{row}\n")).join("")
    };
    let [a, b, c, d, e] = ["1,5,a,105", "1,-5,b,100", "2,30,c,130", "2,7,d,137", "2,-1,e,136"];
    for rows in
        [[a, b, c, d, e], [e, d, c, b, a], [c, d, e, a, b], [b, a, d, e, c], ["1,5,a,", b, "2,30,c,", "2,7,d,", e]]
    {
        assert_eq!(loads(&feed, file(&rows)), "2026-05-01: 100.00 to 100.00; 2026-05-02: 100.00 to 136.00", "{rows:?}");
    }
    assert_says(
        &feed,
        file(&[a, b, c, e]),
        "Line 5: The running balance stops following here: this row of -1.00 should bring it to 129.00, but it says \
         136.00",
    );
    assert_says(&feed, file(&[e, c, b, a]), "Line 2: The running balance stops");
    // Either row may be the first.
    assert_eq!(loads(&feed, file(&[a, b])), "2026-05-01: none");
    let summed = read(&feed, file(&["1,60,a,160", "1,40,b,200", "1,100,c,300"])).unwrap();
    assert_eq!(summed.shape.doubts, []);
}

#[test]
fn stated_balances_are_checked_for_each_vendor_and_shared_out_by_date() {
    let feed = "name = 'bank'\ncolumns = [{ name = 'text' }, { name = 'account', role = 'vendor' }, { name = 'day', \
                role = 'date' },
        { name = 'amount', role = 'amount' }]\ndelivery = { split = true, allow_empty = true }\ncontrols = [
        { check = 'opening', row = { from = 1, is = ['Opening'] }, from = 4 }, { check = 'closing', row = { from = 1, \
                is = ['Closing'] }, from = 4 }]";
    let file = "text,account,day,amount\nOpening,A,,10\nx,A,2026-05-02,5\ny,A,2026-05-01,1\nClosing,A,,16\nOpening,B,,\
                0\nz,B,2026-05-01,-3\nClosing,B,,-3\n";
    assert_eq!(loads(feed, file), "2026-05-01: 10.00 to 11.00; 2026-05-02: 11.00 to 16.00; 2026-05-01: 0.00 to -3.00");
    assert_says(
        feed,
        file.replace("y,A,2026-05-01,1\n", ""),
        "is 10.00 and the entries come to 5.00, but the closing balance is 16.00: a difference of 1.00",
    );
    assert_says(
        feed,
        file.replace("Closing,B,,-3\n", ""),
        r#"For "B" in XXX, the row where position 1 is "closing" is missing"#,
    );
    assert_says(feed, "text,account,day,amount\nOpening,,,10\nClosing,,,11\n", "CONTROL_MISMATCH");
    let sections = "text,account,day,amount\nOpening,,,10\nx,A,2026-05-01,5\nClosing,,,15\nOpening,,,15\ny,A,\
                    2026-05-02,1\nClosing,,,16\n";
    assert_eq!(loads(feed, sections), "2026-05-01: 10.00 to 15.00; 2026-05-02: 15.00 to 16.00");
}

#[test]
fn a_proposal_knows_the_formats_and_the_balances_that_a_sample_bears_out() {
    let proposed = |file: &[u8]| {
        with_parts("sample", file, |parts| propose(parts, &Answers::default(), "2026-06-01".parse().unwrap())).unwrap()
    };
    for (file, preset) in [(MT940, Preset::Mt940), (BAI2, Preset::Bai2), (CAMT, Preset::Camt053)] {
        assert_eq!(proposed(&gzip(file)).preset, Some(preset));
    }
    let running = "Date,Payee,Amount,Balance\n2026-05-02,Rent,-30.00,75.00\n2026-05-01,Sale,5.00,105.00\n";
    assert_eq!(
        loads(&proposed(running.as_bytes()).toml, running),
        "2026-05-01: 100.00 to 105.00; 2026-05-02: 105.00 to 75.00"
    );
    assert!(!proposed(running.replace("75.00", "70.00").as_bytes()).toml.contains(r#"role = "balance""#));
    for stated in [
        "Opening balance,100.00\nDate,Payee,Amount\n2026-05-01,Sale,5.00\n2026-05-01,Rent,-30.00\nClosing \
         balance,75.00\n",
        "Datum;Text;Betrag\n01.05.2026;Anfangssaldo;100,00\n01.05.2026;Kauf;5,00\n01.05.2026;Miete;-30,00\n01.05.2026;\
         Endsaldo;75,00\n",
    ] {
        let feed = proposed(stated.as_bytes()).toml;
        assert_eq!(loads(&feed, stated), "2026-05-01: 100.00 to 75.00", "{feed}");
    }
}

/// Each day's pages, with their amounts.
fn series() -> impl Strategy<Value = Vec<Page>> {
    let amount = (-9_i64..9).prop_filter("an entry moves money", |amount| *amount != 0);
    let days = prop::collection::vec(prop::collection::vec(prop::collection::vec(amount, 1..4), 1..4), 3..6);
    (days, -20_i64..20).prop_map(|(days, mut balance)| {
        let mut all: Vec<Page> = Vec::new();
        for (day, pages) in (1..).zip(days) {
            for (place, amounts) in pages.iter().enumerate() {
                let text = format!("page {}", all.len());
                let page =
                    page(day, balance, &amounts.iter().map(|amount| (day, *amount, text.as_str())).collect_vec());
                balance = page.closing;
                all.push(Page { is_first: place == 0, is_last: place + 1 == pages.len(), ..page });
            }
        }
        all
    })
}

/// Whether a refusal, a doubt or a break between loads shows that something is missing.
fn is_caught(form: Form, files: &[&[Page]]) -> bool {
    let mut balances = Vec::new();
    for pages in files.iter().filter(|pages| form != Form::Csv || pages.iter().any(|page| !page.entries.is_empty())) {
        match read(&form.feed(), form.write(pages)) {
            Err(refusal) => return refusal.reason == Reason::ControlMismatch || panic!("{refusal}"),
            Ok(reading) if !reading.shape.doubts.is_empty() => return true,
            Ok(reading) => balances.extend(reading.slots.into_iter().filter_map(|slot| slot.balances)),
        }
    }
    balances.windows(2).any(|pair| pair[0].closing != pair[1].opening)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn at_random_taking_any_entry_page_or_statement_out_is_caught(whole in series(), at: prop::sample::Index, kind in 0..3, is_one_file: bool) {
        let last_day = whole[whole.len() - 1].day;
        // Nothing stands before the first day or after the last to miss them. That is the calendar's job.
        let inner = (0..whole.len()).filter(|&place| (2..last_day).contains(&whole[place].day)).collect_vec();
        let place = *at.get(&inner);
        let mut cut = whole.clone();
        match kind {
            0 => drop(cut[place].entries.remove(at.index(whole[place].entries.len()))),
            1 => drop(cut.remove(place)),
            _ => cut.retain(|page| page.day != whole[place].day),
        }
        let moved = |pages: &[Page]| pages.iter().flat_map(|page| &page.entries).map(|entry| entry.1).sum::<i64>();
        // Nor can a balance miss entries that cancel out.
        let is_visible = moved(&whole) != moved(&cut);
        for form in [Form::Camt053, Form::Mt940, Form::Bai2, Form::Csv] {
            let files = |pages: &'_ [Page]| pages.chunk_by(|one, other| is_one_file || one.day == other.day).map(<[Page]>::to_vec).collect_vec();
            let is_caught = |pages: &[Page]| is_caught(form, &files(pages).iter().map(Vec::as_slice).collect_vec());
            // A day's rows may stand in any order, so one that ends where it began does not say at which balance that is.
            let has_a_ring = form == Form::Csv && cut.chunk_by(|one, other| one.day == other.day).any(|day| moved(day) == 0);
            prop_assert!(!is_caught(&whole), "{form:?}");
            prop_assert!(is_caught(&cut) || !is_visible || has_a_ring, "{form:?}");
        }
    }
}
