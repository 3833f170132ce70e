//! An event in words.

use serde_json::Value as Json;

use super::{Action, Event};
use crate::domain::codes::Status;
use crate::domain::wording::counted;

impl Event {
    pub fn sentence(&self) -> String {
        let said = |name: &str| match &self.after[name] {
            Json::String(text) => text.clone(),
            other => other.to_string(),
        };
        let comment = self.after["comment"]
            .as_str()
            .filter(|comment| !comment.is_empty())
            .map(|comment| format!(" “{comment}”"))
            .unwrap_or_default();
        let vendor = self.subject.vendor.as_deref().unwrap_or_default();
        match self.action {
            Action::ArrivalReceived => format!("Sent {}.", said("filename")),
            Action::ArrivalReopened => format!("Had the file read again.{comment}"),
            Action::WaiverGranted => {
                format!("Let {vendor}'s files in without their key, until {}.{comment}", said("until"))
            }
            Action::WaiverEnded => format!("Ended {vendor}'s waiver.{comment}"),
            Action::LoadDecided if self.after["status"] == Status::Quarantined.as_str() => {
                format!("Quarantined. {}", said("message"))
            }
            Action::LoadDecided if self.after["status"] == Status::Accepted.as_str() => {
                format!("Counted. {}", said("message"))
            }
            Action::LoadDecided => said("message"),
            Action::LoadAccepted => "The load began to count.".to_owned(),
            Action::LoadRejected => "The load was rejected.".to_owned(),
            Action::LoadSuperseded => format!("The load ceased to count: load {} replaced it.", said("superseded_by")),
            Action::LoadWithdrawn => "The load was withdrawn, and ceased to count.".to_owned(),
            Action::QuarantineAcknowledged => format!("Acknowledged the quarantine.{comment}"),
            Action::VolumeAcknowledged => format!("Acknowledged the unusual volume.{comment}"),
            Action::DeliveryExcused => {
                format!("Excused {vendor} from {} through {}.{comment}", said("from"), said("to"))
            }
            Action::VendorRetired => format!("Retired {vendor} from {} on.{comment}", said("from")),
            Action::ExcuseRevoked => {
                format!("Revoked excuse {}, so that {vendor}'s files are expected again.{comment}", said("excuse_id"))
            }
            Action::ReviewLapsed => "The proposed withdrawal lapsed: its load no longer counts.".to_owned(),
            Action::ReviewCommented => format!("Commented.{comment}"),
            Action::ApprovalGiven => format!("Gave the first of two approvals ({}).{comment}", said("as")),
            Action::PeriodClosed => format!("Closed {} to {}.{comment}", said("from"), said("to")),
            Action::PeriodRestated => "A closed period was restated.".to_owned(),
            Action::PeriodReopened => format!("Reopened {} to {}.", said("from"), said("to")),
            Action::RoleChanged => format!("Gave {} the role {}.", said("user"), said("role")),
            Action::TimeZoneChanged => format!("Chose the time zone {}.", said("time_zone")),
            Action::DiffExported => "Downloaded a review's rows.".to_owned(),
            Action::ReviewOpened => format!("A review opened.{comment}"),
            Action::ReviewMoved => {
                format!("The review moved to version {}, because {}.", said("version"), said("cause"))
            }
            Action::ReviewApproved => format!("Approved the review ({}).{comment}", said("as")),
            Action::ReviewRejected => format!("Rejected the review.{comment}"),
            Action::ApprovalRefused => format!("Their approval was refused, because {}.", said("cause")),
            Action::FeedApplied => format!("Saved version {} of the feed.", said("version")),
            Action::FeedSampled => format!("Tried the sample {} for a new feed.", said("filename")),
            Action::UserAdded => format!("Added {} as {}.", said("user"), said("role")),
            Action::UserDisabled => format!("Disabled {}.", said("user")),
            Action::PasswordChanged => format!("Set a new password for {}.", said("user")),
            Action::EmailChanged => format!("Gave {} the email address {}.", said("user"), said("email")),
            Action::IdentityLinked => format!("Took {} at {} to be {}.", said("subject"), said("issuer"), said("user")),
            Action::IdentityUnlinked => {
                format!("Let the next single sign-on with {}'s email address be theirs.", said("user"))
            }
            Action::DatabaseBackedUp => format!("Backed the database up to {}.", said("filename")),
            Action::DatabaseRestored => format!("Restored the database from {}.", said("filename")),
            Action::TokenCreated => format!("Created token {} for {}.", said("token_id"), said("user")),
            Action::TokenRevoked => format!("Revoked token {} of {}.", said("token_id"), said("user")),
            Action::SetupLinkIssued => "Issued a link to create the first admin.".to_owned(),
            Action::SignedIn if self.after["issuer"].is_string() => {
                format!("Signed in by single sign-on, from {}.", said("address"))
            }
            Action::SignInFailed if self.after["issuer"].is_string() => {
                let user = self.after["user"].as_str().unwrap_or("someone without an email address");
                format!("A single sign-on of {user} was refused, from {}: “{}”", said("address"), said("cause"))
            }
            Action::SignedIn => format!("Signed in from {}.", said("address")),
            Action::SignInFailed if self.after["user"].is_null() => {
                format!("A sign-in under an unknown name failed, from {}.", said("address"))
            }
            Action::SignInFailed => format!("A sign-in as {} failed, from {}.", said("user"), said("address")),
            Action::SignedOut => "Signed out.".to_owned(),
            Action::ReportingGranted => {
                format!("Let the database role {} read the reporting views.", said("database_role"))
            }
            Action::AuditExported => format!("Exported the audit trail as {}.", said("format").to_uppercase()),
            Action::FileExported => format!("Downloaded {}.", said("filename")),
            Action::ManifestExported => format!("Exported the manifest as {}.", said("format").to_uppercase()),
            Action::EvidenceExported => format!("Made the evidence pack for {} to {}.", said("from"), said("to")),
            Action::DatabaseVerified if self.after["ok"] == true => "Verified the database: all agrees.".to_owned(),
            Action::DatabaseVerified => {
                format!("Verified the database, and found {}.", counted(said("finding_count"), "fault"))
            }
            Action::RowsExported => "Downloaded a load's rows.".to_owned(),
        }
    }
}
