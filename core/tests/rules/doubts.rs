//! What the reader doubts, and what it refuses.

use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;

fn ending_in(date: &str, label: &str, amount: &str) -> String {
    lines(&[(date, "60.00", "rent"), (date, "30.00", "power"), (date, "10.00", "tea"), (date, amount, label)])
}

fn doubts(feed: &str, file: impl AsRef<[u8]>) -> String {
    let found = read(feed, file).unwrap().shape.doubts;
    found.iter().map(|doubt| format!("{} {}", doubt.kind, doubt.line.unwrap())).collect::<Vec<_>>().join(", ")
}

fn signed(test: &str) -> String {
    KEYLESS.replace(r#""amount" }"#, &format!(r#""amount", sign = {{ from = "description", {test} }} }}"#))
}

#[test]
fn sums_are_found_by_slot_by_section_and_as_a_payout() {
    let of = |amounts: &[&str]| doubts(KEYLESS, day("2026-05-01", amounts));
    assert_eq!(of(&["100.00", "60.00", "40.00"]), "sum_row 2");
    assert_eq!(of(&["1.00", "2.00", "3.00", "10.00", "20.00", "30.00"]), "sum_row 4");
    assert_eq!(of(&["60.00", "40.00", "-100.00"]), "sum_row 4");
    assert_eq!(of(&["1.00", "2.00", "3.00", "10.00"]), "");
    assert_eq!(of(&["5.00", "-5.00"]), "");
    let two_days = day("2026-05-01", &["1.00", "2.00", "3.00"]) + &rows("V1", "2026-05-02", &["7.00"]);
    assert_eq!(doubts(&split(), two_days), "sum_row 4");
    for trusting in [r#"trust = ["sum_row"]"#, "detect_totals = false"] {
        assert_eq!(doubts(&with_file(KEYLESS, trusting), ending_in("2026-05-01", "x", "100.00")), "");
    }
    let stated = format!("{KEYLESS}[[controls]]\ncheck = 'total'\nrow = {{ from = 1, is = ['T'] }}\nfrom = 2");
    assert_eq!(doubts(&stated, ending_in("2026-05-01", "x", "100.00") + "T,200.00\n"), "");
}

#[test]
fn at_random_honest_files_are_seldom_held_and_a_totals_row_never_counts() {
    const LABELS: [&str; 8] = ["GrandTotal", "Totalen", "Итого", "", "Total", "合計", "Összesen", "item 3"];
    let mut random = fastrand::Rng::with_seed(13);
    let mut held = 0;
    let price = |cents: i64| format!("{}.{:02}", cents / 100, cents % 100);
    for number in 0..10_000 {
        // Round prices make a chance sum far likelier than any cents would.
        let mut ordinary = || match number % 3 {
            0 => random.i64(100..20_000),
            1 => random.i64(1..100) * 100 - 1,
            _ => random.i64(1..40) * 500,
        };
        let cents: Vec<i64> = (0..5 + number % 196).map(|_| ordinary()).collect();
        let amounts: Vec<String> = cents.iter().copied().map(price).collect();
        let honest = day("2026-05-01", &amounts.iter().map(String::as_str).collect::<Vec<_>>());
        held += usize::from(!doubts(KEYLESS, &honest).is_empty());
        let totalled =
            format!("{honest}V1,2026-05-01,{},USD,{}\n", price(cents.iter().sum()), LABELS[number % LABELS.len()]);
        assert!(!read(KEYLESS, &totalled).is_ok_and(|reading| reading.shape.doubts.is_empty()), "{totalled}");
    }
    println!("{held} of 10,000 honest files are held");
    assert!(held < 50, "{held}");
}

#[test]
fn debits_that_have_their_minus_already_are_doubted() {
    let file = lines(&[("2026-05-01", "9.00", "C"), ("2026-05-01", "-2.00", "D"), ("2026-05-01", "-3.00", "D")]);
    assert_eq!(doubts(&signed(r#"is = ["D"]"#), &file), "signed_debits 3");
    assert_eq!(doubts(&signed(r#"is = ["D"]"#), file.replace("-3", "3")), "");
}

#[test]
fn what_can_be_read_in_two_ways_is_refused() {
    let one = day("2026-05-01", &["1.00"]);
    let other = day("2026-05-01", &["2.00"]);
    let mut twins = zip(&[("a.csv", one.as_bytes()), ("b.csv", other.as_bytes())]);
    for at in 0..twins.len() - 5 {
        if twins[at..].starts_with(b"b.csv") {
            twins[at] = b'a';
        }
    }
    assert!(summary(read(KEYLESS, twins)).contains("two files of one name"));

    let with_result = |result: &str| {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        let sheet = workbook.add_worksheet();
        sheet.write_row(0, 0, HEADER.trim().split(',')).unwrap();
        sheet.write_row(1, 0, ["V1", "2026-05-01", "", "USD", "x"]).unwrap();
        sheet.write_formula(1, 2, rust_xlsxwriter::Formula::new("=40+2").set_result(result)).unwrap();
        summary(read(KEYLESS, workbook.save_to_buffer().unwrap()))
    };
    assert!(with_result("0").contains("saved without its result"));
    assert_eq!(with_result("42"), "1 on 2026-05-01: 42.00 USD");
}

#[test]
fn cells_are_read_as_banks_spell_them() {
    let plain = "name = 'a'\ncolumns = [{ name = 'date', role = 'date' }, { name = 'amount', role = 'amount' }]";
    let total = |feed: &str, rows: &str| summary(read(feed, format!("date;amount\n{rows}\n")));
    for rows in [
        "2026-03-02;100.00 CR\n2026-03-02;40.00 DR",
        "2. März 2026;100.00\n2 mars 2026;-40.00",
        "2 de marzo de 2026;100.00\n02-mrt-2026;-40.00",
        "=\"2026-03-02\";=\"100.00\"\n\"2026-03-02\" ;\"-40.00\"\t",
    ] {
        assert_eq!(total(plain, rows), "2 on 2026-03-02: 60.00", "{rows}");
    }
    let half_marked = "2026-03-02;100.00 CR\n2026-03-02;40.00";
    assert!(total(plain, half_marked).contains("unmarked"));
    assert_eq!(total(&with_file(plain, "unmarked = 'debit'"), half_marked), "2 on 2026-03-02: 60.00");
    let yen = plain.replace("}]", "}, { name = 'currency', role = 'currency', value = 'JPY' }]");
    assert_eq!(total(&yen, "2026-03-02;\\500"), "1 on 2026-03-02: 500.00 JPY");
    let by_nameless =
        plain.replace("role = 'amount'", "role = 'amount', sign = { from = 3, is = ['D'], otherwise = ['C'] }");
    assert_eq!(total(&by_nameless, "2026-03-02;100.00;C\n2026-03-02;40.00;D"), "2 on 2026-03-02: 60.00");
    let extracted = plain.replace("role = 'date'", r"role = 'date', extract = '^\S+'");
    assert_eq!(total(&extracted, "2026-03-02 as of 2026-03-01;60.00"), "1 on 2026-03-02: 60.00");
}
