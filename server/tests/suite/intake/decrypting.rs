//! Files that GnuPG has encrypted and signed.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::gnupg::GnuPg;
use crate::harness::{Gate, Server, tampering_with, with_feed};

async fn server_with(gate: &Gate, settings: &str) -> Server {
    Server::with_variables(gate, &format!("[[decrypt]]\nfeed = '{FEED}'\n{settings}"), &[("PHRASE", "sesame")]).await
}

pub async fn decrypt_one(gate: &Gate) {
    let gpg = GnuPg::new(&gate.pipeline.folder).with_key("us", "future-default", "");
    let server = server_with(gate, "key_files = ['us.secret']").await;
    let sent = server
        .serving(&gate.pipeline)
        .send(gpg.run("-e -r us@", keyed_day("2026-09-09", &[("pgp", "7")]).as_bytes()))
        .await;
    assert_eq!(sent.status, 201, "{}", sent.text);
}

#[test]
fn a_missing_key_is_a_quarantine_until_it_is_there_and_then_no_key_is_needed() {
    with_feed(KEYLESS, async |gate| {
        let gpg = GnuPg::new(&gate.pipeline.folder)
            .with_key("old", "future-default", "")
            .with_key("new", "default", "sesame");
        let file = gpg.run("-e -r new@", SETTLEMENT.as_bytes());
        gate.pipeline.send(&file).await.assert_refused(422, "no key is set for this feed");
        let without = server_with(gate, "key_files = ['old.secret']").await;
        without.serving(&gate.pipeline).send(&file).await.assert_refused(422, "It is encrypted to the key ");
        let with = server_with(gate, "key_files = ['old.secret', 'new.secret']\npassphrase = { env = 'PHRASE' }").await;
        let reopened = with.serving(&gate.reviewer).post("/arrivals/2/reopen", json!({"comment": "x"})).await;
        assert_eq!(reopened.load()["content_fingerprint"], FINGERPRINT, "{}", reopened.text);
        let halves = SETTLEMENT.split_at(SETTLEMENT.trim_end().rfind('\n').unwrap() + 1);
        let second_half = format!("{}\n{}", SETTLEMENT.lines().next().unwrap(), halves.1);
        let parts = [halves.0, &second_half].map(|part| gpg.run("-e -r old@", part.as_bytes()));
        let armoured = [b"\xef\xbb\xbf\r\n", &gpg.run("-ea --textmode -r old@", SETTLEMENT.as_bytes())[..]].concat();
        for again in [
            armoured,
            gpg.run("-e -z0 -R old@", &gzip(SETTLEMENT)),
            gpg.run("-se -u old@ --compress-algo=bzip2 -r old@", SETTLEMENT.as_bytes()),
            zip(&[("a.pgp", &parts[0]), ("b.pgp", &parts[1])]),
            SETTLEMENT.into(),
        ] {
            let sent = with.serving(&gate.pipeline).send(again).await;
            assert_eq!(sent.outcome(), "201 DUPLICATE_RETRY/SAME_CONTENT", "{}", sent.text);
        }
        // This server has no keys.
        assert_eq!(gate.reviewer.get("/arrivals/2/decrypted").await.text, SETTLEMENT);
        assert_eq!(
            gate.reviewer
                .request(reqwest::Method::GET, "/arrivals/2/file")
                .send()
                .await
                .unwrap()
                .bytes()
                .await
                .unwrap(),
            file
        );
        gate.apply(&KEYLESS.replace(r#""amount" }"#, r#""amount", implied_decimals = 0 }"#)).await;
        assert_eq!(
            gate.reviewer.post("/arrivals/2/reopen", json!({"comment": "x"})).await.load()["content_fingerprint"],
            FINGERPRINT
        );
        let told = with.log() + &gate.sql("SELECT body FROM loadgate.audit_events").await;
        assert!(!told.contains("sesame") && !told.contains("PRIVATE KEY"));
        gate.pipeline.write("locked.toml", format!("[[decrypt]]\nfeed = '{FEED}'\nkey_files = ['new.secret']"));
        gate.pipeline.run("inbox test --config locked.toml").await.assert(1, "`passphrase` does not open it");
    });
}

#[test]
fn only_whole_files_that_the_sender_signed_are_read() {
    with_feed(KEYLESS, async |gate| {
        let gpg = ["us", "bank", "thief"]
            .iter()
            .fold(GnuPg::new(&gate.pipeline.folder), |gpg, name| gpg.with_key(name, "future-default", ""));
        let server = server_with(gate, "key_files = ['us.secret']\nsigned_by = ['bank.public']").await;
        let sender = server.serving(&gate.pipeline);
        let seal = |how: &str| gpg.run(how, SETTLEMENT.as_bytes());
        let good = seal("-se -z0 -u bank@ -r us@");
        let armoured = seal("-sea -u bank@ -r us@");
        let flipped = |mut file: Vec<u8>| {
            let place = file.len() - 190;
            file[place] ^= 1;
            file
        };
        for (file, words) in [
            (SETTLEMENT.into(), "It is not signed"),
            (seal("-e -r us@"), "It is not signed"),
            (seal("-se -u thief@ -r us@"), "Its signature is bad"),
            (flipped(seal("-s -z0 -u bank@")), "Its signature is bad"),
            (flipped(good.clone()), "integrity check"),
            (good[..good.len() - 5].to_vec(), "integrity check"),
            (good.repeat(2), "integrity check"),
            (armoured.repeat(2), "several PGP messages"),
            (seal("-c --passphrase=x"), "with a password"),
            (zip(&[("a.pgp", &good), ("b.csv", CORRECTION.as_bytes())]), "It is not signed"),
        ] {
            sender.send(file).await.assert_refused(422, words);
        }
        let again = server.serving(&gate.reviewer).post("/arrivals/1/reopen", json!({"comment": "x"})).await;
        assert_eq!(
            (&again.load()["status"], gate.sql("SELECT count(*) FROM loadgate.decryptions").await),
            (&json!("QUARANTINED"), "0".into())
        );
        assert_eq!(sender.send(armoured).await.json["signed_by"].as_array().unwrap().len(), 1);
        assert_eq!(gate.counted_total().await, "4000.00");
    });
}

#[test]
fn verify_finds_a_forged_signer() {
    tampering_with(&keyed(), async |gate| {
        decrypt_one(gate).await;
        gate.tamper("UPDATE loadgate.decryptions SET signed_by = '{BANK}'").await;
        gate.admin("verify", "").await.assert(3, "Decrypted arrival 1");
    });
}

#[test]
fn a_key_that_has_lapsed_signs_nothing_and_every_key_of_a_file_is_read() {
    with_feed(KEYLESS, async |gate| {
        let names = ["us", "gone", "bank"];
        let gpg =
            names.iter().fold(GnuPg::new(&gate.pipeline.folder), |gpg, name| gpg.with_key(name, "future-default", ""));
        let long_ago = "--faked-system-time=20200101T000000!";
        gpg.run(
            &format!("{long_ago} --passphrase= --quick-generate-key old@example.com future-default default 1y"),
            b"",
        );
        let seal = |how: &str| gpg.run(how, SETTLEMENT.as_bytes());
        let refused = [
            (seal("-se -u gone@ -r us@"), "has been revoked"),
            (seal(&format!("{long_ago} -s -u old@")), "has expired"),
            (seal("--rfc2440 --cipher-algo=AES -se -u bank@ -r us@"), "without integrity protection"),
        ];
        gpg.revoke("gone");
        gate.pipeline.write(
            "all.asc",
            ["gone@", "old@", "bank@"].map(|name| gpg.run(&format!("-a --export {name}"), b"")).concat(),
        );
        let server = server_with(gate, "key_files = ['us.secret']\nsigned_by = ['all.asc']").await;
        for (file, words) in refused {
            server.serving(&gate.pipeline).send(file).await.assert_refused(422, words);
        }
        assert_eq!(server.serving(&gate.pipeline).send(seal("-se -u bank@ -r us@")).await.status, 201);

        let gpg = gpg.with_key("dsa", "dsa2048", "");
        gpg.run(&format!("--passphrase= --quick-add-key {} elg1024", gpg.fingerprint("dsa")), b"");
        gate.pipeline.write("elgamal.secret", gpg.run("--passphrase= --export-secret-keys dsa@", b""));
        gate.pipeline.write("old.toml", format!("[[decrypt]]\nfeed = '{FEED}'\nkey_files = ['elgamal.secret']"));
        gate.pipeline.run("inbox test --config old.toml").await.assert(1, "only by ElGamal");
    });
}
