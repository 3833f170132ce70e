//! Fetching from OpenSSH's server.

use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::*;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};

use super::inbox::{ARRIVED, inbox};
use crate::harness::gnupg::GnuPg;
use crate::harness::sshd::Sshd;
use crate::harness::{Server, eventually, with_feed};

#[test]
fn an_encrypted_signed_statement_is_fetched_counts_and_is_a_retry_when_it_is_put_there_again() {
    with_feed(&bank_feed(), async |gate| {
        let folder = &gate.pipeline.folder;
        std::fs::create_dir(folder.join("in")).unwrap();
        let sshd = Sshd::start(folder).await;
        let gpg = GnuPg::new(folder).with_key("us", "future-default", "").with_key("bank", "future-default", "");
        let config = format!(
            "[[inbox]]\nfeed = '{FEED}'\npoll_seconds = 1\nsettle_seconds = 1\n{}\n[[decrypt]]\nfeed = \
             '{FEED}'\nkey_files = ['us.secret']\nsigned_by = ['bank.public']",
            Sshd::settings(folder, sshd.port, &sshd.host_keys[0])
        );
        for arrived in ["may.sta.pgp|ACCEPTED", "may.sta.pgp|ACCEPTED\nmay.sta.pgp|DUPLICATE_RETRY"] {
            let _server = Server::start(gate, &config).await;
            gate.pipeline
                .write("in/may.sta.pgp", gpg.run("-se -u bank@ -r us@", mt940(5, 100, &[(5, 10, "a")]).as_bytes()));
            eventually(arrived, async || gate.sql(ARRIVED).await == arrived).await;
        }
        assert_eq!(gate.counted_total().await, "10.00");
        gate.assert_page("/arrivals/1", "Signed by").await;
    });
}

#[test]
fn only_the_pinned_host_is_trusted_and_a_dropped_connection_loses_nothing() {
    with_feed(KEYLESS, async |gate| {
        let folder = &gate.pipeline.folder;
        std::fs::create_dir_all(folder.join("in/2026")).unwrap();
        let sshd = Sshd::start(folder).await;
        gate.pipeline.write("in/2026/a.csv", SETTLEMENT.to_owned() + &"\n".repeat(1 << 20));
        std::os::unix::fs::symlink("../client", folder.join("in/link")).unwrap();
        let poll = async |settings: String| {
            inbox(gate, &(settings + "settle_seconds = 0"))
                .poll(&gate.service)
                .await
                .map_err(|error| format!("{error:#}"))
        };
        let unknown = poll(Sshd::settings(folder, sshd.port, "SHA256:other")).await.unwrap_err();
        assert!(sshd.host_keys.iter().all(|key| unknown.contains(key)), "{unknown}");
        let guessing =
            Sshd::settings(folder, sshd.port, &sshd.host_keys[0]).replace("key_file = 'client'", "password = 'wrong'");
        assert!(poll(guessing).await.unwrap_err().contains("refused the key or password"));

        // It cuts its first connection in the middle of the file.
        let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = proxy.local_addr().unwrap().port();
        let target = sshd.port;
        tokio::spawn(async move {
            for most in [300_000].into_iter().chain(std::iter::repeat(u64::MAX)) {
                let mut client = proxy.accept().await.unwrap().0;
                let mut server = TcpStream::connect(("127.0.0.1", target)).await.unwrap();
                tokio::spawn(async move {
                    let (mut asked, mut answers) = client.split();
                    let (answered, mut questions) = server.split();
                    let mut answered = answered.take(most);
                    tokio::select! {
                        _ = tokio::io::copy(&mut asked, &mut questions) => {}
                        _ = tokio::io::copy(&mut answered, &mut answers) => {}
                    }
                });
            }
        });
        assert!(
            poll(Sshd::settings(folder, port, &sshd.host_keys[0]))
                .await
                .unwrap_err()
                .contains("could not take 2026/a.csv")
        );
        assert_eq!(gate.sql(ARRIVED).await, "");
        for host_key in &sshd.host_keys {
            poll(Sshd::settings(folder, port, host_key)).await.unwrap();
            assert_eq!(gate.sql(ARRIVED).await, "2026/a.csv|ACCEPTED");
        }
    });
}
