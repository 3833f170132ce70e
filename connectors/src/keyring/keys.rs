//! Key files, and which of their keys may still be trusted.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use pgp::composed::{Deserializable, SignedPublicKey, SignedSecretKey};
use pgp::crypto::public_key::PublicKeyAlgorithm;
use pgp::packet::{Signature, SignatureType};
use pgp::types::{KeyDetails, Password, VerifyingKey};

const ARMOUR: &str = "-----BEGIN PGP ";

/// Every key of a file, also where several were joined. The library's own message might quote a key, so it is dropped.
pub(super) fn in_file<Key: Deserializable>(bytes: &[u8]) -> Option<Vec<Key>> {
    let blocks = match str::from_utf8(bytes) {
        Ok(text) => text.match_indices(ARMOUR).map(|(start, _)| &bytes[start..]).collect(),
        Err(_) => vec![bytes],
    };
    let mut keys = Vec::new();
    for block in blocks {
        keys.extend(Key::from_reader_many(block).ok()?.0.collect::<Result<Vec<Key>, _>>().ok()?);
    }
    Some(keys).filter(|keys| !keys.is_empty())
}

pub(super) fn check_usable(key: &SignedSecretKey, passphrase: &Password) -> Result<()> {
    let name = key.fingerprint();
    let kinds = key.secret_subkeys.iter().map(|subkey| subkey.key.algorithm()).chain([key.algorithm()]);
    let mut kinds = kinds.filter(|kind| kind.can_encrypt());
    kinds.find(|kind| !matches!(kind, PublicKeyAlgorithm::Elgamal | PublicKeyAlgorithm::ElgamalEncrypt)).with_context(
        || {
            format!(
                "the key {name} can decrypt nothing, or only by ElGamal, which is not supported. Add an RSA or Curve \
                 25519 subkey, and give the sender the new public key"
            )
        },
    )?;
    let opens = key.primary_key.unlock(passphrase, |_, _| Ok(())).is_ok()
        || key.secret_subkeys.iter().any(|subkey| subkey.key.unlock(passphrase, |_, _| Ok(())).is_ok());
    ensure!(opens, "the key {name} is locked, and `passphrase` does not open it");
    Ok(())
}

/// The key and its subkeys, each with why it is no longer to be trusted, if it is not.
pub(super) fn signing_keys(signer: &SignedPublicKey) -> Vec<(&dyn VerifyingKey, Option<&'static str>)> {
    let details = &signer.details;
    let is_own = |signature: &&Signature| {
        signature.issuer_key_id().contains(&&signer.legacy_key_id())
            || signature.issuer_fingerprint().contains(&&signer.fingerprint())
    };
    let certifications = details
        .users
        .iter()
        .flat_map(|user| &user.signatures)
        .filter(|signature| signature.typ() != Some(SignatureType::CertRevocation));
    let own = details.direct_signatures.iter().chain(certifications).filter(is_own);
    let primary = lapse(signer, details.revocation_signatures.iter().chain(own));
    let subkeys = signer
        .public_subkeys
        .iter()
        .map(|subkey| (subkey as &dyn VerifyingKey, primary.or_else(|| lapse(subkey, subkey.signatures.iter()))));
    subkeys.chain([(signer as &dyn VerifyingKey, primary)]).collect()
}

/// Its owner's latest word says how long a key lasts.
fn lapse<'a>(key: &dyn KeyDetails, signatures: impl Iterator<Item = &'a Signature> + Clone) -> Option<&'static str> {
    let is_revocation = |signature: &Signature| {
        matches!(signature.typ(), Some(SignatureType::KeyRevocation | SignatureType::SubkeyRevocation))
    };
    if signatures.clone().any(is_revocation) {
        return Some("has been revoked");
    }
    let latest = signatures.max_by_key(|signature| signature.created().map(SystemTime::from))?;
    let life = Duration::from_secs(latest.key_expiration_time()?.as_secs()?.into());
    (SystemTime::from(key.created_at()) + life < SystemTime::now()).then_some("has expired")
}
