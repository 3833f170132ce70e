//! One feed's PGP keys. They go only to the process that reads a message: nothing here can be printed, logged or stored.

mod keys;
mod message;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use loadgate_core::isolation::{self, Job, Patience};
use loadgate_core::read::ReadError;
use message::Keys;
use pgp::composed::Deserializable;
use pgp::types::Password;
use serde::{Deserialize, Serialize};

use crate::settings::Secret;

/// `[[decrypt]]` in the server's configuration.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DecryptSettings {
    pub feed: String,
    #[serde(default)]
    key_files: Vec<PathBuf>,
    passphrase: Option<Secret>,
    signed_by: Option<Vec<PathBuf>>,
}

/// The bytes of its key files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Keyring {
    secret: Vec<Vec<u8>>,
    passphrase: String,
    signers: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub struct Unsealing {
    keyring: Keyring,
    sealed: PathBuf,
    plain: PathBuf,
}

impl Job for Unsealing {
    const NAME: &str = "pgp";
    type Output = Option<Vec<String>>;

    fn work(self) -> Result<Self::Output, ReadError> {
        self.keyring.keys().unseal(&self.sealed, &mut File::options().read(true).write(true).open(self.plain)?)
    }
}

impl Keyring {
    /// Relative paths are taken from `base`.
    pub fn open(settings: DecryptSettings, base: &Path) -> anyhow::Result<Self> {
        ensure!(
            settings.signed_by.as_ref().is_none_or(|files| !files.is_empty()),
            "`signed_by` is empty. Name a key, or leave it out"
        );
        let keyring = Self {
            passphrase: settings.passphrase.map(Secret::reveal).transpose()?.unwrap_or_default(),
            secret: read::<pgp::composed::SignedSecretKey>(&settings.key_files, base, "secret")?,
            signers: read::<pgp::composed::SignedPublicKey>(&settings.signed_by.unwrap_or_default(), base, "public")?,
        };
        ensure!(!keyring.secret.is_empty() || !keyring.signers.is_empty(), "`key_files` names no key");
        let keys = keyring.keys();
        keys.secret.iter().try_for_each(|key| keys::check_usable(key, &keys.passphrase))?;
        Ok(keyring)
    }

    fn keys(&self) -> Keys {
        Keys {
            secret: self.secret.iter().filter_map(|file| keys::in_file(file)).flatten().collect(),
            passphrase: Password::from(self.passphrase.as_str()),
            signers: self.signers.iter().filter_map(|file| keys::in_file(file)).flatten().collect(),
        }
    }

    /// Writes the content to `plain`, and says who signed it. `None` for a file that is plain and may be.
    /// Nothing that was written may be used unless this succeeds: the checks come last.
    pub fn unseal(&self, sealed: &Path, plain: &Path) -> Result<Option<Vec<String>>, ReadError> {
        let job = Unsealing { keyring: self.clone(), sealed: sealed.to_owned(), plain: plain.to_owned() };
        isolation::run(job, &mut Patience::for_file(sealed.metadata()?.len(), false))
    }
}

fn read<Key: Deserializable>(files: &[PathBuf], base: &Path, kind: &str) -> anyhow::Result<Vec<Vec<u8>>> {
    let read_one = |path: PathBuf| {
        let bytes = std::fs::read(&path).with_context(|| format!("could not read {}", path.display()))?;
        keys::in_file::<Key>(&bytes).with_context(|| format!("{} holds no {kind} PGP key", path.display()))?;
        Ok(bytes)
    };
    files.iter().map(|file| base.join(file)).map(read_one).collect()
}
