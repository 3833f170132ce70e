//! The audit trail's hash chain. Its hashes are stored data.

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::Digest;

/// One line of a JSONL export.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub seq: i64,
    pub prev: Digest,
    pub hash: Digest,
    pub body: String,
}

pub fn link_hash(prev: &Digest, body: &str) -> Digest {
    Sha256::new().chain_update(prev.as_str()).chain_update(body).into()
}
