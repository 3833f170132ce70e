//! An event in words.

use super::event::{Act, Event};
use crate::assure::{answer, blocker};
use crate::{ALL_OTHERS, ExportFormat, Scope, Status, counted, listed};

impl Event {
    pub fn sentence(&self) -> String {
        let Ok(act) = self.act() else { return format!("This event cannot be read: {}", self.after) };
        let comment = self.after["comment"].as_str().filter(|comment| !comment.is_empty());
        let comment = comment.map(|comment| format!(" “{comment}”")).unwrap_or_default();
        words(act, self.subject.vendor.as_deref().unwrap_or_default()) + &comment
    }
}

fn words(act: Act, vendor: &str) -> String {
    let capitals = |format: ExportFormat| format.as_str().to_uppercase();
    match act {
        Act::ArrivalReceived { filename, .. } => format!("Sent \"{filename}\"."),
        Act::ArrivalReopened { .. } => "Had the file read again.".to_owned(),
        Act::LoadDecided(load) if load.status == Status::Quarantined => format!("Quarantined. {}", load.message),
        Act::LoadDecided(load) if load.status == Status::Accepted => format!("Counted. {}", load.message),
        Act::LoadDecided(load) => load.message,
        Act::LoadAccepted(_) => "The load began to count.".to_owned(),
        Act::LoadRejected(_) => "The load was rejected.".to_owned(),
        Act::LoadSuperseded(load) => {
            format!("The load ceased to count: load {} replaced it.", listed(load.superseded_by))
        }
        Act::LoadOvertaken(load) => {
            format!("The load never counted: load {} took its place.", listed(load.superseded_by))
        }
        Act::LoadWithdrawn(_) => "The load was withdrawn, and ceased to count.".to_owned(),
        Act::AnswerGiven(given) => {
            let said =
                answer::sentence(given.kind, given.vendor.as_deref(), given.first_day, given.last_day, &given.items);
            format!("{} answer {}: {said}", if given.is_in_force { "Gave" } else { "Proposed" }, given.answer_id)
        }
        Act::AnswerRevoked { answer_id, .. } => format!("Took answer {answer_id} back."),
        Act::QuarantineSettled { settled_by } => {
            format!("Arrival {settled_by} has settled the quarantine: all of its rows that could be read now count.")
        }
        Act::QuarantineAcknowledged { .. } => "Acknowledged the quarantine.".to_owned(),
        Act::VolumeAcknowledged { .. } => "Acknowledged the unusual volume.".to_owned(),
        Act::DeliveryExcused { from, to, .. } => format!("Excused {vendor} from {from} through {to}."),
        Act::VendorRetired { from, .. } => format!("Retired {vendor} from {from} on."),
        Act::ExcuseRevoked { excuse_id, .. } => {
            format!("Revoked excuse {excuse_id}, so that {vendor}'s files are expected again.")
        }
        Act::ReviewOpened { .. } => "A review opened.".to_owned(),
        Act::ReviewMoved { version, cause, .. } => format!("The review moved to version {version}, because {cause}."),
        Act::ReviewApproved(decision) => {
            format!("Approved the review ({}{}).", decision.r#as, decision.terms.unwrap_or_default().words())
        }
        Act::ReviewRejected(_) => "Rejected the review.".to_owned(),
        Act::ReviewLapsed { overtaken_by: Some(later), .. } => {
            format!("The review closed: another was approved in its place, in review {later}.")
        }
        Act::ArrivalSifted { summary } => summary,
        Act::VolumeNoted { message } => format!("Its day has ended with an unusual volume. {message}"),
        Act::GapNoted { left_out_by } => {
            format!("A later file, arrival {left_out_by}, leaves this load out.")
        }
        Act::BreakExplained { differences, .. } => {
            format!("Explained a break of {} in the balances.", differences.grouped())
        }
        Act::TieExplained { is_match, members, .. } => format!(
            "{} {} and {} of {}.",
            if is_match { "Matched" } else { "Explained" },
            counted(members.payouts.len(), "payout"),
            counted(members.rows.len(), "row"),
            members.to
        ),
        Act::TieExplanationRevoked { explanation_id, .. } => {
            format!("Took back explanation {explanation_id} of a tie.")
        }
        Act::ArrivalDecrypted { signed_by, .. } if signed_by.is_empty() => "Decrypted the file.".to_owned(),
        Act::ArrivalDecrypted { signed_by, .. } => {
            format!("Decrypted the file, and found it signed by {}.", listed(signed_by))
        }
        Act::ManifestPublished { location, loads, .. } => {
            format!("Published {} to {location}.", counted(loads, "load"))
        }
        Act::GapConfirmed { .. } => "Confirmed that the load is right, though a later file leaves it out.".to_owned(),
        Act::ReviewLapsed { .. } => {
            "The proposal lapsed: its load no longer counts, or its answer was taken back.".to_owned()
        }
        Act::ReviewCommented { .. } => "Commented.".to_owned(),
        Act::ApprovalGiven(decision) => format!("Gave the first of two approvals ({}).", decision.r#as),
        Act::ApprovalRefused { cause, .. } => format!("Their approval was refused, because {cause}."),
        Act::TotalsExported { from, to, format } => {
            format!("Exported the totals of {from} to {to} as {}.", capitals(format))
        }
        Act::CloseExported { close_id, .. } => format!("Made the evidence pack for close {close_id}."),
        Act::PeriodClosed { from, to, blockers: Some(open), .. } if !open.is_empty() => {
            format!("Closed {from} to {to}, over {}.", counted(blocker::item_count(&open), "open item"))
        }
        Act::PeriodClosed { from, to, .. } => format!("Closed {from} to {to}."),
        Act::PeriodRestated { .. } => "A closed period was restated.".to_owned(),
        Act::PeriodReopened { from, to, .. } => format!("Reopened {from} to {to}."),
        Act::FeedApplied { version, proposed_by: Some(maker), .. } => {
            format!("Put version {version} of the feed in force, as {maker} proposed.")
        }
        Act::FeedApplied { version, .. } => format!("Saved version {version} of the feed."),
        Act::FeedArchived { .. } => "Archived the feed.".to_owned(),
        Act::FeedUnarchived { .. } => "Brought the feed back from the archive.".to_owned(),
        Act::FeedSampled { filename, .. } => format!("Tried the sample \"{filename}\" for a new feed."),
        Act::WaiverGranted { until, .. } => format!("Let {vendor}'s files in without their key, until {until}."),
        Act::WaiverEnded { .. } => format!("Ended {vendor}'s waiver."),
        Act::UserAdded { user, role, .. } => format!("Added {user} as {role}."),
        Act::UserDisabled { user, .. } => format!("Disabled {user}."),
        Act::UserEnabled { user, .. } => format!("Enabled {user} again."),
        Act::FeedsLimited { user, feeds } if feeds.is_empty() => format!("Gave {user} all feeds."),
        Act::FeedsLimited { user, feeds } if feeds.iter().any(|feed| feed == ALL_OTHERS) => {
            format!("Gave {user} {}, and all feeds that are not restricted.", listed(Scope::Only(feeds).named()))
        }
        Act::FeedsLimited { user, feeds } => format!("Limited {user} to {}.", listed(feeds)),
        Act::RoleChanged { user, role, .. } => format!("Gave {user} the role {role}."),
        Act::PasswordChanged { user } => format!("Set a new password for {user}."),
        Act::EmailChanged { user, email, .. } => format!("Gave {user} the email address {email}."),
        Act::IdentityLinked { user, issuer, subject } => format!("Took {subject} at {issuer} to be {user}."),
        Act::IdentityUnlinked { user, .. } => {
            format!("Let the next single sign-on with {user}'s email address be theirs.")
        }
        Act::TimeZoneChanged { time_zone } => format!("Chose the time zone {time_zone}."),
        Act::TokenCreated { token_id, user, .. } => format!("Created token {token_id} for {user}."),
        Act::TokenRevoked { token_id, user, .. } => format!("Revoked token {token_id} of {user}."),
        Act::SetupLinkIssued => "Issued a link to create the first admin.".to_owned(),
        Act::SignedIn { address, issuer: Some(_) } => format!("Signed in by single sign-on, from {address}."),
        Act::SignedIn { address, .. } => format!("Signed in from {address}."),
        Act::SignInFailed { user, address, refused: Some(refused) } => {
            let user = user.as_deref().unwrap_or("someone without an email address");
            format!("A single sign-on of {user} was refused, from {address}: “{}”", refused.cause)
        }
        Act::SignInFailed { user: Some(user), address, .. } => format!("A sign-in as {user} failed, from {address}."),
        Act::SignInFailed { address, .. } => format!("A sign-in under an unknown name failed, from {address}."),
        Act::SignedOut => "Signed out.".to_owned(),
        Act::ReportingGranted { database_role: role, feeds } if feeds.iter().any(|feed| feed == ALL_OTHERS) => {
            format!(
                "Let the database role {role} read the reporting views, with {}.",
                listed(Scope::Only(feeds).named())
            )
        }
        Act::ReportingGranted { database_role: role, feeds } if !feeds.is_empty() => {
            format!("Let the database role {role} read only the rows of {}.", listed(feeds))
        }
        Act::ReportingGranted { database_role: role, .. } => {
            format!("Let the database role {role} read the reporting views.")
        }
        Act::AuditExported { format, .. } => format!("Exported the audit trail as {}.", capitals(format)),
        Act::FileAttached { filename, answer_id, close_id, .. } => match (answer_id, close_id) {
            (Some(id), _) => format!("Attached \"{filename}\" to answer {id}."),
            (_, Some(id)) => format!("Attached \"{filename}\" to close {id}."),
            _ => format!("Attached \"{filename}\" to the review."),
        },
        Act::BytesErased { sha256 } => format!("Erased the bytes of the file with the SHA-256 {sha256}."),
        Act::CellsErased { rows, .. } => format!("Erased a text in {}.", counted(rows, "stored row")),
        Act::RowsSealed { .. } => "Noted the hash of the load's stored rows, since its file is erased.".to_owned(),
        Act::FileExported { filename } => format!("Downloaded \"{filename}\"."),
        Act::RowsExported => "Downloaded a load's rows.".to_owned(),
        Act::DiffExported => "Downloaded a review's rows.".to_owned(),
        Act::ManifestExported { format, .. } => format!("Exported the manifest as {}.", capitals(format)),
        Act::EvidenceExported { from, to, .. } => format!("Made the evidence pack for {from} to {to}."),
        Act::DatabaseVerified(result) if result.ok => "Verified the database: all agrees.".to_owned(),
        Act::DatabaseVerified(result) => {
            format!("Verified the database, and found {}.", counted(result.finding_count, "fault"))
        }
        Act::DatabaseBackedUp { filename } => format!("Backed the database up to \"{filename}\"."),
        Act::DatabaseResumed => "Resumed inboxes, channels and publishing after a restore.".to_owned(),
        Act::DatabaseRestored { filename } => format!("Restored the database from \"{filename}\"."),
    }
}
