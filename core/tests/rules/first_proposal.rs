//! What `feed init` makes of one sample.
use chrono::NaiveDate;
use loadgate_core::propose::{Answers, Preset, Proposal, Trial, propose};
use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;

/// Each question is answered with the first option that holds the next of `replies`.
const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2027, 1, 2).unwrap();

fn proposed(filename: &str, file: &[u8], replies: &[&str]) -> Proposal {
    let mut answers = Answers::default();
    let ask = |answers: &Answers| with_parts(filename, file, |parts| propose(parts, answers, TODAY)).unwrap();
    for reply in replies {
        let open = ask(&answers);
        let trial = with_parts(filename, file, |parts| Ok(Trial::of(&open.toml, parts)?)).unwrap();
        assert!(!matches!(trial, Trial::Read { .. }), "a feed with an open question reads its sample:\n{}", open.toml);
        answers.choose(open.remarks.questions[0].options.iter().find(|offer| offer.label.contains(reply)).unwrap());
    }
    let proposal = ask(&answers);
    assert!(proposal.remarks.questions.is_empty(), "{}", proposal.toml);
    proposal
}

#[track_caller]
fn assert_reads(file: impl AsRef<[u8]>, replies: &[&str], expected: &str) -> String {
    let toml = proposed("sample_20260530.csv", file.as_ref(), replies).toml;
    assert_eq!(summary(read_named(&toml, "sample_20260530.csv", file)), expected, "\n{toml}");
    toml
}

#[test]
fn a_plain_file_needs_no_edit_and_its_resaved_retry_is_a_retry() {
    let workbook = xlsx(&[("Data", SETTLEMENT)]);
    for (file, replies) in [(SETTLEMENT.as_bytes(), &[][..]), (&gzip(SETTLEMENT), &[]), (&workbook, &["Whole units"])] {
        assert_eq!(fingerprint(&proposed("a.csv", file, replies).toml, RETRY), FINGERPRINT);
    }
    let file = keyed_day("2026-05-30", &[("A", "1.00"), ("B", "2.00")]);
    let toml = proposed("VND 4182 export.csv", file.as_bytes(), &[]).toml;
    insta::assert_snapshot!("proposal", toml);
}

#[test]
fn it_finds_its_way_through_the_shapes_that_banks_and_processors_use() {
    let bank = "Konto;DE00 1234\nSaldo vom 30.05.2026;1.000,00 EUR\n\nBuchungstag;Text;Betrag \
                (€);Saldo\n29.05.26;Miete;-1.200,00;5,00\n30.05.26;Lohn;2.000;2.005,00\n";
    assert!(assert_reads(bank, &[], "2 on 2026-05-29 2026-05-30: 800.00 EUR").contains(r#"role = "balance""#));
    assert_reads(
        "Date,Details,Money out,Money in\n29/05/2026,rent,12.00,\n,second line,,\n30/05/2026,pay,,20.00\n",
        &[],
        "2 on 2026-05-29 2026-05-30: 8.00",
    );
    assert_reads("CARD,2026/05/30,coffee,($3.50)\nWIRE,2026/05/30,pay,$10.00\n", &[], "2 on 2026-05-30: 6.50");
    assert_reads("Date,Amount,DR/CR\n2026-05-30,5.00,CR\n2026-05-30,2.00,DR\n", &[], "2 on 2026-05-30: 3.00");
    assert_reads("Datum,Bedrag,Af Bij\n2026-05-30,100.00,Bij\n2026-05-30,30.00,Af\n", &[], "2 on 2026-05-30: 70.00");
    assert_reads("date,amount_cents\n2026-05-30,10000\n2026-05-30,3050\n", &[], "2 on 2026-05-30: 130.50");
    assert_reads(
        "Date,Amount,Foreign Amount,Foreign Currency\n2026-05-30,20.00,3000,JPY\n",
        &[],
        "1 on 2026-05-30: 20.00",
    );
    assert_reads("Date,Amount (GBP),Currency\n2026-05-30,20.00,JPY\n", &[], "1 on 2026-05-30: 20.00 GBP");
    let statement = "Date,Text,Amount\n2026-05-30,Opening \
                     balance,1000.00\n2026-05-30,a,100.00\n2026-05-30,b,-30.00\n2026-05-30,Closing balance,1070.00\n";
    assert_reads(statement, &[], "2 on 2026-05-30: 70.00");
    assert_reads("item,amount\na,1.00\nb,2.00\n", &[], "2 on 2026-05-30: 3.00");
    assert_reads("Statement date,2026-05-29\nitem,amount\na,1.00\nb,2.00\n", &[], "2 on 2026-05-29: 3.00");
    assert_reads("date,amount,note,note,load id,\n2026-05-30,1.00,a,b,c,\n", &[], "1 on 2026-05-30: 1.00");
    assert_reads(made("VND-4182_20260530_0_0_0.csv.gz"), &[], "3 on 2026-05-30: 4000.00 USD");
}

#[test]
fn a_trailer_that_agrees_with_the_data_becomes_a_control() {
    let file = "day,unit price,line \
                value\n2026-05-30,1.50,3.00\n2026-05-30,2.00,8.00\nTotal_Rows,2\nTotal_Amount,11.00\nTotal_Units,6\n";
    let toml = assert_reads(file, &[], "2 on 2026-05-30: 11.00");
    assert!(summary(read(&toml, file.replace("8.00", "9.00"))).starts_with("CONTROL_MISMATCH"));
    assert_reads(format!("{SETTLEMENT}VND-4182,2026-05-30,4000.00,USD,Total\n"), &[], "3 on 2026-05-30: 4000.00 USD");
    assert_reads(format!("{SETTLEMENT},,4000.00,,\n"), &[], "3 on 2026-05-30: 4000.00 USD");
}

#[test]
fn a_damaged_row_is_never_explained_away() {
    for row in
        ["VND-4182,,5.00,USD,no date", "VND-4182,pending,5.00,USD,x", "VND-9,2026-05-30,n/a,USD,x", "VND-9,,5.00,USD,x"]
    {
        let file = format!("{SETTLEMENT}{row}\n");
        assert!(
            summary(read(&proposed("a.csv", file.as_bytes(), &[]).toml, &file)).starts_with("BAD_VALUE Line 5"),
            "{row}"
        );
    }
}

#[test]
fn it_asks_what_it_cannot_tell() {
    let file = "Date,Gross,Fee,Net\n03/04/2026,10.00,-0.50,9.50\n";
    assert_reads(file, &["day first", "Net"], "1 on 2026-04-03: 9.50");
    assert_reads(file, &["month first", "Gross"], "1 on 2026-03-04: 10.00");
    assert_reads("date;amount\n2026-05-30;4.000\n", &["4000.00"], "1 on 2026-05-30: 4000.00");
    assert_reads(
        "date,amount,card currency,bank currency\n2026-05-30,1.00,USD,EUR\n",
        &["bank"],
        "1 on 2026-05-30: 1.00 EUR",
    );
}

#[test]
fn each_preset_reads_its_format_and_is_known_by_its_headers() {
    let totals = [
        "3 on 2026-05-29: 73.50 EUR",
        "3 on 2026-05-29 2026-05-30: 62.37 USD",
        "1 on 2026-05-30: 150.00 JPY",
        "2 on 2026-05-30: 20.00 USD",
        "2 on 2026-05-29 2026-05-30: 66.80 USD",
        "2 on 2026-05-30: 1020.50 EUR",
        "2 on 2026-05-30: 39.996 GBP",
        "2 on 2026-05-30: 3.25 USD",
    ];
    let presets: Vec<Preset> = Preset::ALL.iter().copied().filter(|preset| preset.format().is_none()).collect();
    assert_eq!(totals.len(), presets.len());
    for (&preset, expected) in presets.iter().zip(totals) {
        let file = made(&format!("{preset}.csv"));
        let toml = preset.proposal(&Answers { name: Some("mine".to_owned()), ..Answers::default() }).toml;
        assert!(toml.contains("\nname = \"mine\""));
        assert_eq!(summary(read(&toml, &file)), expected, "{preset}");
        let found = with_parts("a.csv", &file, |parts| propose(parts, &Answers::default(), TODAY)).unwrap().preset;
        assert_eq!(found, Some(preset).filter(|_| preset != Preset::Snowflake));
    }
}

#[test]
fn what_neither_arithmetic_nor_words_settle_is_asked_with_the_total_of_each_answer() {
    let offers = |file: &str| {
        let open = with_parts("a.csv", file.as_bytes(), |parts| propose(parts, &Answers::default(), TODAY)).unwrap();
        assert!(loadgate_core::Feed::parse(&open.toml).is_err_and(|error| error.to_string().contains("still open")));
        open.remarks.questions[0].options.iter().map(|offer| offer.with_total()).collect::<Vec<_>>().join(" | ")
    };
    for (file, expected) in [
        ("Date,Gross,Net\n03/04/2026,10.00,9.50\n", "day first"),
        ("Date,Gross,Net\n2026-05-30,10.00,9.50\n", r#""Gross": 10.00 in all | "Net": 9.50 in all"#),
        ("date,amount,currency\n2026-05-30,5000,usd\n2026-05-30,700,jpy\n", "cents: 700.00 JPY and 50.00 USD in all"),
        (
            "2026-05-30,Shop 1,12.00,\n2026-05-30,Shop 2,,20.00\n",
            "column 4 less column 3: 8.00 in all | column 3 less column 4: -8.00",
        ),
        (
            "Date,Amount,Status\n2026-05-30,5.00,Paid\n2026-05-30,-2.00,Held\n",
            "counts: 3.00 in all | No, leave it out: 5.00 in all",
        ),
        (
            "Date,Wat,Amount\n2026-05-30,Pano,5.00\n2026-05-30,Otto,2.00\n2026-05-30,Pano,1.00\n",
            "all are money in: 8.00 in all",
        ),
        (
            "Date,Text,Amount\n2026-05-30,Old balance here,9.00\n2026-05-30,a,-2.00\n",
            "Yes: 7.00 in all | No, it states a balance or a sum: -2.00",
        ),
        ("Date,Text,Amount\n2026-05-30,a,-2.00\n2026-05-30,New terms,\n", "A notice: leave it out: -2.00 in all"),
    ] {
        assert!(offers(file).contains(expected), "{}", offers(file));
    }
}

#[test]
fn a_lost_key_moves_the_cells_that_are_read_by_position() {
    let keyed = "Date,Transaction ID,Sum,Sum,Note\n2026-05-30,A1,800.00,24.00,x\n";
    let feed = proposed("a.csv", keyed.as_bytes(), &["Sum"]).toml;
    assert_eq!(summary(read(&feed, "Date,Sum,Sum,Note\n2026-05-30,800.00,24.00,x\n")), "1 on 2026-05-30: 800.00");
    assert!(summary(read(&feed, keyed.replace("Transaction ID", "Number"))).starts_with("MISSING_COLUMN"));
}
