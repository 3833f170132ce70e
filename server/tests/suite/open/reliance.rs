//! "Can I rely on this day?" has one answer.

use loadgate_fixtures::files::*;

use crate::harness::*;

/// `check --strict`, once Home, the calendar, the view and the pack are seen to agree with it.
pub async fn strict(gate: &Gate, date: &str) -> i32 {
    let exit = gate.check(date, "--strict").await;
    let home = gate.words_of(&format!("/?date={date}")).await;
    let is_reliable = exit == 0 && !home.contains("nothing was expected");
    assert_eq!(home.contains("You can rely on"), is_reliable, "{date}: {home}");
    let view = format!(
        "SELECT count(*), count(*) FILTER (WHERE NOT is_reliable) FROM reporting.deliveries WHERE business_date = \
         '{date}'"
    );
    let counts: Vec<usize> = gate.sql(&view).await.split('|').map(|count| count.parse().unwrap()).collect();
    assert_eq!(counts[0] > 0 && counts[1] == 0, is_reliable, "{date}: the view");
    let calendar = Answer::to(gate.page(&format!("/calendar?through={date}"), gate.reader_cookie().await)).await.text;
    let cells = calendar
        .split("aria-label=\"")
        .filter_map(|rest| rest.split('"').next())
        .filter(|label| label.contains(&format!(", {}, ", loadgate_app::format::day(date.parse().unwrap()))));
    let greens: Vec<bool> = cells.map(|label| label.starts_with("Counted:") || label.starts_with("Excused:")).collect();
    assert_eq!(
        (greens.len(), greens.iter().filter(|is_green| !**is_green).count()),
        (counts[0], counts[1]),
        "{date}: the calendar"
    );
    let summary = pack_summary(gate, date, date).await;
    assert_eq!(summary.contains("No day is in doubt."), counts[1] == 0, "{date}: {summary}");
    exit
}

pub async fn pack_summary(gate: &Gate, from: &str, to: &str) -> String {
    pack_file(gate, from, to, "summary.txt").await
}

pub async fn pack_file(gate: &Gate, from: &str, to: &str, name: &str) -> String {
    let pack = gate.reviewer.request(reqwest::Method::GET, &format!("/audit/pack?feed={FEED}&from={from}&to={to}"));
    let bytes = pack.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
    std::io::read_to_string(::zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap().by_name(name).unwrap())
        .unwrap()
}

#[test]
fn a_quarantined_correction_puts_its_days_in_doubt() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        gate.send(day("2026-05-02", &["2.00"])).await;
        gate.send(day("2026-05-01", &["1.00", "oops"])).await;
        assert_eq!((strict(gate, "2026-05-01").await, gate.check("2026-05-01", "--counted").await), (3, 0));
        assert_eq!(strict(gate, "2026-05-02").await, 0);
        gate.reviewer.run("quarantine acknowledge 3 --comment junk").await.assert(0, "Acknowledged");
        assert_eq!(strict(gate, "2026-05-01").await, 0);
    });
}

#[test]
fn a_day_that_a_resent_file_leaves_out_is_in_doubt_until_it_is_confirmed() {
    with_feed(&split(), async |gate| {
        let [first, second, third] =
            [("2026-05-01", "1.00", "a"), ("2026-05-02", "2.00", "b"), ("2026-05-03", "4.00", "c")];
        gate.send(lines(&[first, second, third])).await;
        gate.send(lines(&[first, third])).await;
        assert_eq!((strict(gate, "2026-05-01").await, strict(gate, "2026-05-02").await), (0, 3));
        gate.assert_page("/arrivals/1?load=2", "leaves this day out").await;
        gate.reviewer.run("delivery confirm 1 --comment x").await.assert(1, "No later file leaves load 1 out");
        gate.reviewer.run("delivery confirm 2 --comment asked").await.assert(0, "");
        gate.send(lines(&[first, third])).await;
        assert_eq!(strict(gate, "2026-05-02").await, 0);
    });
}

#[test]
fn a_held_batch_puts_each_of_its_days_in_doubt() {
    with_feed(&batched(), async |gate| {
        gate.send(lines(&[("2026-05-01", "1.00", "A")])).await;
        gate.send(lines(&[("2026-05-02", "2.00", "B")])).await;
        gate.send(lines(&[("2026-05-03", "4.00", "C")])).await;
        gate.send(lines(&[("2026-05-01", "8.00", "C"), ("2026-05-03", "4.00", "C")])).await;
        assert_eq!(gate.check("2026-05-01", "--counted").await, 0);
        assert_eq!(
            [strict(gate, "2026-05-01").await, strict(gate, "2026-05-02").await, strict(gate, "2026-05-03").await],
            [4, 0, 4]
        );
    });
}

#[test]
fn a_list_of_vendors_and_a_deadline_leave_the_past_alone() {
    let listing = |vendors: &str, by: &str| {
        with_delivery(KEYLESS, &format!("vendors = [{vendors}]")) + &format!("[expect]\nby = '{by}'")
    };
    starting_from(
        async |_| (),
        async |gate| {
            gate.set_clock("2026-05-01 06:00Z").await;
            gate.apply(&listing("'V1', 'V2'", "07:00")).await;
            gate.assert_page("/?date=2019-01-01", "nothing was expected").await;
            gate.send(day("2026-05-01", &["1.00"])).await;
            gate.set_clock("2026-05-04 12:00Z").await;
            let past = "SELECT * FROM reporting.deliveries WHERE business_date < '2026-05-03'";
            let before = gate.sql(past).await;
            assert_eq!(before.matches("MISSING").count(), 3);
            assert!(
                pack_summary(gate, "2026-04-01", "2026-05-02").await.contains("nothing counts for 3 expected files")
            );
            gate.apply(&listing("'V1'", "23:00")).await;
            assert_eq!(gate.sql(past).await, before);
            assert_eq!(
                gate.sql("SELECT vendor FROM reporting.deliveries WHERE business_date = '2026-05-04'").await,
                "V1"
            );
        },
    );
}
