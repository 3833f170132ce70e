//! `loadgate audit verify`, and the ten lines of Python in the docs.

use loadgate_fixtures::files::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::{Gate, Ran, loadgate, with_feed};

async fn exported(gate: &Gate) -> Vec<String> {
    gate.send(SETTLEMENT.replace("platform fee", "é \u{2028}").replace("VND-4182", "Vé\u{2028}\u{85}😀")).await;
    gate.send(CORRECTION).await;
    gate.reviewer.write("checkpoint.json", gate.reviewer.run("audit checkpoint").await.stdout);
    gate.reviewer.run("audit export --format jsonl").await.stdout.split_terminator('\n').map(str::to_owned).collect()
}

async fn verify(gate: &Gate, export: impl AsRef<[u8]>, options: &str) -> Ran {
    gate.reviewer.write("trail.jsonl", export);
    Ran::of(loadgate(&format!("audit verify trail.jsonl {options}")).current_dir(&gate.reviewer.folder), "").await
}

async fn documented_lines_accept(gate: &Gate, export: &str) -> bool {
    let script = include_str!("../../../../docs/reference/audit.md")
        .split("```python\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert!(script.lines().count() <= 10);
    gate.reviewer.write("trail.jsonl", export);
    let mut python = tokio::process::Command::new("python3");
    Ran::of(python.args(["-c", script, "trail.jsonl"]).current_dir(&gate.reviewer.folder), "").await.exit == 0
}

/// Edits the event at `index`, and hashes it and `more` after it anew.
fn rewritten(lines: &[String], index: usize, more: usize) -> Vec<String> {
    let mut events: Vec<Value> = lines.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    events[index]["body"] = json!(events[index]["body"].as_str().unwrap().replace("\"actor\":\"", "\"actor\":\"x"));
    for place in (index..events.len()).take(more + 1) {
        events[place]["prev"] = events[place - 1]["hash"].clone();
        let text = format!("{}{}", events[place]["prev"].as_str().unwrap(), events[place]["body"].as_str().unwrap());
        events[place]["hash"] = json!(hex::encode(Sha256::digest(text)));
    }
    events.iter().map(Value::to_string).collect()
}

#[test]
fn every_kind_of_break_is_named_at_its_first_event() {
    with_feed(KEYLESS, async |gate| {
        let lines = exported(gate).await;
        let changed = |change: &dyn Fn(&mut Vec<String>)| {
            let mut lines = lines.clone();
            change(&mut lines);
            lines
        };
        let cases = [
            (changed(&|lines| lines[4] = lines[4].replace("engineer", "admin")), "EDITED", 5),
            (changed(&|lines| lines[4] = lines[4].replacen("\"seq\":5", "\"seq\":6", 1)), "EDITED", 5),
            (changed(&|lines| drop(lines.remove(4))), "DROPPED", 5),
            (changed(&|lines| lines.insert(4, lines[2].clone())), "INSERTED", 3),
            (changed(&|lines| lines.insert(4, lines[4].replace("engineer", "admin"))), "INSERTED", 5),
            (changed(&|lines| lines.insert(4, rewritten(lines, 4, 0)[4].clone())), "INSERTED", 5),
            (changed(&|lines| lines.swap(4, 6)), "REORDERED", 5),
            (changed(&|lines| lines.swap(0, 1)), "REORDERED", 1),
            (changed(&|lines| lines[4].truncate(40)), "UNREADABLE", 5),
            (rewritten(&lines, 4, 0), "UNLINKED", 5),
        ];
        for (lines, fault, seq) in cases {
            let ran = verify(gate, lines.join("\n"), "--json").await;
            assert_eq!((ran.exit, &ran.json()["fault"], &ran.json()["seq"]), (3, &json!(fault), &json!(seq)));
            assert!(!documented_lines_accept(gate, &lines.join("\n")).await, "{fault}");
        }
        assert!(documented_lines_accept(gate, &lines.join("\n")).await);
        assert!(documented_lines_accept(gate, &lines[3..].join("\n")).await);
        assert!(!documented_lines_accept(gate, "").await);
    });
}

#[test]
fn only_a_checkpoint_exposes_a_cut_tail_or_a_rewritten_chain() {
    with_feed(KEYLESS, async |gate| {
        let lines = exported(gate).await;
        let kept = "--checkpoint checkpoint.json";
        verify(gate, lines.join("\n"), kept).await.assert(0, "vouches for those up to 11, but not");
        for (lines, words) in [
            (lines[..9].to_vec(), "Event 10 is missing, with all after it"),
            (rewritten(&lines, 4, 99), "Event 11 differs from the checkpoint"),
        ] {
            verify(gate, lines.join("\n"), "").await.assert(0, "Only a checkpoint kept elsewhere");
            verify(gate, lines.join("\n"), kept).await.assert(3, words);
        }
        gate.send(RETRY).await;
        let later = gate.reviewer.run("audit export").await.stdout;
        verify(gate, later.split_terminator('\n').next_back().unwrap(), kept)
            .await
            .assert(3, "Export from an earlier time");
        gate.reviewer.write("checkpoint.json", "");
        verify(gate, later, kept).await.assert(1, "is not a checkpoint");
    });
}

#[test]
fn an_export_verifies_however_it_was_saved_but_nothing_else_passes_for_one() {
    with_feed(KEYLESS, async |gate| {
        let text = format!("\u{feff}{}\r\n\r\n", exported(gate).await.join("\r\n"));
        verify(gate, &text, "").await.assert(0, "events 1 to 12 form an unbroken chain");
        verify(gate, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "").await.assert(0, "1 to 12");
        verify(gate, "", "").await.assert(3, "no events");
        verify(gate, gate.reviewer.run("audit export --format csv").await.stdout, "").await.assert(3, "--format jsonl");
        verify(gate, gzip(&text), "").await.assert(3, "--format jsonl");
        verify(gate, gate.reviewer.run("audit export --feed vendor_settlement").await.stdout, "")
            .await
            .assert(3, "is an extract");
    });
}
