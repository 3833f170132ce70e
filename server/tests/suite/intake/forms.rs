//! Parquet, JSON, fixed width and old workbooks.

use loadgate_core::propose::{Answers, propose};
use loadgate_fixtures::files::{gzip, with_file};
use loadgate_fixtures::offline::{fingerprint, read, summary, with_parts};

use crate::harness::{python, with_feed};

const FEED: &str = r#"name = "vendor_settlement"
columns = [{ name = "day", role = "date" }, { name = "amount", role = "amount" }, { name = "note" }, { name = "at", type = "timestamp" }]"#;
const CSV: &str = "day,amount,note,at\n2026-05-30,1250,café,2026-05-30T02:14:00.25\n2026-05-30,-0.1,,2026-05-30T02:14:\
                   00.25\n2026-05-30,99.99,\"a,b\",2026-05-30T02:14:00.25\n";
const TOTAL: &str = "3 on 2026-05-30: 1349.89";
const JSON_LINES: &str = concat!(
    r#"{"day": "2026-05-30", "amount": 1.25e3, "note": "caf\u00e9", "at": "2026-05-30T02:14:00.25", "x": ["}\""]}"#,
    "\r\n\r\n",
    r#"{"at": "2026-05-30T02:14:00.25", "amount": "-0.10", "day": "2026-05-30"}"#,
    "\n",
    r#"{"day": "2026-05-30", "amount": 99.99, "note": "a,b", "at": "2026-05-30T02:14:00.25"}"#,
);
const FIXED: &str = r#"name = "vendor_settlement"
columns = [
  { name = "day", role = "date", from_row = { row = { at = [1, 1], is = ["H"] }, at = [2, 9] } },
  { name = "amount", role = "amount", at = [31, 38], implied_decimals = 2, sign = { at = [30, 30], is = ["D"], otherwise = ["C"] } },
  { name = "note", at = [2, 7] },
  { name = "at", type = "timestamp", at = [8, 29] },
]
[file]
format = "fixed"
[[controls]]
check = "total"
row = { at = [1, 1], is = ["T"] }
at = [2, 9]
[[controls]]
check = "rows"
row = { at = [1, 1], is = ["T"] }
at = [10, 12]"#;
const FIXED_LINES: &str = "H20260530\r\nDcafé  2026-05-30T02:14:00.25C00125000\r\nD      \
                           2026-05-30T02:14:00.25D00000010\r\nDa,b   \
                           2026-05-30T02:14:00.25C00009999\r\nT00134989003\r\n";

fn json() -> String {
    with_file(FEED, "format = 'json'")
}

fn proposed(file: &[u8]) -> String {
    let mut answers = Answers::default();
    let ask = |answers: &Answers| {
        with_parts("sample", file, |parts| propose(parts, answers, "2026-06-01".parse().unwrap())).unwrap()
    };
    // Gross or net, where a file has fees.
    ask(&answers).remarks.questions.iter().for_each(|question| answers.choose(&question.options[0]));
    ask(&answers).toml
}

#[track_caller]
fn assert_refused(feed: &str, file: impl AsRef<[u8]>, words: &str) {
    let said = summary(read(feed, file));
    assert!(said.contains(words), "{said}");
}

#[test]
fn the_same_rows_have_one_fingerprint_in_every_form_and_each_gets_a_proposal() {
    let folder = tempfile::tempdir().unwrap();
    let expected = fingerprint(FEED, CSV);
    python::run("write_forms.py", folder.path(), &[]);
    let file = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    let names = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let same: Vec<String> = names.filter(|name| name.starts_with("same")).collect();
    assert_eq!(same.len(), 13);
    for name in &same {
        assert_eq!(summary(read(FEED, file(name))), TOTAL, "{name}");
        assert_eq!(fingerprint(FEED, gzip(file(name))), expected, "{name}");
        let feed = proposed(&file(name));
        assert_eq!(summary(read(&feed, file(name))), TOTAL, "{name}: {feed}");
    }
    assert_eq!(fingerprint(FEED, file("utc.parquet")), fingerprint(FEED, CSV.replace(".25", ".25Z")));
    let array = format!("\u{feff}[{}]", JSON_LINES.replace("\r\n\r\n", ",").replace('\n', " , "));
    for text in [JSON_LINES, &array] {
        assert_eq!(fingerprint(&json(), text), expected);
        assert_eq!(summary(read(&proposed(text.as_bytes()), text)), TOTAL);
    }
    assert_eq!(fingerprint(FIXED, FIXED_LINES), expected);

    assert_refused(FEED, file("coarse.parquet"), "has lost its cents");
    assert_refused(FEED, file("too-precise.parquet"), "28 digits");
    assert_refused(FEED, file("brotli.parquet"), "snappy, zstd, gzip or LZ4");
    assert_refused(FEED, file("too-many.parquet"), "more than 20000000 rows");
    let bomb = summary(read(FEED, file("bomb.ods")));
    assert!(bomb.contains("may have 5000000 cells") || bomb.contains("takes more memory"), "{bomb}");
    assert_refused(FEED, "<HTML><table><tr><td>day", "It is a web page");
    let whole = file("same-none.parquet");
    assert_refused(FEED, &whole[..whole.len() - 9], "cut short");
    for place in (4..whole.len()).step_by(7) {
        let mut damaged = whole.clone();
        damaged[place] ^= 0x55;
        let said = summary(read(FEED, damaged));
        assert!(said.starts_with("3 on") || said.starts_with(char::is_uppercase), "byte {place}: {said}");
    }
    with_feed(FEED, async |gate| {
        assert_eq!(gate.send(file("same-zstd.parquet")).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(file("same.xls")).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
    });
}

#[test]
fn json_is_read_by_paths_and_exactly_or_not_at_all() {
    let feed = "name = 'a'\ncolumns = [{ name = 'day', role = 'date' }, { name = 'sum', role = 'amount', from = \
                'legs.0.amount.value' }, { name = 'fee', from = 'fee.value' }]\n[file]\nformat = 'json'\ndecimal_mark \
                = ','";
    let row = r#"{"day": "2026-05-30", "fee": null, "legs": [{"amount": {"value": 12345678901234567.890}}]}"#;
    assert_eq!(summary(read(feed, row)), "1 on 2026-05-30: 12345678901234567.89");
    assert!(summary(read(feed, "[]")).starts_with("EMPTY"));
    for (file, words) in [
        (format!("{row}\n{}", &row[..20]), "Line 2: It is not JSON Lines or one array of objects: it is cut short"),
        (format!("[{row},{row}"), "it is cut short"),
        (format!("[{row}][{row}]"), "something else stands between"),
        (format!("[{row},5]"), "something else stands between"),
        (row.replace("\"fee\"", "\"other\""), "MISSING_COLUMN Column fee: There is no header \"fee.value\""),
        (row.replace("\"fee\"", "\"day\": 1, \"fee\""), "it has \"day\" twice"),
        (row.replace("null", "nul"), "Line 1"),
        (format!("[{row},{}]", row.replace("05-30", "13-40")), "Line 2, column day"),
    ] {
        assert_refused(feed, file, words);
    }
    assert_eq!(
        summary(read(
            feed,
            row.replace("null", &format!("null, \"x\": {}1{}", "{\"x\":".repeat(50_000), "}".repeat(50_000)))
        )),
        "1 on 2026-05-30: 12345678901234567.89"
    );
}

#[test]
fn a_line_of_fixed_width_that_is_cut_or_lost_is_refused() {
    assert_refused(
        FIXED,
        FIXED_LINES.replace("C00009999", "C000099"),
        "Line 4, column amount: \"000099\" is cut short",
    );
    assert_refused(FIXED, FIXED_LINES.replace("T00134989", "T00134988"), "CONTROL_MISMATCH");
    assert_refused(FIXED, FIXED_LINES.replace("T00134989003", ""), "CONTROL_MISMATCH");
    assert_refused(FIXED, FIXED_LINES.replace("\r\n", "").repeat(5), "one long line");
    for (feed, words) in [
        (FIXED.replace(", at = [2, 7]", ""), "give its characters"),
        (FIXED.replace("[2, 7]", "[7, 2]"), "a first and a last character"),
        (FIXED.replace("format = \"fixed\"", ""), "only for `format = \"fixed\"`"),
    ] {
        let error = loadgate_core::Feed::parse(&feed).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
