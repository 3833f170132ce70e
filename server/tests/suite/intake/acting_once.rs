//! A form acts once.

use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;

use crate::harness::*;

#[test]
fn a_form_that_is_sent_twice_acts_once_and_answers_alike() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(CORRECTION).await;
        let cookie = gate.sign_in("reviewer").await;
        let other_server = Server::start(gate, "").await;
        for (body, events) in [
            ("once=1&version=1&action=comment&comment=hm", "review_commented"),
            ("once=1&version=1&action=replacement", "review_approved"),
        ] {
            let here = || Answer::to(gate.form("/reviews/1", &cookie, body));
            let there = gate.pipeline.http.post(format!("{}/reviews/1", other_server.url)).header("cookie", &cookie);
            let there = Answer::to(there.header("content-type", "application/x-www-form-urlencoded").body(body));
            let (one, two, three) = tokio::join!(here(), here(), there);
            assert_eq!([one.status, two.status, three.status, here().await.status], [303; 4]);
            assert_eq!(
                gate.sql(&format!("SELECT count(*) FROM loadgate.audit_events WHERE action = '{events}'")).await,
                "1"
            );
        }
    });
}

fn workbook_of_one_text(cells: u16, rows: u32) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let text = "x".repeat(32_000);
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, HEADER.trim().split(',')).unwrap();
    for row in 1..=rows {
        sheet.write_row(row, 0, ["V1", "2026-05-01", "1.00", "USD"]).unwrap();
        sheet.write_row(row, 4, (0..cells).map(|_| text.as_str())).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn limits_hold_for_workbooks_too() {
    assert!(summary(read(KEYLESS, workbook_of_one_text(990, 1))).contains("The row is longer than"));
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("feed.toml", KEYLESS);
        let zipped = zip(&[("a.xlsx", &workbook_of_one_text(1, 1))]);
        for (file, limit, words) in
            [(workbook_of_one_text(1, 40), "1MiB", "text is longer than"), (zipped, "20KiB", "unpacks to more than")]
        {
            gate.pipeline.write("file", file);
            let mut command = gate.pipeline.command("fingerprint --feed feed.toml file");
            Ran::of(command.env("LOADGATE_MAX_UNPACKED_BYTES", limit), "").await.assert(3, words);
        }
    });
}
