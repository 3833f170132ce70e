use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::{Feed, SlotId, listed};

/// A day of May, whole euros, and a batch or a text. A text with `$` is in dollars.
type Line = (u32, i64, &'static str);

const PLAIN: &str = "{ name = 'a', to = 'bank', reference = 'text', within_days = 2 }";
const TWO: &str = "{ name = 'a', to = 'bank', reference = 'text' }, { name = 'b', to = 'bank', rows = [{ from = \
                   'text', contains = ['b'] }] }";

fn book(ties: &str, payouts: &[Line], rows: &[Line]) -> Book {
    let columns = "columns = [{ name = 'd', role = 'date' }, { name = 'x', role = 'amount' }, { name = 'c', role = \
                   'currency' }, { name = 'text' }]";
    let [own, bank] = [format!("name = 'own'\nties = [{ties}]"), "name = 'bank'".to_owned()]
        .map(|head| Feed::parse(&format!("{head}\n{columns}")).unwrap());
    let facts = |&(day, euros, text): &Line| {
        (
            NaiveDate::from_ymd_opt(2026, 5, day).unwrap(),
            Amount::new(euros.into(), 0).unwrap(),
            if text.contains('$') { "USD" } else { "EUR" },
        )
    };
    let payout = |(arrival, line): (usize, &Line)| {
        let (date, amount, currency) = facts(line);
        let slot_id = SlotId(line.2.bytes().fold(line.0.into(), |id, byte| id * 131 + i64::from(byte)));
        Payout {
            slot_id,
            load_id: LoadId(arrival as i64),
            vendor: "V".into(),
            date,
            batch: Some(line.2.replace('$', "")),
            currency: currency.into(),
            amount,
        }
    };
    let ties = own.ties.iter().map(|tie| (&own, tie, payouts.iter().enumerate().map(payout).collect()));
    let mut book = Book::new(&bank, ties.collect()).unwrap();
    for (arrival, line) in rows.iter().enumerate() {
        let (date, amount, currency) = facts(line);
        book.offer(
            Place { currency: currency.into(), amount, date, account: "A".into() },
            (LoadId(arrival as i64), 2),
            &[line.2],
        );
    }
    book
}

fn items(mut book: Book, resolutions: &[Resolution]) -> Vec<Item> {
    book.pair(resolutions).iter().map(|pair| book.item(pair)).collect()
}

/// Each item's batch, its row's day, and its state.
fn told(book: Book, resolutions: &[Resolution]) -> String {
    let tell = |item: &Item| {
        format!("{}@{} {}", listed(&item.batch), listed(item.other_date.map(|date| date.day())), item.state)
    };
    items(book, resolutions).iter().map(tell).sorted().join(", ")
}

/// Of all the items that are not matched.
fn resolve(mut book: Book, is_match: bool) -> Result<[Resolution; 1], Refusal> {
    let pairs = book.pair(&[]);
    let ids = pairs.iter().filter(|pair| pair.state != TieState::Matched).map(|pair| book.item(pair).id).collect_vec();
    Ok([Resolution { id: 1, members: book.members(&pairs, &ids, is_match)? }])
}

#[test]
fn rows_go_to_payouts_by_reference_and_then_in_date_order() {
    #[rustfmt::skip]
    let cases: [(&[Line], &[Line], &str); 12] = [
        (&[(1, 9, "P"), (2, 9, "Q")], &[(3, 9, ""), (2, 9, "")], "P@2 MATCHED, Q@3 MATCHED"),
        (&[(1, 9, "P"), (2, 9, "Q")], &[(3, 9, "")], "P@3 MATCHED, Q@ DUE"),
        (&[(1, 9, "P"), (2, 9, "Q")], &[(4, 9, "")], "P@ DUE, Q@4 MATCHED"),
        (&[(1, 9, "P"), (2, 9, "Q")], &[(2, 9, "ref q.")], "P@ DUE, Q@2 MATCHED"),
        (&[(2, 9, "P")], &[(1, 9, ""), (2, 8, "")], "@1 UNEXPECTED, @2 UNEXPECTED, P@ DUE"),
        (&[(9, 9, "P1")], &[(1, 8, "é/p1")], "P1@1 DIFFERS"),
        (&[(1, 9, "P1")], &[(9, 8, "P12 éP1")], "@9 UNEXPECTED, P1@ DUE"),
        (&[(1, 9, "P-1"), (1, 7, "P-1-2")], &[(9, 8, "P-1-2")], "P-1-2@9 DIFFERS, P-1@ DUE"),
        (&[(1, 9, "P")], &[(1, -1, "fee P"), (9, 9, "P")], "@1 UNEXPECTED, P@9 MATCHED"),
        (&[(1, -9, "P"), (1, 0, "Z")], &[(1, 9, ""), (2, -9, "")], "@1 UNEXPECTED, P@2 MATCHED"),
        (&[(1, 9, "P"), (1, 9, "P$")], &[(2, 9, "P $")], "P@ DUE, P@2 MATCHED"),
        (&[(1, 9, "P")], &[(1, 9, "P $")], "@1 UNEXPECTED, P@ DUE"),
    ];
    for (payouts, rows, expected) in cases {
        assert_eq!(told(book(PLAIN, payouts, rows), &[]), expected, "{payouts:?} {rows:?}");
    }
    assert_eq!(
        told(book("{ name = 'a', to = 'bank', negate = true }", &[(1, 9, "P")], &[(1, -9, "")]), &[]),
        "P@1 MATCHED"
    );
    assert_eq!(told(book(TWO, &[(1, 9, "P")], &[(1, 9, "b"), (2, 5, "b")]), &[]), "@2 UNEXPECTED, P@ DUE, P@1 MATCHED");
}

#[test]
fn a_match_needs_equal_sums_and_lasts_while_its_amounts_do() {
    let payouts = [(1, 4, "P"), (2, 5, "Q")];
    let rows = [(3, 9, "both")];
    let matched = resolve(book(PLAIN, &payouts, &rows), true).unwrap();
    assert_eq!(told(book(PLAIN, &payouts, &[(3, 9, "reworded")]), &matched), "P@3 EXPLAINED, Q@ EXPLAINED");
    assert_eq!(told(book(PLAIN, &payouts, &[(3, 8, "both")]), &matched), "@3 UNEXPECTED, P@ DUE, Q@ DUE");
    assert_eq!(told(book(PLAIN, &[(1, 4, "P"), (2, 6, "Q")], &rows), &matched), "@3 UNEXPECTED, P@ DUE, Q@ DUE");
    let refusal = |rows: &[Line]| resolve(book(PLAIN, &payouts, rows), true).unwrap_err();
    assert_eq!(refusal(&[(3, 8, "")]), Refusal::Unequal("9.00 EUR".into(), "8.00 EUR".into()));
    assert_eq!([refusal(&[]), refusal(&[(3, 9, "$")])], [Refusal::OneSided, Refusal::Currencies]);
}

#[test]
fn an_explained_payout_takes_a_late_row_but_not_its_neighbours() {
    let explained = resolve(book(PLAIN, &[(1, 9, "P")], &[]), false).unwrap();
    assert_eq!(told(book(PLAIN, &[(1, 9, "P"), (2, 9, "Q")], &[(3, 9, "")]), &explained), "P@ EXPLAINED, Q@3 MATCHED");
    assert_eq!(told(book(PLAIN, &[(1, 9, "P")], &[(3, 9, "")]), &explained), "P@3 MATCHED");
    assert_eq!(told(book(PLAIN, &[(1, 9, "P")], &[(3, 8, "P")]), &explained), "P@3 DIFFERS");
}

#[test]
fn a_row_that_names_a_batch_is_no_other_payouts() {
    let twice = book(PLAIN, &[(1, 9, "P1"), (1, 9, "P2")], &[(2, 9, "P2"), (3, 9, "P2")]);
    assert_eq!(told(twice, &[]), "@3 UNEXPECTED, P1@ DUE, P2@2 MATCHED");
}

#[test]
fn an_answer_keeps_each_payout_with_its_own_row() {
    let payouts = [(1, 50, "P"), (2, 40, "Q"), (3, 30, "R")];
    for rows in [&[(9, 44, "P"), (3, 34, "Q"), (4, 24, "R")], &[(9, 44, ""), (3, 34, ""), (4, 24, "")]] {
        let explained = resolve(book(PLAIN, &payouts, rows), false).unwrap();
        assert_eq!(told(book(PLAIN, &payouts, rows), &explained), "P@9 EXPLAINED, Q@3 EXPLAINED, R@4 EXPLAINED");
        assert!(items(book(PLAIN, &payouts, rows), &explained).iter().all(|item| !item.is_pooled));
    }
    let together = || book(PLAIN, &payouts[..2], &[(3, 90, "Q")]);
    let pooled = items(together(), &resolve(together(), true).unwrap());
    assert!(pooled.iter().all(|item| item.is_pooled && item.sentence().contains("together")), "{pooled:?}");
}

#[test]
fn the_explanation_of_a_row_passes_to_no_other() {
    let explained = resolve(book(PLAIN, &[], &[(1, 9, "refund")]), false).unwrap();
    assert_eq!(told(book(PLAIN, &[], &[(1, 9, "other")]), &explained), "@1 UNEXPECTED");
    assert_eq!(told(book(PLAIN, &[], &[(1, 9, "other"), (1, 9, "refund")]), &explained), "@1 EXPLAINED, @1 UNEXPECTED");
}

#[test]
fn a_standing_fee_matches_exactly_and_is_offered_where_payouts_are_short_alike() {
    let payouts = [(1, 100, "P"), (1, 200, "Q"), (1, 300, "R")];
    for (found, setting) in [([94, 194, 293], "fixed = \"6.00\""), ([98, 196, 295], "percent = \"2.00\"")] {
        let rows = [(2, found[0], "P"), (2, found[1], "Q"), (2, found[2], "R")];
        let [offer] = FeeOffer::among(&items(book(PLAIN, &payouts, &rows), &[])).try_into().unwrap();
        assert_eq!(offer.setting(), format!("fees = [{{ currency = \"EUR\", {setting} }}]"));
        let text = offer.fee.added_to(&format!("ties = [{PLAIN}]"), "a").unwrap();
        let tie = text.trim().strip_prefix("ties = [").unwrap().strip_suffix(']').unwrap();
        assert_eq!(told(book(tie, &payouts, &rows), &[]), "P@2 MATCHED, Q@2 MATCHED, R@2 DIFFERS");
        assert_eq!(told(book(tie, &payouts[..2], &[(2, found[0], ""), (3, 200, "")]), &[]), "P@2 MATCHED, Q@3 MATCHED");
    }
    let both = Fee { currency: Some("JPY".into()), fixed: Amount::new(10, 0).ok(), percent: Amount::new(5, 1).ok() };
    assert_eq!(both.net_of(Amount::new(-1_100, 0).unwrap()), Amount::new(-1_084, 0).ok());
}

/// Some lines, and the same in another order.
fn lines(texts: &'static [&'static str], are_slots: bool) -> impl Strategy<Value = (Vec<Line>, Vec<Line>)> {
    prop::collection::vec((1..8_u32, -2..4_i64, prop::sample::select(texts)), 0..12).prop_flat_map(move |lines| {
        let lines = if are_slots { lines.into_iter().unique_by(|line| (line.0, line.2)).collect() } else { lines };
        (Just(lines.clone()), Just(lines).prop_shuffle())
    })
}

proptest! {
    #[test]
    fn the_order_of_arrival_changes_nothing_and_no_row_serves_twice(
        (payouts, other_payouts) in lines(&["P", "P1", "Q", "R$"], true),
        (rows, other_rows) in lines(&["", "b", "P", "P1 b", "Q P", "R $"], false),
    ) {
        let some_payouts = &payouts[..payouts.len() / 3];
        let some_rows = &rows[..rows.len() / 3];
        let said = resolve(book(TWO, some_payouts, some_rows), false).map(Vec::from).unwrap_or_default();
        let [one, other] = [(&payouts, &rows), (&other_payouts, &other_rows)]
            .map(|(payouts, rows)| items(book(TWO, payouts, rows), &said));
        let without_ids = |items: &[Item]| {
            let bare = |item: &Item| Item { id: String::new(), load_id: None, other_load_id: None, ..item.clone() };
            items.iter().map(bare).counts()
        };
        prop_assert_eq!(without_ids(&one), without_ids(&other));
        let served = one.iter().filter_map(|item| item.other_load_id).sorted().collect_vec();
        prop_assert_eq!(served, (0..rows.len() as i64).map(LoadId).collect_vec());
        let listed = one.iter().filter(|item| item.expected.is_some()).count();
        prop_assert_eq!(listed, 2 * payouts.iter().filter(|line| line.1 != 0).count());
        prop_assert!(one.iter().all(|item| item.state != TieState::Matched || item.expected == item.found));
    }
}
