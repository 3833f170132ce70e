//! One feed's PGP keys. They stay in this process: nothing here can be printed, logged or stored.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;
use loadgate_core::read::{Problem, ReadError, is_pgp};
use loadgate_core::{Reason, limits, listed, quoted};
use pgp::composed::{
    DecryptionOptions, Deserializable, Esk, Message, SignedPublicKey, SignedSecretKey, TheRing, VerificationResult,
};
use pgp::types::{KeyDetails, Password, Seipdv1ReadMode, VerifyingKey};
use serde::Deserialize;
use zip::write::SimpleFileOptions;

use crate::settings::Secret;

/// A message is compressed, encrypted and signed in some order, each once or twice.
const LAYERS: usize = 6;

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

pub struct Keyring {
    secret: Vec<SignedSecretKey>,
    passphrase: Password,
    signers: Vec<SignedPublicKey>,
}

impl Keyring {
    /// Relative paths are taken from `base`.
    pub fn open(settings: DecryptSettings, base: &Path) -> anyhow::Result<Self> {
        ensure!(
            settings.signed_by.as_ref().is_none_or(|files| !files.is_empty()),
            "`signed_by` is empty. Name a key, or leave it out"
        );
        let passphrase = Password::from(settings.passphrase.map(Secret::reveal).transpose()?.unwrap_or_default());
        let secret: Vec<SignedSecretKey> = keys_in(&settings.key_files, base, "secret")?;
        for key in &secret {
            let opens = key.primary_key.unlock(&passphrase, |_, _| Ok(())).is_ok()
                || key.secret_subkeys.iter().any(|subkey| subkey.key.unlock(&passphrase, |_, _| Ok(())).is_ok());
            ensure!(opens, "the key {} is locked, and `passphrase` does not open it", key.fingerprint());
        }
        let signers: Vec<SignedPublicKey> = keys_in(&settings.signed_by.unwrap_or_default(), base, "public")?;
        ensure!(!secret.is_empty() || !signers.is_empty(), "`key_files` names no key");
        Ok(Self { secret, passphrase, signers })
    }

    /// Writes the content to `plain`, and says who signed it. `None` for a file that is plain and may be.
    /// Nothing that was written may be used unless this succeeds: the checks come last.
    pub fn unseal(&self, path: &Path, plain: &mut File) -> Result<Option<Vec<String>>, ReadError> {
        let mut room = limits::get().unpacked_bytes as u64;
        let mut file = File::open(path)?;
        if starts_as_pgp(&mut file)? {
            file.rewind()?;
            return self.unseal_one(file, plain, &mut room).map(Some);
        }
        // The parts of one arrival, each encrypted by itself.
        let mut parts = zip::ZipArchive::new(file).ok().filter(|parts| parts.len() <= limits::get().parts);
        let is_sealed = |parts: &mut zip::ZipArchive<File>| {
            (0..parts.len()).any(|index| parts.by_index(index).is_ok_and(|part| starts_as_pgp(part).unwrap_or(false)))
        };
        let Some(mut parts) = parts.take_if(is_sealed) else { return self.admit_plain().map(|()| None) };
        let mut zip = zip::ZipWriter::new(plain);
        let mut signers = Vec::new();
        for index in 0..parts.len() {
            let part = parts.by_index(index).map_err(damaged)?;
            let mut sealed = tempfile::tempfile()?;
            let name = part.name().map_err(damaged)?.to_string();
            if part.size() == 0 {
                continue;
            }
            copy(part, &mut sealed, &mut room)?;
            zip.start_file(
                name,
                SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored).large_file(true),
            )
            .map_err(damaged)?;
            sealed.rewind()?;
            let is_sealed = starts_as_pgp(&mut sealed)?;
            sealed.rewind()?;
            match is_sealed {
                true => signers.extend(self.unseal_one(sealed, &mut zip, &mut room)?),
                false => self.admit_plain().and_then(|()| copy(sealed, &mut zip, &mut room))?,
            }
        }
        zip.finish().map_err(io::Error::other)?;
        Ok(Some(signers.into_iter().unique().collect()))
    }

    fn admit_plain(&self) -> Result<(), ReadError> {
        let message = "It is not signed, and this feed takes only files that a key of `signed_by` has signed. Ask the \
                       sender to sign it.";
        if self.signers.is_empty() { Ok(()) } else { Err(refusal(message.to_owned())) }
    }

    fn unseal_one(&self, file: File, plain: &mut impl Write, room: &mut u64) -> Result<Vec<String>, ReadError> {
        let mut message = parse(file)?;
        for _ in 0..LAYERS {
            message =
                if message.is_encrypted() { self.decrypt(message)? } else { message.decompress().map_err(damaged)? };
        }
        if !message.is_literal() && !message.is_signed() {
            return Err(damaged("it has too many layers"));
        }
        copy(&mut message, plain, room)?;
        if self.signers.is_empty() || !message.is_signed() {
            return self.admit_plain().map(|()| Vec::new());
        }
        let has_signed = |signer: &&SignedPublicKey| {
            let subkeys = signer.public_subkeys.iter().map(|subkey| subkey as &dyn VerifyingKey);
            let results = message.verify_nested(&subkeys.chain([*signer as &dyn VerifyingKey]).collect_vec());
            results.is_ok_and(|results| results.iter().any(|result| matches!(result, VerificationResult::Valid(_))))
        };
        let signed_by = self
            .signers
            .iter()
            .filter(has_signed)
            .map(|signer| signer.fingerprint().to_string().to_uppercase())
            .collect_vec();
        let message = "Its signature is bad, or not by a key of `signed_by`. If the sender has a new key, add it \
                       there and reopen this file.";
        if signed_by.is_empty() { Err(refusal(message.to_owned())) } else { Ok(signed_by) }
    }

    fn decrypt<'a>(&self, message: Message<'a>) -> Result<Message<'a>, ReadError> {
        let id = |esk: &Esk| {
            if let Esk::PublicKeyEncryptedSessionKey(packet) = esk {
                packet.id().ok().map(|id| id.to_string().to_uppercase())
            } else {
                None
            }
        };
        let recipients = if let Message::Encrypted { esk, .. } = &message {
            listed(esk.iter().filter_map(id).take(3))
        } else {
            String::new()
        };
        let ring = TheRing {
            secret_keys: self.secret.iter().collect(),
            key_passwords: vec![&self.passphrase],
            decrypt_options: DecryptionOptions::new()
                .enable_gnupg_aead()
                .set_seipdv1_read_mode(Seipdv1ReadMode::Streaming),
            ..TheRing::default()
        };
        match message.decrypt_the_ring(ring, true) {
            Ok((inner, _)) => Ok(inner),
            Err(pgp::errors::Error::MissingKey) => Err(refusal(format!(
                "It is encrypted {}, which this server does not have. Add the key to `key_files` and reopen this \
                 file, or have it sent again.",
                if recipients.is_empty() {
                    "with a password or key".to_owned()
                } else {
                    format!("to the key {recipients}")
                }
            ))),
            Err(error) => Err(damaged(error)),
        }
    }
}

fn keys_in<Key: Deserializable>(files: &[PathBuf], base: &Path, kind: &str) -> anyhow::Result<Vec<Key>> {
    let mut keys = Vec::new();
    for path in files.iter().map(|file| base.join(file)) {
        let file = File::open(&path).with_context(|| format!("could not read {}", path.display()))?;
        // The library's own message might quote the key.
        let found = Key::from_reader_many(file).ok().and_then(|(keys, _)| keys.collect::<Result<Vec<Key>, _>>().ok());
        keys.extend(
            found
                .filter(|keys| !keys.is_empty())
                .with_context(|| format!("{} holds no {kind} PGP key", path.display()))?,
        );
    }
    Ok(keys)
}

fn starts_as_pgp(file: impl Read) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(256).read_to_end(&mut start)?;
    Ok(is_pgp(&start))
}

/// The library stops at the end of the first armour, so a second would be lost unseen.
fn parse(file: File) -> Result<Message<'static>, ReadError> {
    let mut file = BufReader::new(file);
    if file.fill_buf()?.first().is_some_and(|first| *first >= 0x80 && *first != 0xef) {
        return Message::from_bytes(file).map_err(damaged);
    }
    file.skip_until(b'-')?;
    let start = file.stream_position()? - 1;
    let mut armours = 0;
    while file.skip_until(b'-')? > 0 {
        let mut next = Vec::new();
        let length = file.by_ref().take(9).read_to_end(&mut next)?;
        file.seek_relative(-(length as i64))?;
        armours += usize::from(next == b"BEGIN PGP");
    }
    if armours > 1 {
        return Err(refusal(
            "It holds several PGP messages, as if files had been joined. Send them separately.".to_owned(),
        ));
    }
    file.seek(io::SeekFrom::Start(start))?;
    Ok(Message::from_armor(file).map_err(damaged)?.0)
}

/// A failed read is the file's fault, but a failed write is this machine's.
fn copy(mut from: impl Read, to: &mut impl Write, room: &mut u64) -> Result<(), ReadError> {
    let too_large = || {
        refusal(format!(
            "It unpacks to more than {}. Send a shorter period.",
            limits::size(limits::get().unpacked_bytes)
        ))
    };
    let mut buffer = vec![0; 128 * 1024];
    while let length @ 1.. = from.read(&mut buffer).map_err(damaged)? {
        *room = room.checked_sub(length as u64).ok_or_else(too_large)?;
        to.write_all(&buffer[..length])?;
    }
    Ok(())
}

fn refusal(message: String) -> ReadError {
    Problem::new(Reason::Unreadable, message).into()
}

fn damaged(cause: impl ToString) -> ReadError {
    refusal(format!(
        "It fails PGP's integrity check, so it was cut short or changed on its way ({}). Have it sent again.",
        quoted(&cause.to_string())
    ))
}
