//! The forms that an arrival's page offers.

use loadgate_app::components::Reason;
use loadgate_app::paths;
use loadgate_core::{Load, Permission, Status};

use super::visitor::Visitor;

pub(super) const ACKNOWLEDGE: &str = "acknowledge";
pub(super) const WITHDRAW: &str = "withdraw";
pub(super) const REOPEN: &str = "reopen";

pub(super) fn offered(visitor: &Visitor, load: &Load, is_newest_reading: bool) -> Vec<Reason> {
    let acknowledge = Reason {
        field: ACKNOWLEDGE.to_owned(),
        action: paths::acknowledge(load.arrival_id.0),
        summary: "Acknowledge this quarantine",
        explanation: "It leaves the list of those that want attention, with its earlier repeats. It still does not \
                      count.",
        button: "Acknowledge it",
        typed: None,
    };
    let withdraw = Reason {
        field: WITHDRAW.to_owned(),
        action: paths::withdraw(load.id.0),
        summary: "Take these rows out of reports",
        explanation: "For a file that should never have counted. It counts until a second person approves.",
        button: "Propose the withdrawal",
        typed: None,
    };
    let reopen = Reason {
        field: REOPEN.to_owned(),
        action: paths::reopen(load.arrival_id.0),
        summary: "Read this file again",
        explanation: "Do this after the feed has been mended, or if the decision was wrong. A quarantined file is \
                      decided afresh. Any other waits for a second person, and what counts stays until then.",
        button: "Reopen it under today's feed",
        typed: None,
    };
    let actions = [
        (acknowledge, is_newest_reading && load.status == Status::Quarantined && load.acknowledgement.is_none()),
        (withdraw, load.status == Status::Accepted && load.withdrawal_id.is_none()),
        (reopen, true),
    ];
    actions
        .into_iter()
        .filter(|(_, applies)| *applies && visitor.may(Permission::Decide))
        .map(|(action, _)| action)
        .collect()
}
