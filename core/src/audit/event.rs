//! Everything that the trail can tell. The names of acts and fields are stored: add to them, but change none.

use std::net::IpAddr;

use chrono::{DateTime, NaiveDate, Utc};
use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::subject::Subject;
use super::verification::Verification;
use crate::assure::blocker::Blocker;
use crate::assure::item::{OpenItem, OpenKind};
use crate::assure::tie::Members;
use crate::codes::code;
use crate::decide::new_load::NewLoad;
use crate::manifest::LoadFilter;
use crate::review::proposal::Terms;
use crate::{ArrivalId, Digest, ExportFormat, LoadId, Origin, ReviewId, ReviewKind, ReviewState, Role, Status, Totals};

macro_rules! acts {
    ($($name:ident $({ $($fields:tt)* })? $(($whole:ty))?,)*) => {
        code!(Action, "snake_case" { $($name),* });

        /// An act's fields are its event's `after`. Those named `was` go into its `before`.
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(tag = "action", content = "after", rename_all = "snake_case")]
        pub enum Act { $($name $({ $($fields)* })? $(($whole))?,)* }

        impl Act {
            fn action(&self) -> Action {
                match self { $(Self::$name { .. } => Action::$name,)* }
            }
        }
    };
}

acts! {
    ArrivalReceived {
        filename: String, file_sha256: Digest, byte_count: u64, origin: Origin, execution_date: Option<NaiveDate>,
        run_id: Option<String>, stated_vendor: Option<String>, received_at: DateTime<Utc>,
    },
    ArrivalReopened { comment: String, feed_version: i32 },
    LoadDecided(Box<NewLoad>),
    LoadAccepted(LoadMove),
    LoadRejected(LoadMove),
    LoadSuperseded(LoadMove),
    LoadWithdrawn(LoadMove),
    QuarantineAcknowledged { comment: String, arrivals: Vec<ArrivalId> },
    VolumeAcknowledged { comment: String },
    DeliveryExcused { excuse_id: i64, from: NaiveDate, to: NaiveDate, comment: String },
    VendorRetired { excuse_id: i64, from: NaiveDate, to: (), comment: String },
    ExcuseRevoked { excuse_id: i64, revoked: bool, comment: String },
    ReviewOpened {
        kind: ReviewKind, state: ReviewState, version: i32, makers: Vec<String>,
        #[serde(flatten)] proposed: Option<Proposed>,
    },
    ReviewMoved { version: i32, cause: String,
        #[serde(skip_serializing_if = "Option::is_none")] makers: Option<Vec<String>> },
    ReviewApproved(ReviewDecision),
    ReviewRejected(ReviewDecision),
    ReviewLapsed { state: ReviewState,
        #[serde(skip_serializing_if = "Option::is_none")] overtaken_by: Option<ReviewId> },
    ReviewCommented { comment: String },
    ApprovalGiven(ReviewDecision),
    ApprovalRefused { version: i32, r#as: String, cause: String },
    PeriodClosed { period_id: i64, from: NaiveDate, to: NaiveDate, totals: Totals, comment: String,
        #[serde(skip_serializing_if = "Option::is_none")] close_id: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")] blockers: Option<Vec<Blocker>>,
    },
    PeriodRestated { period_id: i64, totals: Totals },
    PeriodReopened { period_id: i64, from: NaiveDate, to: NaiveDate, closed: bool },
    FeedApplied {
        version: i32, toml: String, expects: Json, #[serde(skip)] was: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] proposed_by: Option<String>,
        /// The open items that it ended.
        #[serde(skip_serializing_if = "Option::is_none")] ended: Option<String>,
    },
    FeedSampled { filename: String, file_sha256: Digest },
    WaiverGranted { waiver_id: i64, until: NaiveDate, comment: String },
    WaiverEnded { waiver_id: i64, ended: bool, comment: String },
    UserAdded {
        user: String, role: Role, email: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] has_password: Option<bool>,
    },
    UserDisabled { user: String, role: Role, disabled: bool },
    RoleChanged { user: String, role: Role, #[serde(skip)] was: Option<Role> },
    PasswordChanged { user: String },
    EmailChanged { user: String, email: String, #[serde(skip)] was: Option<String> },
    IdentityLinked { user: String, issuer: String, subject: String },
    IdentityUnlinked { user: String, issuer: (), subject: () },
    TimeZoneChanged { time_zone: String },
    TokenCreated {
        token_id: i64, user: String,
        #[serde(skip_serializing_if = "Option::is_none")] expires_at: Option<DateTime<Utc>>,
        #[serde(skip_serializing_if = "Option::is_none")] role_limit: Option<Role>,
    },
    TokenRevoked { token_id: i64, user: String, revoked: bool },
    SetupLinkIssued,
    SignedIn { address: IpAddr, #[serde(skip_serializing_if = "Option::is_none")] issuer: Option<String> },
    SignInFailed { user: Option<String>, address: IpAddr, #[serde(flatten)] refused: Option<RefusedSignOn> },
    SignedOut,
    ReportingGranted {
        database_role: String, #[serde(default, skip_serializing_if = "Vec::is_empty")] feeds: Vec<String>,
    },
    AuditExported { format: ExportFormat, from: Option<String>, to: Option<String>, extract: Option<String> },
    FileExported { filename: String },
    RowsExported,
    DiffExported,
    ManifestExported { format: ExportFormat, from: Option<String>, to: Option<String>, filter: LoadFilter },
    EvidenceExported { from: NaiveDate, to: NaiveDate, files: bool },
    DatabaseVerified(Verification),
    DatabaseBackedUp { filename: String },
    DatabaseRestored { filename: String },
    DatabaseResumed,
    GapNoted { left_out_by: ArrivalId },
    GapConfirmed { comment: String },
    ArrivalSifted { summary: String },
    VolumeNoted { message: String },
    TotalsExported { from: NaiveDate, to: NaiveDate, format: ExportFormat },
    CloseExported { close_id: i64, seed: String, sample: i64 },
    BreakExplained { explanation_id: i64, differences: Totals, comment: String },
    TieExplained { explanation_id: i64, is_match: bool, members: Members, comment: String },
    ArrivalDecrypted { sha256: Digest, signed_by: Vec<String> },
    ManifestPublished { location: String, loads: usize, rows: i64 },
    TieExplanationRevoked { explanation_id: i64, comment: String },
    UserEnabled { user: String, role: Role, disabled: bool },
    FeedsLimited { user: String, feeds: Vec<String> },
    FeedArchived { archiving_id: i64, archived_at: DateTime<Utc>, comment: String },
    FeedUnarchived { archiving_id: i64, restored_at: DateTime<Utc>, comment: String },
    LoadOvertaken(LoadMove),
    AnswerGiven(Box<GivenAnswer>),
    AnswerRevoked { answer_id: i64, kind: OpenKind, number: i64, comment: String },
    QuarantineSettled { settled_by: ArrivalId },
    FileAttached {
        attachment_id: i64, filename: String, sha256: Digest, byte_count: u64, answer_id: Option<i64>, close_id: Option<i64>,
        /// That of the answer that it is about.
        kind: Option<OpenKind>,
    },
    BytesErased { sha256: Digest },
    // The hash of all that the feed then knows of its erased cells.
    CellsErased { rows: i64, cells_sha256: Digest },
    // Its file is gone, so this is what its stored rows are checked against. The precedents' hash is there if they changed.
    RowsSealed { rows_sha256: Digest, #[serde(skip_serializing_if = "Option::is_none")] lessons_sha256: Option<Digest> },
}

/// A row of the table of answers.
#[derive(Debug, Serialize, Deserialize)]
pub struct GivenAnswer {
    pub answer_id: i64,
    pub kind: OpenKind,
    pub vendor: Option<String>,
    pub first_day: NaiveDate,
    pub last_day: Option<NaiveDate>,
    pub marks: Vec<String>,
    pub items: Vec<OpenItem>,
    pub money: Option<Totals>,
    pub seen_reading: Option<i64>,
    pub members: Option<Members>,
    pub is_match: bool,
    pub comment: String,
    /// Otherwise it waits in a review.
    pub is_in_force: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoadMove {
    pub status: Status,
    pub is_addition: bool,
    pub superseded_by: Option<LoadId>,
}

/// What a person, and not a file, has opened a review for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Proposed {
    pub comment: String,
    pub load_id: Option<LoadId>,
    pub period_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_lines: Option<Vec<i32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toml: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer_id: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ReviewDecision {
    pub state: ReviewState,
    pub version: i32,
    pub r#as: String,
    pub comment: String,
    pub against: Vec<LoadId>,
    pub decided_at: DateTime<Utc>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<Terms>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RefusedSignOn {
    pub issuer: String,
    pub cause: String,
}

impl Action {
    /// Those that belong to no feed, and that the auditor of any feed needs: who could act, and as what.
    pub const OF_ACCOUNTS: [Self; 7] = [
        Self::UserAdded,
        Self::UserDisabled,
        Self::UserEnabled,
        Self::RoleChanged,
        Self::PasswordChanged,
        Self::TokenCreated,
        Self::TokenRevoked,
    ];
    /// With these, earlier releases told of a tie.
    pub const OF_TIES: [Self; 2] = [Self::TieExplained, Self::TieExplanationRevoked];
}

impl Act {
    fn before(&self) -> Json {
        match self {
            Self::LoadAccepted(_) | Self::LoadRejected(_) | Self::LoadOvertaken(_) => {
                json!({"status": Status::CorrectionPending})
            }
            Self::LoadSuperseded(_) | Self::LoadWithdrawn(_) => json!({"status": Status::Accepted}),
            Self::ReviewApproved(_) | Self::ReviewRejected(_) | Self::ApprovalGiven(_) | Self::ReviewLapsed { .. } => {
                json!({"state": ReviewState::Open})
            }
            Self::ReviewMoved { version, .. } => json!({"version": version - 1}),
            Self::ExcuseRevoked { excuse_id, .. } => json!({"excuse_id": excuse_id, "revoked": false}),
            Self::PeriodReopened { period_id, from, to, .. } => {
                json!({"period_id": period_id, "from": from, "to": to, "closed": true})
            }
            Self::FeedApplied { version, was: Some(toml), .. } => json!({"version": version - 1, "toml": toml}),
            Self::WaiverEnded { waiver_id, .. } => json!({"waiver_id": waiver_id, "ended": false}),
            Self::UserDisabled { user, role, .. } => json!({"user": user, "role": role, "disabled": false}),
            Self::RoleChanged { user, was, .. } => json!({"user": user, "role": was}),
            Self::EmailChanged { user, was, .. } => json!({"user": user, "email": was}),
            Self::TokenRevoked { token_id, user, .. } => json!({"token_id": token_id, "user": user, "revoked": false}),
            _ => Json::Null,
        }
    }
}

/// What happened, before it has its place in the chain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub action: Action,
    #[serde(flatten)]
    pub subject: Subject,
    pub before: Json,
    pub after: Json,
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

impl Event {
    /// It tells of two feeds.
    pub fn is_of_a_tie(&self) -> bool {
        let mut told = self.after["blockers"].as_array().into_iter().flatten().chain([&self.after]);
        Action::OF_TIES.contains(&self.action) || told.any(|item| item["kind"] == OpenKind::Tie.as_str())
    }

    pub fn new(subject: Subject, act: &Act) -> Self {
        Self { action: act.action(), subject, before: act.before(), after: json!(act)["after"].take() }
    }

    /// It fails only on an event that was tampered with.
    pub fn act(&self) -> serde_json::Result<Act> {
        Act::deserialize(MapDeserializer::new([("action", &json!(self.action)), ("after", &self.after)].into_iter()))
    }
}
