//! The arrival that is being decided: for the first time, or after it was reopened.

use loadgate_core::decide::quarantine::Sent;
use loadgate_core::{Actor, ArrivalId, ReviewId};

use crate::feeds::Versioned;

pub(crate) struct CurrentArrival<'a> {
    pub id: ArrivalId,
    pub feed: &'a Versioned,
    pub actor: &'a Actor,
    pub sent: Sent<'a>,
    /// Why today's reader would refuse it, if it is read as an earlier release did.
    pub caveat: Option<String>,
    /// The review that it shares with other arrivals.
    pub review: Option<ReviewId>,
}
