//! Plain-text mail by SMTP.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use serde::Deserialize;

use super::letter::Letter;
use crate::settings::{Secret, is_this_machine};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    host: String,
    port: Option<u16>,
    #[serde(default)]
    tls: Encryption,
    /// An authority to trust besides the system's.
    ca_file: Option<PathBuf>,
    username: Option<String>,
    password: Option<Secret>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Encryption {
    #[default]
    Starttls,
    Implicit,
    None,
}

pub(super) struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

impl Mailer {
    pub fn new(
        Settings { host, port, tls, ca_file, username, password, from, to }: Settings,
        base: &Path,
    ) -> Result<Self> {
        ensure!(!to.is_empty(), "`to` names nobody");
        let mut parameters = TlsParameters::builder(host.clone());
        if let Some(path) = ca_file.map(|path| base.join(path)) {
            let pem = std::fs::read(&path).with_context(|| format!("could not read {}", path.display()))?;
            parameters = parameters.add_root_certificate(Certificate::from_pem(&pem)?);
        }
        let (tls, usual_port) = match tls {
            Encryption::Starttls => (Tls::Required(parameters.build()?), 587),
            Encryption::Implicit => (Tls::Wrapper(parameters.build()?), 465),
            Encryption::None if is_this_machine(&host) => (Tls::None, 25),
            Encryption::None => {
                bail!(r#"`tls = "none"` is only for a relay on this machine. Choose "starttls" or "implicit""#)
            }
        };
        let transport =
            AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host).port(port.unwrap_or(usual_port)).tls(tls);
        let transport = match (username, password) {
            (Some(username), Some(password)) => transport.credentials(Credentials::new(username, password.reveal()?)),
            (None, None) => transport,
            _ => bail!("give both `username` and `password`, or neither"),
        };
        Ok(Self { transport: transport.build(), from, to })
    }

    pub async fn send(&self, id: &str, letter: &Letter<'_>) -> Result<()> {
        let mail = lettre::Message::builder().from(self.from.clone()).subject(format!("[Loadgate] {}", letter.title));
        let mail = self.to.iter().cloned().fold(mail, |mail, reader| mail.to(reader));
        let mail =
            mail.message_id(Some(format!("<{id}@{}>", self.from.email.domain()))).header(ContentType::TEXT_PLAIN);
        let body = format!("{}\n\n{}\n", letter.text, letter.link.as_deref().unwrap_or_default());
        // Its error spells out its own causes.
        self.transport.send(mail.body(body)?).await.map(drop).map_err(|error| anyhow!("{error}"))
    }
}
