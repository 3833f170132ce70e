//! What Add a feed proposes, tried on the vendor's next file.

use loadgate_core::propose::{Answers, Proposal, RowUse, Use, propose};
use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;

fn proposal(sample: impl AsRef<[u8]>, answers: &Answers) -> Proposal {
    let today = "2026-12-29".parse().unwrap();
    with_parts("a.csv", sample.as_ref(), |parts| propose(parts, answers, today)).unwrap()
}

/// The feed that a sample gives, once it is shown to read that sample to `total`.
#[track_caller]
fn feed_for(sample: impl AsRef<[u8]>, total: &str) -> String {
    let Proposal { toml, remarks, .. } = proposal(&sample, &Answers::default());
    assert!(remarks.questions.is_empty() && remarks.warnings.is_empty(), "{toml}");
    assert_next(&toml, sample, total);
    toml
}

#[track_caller]
fn assert_next(toml: &str, file: impl AsRef<[u8]>, words: &str) {
    let said = summary(read(toml, file));
    assert!(said.contains(words), "{said}\n{toml}");
}

const DAY: &str = "Date;Payee;Amount\n2026-12-21;rent;60.00\n2026-12-21;tea;15.00\n";

#[test]
fn a_footer_hides_no_money() {
    for footer in [";Thank you;", ";;Thank you", "Page 1 of 2;;"] {
        let toml = feed_for(format!("{DAY}{footer}\n"), ": 75.00");
        assert_next(&toml, format!("{DAY};wire;5000.00\n{footer}\n"), "BAD_VALUE Line 4");
        assert_next(&toml, format!("{DAY}{}\n", footer.replace("1 of 2", "3 of 3")), ": 75.00");
    }
}

#[test]
fn a_payee_named_total_is_data() {
    for sample in [format!("{DAY}2026-12-21;Total;46.00\n"), DAY.replace("rent", "Total") + "2026-12-21;bus;46.00\n"] {
        let toml = feed_for(sample, ": 121.00");
        assert_next(&toml, DAY.replace("rent", "Total"), ": 75.00");
    }
    let toml = feed_for(format!("{DAY};Total;75.00\n"), ": 75.00");
    assert_next(&toml, DAY.replace("rent", "Total") + "2026-12-21;bus;1.00\n;Total;76.00\n", ": 76.00");
}

#[test]
fn a_new_kind_of_row_is_no_income_unasked() {
    let sample = "Date,Type,Amount\n2026-12-21,Sale,60.00\n2026-12-21,Refund,15.00\n";
    let with_chargeback = format!("{sample}2026-12-21,Chargeback,5.00\n");
    assert_next(&feed_for(sample, ": 45.00"), &with_chargeback, "BAD_VALUE Line 4");

    let mut answers = Answers::default();
    let asking = proposal(&with_chargeback, &Answers::default());
    assert!(asking.remarks.questions[0].text.contains("Chargeback"));
    answers.choose(&asking.remarks.questions[0].options[1]);
    assert_next(&proposal(&with_chargeback, &answers).toml, &with_chargeback, ": 40.00");
}

#[test]
fn a_column_of_signs_in_any_words_is_understood_or_asked_about() {
    feed_for("Datum;Art;Betrag\n21.12.2026;Gutschrift;60,00\n21.12.2026;Lastschrift;15,00\n", ": 45.00");
    let sample = "Date;Kind;Amount\n2026-12-21;Pano;60.00\n2026-12-21;Otto;15.00\n";
    let mut answers = Answers { uses: [(1, Use::Sign)].into(), ..Answers::default() };
    for option in [1, 0] {
        let asking = proposal(sample, &answers);

        answers.choose(&asking.remarks.questions[0].options[option]);
    }
    assert_next(&proposal(sample, &answers).toml, sample, ": 45.00");
    feed_for("Date,Amount\n2026-12-21,60.00 CR\n2026-12-21,15.00\n", ": 45.00");
}

#[test]
fn a_sample_whose_own_total_is_wrong_gets_a_warning() {
    for total in [";Total;80.00", "2026-12-21;Total;80.00", "Summe 21.12.2026;;80.00"] {
        let sample = format!("{DAY}{total}\n");
        let Proposal { toml, remarks, .. } = proposal(&sample, &Answers::default());
        assert!(remarks.warnings[0].contains("Line 4 gives the total as 80.00, but the rows come to 75.00"), "{toml}");
        assert_next(&toml, &sample, "CONTROL_MISMATCH");
        assert_next(&toml, sample.replace("80.00", "75.00"), ": 75.00");
    }
}

#[test]
fn the_samples_accidents_are_not_frozen() {
    let dated = format!("{DAY};Summe 21.12.2026;75.00\n");
    let toml = feed_for(&dated, ": 75.00");
    let next = dated.replace("21", "22");
    assert_next(&toml, &next, "2026-12-22: 75.00");
    assert_next(&toml, next.replace("60.00", "6.00"), "CONTROL_MISMATCH");

    let rows = DAY.replace(';', ",").replace("60.00", "60.50").replace("15.00", "14.50");
    let workbook = |name: &str| xlsx(&[("Notes", "made by,a bank"), (name, &rows)]);
    assert_next(&feed_for(workbook("Dec 2026"), ": 75.00"), workbook("Jan 2027"), ": 75.00");
    let both = xlsx(&[("Nov 2026", &rows.replace("60", "50")), ("Dec 2026", &rows)]);
    let picked = proposal(&both, &Answers { sheet: Some("Dec 2026".to_owned()), ..Answers::default() });
    assert!(picked.remarks.warnings[0].contains("Only the sheet named"));
    assert_next(&picked.toml, &both, ": 75.00");

    let keyless = "Date,Payee,Amount\n2026-12-21,rent,60.00\n2026-12-21,tea,15.00\nTotal,,75.00\n";
    for keyed in [
        "Date,Invoice number,Payee,Amount\n2026-12-21,A1,rent,60.00\n2026-12-21,A2,tea,15.00\nTotal,,,75.00\n",
        "Invoice number,Date,Payee,Amount\nA1,2026-12-21,rent,60.00\nA2,2026-12-21,tea,15.00\nTotal,,,75.00\n",
    ] {
        assert!(read(&feed_for(keyed, ": 75.00"), keyless).unwrap().first_blank_key.is_some());
    }
}

#[test]
fn a_title_with_a_date_and_a_number_does_not_hide_the_header() {
    for title in ["2026-12-21;Statement;4711", "Statement;2026-12-21;4711", "Account;Main\n2026-12-21;Statement no;12"]
    {
        let toml = feed_for(format!("{title}\n{DAY}"), "2 on 2026-12-21: 75.00");
        assert_next(
            &toml,
            format!("{title}\n{DAY}").replace("21", "22").replace("4711", "4712"),
            "2 on 2026-12-22: 75.00",
        );
    }
}

#[test]
fn each_rule_is_told_and_can_be_undone_and_the_header_can_be_picked() {
    let sample = format!("{DAY}2026-12-21;Closing balance;500.00\n");
    let rule = &proposal(&sample, &Answers::default()).rules[0];
    assert_eq!(rule.words, r#"Rows where "Payee" is "Closing balance" are skipped."#);
    let undone = Answers { rows: [(rule.line, RowUse::Data)].into(), ..Answers::default() };
    assert_next(&proposal(&sample, &undone).toml, &sample, ": 575.00");

    let two_headers = format!("Date;Payee;Amount\nTag;Wer;Betrag\n{}", DAY.split_once('\n').unwrap().1);
    let picked = proposal(&two_headers, &Answers { header_line: Some(1), ..Answers::default() });
    assert_eq!(picked.columns[1].label, "Payee");
    assert_next(&picked.toml, &two_headers, ": 75.00");
}

#[test]
fn a_stated_total_is_checked_for_what_it_states() {
    let fees = "Date,Gross,Fee,Net\n2026-12-21,60.00,2.00,58.00\n2026-12-21,20.00,1.00,19.00\nTotal,80.00,3.00,77.00\n";
    let net = proposal(fees, &Answers { uses: [(3, Use::Amount)].into(), ..Answers::default() }).toml;
    assert!(net.contains("check = \"total\"") && !net.contains("opening"), "{net}");
    let credits = feed_for(format!("{DAY};Total credits;75.00\n"), ": 75.00");
    assert_next(&credits, format!("{DAY}2026-12-21;refund;-5.00\n;Total credits;75.00\n"), ": 70.00");
    let totalled = feed_for(format!("{DAY};Sum;75.00\n"), ": 75.00");
    assert_next(&totalled, format!("{DAY}2026-12-21;TOTAL;75.00\n;Sum;150.00\n"), ": 150.00");
}
