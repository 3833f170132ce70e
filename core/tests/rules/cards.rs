use fastrand::Rng;
use loadgate_core::propose::{Answers, propose};
use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::{read, summary, with_parts};

const CARDS: [&str; 3] = ["4111 1111 1111 1111", "5555555555554444", "378282246310005"];

fn each(line: impl Fn(&str) -> String) -> String {
    CARDS.into_iter().map(line).collect()
}

#[test]
fn cards_are_found_in_any_column_and_any_form_and_no_cell_is_quoted() {
    let unread = HEADER.replace('\n', ",ref\n") + &each(|card| format!("V1,2026-05-30,1,USD,x,{card}\n"));
    let skipped = day("2026-05-30", &["1"]) + &each(|card| format!("V1,2026-05-30,1,USD,memo {card}\n"));
    let json = each(|card| {
        format!(
            r#"{{"vendor_id":"V1","settlement_date":"2026-05-30","amount":1,"currency_code":"USD","description":"x","payer":{{"no":"{card}"}}}}"#
        ) + "\n"
    });
    let fixed = "name = 'f'\ncolumns = [{ name = 'd', role = 'date', at = [1, 10] }, { name = 'a', role = 'amount', \
                 at = [11, 12] }]\nfile.format = 'fixed'";
    let stray = each(|card| format!("Müller;{card};937\n"));
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(stray.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for (feed, file, place) in [
        (KEYLESS.to_owned(), unread.clone().into_bytes(), "\"ref\""),
        (KEYLESS.to_owned(), gzip(&unread), "\"ref\""),
        (KEYLESS.to_owned(), unread.replace(",1,", ",n/a,").into(), "\"ref\""),
        (KEYLESS.to_owned(), unread.replace("amount", "net").into(), "\"ref\""),
        (with_file(KEYLESS, "skip = [{ from = 5, contains = ['memo'] }]"), skipped.into(), "\"description\""),
        (KEYLESS.to_owned(), stray.clone().into(), "position 2"),
        (KEYLESS.to_owned(), stray.chars().map(|letter| letter as u8).collect(), "position 2"),
        (KEYLESS.to_owned(), utf16, "position 2"),
        (loadgate_fixtures::bank::bank_feed(), stray.clone().into(), "position 2"),
        (
            KEYLESS.to_owned(),
            xlsx(&[("rows", &day("2026-05-30", &["1"])), ("other", "Card,Name\n4111 1111 1111 1111,x")]),
            "\"Card\"",
        ),
        (with_file(KEYLESS, "format = 'json'"), json.into(), "\"payer.no\""),
        (fixed.to_owned(), b"2026-05-30 1 card 5555555555554444\n".to_vec(), "characters 19 to 34"),
    ] {
        let said = summary(read(&feed, file));
        assert!(said.starts_with("CARD_NUMBERS") && said.contains(place) && !said.contains("937"), "{place}: {said}");
    }
    for declared in ["not_cards = ['Ref']", "not_cards = [6]"] {
        assert_eq!(summary(read(&with_file(KEYLESS, declared), &unread)), "3 on 2026-05-30: 3.00 USD");
    }
}

#[test]
fn a_single_number_is_masked_whatever_the_file_is_refused_for() {
    for file in [
        day("2026-05-30", &["x 5555555555554444"]),
        lines(&[("5555555555554444", "1", "x")]),
        "5555555555554444,x\n".to_owned(),
    ] {
        let said = summary(read(KEYLESS, file));
        assert!(said.contains("************4444") && !said.contains("5555"), "{said}");
    }
}

#[test]
fn at_random_honest_references_of_sixteen_digits_stop_under_one_file_in_a_thousand() {
    let mut random = Rng::with_seed(1);
    let mut is_stopped = || {
        // Any digits, those that Adyen's begin with, and a series that looks like Visa's throughout.
        let start = ["", "", "85", "88", "46", "17", "4"][random.usize(..7)];
        let words = ["", "", "Card payment ", "visa ref "][random.usize(..4)];
        let count = if words.is_empty() { random.usize(1..30) } else { random.usize(20..60) };
        let rows = (0..count).map(|place| {
            let digits: String = start.chars().chain(std::iter::repeat_with(|| random.digit(10))).take(16).collect();
            format!("V1,2026-05-30,{}.17,USD,{words}{digits}\n", 7 + place * place * 13)
        });
        summary(read(KEYLESS, HEADER.to_owned() + &rows.collect::<String>())).starts_with("CARD_NUMBERS")
    };
    let stopped = (0..10_000).filter(|_| is_stopped()).count();
    println!("{stopped} of 10,000 were stopped");
    assert!(stopped < 10, "{stopped}");
}

#[test]
fn a_sample_with_cards_is_asked_about_and_personal_columns_are_pointed_out() {
    let header = "Date,Amount,Customer name,Contact,Product name,Ref\n";
    let sample = header.to_owned() + &each(|card| format!("2026-05-30,1.50,Ann,ann@example.com,Tea,{card}\n"));
    let proposed = |answers: &Answers| {
        with_parts("sales.csv", sample.as_bytes(), |parts| propose(parts, answers, "2026-06-01".parse().unwrap()))
            .unwrap()
    };
    let mut answers = Answers::default();
    let first = proposed(&answers);
    assert!(first.toml.contains("card numbers in \"Ref\"") && !format!("{first:?}").contains("5555"), "{first:?}");
    answers.choose(&first.remarks.questions[0].options[0]);
    let personal = proposed(&answers).remarks.personal.unwrap();
    assert_eq!(personal.label, "These columns look personal: \"Customer name\", \"Contact\".");
    answers.choose(&personal);
    let reading = read(&proposed(&answers).toml, &sample).map(|_| ());
    assert!(reading.is_ok() && !proposed(&answers).toml.contains("contact"), "{reading:?}");
}
