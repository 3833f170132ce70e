use loadgate_fixtures::files::*;
use serde_json::{Value, json};

use crate::harness::{Answer, Server, with_feed};

/// Each line is an amount and a description.
fn file(lines: &str) -> String {
    HEADER.to_owned()
        + &lines
            .split(';')
            .map(|line| {
                format!("V1,2026-05-30,{},USD,{}\n", line.split(' ').next().unwrap(), line.split(' ').nth(1).unwrap())
            })
            .collect::<String>()
}

fn told(diff: &Value) -> String {
    format!(
        "{} +{} -{} ~{} ={}",
        diff["shape"].as_str().unwrap(),
        diff["added"],
        diff["removed"],
        diff["changed"],
        diff["unchanged"]
    )
}

#[test]
fn each_shape_is_named_alike_offline_and_in_a_review() {
    with_feed(KEYLESS, async |gate| {
        let old = file("1 a;2 b;4 c");
        gate.send(&old).await;
        gate.pipeline.write("old.csv", &old);
        gate.pipeline.write("feed.toml", KEYLESS);
        let shapes = [
            ("1 a;2 b;4 c;8 d", "EDITED +1 -0 ~0 =3"),
            ("4 c;3 b;1 a", "EDITED +0 -0 ~1 =2"),
            ("1 a;4 c", "EDITED +0 -1 ~0 =2"),
            ("1 a;6 x", "SAME_TOTAL +1 -2 ~0 =1"),
            ("1 a;2 b", "CUT_SHORT +0 -1 ~0 =2"),
            ("8 x;9 y", "NOTHING_IN_COMMON +2 -3 ~0 =0"),
            ("1 a;2 b;4 c;1 a;2 b;4 c", "REPEATED +3 -0 ~0 =3"),
            ("-1 a;-2 b;-4 c", "SIGNS_FLIPPED +0 -0 ~3 =0"),
            ("1 a;2 B;4 C", "ONLY_DESCRIPTIONS +0 -0 ~2 =1"),
            // `2 b` could have become either, so it is paired with neither.
            ("1 a;3 b;2 x;4 c", "EDITED +2 -1 ~0 =2"),
        ];
        for (new, expected) in shapes {
            gate.pipeline.write("new.csv", file(new));
            let mut offline = gate.pipeline.run("diff --json --feed feed.toml old.csv new.csv").await.json();
            assert_eq!(told(&offline), expected, "{new}");
            let review = gate.pipeline.send(file(new)).await.review_id();
            assert_eq!(
                offline.as_object_mut().unwrap().remove("rows").unwrap(),
                gate.reviewer.get(&format!("/reviews/{review}/diff")).await.json["items"]
            );
            assert_eq!(gate.reviewer.get(&format!("/reviews/{review}")).await.json["diff"], offline);
        }
    });
}

#[test]
fn past_its_limit_a_diff_keeps_its_figures_and_lists_the_largest_rows() {
    with_feed(KEYLESS, async |gate| {
        let rows = |sign: &str, word: &str| (1..=40).map(|row| format!("{sign}{row} {word}{row}")).collect::<Vec<_>>();
        gate.send(file(&rows("", "a").join(";"))).await;
        let server = Server::with_variables(gate, "", &[("LOADGATE_MAX_DIFF_BYTES", "2000")]).await;
        let ask =
            |path: String| reqwest::Client::new().get(server.url.clone() + &path).bearer_auth(&gate.reviewer.token);
        // Unpaired rows must not pass for an addition, or move less than they might.
        for (new, expected, net) in [(rows("-", "a"), "SIGNS_FLIPPED", -1640), (rows("", "b"), "SAME_TOTAL", 0)] {
            let review = gate.pipeline.send(file(&new.join(";"))).await.review_id();
            let diff = Answer::to(ask(format!("/api/v1/reviews/{review}"))).await.json["diff"].clone();
            assert_eq!(told(&diff), format!("{expected} +40 -40 ~0 =0"));
            assert_eq!((&diff["movement"]["USD"], &diff["unlisted"]), (&json!("1640.00"), &json!(72)));
            assert!(diff["summary"].as_str().unwrap().ends_with("only the 8 largest are listed."), "{diff}");

            let export = reqwest::Client::new().get(server.url.clone() + &loadgate_app::paths::review_diff(review));
            let export =
                export.header("cookie", gate.reader_cookie().await).send().await.unwrap().text().await.unwrap();
            let lines: Vec<Vec<&str>> = export.lines().skip(1).map(|line| line.split(',').collect()).collect();
            let differences = lines.iter().map(|line| line[1].trim_end_matches(".00").parse::<i64>().unwrap());
            assert_eq!((lines[0][1], lines[8][0], differences.sum::<i64>()), ("-40.00", "unlisted", net));
        }
    });
}

#[test]
fn a_renumbered_file_is_not_taken_for_an_addition() {
    with_feed(&keyed(), async |gate| {
        gate.send(keyed_day("2026-05-30", &[("001", "1.00"), ("002", "2.00")])).await;
        gate.send(keyed_day("2026-05-30", &[("1", "1.00"), ("2", "2.00")])).await;
        assert_eq!(told(&gate.reviewer.get("/reviews/1").await.json["diff"]), "ONLY_KEYS +2 -2 ~0 =0");
    });
}

#[test]
fn keys_pair_rows_however_much_else_differs() {
    with_feed(&keyed(), async |gate| {
        gate.send(keyed_day("2026-05-30", &[("A", "1.00"), ("B", "2.00"), ("C", "4.00")])).await;
        gate.send(
            keyed_day("2026-05-30", &[("A", "1.00"), ("B", "9.00"), ("D", "4.00")])
                .replace("9.00,USD,item", "9.00,EUR,other"),
        )
        .await;
        let diff = &gate.reviewer.get("/reviews/1").await.json["diff"];
        assert_eq!(
            (told(diff).as_str(), &diff["movement"]),
            ("EDITED +1 -1 ~1 =1", &json!({"EUR": "9.00", "USD": "10.00"}))
        );
    });
}

#[test]
fn a_file_that_only_brings_its_keys_back_says_so() {
    with_feed(&keyed(), async |gate| {
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2999-01-01 --comment x")
            .await
            .assert(0, "holds");
        gate.send(file("1 item;1 item")).await;
        gate.send(keyed_day("2026-05-30", &[("A", "1.00"), ("B", "1.00")])).await;
        assert_eq!(told(&gate.reviewer.get("/reviews/1").await.json["diff"]), "KEYS_BACK +0 -0 ~0 =2");
    });
}

#[test]
fn rows_come_largest_first_in_pages_by_filter_and_as_a_safe_download() {
    with_feed(KEYLESS, async |gate| {
        gate.send(file("1 a;100 b;5 gone")).await;
        gate.send(file("2 a;50 b;-70 =cmd")).await;
        let differences = async |query: &str| {
            let page = gate.reviewer.get(&format!("/reviews/1/diff?{query}")).await.json;
            (
                page["items"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|row| row["difference"].as_str().unwrap())
                    .collect::<Vec<_>>()
                    .join(" "),
                page["next"].as_i64(),
            )
        };
        assert_eq!(differences("limit=3").await, ("-70.00 -50.00 -5.00".into(), Some(3)));
        assert_eq!(differences("limit=3&after=3").await, ("1.00".into(), None));
        assert_eq!(differences("change=changed").await, ("-50.00 1.00".into(), None));
        assert_eq!(differences("q=GONE").await, ("-5.00".into(), None));
        let download =
            Answer::to(gate.page("/reviews/1/diff?change=added", &gate.sign_in("reviewer").await)).await.text;
        assert_eq!(
            download.lines().skip(1).collect::<Vec<_>>(),
            ["added,-70.00,USD,,4,,,,,,V1,2026-05-30,-70.00,USD,'=cmd"]
        );
    });
}
