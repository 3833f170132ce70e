//! What gets signed: each row under its own date, and no sum of what must not be added up.

use loadgate_core::Role;
use loadgate_fixtures::bank::mt940;
use loadgate_fixtures::files::FEED;
use serde_json::{Value, json};

use crate::harness::ties::{pay, processor, with_ties};
use crate::harness::{Gate, unzipped, with_feed};

const HEADER: &str = "paid,sold,amount,currency,units,left\n";

fn feed(sold: &str, rest: &str) -> String {
    format!(
        "name = \"{FEED}\"\ncolumns = [{{ name = 'paid', role = 'date' }}, {sold} {{ name = 'amount', role = 'amount' \
         }}, {{ name = 'currency', role = 'currency' }}, {{ name = 'units', type = 'decimal' }}]\n{rest}"
    )
}

const BOOKED: &str = "{ name = 'sold', role = 'booked' },";

async fn months(gate: &Gate) -> String {
    let totals = gate.reviewer.run("totals --from 2026-05-01 --to 2026-06-30 --by month").await.stdout;
    let by_day = gate.reviewer.get("/totals?from=2026-05-01&to=2026-06-30&by=month").await.json;
    let lines = by_day["items"].as_array().unwrap().iter().map(|line| format!("{} {}", line["month"], line["amount"]));
    assert!(totals.contains("In all: 70.00 EUR"), "{totals}");
    lines.collect::<Vec<_>>().join(", ").replace('"', "")
}

#[test]
fn a_live_feed_that_gains_its_booked_column_is_read_again_in_one_review() {
    for (before, after, rest) in [
        ("", BOOKED, ""),
        ("{ name = 'sold', type = 'date' },", BOOKED, "review.hold_changes = true"),
        ("{ name = 'sold', type = 'timestamp' },", "{ name = 'sold', type = 'timestamp', role = 'booked' },", ""),
    ] {
        with_feed(&feed(before, rest), async |gate| {
            gate.send(format!("{HEADER}2026-06-01,2026-05-30 10:00,10,EUR,1,0\n")).await;
            let file = format!("{HEADER}2026-06-02,2026-05-31 23:59,20,EUR,1,0\n2026-06-02,,40,EUR,1,0\n");
            gate.send(&file).await;
            if let Some(held) = gate.engineer.apply(&feed(after, rest)).await.json["review_id"].as_i64() {
                assert_eq!(gate.reviewer.approve(held, json!({})).await.status, 200);
            }
            let [review] = gate.open_reviews().await[..] else { panic!("not one review") };
            let again = gate.engineer.post(&format!("/feeds/{FEED}/rereading"), json!({"comment": "x"})).await;
            assert_eq!(again.json["id"], review, "{again:?}");
            assert_eq!(months(gate).await, "2026-06 70.00");
            assert_eq!(
                gate.reviewer.get("/rows?to=2026-06-01&counted=true").await.json["items"].as_array().unwrap().len(),
                1
            );
            for words in [
                "May 2026 would go from",
                "to 30.00 EUR, a change of 30.00 EUR",
                "June 2026 would go from 70.00 EUR to 40.00 EUR",
            ] {
                gate.assert_page(&format!("/reviews/{review}"), words).await;
            }
            assert_eq!(gate.reviewer.decide(review, "replacement").await.status, 200);
            assert_eq!(months(gate).await, "2026-05 30.00, 2026-06 40.00");
            assert_eq!(gate.send(&file).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
            let plain =
                after.replace("role = 'booked'", if after == BOOKED { "type = 'date'" } else { "optional = true" });
            gate.engineer.apply(&feed(&plain, rest)).await.assert_refused(422, "cannot change its role");
        });
    }
}

#[test]
fn a_month_waits_for_the_payouts_that_bring_its_sales_and_is_then_guarded_by_their_dates() {
    with_feed(&feed(BOOKED, ""), async |gate| {
        let may = json!({"from": "2126-05-30", "to": "2126-05-31"});
        let send = async |paid: &str, sold: &str| {
            gate.set_clock(&format!("2126-{paid} 12:00Z")).await;
            gate.send(format!("{HEADER}2126-{paid},2126-{sold},10,EUR,1,0\n")).await
        };
        for (paid, sold) in [("05-31", "05-29"), ("06-01", "05-30")] {
            send(paid, sold).await;
            gate.reviewer.post("/closes", may.clone()).await.assert_refused(409, "");
        }
        send("06-02", "05-31").await;
        assert_eq!(gate.reviewer.post("/closes", may).await.json["totals"], json!({"EUR": "20.00"}));
        assert_eq!(send("06-03", "05-30").await, "202 CORRECTION_PENDING/PERIOD_CLOSED");
    });
}

#[test]
fn only_the_feeds_of_one_group_are_added_up() {
    with_ties(async |gate| {
        let grouped = |toml: String| format!("group = 'Sales'\n{toml}");
        gate.apply(&grouped(processor())).await;
        gate.apply(&grouped(processor().replace("\"processor\"", "\"other\""))).await;
        let bank = grouped(loadgate_fixtures::bank::bank_feed());
        gate.engineer.apply(&bank).await.assert_refused(422, "cannot both be in the group");
        pay(gate, "processor", 1, "P1", 400).await;
        pay(gate, "other", 1, "Q1", 23).await;
        gate.send(mt940(1, 0, &[(1, 400, "PAYCO P1"), (1, 23, "PAYCO Q1")])).await;
        let day = "from=2026-05-01&to=2026-05-01";
        let close = gate.reviewer.post("/closes", json!({"from": "2026-05-01", "to": "2026-05-01"})).await.json;
        for answer in [gate.reviewer.get(&format!("/totals?{day}")).await.json, close] {
            assert_eq!((&answer["totals"], &answer["groups"][0]["totals"]), (&Value::Null, &json!({"EUR": "423.00"})));
        }
        assert_eq!(
            gate.reviewer.get(&format!("/totals?{day}&feed=processor,other")).await.json["totals"],
            json!({"EUR": "423.00"})
        );
        gate.reviewer.run("period pack 1 -o pack.zip").await.assert(0, "");
        let mut texts = vec![unzipped(gate.reviewer.read("pack.zip"))["summary.txt"].clone()];
        texts.push(gate.reviewer.run("totals --from 2026-05-01 --to 2026-05-01").await.stdout);
        for page in ["/?date=2026-05-01", &format!("/totals?{day}"), "/periods", "/closes/1"] {
            texts.push(gate.words_of(page).await);
        }
        assert!(texts.iter().all(|text| text.contains("Sales") && !text.contains("846")), "{texts:#?}");
    });
}

#[test]
fn a_balance_has_no_sum_a_quantity_no_currency_and_a_past_figure_its_rows() {
    with_feed(&feed("{ name = 'left', role = 'balance' },", ""), async |gate| {
        gate.set_clock("2126-05-02 08:00Z").await;
        gate.send(format!("{HEADER}2126-05-01,,10,EUR,7,10\n")).await;
        gate.set_clock("2126-05-04 08:00Z").await;
        gate.send_and("replacement", format!("{HEADER}2126-05-01,,12,EUR,7,12\n")).await;
        let may = "from=2126-05-01&to=2126-05-31";
        gate.reviewer.get(&format!("/totals?{may}&sum=left")).await.assert_refused(422, "Choose from amount, units.");
        let page = gate.words_of(&format!("/totals?{may}&sum=units&as_of=2126-05-03T00:00")).await;
        assert!(page.contains("7.00") && !page.contains("7.00 EUR"), "{page}");
        let then = gate.reviewer.get(&format!("/rows?{may}&counted=true&as_of=2126-05-03T00:00:00Z")).await.json;
        assert_eq!(
            (then["items"].as_array().unwrap().len(), &then["items"][0]["values"]["amount"]),
            (1, &json!("10.00"))
        );
    });
}

#[test]
fn someone_who_is_limited_to_the_processor_gets_none_of_the_banks_money() {
    with_ties(async |gate| {
        gate.apply(&(processor() + "[review]\ntwo_approvers_above = '100'\n")).await;
        pay(gate, "processor", 1, "P1", 400).await;
        gate.send(mt940(1, 0, &[(1, 7_771, "PAYCO secret"), (1, 8_881, "PAYCO hidden")])).await;
        let item = &gate.reviewer.get("/open-items?kind=TIE").await.json["items"][0]["id"];
        let answer = gate.engineer.post("/answers", json!({"items": [item], "comment": "x"})).await.json;
        gate.reviewer.write("advice.txt", "8881 came by mistake");
        gate.reviewer
            .run(&format!("review approve {} --version 1 --attach advice.txt", answer["review_id"]))
            .await
            .assert(0, "");
        let close = "period close --all --from 2026-05-01 --to 2026-05-01 --despite --comment x --attach advice.txt";
        gate.reviewer.run(close).await.assert(0, "8,171");
        let auditor = gate.user("outside", Role::Auditor).await;
        gate.admin("user feeds outside processor", "").await.assert(0, "");
        let leaks = regex::Regex::new(r"\b(7,?771|8,?881|8,?171)(\.00| came)|secret").unwrap();
        // Also once the tie is gone.
        for toml in [processor(), processor().split("[[ties]]").next().unwrap().to_owned()] {
            gate.apply(&toml).await;
            auditor.run("period pack 1 -o pack.zip").await.assert(0, "");
            let mut all = unzipped(auditor.read("pack.zip"));
            std::fs::remove_file(auditor.folder.join("pack.zip")).unwrap();
            for path in [
                "/audit?format=csv",
                "/periods",
                "/closes/1",
                "/answers",
                "/reviews?state=APPROVED",
                "/attachments/1",
                "/attachments/2",
            ] {
                all.insert(path.to_owned(), auditor.get(path).await.text);
            }
            all.retain(|_, text| leaks.is_match(text));
            assert!(all.is_empty(), "{all:#?}");
        }
    });
}

#[test]
fn a_pack_has_the_files_that_came_later_the_lines_that_were_taken_out_and_what_was_attached() {
    with_feed(&feed("", ""), async |gate| {
        gate.set_clock("2126-06-02 08:00Z").await;
        let file = format!("{HEADER}2126-05-30,,10,EUR,1,0\n2126-05-30,,11,EUR,1,0\n");
        gate.send(&file).await;
        gate.engineer.run("withdraw 1 --lines 3 --comment twice").await.assert(0, "");
        gate.reviewer.write("mail.html", "<script>alert(1)</script>");
        gate.reviewer.run("review approve 1 --version 1 --attach mail.html").await.assert(0, "");
        gate.send(&file).await;
        gate.send(format!("{HEADER}2126-05-31,,n/a,EUR,1,0\n")).await;
        gate.reviewer.run("attach review 1 mail.html").await.assert(0, "Attachment 1: mail.html");
        gate.reviewer.write("scan.pdf", vec![b'x'; 10 * 1024 * 1024 + 1]);
        let too_large =
            gate.reviewer.run("period close --all --from 2126-05-30 --to 2126-05-30 --attach scan.pdf").await;
        assert!(too_large.stderr.contains("at most 10 MiB") && gate.sql("TABLE loadgate.periods").await.is_empty());
        let download = gate.page("/attachments/1", gate.reader_cookie().await).send().await.unwrap();
        let header = |name: &str| download.headers()[name].to_str().unwrap();
        assert!(
            header("content-disposition").starts_with("attachment")
                && header("content-type") == "application/octet-stream"
        );

        gate.reviewer
            .run(&format!("audit pack {FEED} --from 2126-05-01 --to 2126-05-31 -o pack.zip"))
            .await
            .assert(0, "");
        let pack = unzipped(gate.reviewer.read("pack.zip"));
        assert_eq!(pack["attachments/reviews/1/1-mail.html"], "<script>alert(1)</script>");
        let ends: Vec<&str> =
            pack["manifest.csv"].lines().skip(1).map(|line| &line[line.rfind(['t', 'f']).unwrap()..]).collect();
        assert_eq!(ends, ["true,,", "true,3,", "true,,3", "false,,"]);
        for words in
            ["Refused 1 file", "Review 1, withdrawal of 2126-05-30: approved by reviewer. Change: -11.00 EUR. “twice”"]
        {
            assert!(
                pack["summary.txt"].split_whitespace().collect::<Vec<_>>().join(" ").contains(words),
                "{}",
                pack["summary.txt"]
            );
        }
    });
}
