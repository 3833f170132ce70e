//! Mail to a real SMTP server, which `scripts/setup --tests` installs.

use std::path::PathBuf;
use std::process::Stdio;

use loadgate_fixtures::files::*;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::harness::{Gate, Ran, Server, eventually, with_feed};

struct Smtp {
    config: String,
    output: Lines<BufReader<ChildStdout>>,
    _process: Child,
}

impl Smtp {
    async fn start(gate: &Gate, tls: &str) -> Self {
        let certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout server.key -out \
                       server.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        Ran::of(Command::new("openssl").args(certify.split_whitespace()).current_dir(&gate.pipeline.folder), "")
            .await
            .assert(0, "");
        let tools = std::env::var_os("LOADGATE_TOOLS")
            .map_or_else(|| std::env::home_dir().unwrap().join(".cache/loadgate"), PathBuf::from);
        let mut python = Command::new(tools.join("smtp/bin/python"));
        python
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/smtp_server.py"), tls])
            .current_dir(&gate.pipeline.folder);
        let mut process = python
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .expect("run scripts/setup --tests");
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        let config = format!(
            "[[channel]]\nname = 'mail'\nkind = 'email'\ntopics = ['alerts']\nhost = '127.0.0.1'\nport = {}\ntls = \
             '{tls}'\nca_file = 'server.pem'\nusername = 'gate'\npassword = 'mail-password'\nfrom = 'Loadgate \
             <gate@example.com>'\nto = ['a@example.com', 'b@example.com']\n",
            output.next_line().await.unwrap().unwrap()
        );
        Self { config, output, _process: process }
    }

    async fn next_mail(&mut self) -> Value {
        let line = tokio::time::timeout(std::time::Duration::from_secs(120), self.output.next_line());
        serde_json::from_str(&line.await.unwrap().unwrap().unwrap()).unwrap()
    }
}

async fn test(gate: &Gate, config: &str) -> Ran {
    gate.engineer.write("mail.toml", config);
    gate.engineer.run("channel test --config mail.toml").await
}

#[test]
fn an_alert_arrives_by_starttls_with_a_senders_text_as_text() {
    with_feed(KEYLESS, async |gate| {
        let mut smtp = Smtp::start(gate, "starttls").await;
        let server = Server::start(gate, &smtp.config).await;
        gate.pipeline.send_with("filename=é%0D%0A.%0D%0ABcc:%20c@example.com", "junk\n").await;
        let mail = smtp.next_mail().await;
        assert_eq!(mail["to"], json!(["a@example.com", "b@example.com"]));
        assert_eq!(mail["subject"], "[Loadgate] vendor_settlement: 1 file refused for a missing column");
        let text = mail["text"].as_str().unwrap();
        assert!(
            text.contains("é  .  Bcc: c@example.com") && text.contains(&format!("{}/alerts/1", server.url)),
            "{text}"
        );
    });
}

#[test]
fn mail_goes_by_implicit_tls_too_but_never_unverified_or_in_the_clear() {
    with_feed(KEYLESS, async |gate| {
        let mut smtp = Smtp::start(gate, "implicit").await;
        test(gate, &smtp.config).await.assert(0, "mail: sent");
        assert_eq!(smtp.next_mail().await["subject"], "[Loadgate] A test");
        test(gate, &smtp.config.replace("ca_file", "# ")).await.assert(1, "certificate");
        test(gate, &smtp.config.replace("mail-password", "wrong")).await.assert(1, "535");

        let plain = Smtp::start(gate, "none").await;
        test(gate, &plain.config.replace("'none'", "'starttls'")).await.assert(1, "STARTTLS");
        test(gate, &plain.config.replace("127.0.0.1", "mail.invalid"))
            .await
            .assert(1, "only for a relay on this machine");
    });
}

#[test]
fn a_refused_recipient_holds_nothing_back_from_the_others_and_repeats_nothing() {
    with_feed(KEYLESS, async |gate| {
        let mut smtp = Smtp::start(gate, "starttls").await;
        let config = smtp.config.replace("a@example.com", "gone@example.com") + "hello_name = 'gate.example.com'";
        let _server = Server::start(gate, &config).await;
        gate.send("junk\n").await;
        let mail = smtp.next_mail().await;
        assert_eq!((&mail["to"], &mail["hello"]), (&json!(["b@example.com"]), &json!("gate.example.com")));
        eventually("it is an alert", async || gate.alerts().await.contains("CHANNEL_FAILING")).await;
        assert_eq!(
            smtp.next_mail().await["subject"],
            "[Loadgate] (channels): The channel mail does not reach everyone"
        );
    });
}
