//! Decrypting a message, and checking its signature.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use itertools::Itertools;
use loadgate_core::read::{Problem, ReadError, is_pgp};
use loadgate_core::{limits, listed, quoted};
use pgp::composed::{
    DecryptionOptions, Edata, Esk, Message, SignedPublicKey, SignedSecretKey, TheRing, VerificationResult,
};
use pgp::types::{KeyDetails, Password, Seipdv1ReadMode};
use zip::write::SimpleFileOptions;

use super::keys::signing_keys;

/// A message is compressed, encrypted and signed in some order, each once or twice.
const LAYERS: usize = 6;

pub(super) struct Keys {
    pub secret: Vec<SignedSecretKey>,
    pub passphrase: Password,
    pub signers: Vec<SignedPublicKey>,
}

impl Keys {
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
        let mut signed_by = Vec::new();
        let mut why_not = "Its signature is bad, or not by a key of `signed_by`. If the sender has a new key, add it \
                           there and reopen this file."
            .to_owned();
        for signer in &self.signers {
            let name = signer.fingerprint().to_string().to_uppercase();
            let (keys, lapses): (Vec<_>, Vec<_>) = signing_keys(signer).into_iter().unzip();
            let results = message.verify_nested(&keys).unwrap_or_default();
            match results
                .iter()
                .zip(lapses)
                .filter(|(result, _)| matches!(result, VerificationResult::Valid(_)))
                .map(|(_, lapse)| lapse)
                .min()
            {
                Some(None) => signed_by.push(name),
                Some(Some(lapse)) => {
                    why_not = format!(
                        "It is signed by the key {name}, which {lapse}. Ask the sender for its current key, put that \
                         in `signed_by`, and reopen this file or have it signed again."
                    );
                }
                None => {}
            }
        }
        if signed_by.is_empty() { Err(refusal(why_not)) } else { Ok(signed_by) }
    }

    fn decrypt<'a>(&self, message: Message<'a>) -> Result<Message<'a>, ReadError> {
        if let Message::Encrypted { edata: Edata::SymEncryptedData { .. }, .. } = &message {
            return Err(refusal(
                "It is encrypted without integrity protection, so a change on its way could not be noticed. Ask the \
                 sender to turn on the integrity check (MDC) in its PGP software."
                    .to_owned(),
            ));
        }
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
    Problem::unreadable(message).into()
}

fn damaged(cause: impl ToString) -> ReadError {
    refusal(format!(
        "It fails PGP's integrity check, so it was cut short or changed on its way ({}). Have it sent again.",
        quoted(&cause.to_string())
    ))
}
