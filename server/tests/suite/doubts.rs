//! What may make a total wrong holds the load, once.

use serde_json::json;

use crate::harness::files::*;
use crate::harness::offline::*;
use crate::harness::*;

const HELD: &str = "202 CORRECTION_PENDING/DOUBTFUL";
const COUNTS: &str = "201 ACCEPTED/FIRST_VALID";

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
fn a_sum_row_is_held_in_any_words_and_only_once_for_the_same_words() {
    with_feed(KEYLESS, async |gate| {
        for (date, label) in [("2026-05-01", "GrandTotal"), ("2026-05-02", "Totalen"), ("2026-05-03", "Итого")] {
            let sent = gate.pipeline.send(ending_in(date, label, "100.00")).await;
            assert_eq!(sent.outcome(), HELD);
            let doubt = &sent.arrival()["doubts"][0];
            assert_eq!((&doubt["kind"], &doubt["line"]), (&json!("sum_row"), &json!(5)));
            assert!(doubt["message"].as_str().unwrap().contains("100.00 USD"), "{doubt}");
        }
        assert_eq!(gate.counted_total().await, "");
        gate.assert_page("/reviews/1", "It is right: approve below. It is not: Leave it out with").await;
        gate.reviewer.decide(2, "replacement").await;
        let again =
            lines(&[("2026-05-04", "1.00", "a"), ("2026-05-04", "2.00", "b"), ("2026-05-04", "3.00", "Totalen 4")]);
        let again = gate.pipeline.send(again).await;
        assert_eq!(again.outcome(), COUNTS);
        assert!(again.arrival()["notices"].to_string().contains("approved the like before"));
        assert_eq!(
            gate.send(lines(&[("2026-05-05", "100.00", "van"), ("2026-05-05", "100.00", "Trailer hire")])).await,
            COUNTS
        );
    });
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
fn honest_files_are_seldom_held_and_a_totals_row_never_counts() {
    const LABELS: [&str; 8] = ["GrandTotal", "Totalen", "Итого", "", "Total", "合計", "Összesen", "item 3"];
    let (mut random, mut held) = (fastrand::Rng::with_seed(13), 0);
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
fn a_marker_that_no_counted_file_had_is_held_once() {
    with_feed(&signed(r#"is = ["Debit"]"#), async |gate| {
        let file = |date, amount, marker| lines(&[(date, "50.00", "Credit"), (date, amount, marker)]);
        assert_eq!(gate.send(file("2026-05-01", "1.00", "Debit")).await, COUNTS);
        let sent = gate.pipeline.send(file("2026-05-02", "20.00", "DR")).await;
        assert_eq!(sent.outcome(), HELD);
        assert!(sent.load()["message"].as_str().unwrap().contains("20.00 USD"), "{}", sent.text);
        assert_eq!(gate.send(file("2026-05-03", "3.00", "")).await, HELD);
        gate.send_and("replacement", file("2026-05-04", "4.00", "Interest")).await;
        assert_eq!(gate.send(file("2026-05-05", "5.00", "INTEREST")).await, COUNTS);
    });
    let strict = signed(r#"is = ["D"], otherwise = ["C"]"#);
    for marker in ["DR", ""] {
        assert!(summary(read(&strict, lines(&[("2026-05-01", "1.00", marker)]))).starts_with("BAD_VALUE Line 2"));
    }
}

#[test]
fn a_feed_learns_its_markers_from_files_that_counted_before_it_watched_them() {
    with_feed(KEYLESS, async |gate| {
        gate.send(lines(&[("2026-05-01", "1.00", "Credit")])).await;
        gate.apply(&signed(r#"is = ["Debit"]"#)).await;
        assert_eq!(gate.send(lines(&[("2026-05-02", "2.00", "DR")])).await, HELD);
        assert_eq!(gate.send(lines(&[("2026-05-03", "3.00", "Credit")])).await, COUNTS);
    });
}

#[test]
fn debits_that_have_their_minus_already_are_doubted() {
    let file = lines(&[("2026-05-01", "9.00", "C"), ("2026-05-01", "-2.00", "D"), ("2026-05-01", "-3.00", "D")]);
    assert_eq!(doubts(&signed(r#"is = ["D"]"#), &file), "signed_debits 3");
    assert_eq!(doubts(&signed(r#"is = ["D"]"#), file.replace("-3", "3")), "");
}

#[test]
fn a_file_of_skipped_rows_is_not_nothing_today_until_someone_says_so() {
    let feed = with_file(
        &with_delivery(KEYLESS, "allow_empty = true"),
        r#"keep = [{ from = "description", is = ["Settled"] }]"#,
    );
    with_feed(&feed, async |gate| {
        let send = async |date: &str, text: &str| {
            gate.pipeline
                .send_with(&format!("execution_date={date}&vendor=V1"), lines(&[(date, "5000.00", text)]))
                .await
        };
        let sent = send("2026-05-01", "Pending").await;
        assert_eq!(sent.outcome(), HELD);
        assert_eq!(sent.arrival()["skipped"]["rows"][0]["line"], 2);
        gate.assert_page("/arrivals/1", "2 5,000.00 USD").await;
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(send("2026-05-02", "Pending").await.outcome(), COUNTS);
        assert_eq!(send("2026-05-03", "Completed").await.outcome(), HELD);
    });
}

#[test]
fn a_date_far_ahead_holds_its_own_load() {
    with_feed(&split(), async |gate| {
        let file = lines(&[("2026-05-01", "1.00", "a"), ("2569-05-01", "2.00", "b")]);
        assert_eq!(gate.send(file).await, "202 ACCEPTED/FIRST_VALID CORRECTION_PENDING/DOUBTFUL");
    });
}

#[test]
fn what_can_be_read_in_two_ways_is_refused() {
    let (one, other) = (day("2026-05-01", &["1.00"]), day("2026-05-01", &["2.00"]));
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
