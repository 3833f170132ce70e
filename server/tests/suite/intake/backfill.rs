use loadgate_fixtures::files::*;

use crate::harness::{Gate, with_feed};

/// Each group's name, time, date and amounts, with their rows interleaved.
fn export(groups: &[(&str, &str, &str, &[&str])]) -> String {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (name, at, date, amounts) in groups {
        lines.extend(rows("V1", date, amounts).lines().map(|line| format!("{name},{at},{line}\n")).enumerate());
    }
    lines.sort_by_key(|(place, _)| *place);
    format!("load_file_name,loaded_at,{HEADER}") + &lines.into_iter().map(|(_, line)| line).collect::<String>()
}

fn polluted() -> String {
    export(&[
        ("retry", "2024-11-10 10:00", "2024-11-09", &["1.00", "2.00"]),
        ("first", "2024-11-10 9:00", "2024-11-09", &["1.00", "2.00"]),
        ("\"sun, day\"", "2024-11-11 9:00", "2024-11-10", &["8.00"]),
    ])
}

/// The list's groups and decisions.
fn listed(gate: &Gate, name: &str) -> Vec<String> {
    let mut list = csv::Reader::from_path(gate.pipeline.folder.join(name)).unwrap();
    list.records().map(|line| line.unwrap().iter().take(2).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_dry_run_foretells_the_real_one_and_a_second_run_adds_nothing() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("raw.csv.gz", gzip(polluted()));
        let totals = "Before  14.00 USD in 5 rows\n  After   11.00 USD in 3 rows";
        for (option, arrivals) in [("--dry-run", "0"), ("", "3"), ("", "3")] {
            let line = format!(
                "backfill vendor_settlement raw.csv.gz --group-by load_file_name --order-by loaded_at --output \
                 list.csv {option}"
            );
            gate.pipeline.run(&line).await.assert(0, totals);
            assert_eq!(listed(gate, "list.csv"), ["first keep", "retry exclude", "sun, day keep"]);
            assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals WHERE origin = 'backfill'").await, arrivals);
        }
        assert_eq!(gate.counted_total().await, "11.00");
    });
}

#[test]
fn after_an_interruption_it_goes_on_where_it_stopped() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("raw.csv", polluted());
        let run = async || {
            gate.pipeline.run("backfill vendor_settlement raw.csv --group-by load_file_name --retries 0").await
        };
        gate.sql("ALTER TABLE loadgate.arrivals ADD CONSTRAINT broken CHECK (filename <> 'sun, day')").await;
        run().await.assert(1, "safe to try again");
        gate.sql("ALTER TABLE loadgate.arrivals DROP CONSTRAINT broken").await;
        run().await.assert(0, "3 groups: 2 ACCEPTED, 1 DUPLICATE_RETRY");
        assert_eq!(listed(gate, "raw.csv.decisions.csv"), ["retry keep", "first exclude", "sun, day keep"]);
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "3");
    });
}

#[test]
fn one_copy_is_kept_even_of_what_counted_before_and_the_list_follows_reviews() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2024-11-09", &["1.00"])).await;
        let at = "2024-11-10";
        let groups = [
            ("a", at, "2024-11-09", &["1.00"][..]),
            ("b", at, "2024-11-09", &["1.00"]),
            ("c", at, "2024-11-09", &["2.00"]),
            ("d", at, "2024-11-10", &["x"]),
        ];
        let run = async |count: usize| {
            gate.pipeline.write("raw.csv", export(&groups[..count]));
            gate.pipeline.run("backfill vendor_settlement raw.csv --group-by load_file_name --output list.csv").await
        };
        run(3).await.assert(4, "c awaits review");
        assert_eq!(listed(gate, "list.csv"), ["a keep", "b exclude", "c exclude"]);
        gate.reviewer.decide(1, "replacement").await;
        run(4).await.assert(3, "In neither total: 1 row");
        assert_eq!(listed(gate, "list.csv"), ["a exclude", "b exclude", "c keep", "d exclude"]);
    });
}

#[test]
fn an_export_that_cannot_be_grouped_records_nothing() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("raw.csv", polluted() + "cut,2024\n");
        let run =
            async |options: &str| gate.pipeline.run(&format!("backfill vendor_settlement raw.csv {options}")).await;
        run("--group-by file").await.assert(1, "There is no header \"file\". The first row has \"load_file_name\"");
        run("--group-by load_file_name").await.assert(1, "Line 7: The row has a stray quote, or 2 cells");
        run("--group-by load_file_name --output raw.csv").await.assert(1, "would overwrite the export");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "0");
    });
}

#[test]
fn a_feed_without_headers_reads_groups_as_it_would_the_original_files() {
    with_feed(
        &with_file(KEYLESS, "header = false\nquoting = \"backslash\"\nencoding = \"windows-1252\""),
        async |gate| {
            let rows: &[u8] = b"V1|2026-05-30|1.00|USD|caf\xe9 a\\|b\\\\N\\\nc";
            gate.pipeline.write("raw.txt", [b"v|d|a|c|text|file|run\n", rows, b"|f|1\n", rows, b"|f|2\n"].concat());
            gate.pipeline
                .run("backfill vendor_settlement raw.txt --group-by file,run")
                .await
                .assert(0, "1 ACCEPTED, 1 DUPLICATE_RETRY");
            assert_eq!(gate.send(rows).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        },
    );
}

#[test]
fn a_group_that_holds_a_load_and_its_addition_is_kept_rather_than_one_of_them() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2024-11-09", &["100.00"])).await;
        gate.send_and("addition", day("2024-11-09", &["50.00"]).replace("item 0", "item 1")).await;
        gate.pipeline.write(
            "raw.csv",
            export(&[("a", "", "2024-11-09", &["100.00"]), ("ab", "", "2024-11-09", &["100.00", "50.00"])]),
        );
        gate.pipeline
            .run("backfill vendor_settlement raw.csv --group-by load_file_name --output list.csv")
            .await
            .assert(0, "After   150.00 USD");
        assert_eq!(listed(gate, "list.csv"), ["a exclude", "ab keep"]);
    });
}

#[test]
fn the_list_holds_no_formula_and_its_twin_is_exact() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("raw.csv", export(&[("=1+1", "2024-11-10 9:00", "2024-11-09", &["1.00"])]));
        gate.pipeline
            .run("backfill vendor_settlement raw.csv --group-by load_file_name --output list.csv")
            .await
            .assert(0, "list.jsonl");
        assert_eq!(listed(gate, "list.csv"), ["'=1+1 keep"]);
        let exact: serde_json::Value = serde_json::from_slice(&gate.pipeline.read("list.jsonl")).unwrap();
        assert_eq!(exact["load_file_name"], "=1+1");
    });
}
