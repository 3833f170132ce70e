//! The audit trail's hash chain. Its hashes are stored data.

mod sentence;
mod walk;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest as _, Sha256};

pub use walk::{Break, Checkpoint, Fault, Stretch, Walk};

use super::codes::code;
use super::fingerprint::Digest;
use super::ids::{ArrivalId, LoadId, ReviewId};

code!(Action, "snake_case" {
    ArrivalReceived,
    ArrivalReopened,
    LoadDecided,
    LoadAccepted,
    LoadRejected,
    LoadSuperseded,
    LoadWithdrawn,
    QuarantineAcknowledged,
    VolumeAcknowledged,
    DeliveryExcused,
    VendorRetired,
    ExcuseRevoked,
    ReviewOpened,
    ReviewMoved,
    ReviewApproved,
    ReviewRejected,
    ReviewLapsed,
    ReviewCommented,
    ApprovalGiven,
    ApprovalRefused,
    PeriodClosed,
    PeriodRestated,
    PeriodReopened,
    FeedApplied,
    FeedSampled,
    WaiverGranted,
    WaiverEnded,
    UserAdded,
    UserDisabled,
    RoleChanged,
    PasswordChanged,
    EmailChanged,
    IdentityLinked,
    IdentityUnlinked,
    TimeZoneChanged,
    TokenCreated,
    TokenRevoked,
    SetupLinkIssued,
    SignedIn,
    SignInFailed,
    SignedOut,
    ReportingGranted,
    AuditExported,
    FileExported,
    RowsExported,
    DiffExported,
    ManifestExported,
    EvidenceExported,
    DatabaseVerified,
    DatabaseBackedUp,
    DatabaseRestored,
});

/// What happened, before it has its place in the chain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub action: Action,
    #[serde(flatten)]
    pub subject: Subject,
    pub before: Json,
    pub after: Json,
}

/// What an event touched.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vendor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrival_id: Option<ArrivalId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_id: Option<LoadId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_id: Option<ReviewId>,
}

impl Subject {
    pub fn feed(name: &str) -> Self {
        Self { feed: Some(name.to_owned()), ..Self::default() }
    }
}

/// An event's body. Its JSON text is what gets hashed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    pub seq: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    #[serde(flatten)]
    pub event: Event,
}

/// One line of a JSONL export.
#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow)]
pub struct Link {
    pub seq: i64,
    pub prev: Digest,
    pub hash: Digest,
    pub body: String,
}

pub fn link_hash(prev: &Digest, body: &str) -> Digest {
    Sha256::new().chain_update(prev.as_str()).chain_update(body).into()
}
