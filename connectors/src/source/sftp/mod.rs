//! A folder on an SFTP server, whose host key is pinned.

mod session;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use percent_encoding::percent_decode_str;
use reqwest::Url;
use russh::client::{self, AuthResult, Handle, KeyboardInteractiveAuthResponse};
use russh::keys::{Algorithm, HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKey, PublicKeyOrCertificate};
use russh::{MethodKind, cipher, kex};
use russh_sftp::client::SftpSession;

use serde::Deserialize;

use crate::settings::Secret;

const PATIENCE: Duration = Duration::from_secs(60);

/// A bank locks a login after a few refusals. Each further one doubles the wait, up to 32 times.
const AFTER_A_REFUSAL: Duration = Duration::from_secs(3_600);

pub struct Server {
    address: (String, u16),
    user: String,
    /// Empty, or with a `/` at its end.
    folder: String,
    host_key: String,
    key: Option<Arc<PrivateKey>>,
    password: Option<String>,
    /// How many in a row, and when the next try is due.
    refusals: Mutex<Option<(u32, Instant)>>,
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
            refusals: Mutex::default(),
        })
    }

    pub async fn connect(&self) -> Result<Session<'_>> {
        let refusals = || self.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        let refused = || {
            anyhow!(
                "the server refused the key or password of {}. So that the login is not locked, it is tried again \
                 only after an hour or more, or at a restart",
                self.user
            )
        };
        let (earlier, due) = refusals().unwrap_or((0, Instant::now()));
        ensure!(due <= Instant::now(), refused());
        let session = async {
            let mut connection = self.reach().await?;
            let is_in = self.sign_in(&mut connection, earlier).await?;
            *refusals() = (!is_in).then(|| (earlier + 1, Instant::now() + AFTER_A_REFUSAL * (1 << earlier.min(5))));
            ensure!(is_in, refused());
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
        preferred.kex.to_mut().extend([
            kex::ECDH_SHA2_NISTP256,
            kex::ECDH_SHA2_NISTP384,
            kex::ECDH_SHA2_NISTP521,
            kex::DH_G16_SHA512,
            kex::DH_G18_SHA512,
        ]);
        preferred.cipher.to_mut().push(cipher::AES_128_GCM);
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

    /// Some servers want both the key and the password, and some ask for the password as a question. It is given once: where both
    /// ways are offered, they take turns after each of the `earlier` refusals.
    async fn sign_in(&self, connection: &mut Handle<Pinned>, earlier: u32) -> Result<bool> {
        let first = match &self.key {
            Some(key) => {
                let hash = match key.algorithm().is_rsa() {
                    true => connection.best_supported_rsa_hash().await?.unwrap_or(Some(HashAlg::Sha256)),
                    false => None,
                };
                connection.authenticate_publickey(&self.user, PrivateKeyWithHashAlg::new(key.clone(), hash)).await?
            }
            None => connection.authenticate_none(&self.user).await?,
        };
        let AuthResult::Failure { remaining_methods: offered, .. } = first else { return Ok(true) };
        let Some(password) = &self.password else { return Ok(false) };
        if !offered.contains(&MethodKind::KeyboardInteractive)
            || offered.contains(&MethodKind::Password) && earlier.is_multiple_of(2)
        {
            return Ok(connection.authenticate_password(&self.user, password).await?.success());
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
