//! SFTP servers that behave as banks' mailboxes do.

use loadgate::worker::inbox::Inbox;
use loadgate_fixtures::files::*;

use super::inbox::{ARRIVED, inbox};
use crate::harness::{Gate, eventually, python, with_feed};

struct Bank {
    log: tempfile::NamedTempFile,
    _process: tokio::process::Child,
}

impl Bank {
    async fn start(gate: &Gate, habits: &str) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut command = tokio::process::Command::new(python::python());
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../soak/bank.py")).arg(&gate.pipeline.folder);
        command.args(habits.split(' ')).stdout(log.reopen().unwrap()).stderr(std::process::Stdio::null());
        let bank = Self { _process: command.kill_on_drop(true).spawn().unwrap(), log };
        eventually("the mailbox listens", async || bank.said().contains('\n')).await;
        bank
    }

    fn said(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    fn inbox(&self, gate: &Gate, password: &str) -> Inbox {
        let said = self.said();
        let (port, key) = said.lines().next().unwrap().split_once(' ').unwrap();
        let sftp = format!("sftp = {{ host_key = '{key}', password = '{password}' }}");
        inbox(gate, &format!("source = 'sftp://us@127.0.0.1:{port}'\nsettle_seconds = 0\n{sftp}"))
    }
}

#[test]
fn each_file_that_is_handed_out_once_counts() {
    for habits in ["plain", "sizes-off", "no-sizes", "no-times no-sizes"] {
        with_feed(KEYLESS, async |gate| {
            let bank = Bank::start(gate, habits).await;
            gate.pipeline.write("1~stmt.csv", day("2026-05-04", &["1.00"]));
            gate.pipeline.write("2~stmt.csv", day("2026-05-05", &["2.00"]));
            gate.pipeline.write("3~other.csv", day("2026-05-06", &["40.00"]));
            let mut inbox = bank.inbox(gate, "sesame");
            for _ in 0..3 {
                inbox.poll(&gate.service).await.unwrap();
            }
            assert_eq!(gate.counted_total().await, "43.00", "{habits}");
            let rest = "SELECT (SELECT count(*) FROM loadgate.arrivals), count(*) FROM loadgate.downloads";
            assert_eq!(gate.sql(rest).await, "3|0", "{habits}");
        });
    }
}

#[test]
fn a_download_outlives_a_failure_to_decide_it_and_a_restart() {
    with_feed(KEYLESS, async |gate| {
        let bank = Bank::start(gate, "plain").await;
        gate.pipeline.write("1~stmt.csv", SETTLEMENT);
        gate.sql("ALTER TABLE loadgate.arrivals ADD CONSTRAINT broken CHECK (false)").await;
        bank.inbox(gate, "sesame").poll(&gate.service).await.unwrap_err();
        assert!(!gate.pipeline.folder.join("1~stmt.csv").exists());
        gate.sql("ALTER TABLE loadgate.arrivals DROP CONSTRAINT broken").await;
        bank.inbox(gate, "sesame").poll(&gate.service).await.unwrap();
        assert_eq!(gate.sql(ARRIVED).await, "stmt.csv|ACCEPTED");
    });
}

#[test]
fn without_times_a_rewritten_file_is_taken_and_an_unchanged_one_is_not() {
    with_feed(KEYLESS, async |gate| {
        let bank = Bank::start(gate, "keeps no-times").await;
        let mut inbox = bank.inbox(gate, "sesame");
        for date in ["2026-05-04", "2026-05-04", "2026-05-05", "2026-05-05"] {
            gate.pipeline.write("1~stmt.csv", day(date, &["1.00"]));
            inbox.poll(&gate.service).await.unwrap();
        }
        assert_eq!(gate.sql(ARRIVED).await, "stmt.csv|ACCEPTED\nstmt.csv|ACCEPTED");
    });
}

#[test]
fn a_server_with_few_algorithms_is_reached_and_a_wrong_password_is_given_once() {
    with_feed(KEYLESS, async |gate| {
        for habits in ["ecdh-sha2-nistp256 aes128-gcm@openssh.com", "diffie-hellman-group16-sha512"] {
            Bank::start(gate, habits).await.inbox(gate, "sesame").poll(&gate.service).await.unwrap();
        }
        let bank = Bank::start(gate, "plain").await;
        let mut inbox = bank.inbox(gate, "wrong");
        for _ in 0..3 {
            assert!(inbox.poll(&gate.service).await.unwrap_err().to_string().contains("only after an hour"));
        }
        assert_eq!(bank.said().matches("sign-in").count(), 1);
    });
}
