//! Files as vendors send them: read rightly, or refused with the cause.

use loadgate_core::Feed;
use loadgate_core::read::{self, Parts, ReadError};
use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;

fn unload() -> String {
    with_file(&keyed(), "header = false\nquoting = \"backslash\"")
}

fn counted() -> String {
    format!("{KEYLESS}[[controls]]\ncheck = \"rows\"\nrow = {{ from = 1, is = [\"TRAILER\"] }}\nfrom = 2\n")
}

fn amounts_feed(amount: &str) -> String {
    format!(
        "name = \"f\"\ncolumns = [{{ name = \"day\", role = \"date\" }}, {{ name = \"amount\", role = \"amount\", \
         {amount} }}]\n"
    )
}

fn uncalculated_workbook() -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(xlsx(&[("Data", SETTLEMENT)]))).unwrap();
    let entries: Vec<(String, String)> = (0..archive.len())
        .map(|index| {
            let entry = archive.by_index(index).unwrap();
            (
                entry.name().unwrap().to_string(),
                std::io::read_to_string(entry).unwrap().replace("<v>740</v>", "<f>2*370</f><v></v>"),
            )
        })
        .collect();
    zip(&entries.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>())
}

/// The answers come from a separate implementation of the recipe.
#[test]
fn known_files_have_their_known_fingerprints() {
    let known = [
        ("VND-4182_20260530_0_0_0.csv.gz", unload(), FINGERPRINT),
        ("two-gzip-members.csv.gz", KEYLESS.into(), FINGERPRINT),
        ("identical-lines.csv", KEYLESS.into(), "49088af531b58f3ffae0bc94e8811c0da5e08ea0551d8bfe90eafa3cd7d511b9"),
        ("blank-description.csv", KEYLESS.into(), "fea5cfd287aca56f58b1f9853126dffb031ed501d0834efb5cb0fbb4a2d9dd98"),
        ("pipe-in-text.csv", KEYLESS.into(), "e68af48965e013a63bc5055f99e0d303bf80219212e484794758bfcb33819a5a"),
        ("negatives.csv", KEYLESS.into(), "728e3a8c74f474311bd589cd10f98d713b80020e94a1d720d53d64f6d251b1d4"),
        ("late-evening.csv", KEYLESS.into(), "d3d031a2ecb4ae5d5b3627d3235022adcd70f239997adeffcfb679cec41c8b3c"),
        (
            "thousands-point.csv",
            with_file(KEYLESS, "decimal_mark = \",\""),
            "f612dc3946a45c5f8e048ed2e6dd665408f814fe335e6db0effea7b7c88484f4",
        ),
        (
            "refund-in-debit.csv",
            amounts_feed(r#"debit = "debit", credit = "credit""#),
            "0330642632f5860a559cea88bad1b0e37bf9eabb690ef35ffa8648ac686f927c",
        ),
    ];
    for (name, feed, expected) in known {
        assert_eq!(fingerprint(&feed, made(name)), expected, "{name}");
    }
}

#[test]
fn a_file_saved_again_in_any_form_is_the_same_content() {
    let (head, tail) = SETTLEMENT.split_at(SETTLEMENT.rfind("VND").unwrap());
    let tail = format!("{HEADER}{tail}");
    let utf16: Vec<u8> =
        format!("\u{feff}{}", SETTLEMENT.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        ("byte-order mark and CRLF", format!("\u{feff}{}", SETTLEMENT.replace('\n', "\r\n")).into_bytes()),
        ("CR", SETTLEMENT.replace('\n', "\r").into()),
        ("Excel's hint", format!("sep=;\n{}", SETTLEMENT.replace(',', ";")).into()),
        ("titles and blank rows", format!("Report\n,,,,\n{SETTLEMENT},,,,\n\n").into()),
        ("a delimiter after every row", SETTLEMENT.replace('\n', ",\n").into()),
        ("Ctrl-Z at the end", format!("{SETTLEMENT}\u{1a}").into()),
        ("no last line break", SETTLEMENT.trim_end().into()),
        ("as shown", SETTLEMENT.replace("1250.00", "\"$1,250.00\"").replace("2026-05-30", "5/30/2026").into()),
        ("Unicode text", utf16),
        ("xlsx", xlsx(&[("Notes", "read me"), ("Data", SETTLEMENT)])),
        ("gzipped xlsx", gzip(xlsx(&[("Data", SETTLEMENT)]))),
        ("parts", zip(&[("a.csv", head.as_bytes()), ("__MACOSX/._a.csv", b"\0"), ("b.csv.gz", &gzip(tail))])),
    ];
    for (form, bytes) in forms {
        assert_eq!(
            read(KEYLESS, bytes).map(|reading| reading.slots[0].content.fingerprint.to_string()).expect(form),
            FINGERPRINT,
            "{form}"
        );
    }
}

#[test]
fn settings_read_what_they_promise() {
    let typed_rows = r#"name = "f"
        columns = [
          { name = "account", role = "vendor", from_row = { row = { from = 1, is = ["H"] }, from = 2 } },
          { name = "day", role = "date", from_filename = '_(\d{8})' },
          { name = "amount", role = "amount", from = 2, implied_decimals = 2, sign = { from = 3, is = ["DR"] } },
          { name = "currency", role = "currency", from = 4 },
        ]
        file = { header = false, keep = [{ from = 1, is = ["D"] }] }
        controls = [{ check = "total", row = { from = 1, is = ["T"] }, from = 3, currency_from = 2 }]"#;
    let file = "H,ACME\nD,5200,CR,USD\nD,200,dr,USD\nD,7,CR,EUR\nT,USD,5000\nT,EUR,7\n";
    assert_eq!(summary(read_named(typed_rows, "x_20260530.csv", file)), "3 on 2026-05-30: 0.07 EUR, 50.00 USD");
    assert!(
        summary(read_named(typed_rows, "x_20260530.csv", file.replace("T,EUR,7\n", "")))
            .starts_with("CONTROL_MISMATCH")
    );
    assert!(summary(read_named(typed_rows, "renamed.csv", file)).contains("does not match `from_filename`"));

    let signed = amounts_feed(r#"debit = ["Out", "Debit"], credit = 3, debit_signed = true"#);
    assert_eq!(summary(read(&signed, "day,DEBIT,in\n2026-05-30,-2.50,-\n2026-05-30,,10\n")), "2 on 2026-05-30: 7.50");

    let western = with_file(KEYLESS, "encoding = \"windows-1252\"\nnull = [\"NULL\"]");
    let bytes = [HEADER.as_bytes(), b"V1,2026-05-30,1,EUR,caf\xe9\nV1,2026-05-30,1,EUR,NULL\n"].concat();
    assert_eq!(
        fingerprint(&western, bytes),
        fingerprint(KEYLESS, format!("{HEADER}V1,2026-05-30,1,EUR,cafe\u{301}\nV1,2026-05-30,1,EUR,\n"))
    );

    let escaped = "V1,2026-05-30,A,1.00,USD,a\\, \"b\\\nc\nV1,2026-05-30,B,1.00,USD,\\N\n";
    assert_eq!(
        fingerprint(&unload(), escaped),
        fingerprint(KEYLESS, format!("{HEADER}V1,2026-05-30,1,USD,\"a, \"\"b\nc\"\nV1,2026-05-30,1,USD,\n"))
    );

    let workbook = xlsx(&[("May", SETTLEMENT), ("June", &day("2026-06-01", &["0.30000000000000004"]))]);
    assert_eq!(summary(read(&with_file(KEYLESS, "sheet = \"june\""), workbook)), "1 on 2026-06-01: 0.30 USD");
}

#[test]
fn nothing_is_swallowed() {
    let changed = |from: &str, to: &str| SETTLEMENT.replacen(from, to, 1).into_bytes();
    let packed = gzip(SETTLEMENT);
    let faults: Vec<(&str, String, Vec<u8>)> = vec![
        ("an unclosed quote", KEYLESS.into(), made("unclosed-quote.csv")),
        (
            "two stray quotes",
            KEYLESS.into(),
            SETTLEMENT.replace("software", "\"software").replace("adjustment", "adjustment\"").into(),
        ),
        ("a cut gzip stream", KEYLESS.into(), packed[..packed.len() - 9].to_vec()),
        ("a file cut in a row", KEYLESS.into(), SETTLEMENT.replace(",usage settlement\n", "").into()),
        ("a file cut before its trailer", counted(), made("cut-before-trailer.csv")),
        ("more cells than headers", KEYLESS.into(), changed("support adjustment", "support, adjustment")),
        ("a repeated header", KEYLESS.into(), changed("description", "description,Amount")),
        ("two files joined", KEYLESS.into(), SETTLEMENT.repeat(2).into()),
        (
            "a part twice",
            KEYLESS.into(),
            zip(&[("a.csv", SETTLEMENT.as_bytes()), ("a copy.csv", SETTLEMENT.as_bytes())]),
        ),
        ("two sheets that fit", KEYLESS.into(), xlsx(&[("A", SETTLEMENT), ("B", SETTLEMENT)])),
        ("a NUL", KEYLESS.into(), changed("usage", "us\0age")),
        ("another encoding", KEYLESS.into(), [SETTLEMENT.as_bytes(), b"VND-4182,2026-05-30,1,USD,caf\xe9\n"].concat()),
        ("too many digits", KEYLESS.into(), changed("740.00", "740.000000000000000000000000000001")),
        ("an amount with two meanings", KEYLESS.into(), made("ambiguous-amount.csv")),
        ("a date with two meanings", KEYLESS.into(), made("ambiguous-date.csv")),
        ("another currency's symbol", KEYLESS.into(), changed("740.00", "€740.00")),
        ("a bare totals row", KEYLESS.into(), format!("{SETTLEMENT},,4000.00,,\n").into()),
        (
            "a totals row that looks like data",
            KEYLESS.into(),
            format!("{SETTLEMENT}VND-4182,2026-05-30,4000.00,USD,Total\n").into(),
        ),
        ("an id respelled as a number", KEYLESS.into(), changed("VND-4182", "4182.0")),
        ("an id grouped as a number", KEYLESS.into(), changed("VND-4182", "\"4,182\"")),
        ("an amount rounded by an exponent", KEYLESS.into(), changed("1250.00", "1.25E+03")),
        ("a spreadsheet error", KEYLESS.into(), changed("740.00", "#DIV/0!")),
        (
            "ditto marks",
            KEYLESS.into(),
            SETTLEMENT.replace("support adjustment", "\"").replace("usage settlement", "\"").into(),
        ),
        (
            "a retry among the parts",
            KEYLESS.into(),
            zip(&[("a.csv", SETTLEMENT.as_bytes()), ("b.csv", RETRY.as_bytes())]),
        ),
        ("a formula without its result", KEYLESS.into(), uncalculated_workbook()),
        ("two days", KEYLESS.into(), made("two-days.csv")),
        ("a repeated key", keyed(), made("repeated-key.csv")),
    ];
    let said = faults.into_iter().map(|(fault, feed, bytes)| {
        let refusal = read(&feed, bytes).expect_err(fault);
        format!("{fault}\n  {} {refusal}", refusal.reason)
    });
    insta::assert_snapshot!(said.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_totals_row_never_counts_but_a_supplier_of_that_name_does() {
    let with_last = |amount: &str, label: &str| {
        read(
            KEYLESS,
            format!("{}V1,2026-05-30,{amount},USD,{label}\n", day("2026-05-30", &["10.00", "25.00", "-5.00"])),
        )
    };
    for (amount, label) in [
        ("30.00", "TRAILER"),
        ("30.01", "Total"),
        ("-30.00", "Total"),
        ("-5.00", "Total debits"),
        ("31.00", "Total\nV1,2026-05-30,0.00,USD,end of file"),
    ] {
        assert!(summary(with_last(amount, label)).contains("looks like a totals row"), "{label} {amount}");
    }
    assert_eq!(summary(with_last("12.00", "TOTAL")), "4 on 2026-05-30: 42.00 USD");
    assert_eq!(summary(with_last("99.00", "Total Wine & More")), "4 on 2026-05-30: 129.00 USD");
    assert_eq!(summary(with_last("-30.00", "Payout")), "4 on 2026-05-30: 0.00 USD");
    for label in ["Netflix", "Batch Total (3 items)", "Net settlement", "Saldo\nV1,2026-05-30,7.00,USD,a late one"] {
        assert_eq!(with_last("30.00", label).unwrap().shape.doubts[0].line, Some(5), "{label}");
    }

    let terms = day("2026-05-30", &["50.00", "50.00", "100.00"]).replace("item", "Invoice net");
    assert_eq!(summary(read(KEYLESS, terms)), "3 on 2026-05-30: 200.00 USD");
    let rounded = day("2026-05-30", &["900.00", "-400.20"]) + "V1,2026-05-30,500.00,USD,Total\n";
    assert!(summary(read(KEYLESS, rounded)).contains("looks like a totals row"), "near the sum, and below one row");
}

#[test]
fn outgoing_amounts_that_are_all_signed_already_are_a_doubt() {
    let signed =
        KEYLESS.replace(r#""amount" }"#, r#""amount", sign = { from = "description", is = ["item 1", "item 2"] } }"#);
    let doubts = |amounts: &[&str]| read(&signed, day("2026-05-30", amounts)).unwrap().shape.doubts;
    assert!(doubts(&["9.00", "-1.00", "-2.00"])[0].message.contains("a minus already"));
    assert_eq!(doubts(&["9.00", "-1.00", "2.00"]), [], "one reversal");

    let sided = KEYLESS.replace(r#""amount" }"#, r#""amount", debit = "amount", credit = "in" }"#);
    let file = "vendor_id,settlement_date,amount,in,currency_code,description\nV1,2026-05-30,-1.00,,USD,fee\n";
    assert!(read(&sided, file).unwrap().shape.doubts[0].otherwise.contains("debit_signed"));
}

#[test]
fn parts_that_overlap_are_a_notice() {
    let notices = |second: String| {
        let first = day("2026-05-30", &["1.00", "2.00", "4.00"]);
        read(KEYLESS, zip(&[("a.csv", first.as_bytes()), ("b.csv", second.as_bytes())])).unwrap().shape.notices
    };
    assert!(
        notices(day("2026-05-30", &["1.00", "2.00", "8.00"]))[0]
            .contains(r#""a.csv" and "b.csv" have 2 distinct rows in common"#)
    );
    assert_eq!(notices(day("2026-05-30", &["8.00", "16.00"])), [""; 0]);
}

#[test]
fn rows_of_uneven_length_are_a_doubt() {
    let doubts = |file: String| read(KEYLESS, file).unwrap().shape.doubts;
    assert_eq!(doubts(SETTLEMENT.replace(",support adjustment", ""))[0].kind.as_str(), "uneven_rows");
    assert_eq!(doubts(SETTLEMENT.into()), []);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config::with_cases(64))]

    #[test]
    fn at_random_quotes_change_neither_rows_nor_line_numbers(
        lines in proptest::collection::vec(("(1\\.00|2,5|x)", "[ a-cé]{0,40}", "(\n|\r\n|\r){1,3}", proptest::bool::weighted(0.1)), 1..40),
        padding in 65_400..65_600_usize,
    ) {
        let written = |all_quoted: bool| {
            let line = |(amount, text, ending, is_quoted): &(String, String, String, bool)| {
                let quote = if all_quoted || *is_quoted { "\"" } else { "" };
                format!("V1;2026-05-30;{amount};USD;{quote}{text}{quote}{ending}")
            };
            // The padding moves the lines across the end of the reader's buffer.
            format!("{}V1;2026-05-30;7.00;USD;{}\n", HEADER.replace(',', ";"), "p".repeat(padding)) + &lines.iter().map(line).collect::<String>()
        };
        let outcome = |file: String| read(KEYLESS, file).map(|reading| reading.slots[0].content.clone()).map_err(|refusal| refusal.problems);
        assert_eq!(outcome(written(false)), outcome(written(true)));
    }
}

#[test]
fn problems_keep_their_lines_and_order_across_blocks_and_threads() {
    let feed = Feed::parse(KEYLESS).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let row = |number: u64| match number {
        9_000 => "V1,2026-05-30,1.00 CR,USD,\"two\r\nlines\"\r\n".to_owned(),
        _ if number.is_multiple_of(4_000) => "V1,2026-05-30,n/a,USD,\"two\r\nlines\"\r\n".to_owned(),
        _ => format!("V1,2026-05-30,{number}.00,USD,\"two\r\nlines\"\r\n"),
    };
    let text = HEADER.to_owned() + &(1..=20_000).map(row).collect::<String>();
    std::fs::write(&file, [text.as_bytes(), b"V1,\"a\nb\xff"].concat()).unwrap();
    let Err(ReadError::Refused(refusal)) = read::read(&feed, &Parts::open(file.path(), "a.csv").unwrap()) else {
        panic!("it was read");
    };
    let lines: Vec<u64> = refusal.problems.iter().filter_map(|problem| problem.line).collect();
    assert_eq!(lines, [8_000, 16_000, 18_000, 24_000, 32_000, 40_000, 40_003]);
    assert!(refusal.problems[2].message.contains("amount on line 2 differ"));
}
