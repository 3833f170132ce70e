//! The forms that an arrival's page offers.

use loadgate_app::components::Reason;
use loadgate_app::paths;
use loadgate_core::{Load, Permission, Status};

use crate::http::web::visitor::Visitor;
use loadgate_gate::manifest::arrivals::Arrival;

pub(super) const WITHDRAW: &str = "withdraw";
pub(super) const REOPEN: &str = "reopen";

pub(super) const ERASE: &str = "erase";

pub(super) fn offered(visitor: &Visitor, arrival: &Arrival, load: &Load, has_never_counted: bool) -> Vec<Reason> {
    let withdraw = Reason {
        field: WITHDRAW.to_owned(),
        action: paths::withdraw(load.id.0),
        summary: "Take these rows out of reports",
        explanation: match arrival.loads.len() > 1 {
            true => {
                "This takes out only the part that is shown above, not the file's other days or vendors. It counts \
                 until a second person approves."
            }
            false => "For a file that should never have counted. It counts until a second person approves.",
        },
        button: "Propose the withdrawal",
        typed: None,
    };
    let reopen = Reason {
        field: REOPEN.to_owned(),
        action: paths::reopen(load.arrival_id.0),
        summary: "Read this file again",
        explanation: "Do this after the feed has been mended, or if the decision was wrong. A refused file is \
                      decided afresh. Any other waits for a second person, and what counts stays until then.",
        button: "Reopen it under today's feed",
        typed: None,
    };
    let erase = Reason {
        field: ERASE.to_owned(),
        action: paths::erase_file(arrival.id.0),
        summary: "Erase this file",
        explanation: "For a file that must not be kept. Once a second person approves, its bytes and rows are gone \
                      for good. Its name, hash, totals and decision stay.",
        button: "Propose the erasure",
        typed: arrival.has_card_numbers.then(String::new),
    };
    let has_bytes = arrival.erased_by.is_none();
    let actions = [
        (erase, has_bytes && has_never_counted),
        (withdraw, load.status == Status::Accepted && load.withdrawal_id.is_none()),
        (reopen, has_bytes && load.reason != loadgate_core::Reason::Adjustment),
    ];
    actions
        .into_iter()
        .filter(|(_, applies)| *applies && visitor.may(Permission::Decide))
        .map(|(action, _)| action)
        .collect()
}
