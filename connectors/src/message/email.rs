//! Plain-text mail by SMTP.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use serde::Deserialize;

use super::letter::Letter;
use crate::settings::{Secret, is_this_machine};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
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
    /// How this server greets the other. By default, with the machine's name.
    hello_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Encryption {
    #[default]
    Starttls,
    Implicit,
    None,
}

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

impl Mailer {
    pub fn new(
        Settings { host, port, tls, ca_file, username, password, from, to, hello_name }: Settings,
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
        let hello_name = hello_name.or_else(|| nix::unistd::gethostname().ok()?.into_string().ok());
        let transport =
            transport.hello_name(ClientId::Domain(hello_name.unwrap_or_else(|| from.email.domain().to_owned())));
        let transport = match (username, password) {
            (Some(username), Some(password)) => transport.credentials(Credentials::new(username, password.reveal()?)),
            (None, None) => transport,
            _ => bail!("give both `username` and `password`, or neither"),
        };
        Ok(Self { transport: transport.build(), from, to })
    }

    pub async fn send(&self, id: &str, letter: &Letter<'_>, reached: &mut Vec<String>) -> Result<()> {
        let mail = lettre::Message::builder().from(self.from.clone()).subject(format!("[Loadgate] {}", letter.title));
        let mail = self.to.iter().cloned().fold(mail, |mail, reader| mail.to(reader));
        let mail =
            mail.message_id(Some(format!("<{id}@{}>", self.from.email.domain()))).header(ContentType::TEXT_PLAIN);
        let body = format!("{}\n\n{}\n", letter.text, letter.link.as_deref().unwrap_or_default());
        let mail = mail.body(body)?.formatted();
        let mut refusals = Vec::new();
        let mut waiting: Vec<Address> = self.to.iter().map(|reader| reader.email.clone()).collect();
        waiting.retain(|address| !reached.contains(&address.to_string()));
        let mut rounds = VecDeque::from_iter(Some(waiting).filter(|waiting| !waiting.is_empty()));
        while let Some(to) = rounds.pop_front() {
            match self.transport.send_raw(&Envelope::new(Some(self.from.email.clone()), to.clone())?, &mail).await {
                Ok(_) => reached.extend(to.iter().map(ToString::to_string)),
                // Its error spells out its own causes.
                Err(error) if error.status().is_none() => bail!("{error}"),
                // One refused address ends a sending before its text, so then each gets its own.
                Err(_) if to.len() > 1 => rounds.extend(to.into_iter().map(|address| vec![address])),
                Err(error) => refusals.push(format!("for {}: {error}", to[0])),
            }
        }
        ensure!(refusals.is_empty(), "{}", refusals.join("; "));
        Ok(())
    }
}

/// `None` unless it is one.
pub fn address(written: &str) -> Option<String> {
    written.parse::<lettre::Address>().ok().map(|address| address.to_string())
}
