//! A folder on an SFTP server, whose host key is pinned. One file is open at a time.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chrono::DateTime;
use loadgate_core::limits;
use percent_encoding::percent_decode_str;
use reqwest::Url;
use russh::client::{self, Handle, KeyboardInteractiveAuthResponse};
use russh::keys::{Algorithm, HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKey, PublicKeyOrCertificate};
use russh_sftp::client::SftpSession;
use russh_sftp::client::error::Error as SftpError;
use russh_sftp::protocol::{FileAttributes, StatusCode};
use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use super::listing::{Entry, Listing, NOT_A_FILE, NOT_UTF8, TOO_DEEP, is_hidden};
use crate::settings::Secret;
use crate::upload::Upload;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server {
    address: (String, u16),
    user: String,
    /// Empty, or with a `/` at its end.
    folder: String,
    host_key: String,
    key: Option<Arc<PrivateKey>>,
    password: Option<String>,
}

pub struct Session<'a> {
    server: &'a Server,
    sftp: SftpSession,
    _connection: Handle<Pinned>,
}

struct Pinned {
    fingerprint: String,
    seen: Arc<OnceLock<PublicKey>>,
}

impl client::Handler for Pinned {
    type Error = russh::Error;

    async fn check_server_key(&mut self, key: &PublicKeyOrCertificate) -> Result<bool, Self::Error> {
        Ok(fingerprint(self.seen.get_or_init(|| key.public_key())) == self.fingerprint)
    }
}

fn fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

impl Server {
    pub fn open(source: &str, settings: SftpSettings, base: &Path) -> Result<Self> {
        let url = Url::parse(source).ok().filter(|url| !url.username().is_empty() && url.has_host());
        let url = url.context("`source` is not an address like sftp://user@host:22/folder")?;
        ensure!(url.password().is_none(), "`source` is shown on pages, so give the password under `sftp`");
        ensure!(
            settings.key_file.is_some() || settings.password.is_some(),
            "`sftp` needs a `key_file` or a `password`"
        );
        let passphrase = settings.passphrase.map(Secret::reveal).transpose()?;
        let key = settings.key_file.map(|file| {
            russh::keys::load_secret_key(base.join(&file), passphrase.as_deref())
                .with_context(|| format!("could not use the key {}", file.display()))
        });
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let folder = decoded(url.path());
        let folder = folder.strip_prefix("/~").map_or(&*folder, |within_home| within_home.trim_start_matches('/'));
        Ok(Self {
            address: (url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned(), url.port().unwrap_or(22)),
            user: decoded(url.username()),
            folder: if folder.is_empty() { String::new() } else { format!("{}/", folder.trim_end_matches('/')) },
            host_key: settings.host_key.trim().trim_end_matches('=').to_owned(),
            key: key.transpose()?.map(Arc::new),
            password: settings.password.map(Secret::reveal).transpose()?,
        })
    }

    pub async fn connect(&self) -> Result<Session<'_>> {
        let session = async {
            let mut connection = self.reach().await?;
            ensure!(self.sign_in(&mut connection).await?, "the server refused the key or password of {}", self.user);
            let channel = connection.channel_open_session().await?;
            channel.request_subsystem(true, "sftp").await?;
            let sftp = SftpSession::new(channel.into_stream()).await.context("the server offers no SFTP")?;
            sftp.set_timeout(PATIENCE.as_secs());
            Ok(Session { server: self, sftp, _connection: connection })
        };
        tokio::time::timeout(PATIENCE, session).await.context("the server did not answer")?
    }

    /// A server has a key of each kind, and the pinned one may not be the one that it shows first.
    async fn reach(&self) -> Result<Handle<Pinned>> {
        let mut preferred = russh::Preferred::default();
        let mut refused = Vec::new();
        loop {
            let seen = Arc::new(OnceLock::new());
            let mut config = client::Config::default();
            (config.preferred, config.keepalive_interval) = (preferred.clone(), Some(PATIENCE / 2));
            let error = match client::connect(
                Arc::new(config),
                self.address.clone(),
                Pinned { fingerprint: self.host_key.clone(), seen: seen.clone() },
            )
            .await
            {
                Ok(connection) => return Ok(connection),
                Err(error) => error,
            };
            match seen.get().filter(|key| fingerprint(key) != self.host_key && !refused.contains(&fingerprint(key))) {
                Some(key) => {
                    let is_its_kind = |kind: &Algorithm| {
                        *kind == key.algorithm() || (kind.clone().is_rsa() && key.algorithm().is_rsa())
                    };
                    preferred.key.to_mut().retain(|kind| !is_its_kind(kind));
                    refused.push(fingerprint(key));
                }
                None if refused.is_empty() => return Err(error).context("could not reach the server"),
                None => bail!(
                    "the server's host key is {}, which is not `host_key`. If its owner confirms that, set `host_key` \
                     to it",
                    refused.join(" or ")
                ),
            }
        }
    }

    /// Some servers want both the key and the password, and some ask for the password as a question.
    async fn sign_in(&self, connection: &mut Handle<Pinned>) -> Result<bool> {
        if let Some(key) = &self.key {
            let hash = if key.algorithm().is_rsa() {
                connection.best_supported_rsa_hash().await?.unwrap_or(Some(HashAlg::Sha256))
            } else {
                None
            };
            if connection
                .authenticate_publickey(&self.user, PrivateKeyWithHashAlg::new(key.clone(), hash))
                .await?
                .success()
            {
                return Ok(true);
            }
        }
        let Some(password) = &self.password else { return Ok(false) };
        if connection.authenticate_password(&self.user, password).await?.success() {
            return Ok(true);
        }
        let mut answer = connection.authenticate_keyboard_interactive_start(&self.user, None).await?;
        // The password, and then a round without a question.
        for _ in 0..2 {
            if let KeyboardInteractiveAuthResponse::InfoRequest { prompts, .. } = &answer {
                answer =
                    connection.authenticate_keyboard_interactive_respond(vec![password.clone(); prompts.len()]).await?;
            }
        }
        Ok(matches!(answer, KeyboardInteractiveAuthResponse::Success))
    }
}

impl Session<'_> {
    pub async fn list(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut folders = vec![String::new()];
        while let Some(prefix) = folders.pop() {
            let path = format!("{}{prefix}", self.server.folder);
            let found = match self.sftp.read_dir(if path.is_empty() { "." } else { &path }).await {
                Ok(found) => found,
                Err(error) if prefix.is_empty() => return Err(error).with_context(|| format!("could not list {path}")),
                Err(error) => {
                    listing.leave(&prefix, &format!("It cannot be listed: {error}."));
                    listing.fault.get_or_insert(anyhow::Error::from(error).context(format!("could not list {prefix}")));
                    continue;
                }
            };
            for found in found {
                let name = format!("{prefix}{}", found.file_name());
                let kind = found.file_type();
                match () {
                    () if name.contains(['\u{fffd}', '\0']) => listing.leave(&name, NOT_UTF8),
                    () if kind.is_symlink() => listing.leave(&name, "It is a link, which is not followed."),
                    () if kind.is_dir() && is_hidden(&name) => {
                        listing.leave(&format!("{name}/"), "It is a hidden folder.")
                    }
                    () if kind.is_dir() && name.matches('/').count() >= limits::INBOX_DEPTH => {
                        listing.leave(&name, TOO_DEEP)
                    }
                    () if kind.is_dir() => folders.push(name + "/"),
                    // Some servers do not say what kind an entry is.
                    () if found.metadata().permissions.is_some_and(|mode| mode >> 12 != 0) && !kind.is_file() => {
                        listing.leave(&name, NOT_A_FILE)
                    }
                    () => listing.entries.push(self.entry(name, &found.metadata())),
                }
            }
        }
        Ok(listing)
    }

    fn entry(&self, name: String, file: &FileAttributes) -> Entry {
        let Server { address: (host, port), user, folder, .. } = self.server;
        let modified = DateTime::from_timestamp(file.mtime.unwrap_or_default().into(), 0).unwrap_or_default();
        Entry {
            name,
            size: file.size.unwrap_or_default(),
            modified,
            tag: Some(format!("{user}@{host}:{port} {folder}")),
        }
    }

    /// `None` if it has changed since the listing.
    pub async fn fetch(&self, listed: &Entry) -> Result<Option<Upload>> {
        let path = format!("{}{}", self.server.folder, listed.name);
        let mut file = self.sftp.open(&path).await?;
        let upload = Upload::receive(ReaderStream::with_capacity(&mut file, 256 * 1024)).await?;
        file.shutdown().await?;
        let is_unchanged = match self.sftp.metadata(&path).await.map(|now| self.entry(String::new(), &now)) {
            Ok(now) => (now.size, now.modified) == (listed.size, listed.modified),
            // Some servers delete a file once it is read.
            Err(SftpError::Status(status)) if status.status_code == StatusCode::NoSuchFile => true,
            Err(error) => return Err(error.into()),
        };
        Ok((is_unchanged && upload.byte_count == listed.size).then_some(upload))
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SftpSettings {
    pub host_key: String,
    pub key_file: Option<PathBuf>,
    pub passphrase: Option<Secret>,
    pub password: Option<Secret>,
}

impl fmt::Debug for SftpSettings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SftpSettings")
    }
}
