//! What whoever decides a review must know besides its rows, wherever they decide it.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::Review;
use crate::{Load, LoadId, ReviewState, Standing, quoted};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Warning {
    pub title: String,
    pub message: String,
    /// The other load that it speaks of.
    pub load_id: Option<LoadId>,
}

/// What a feed's files have never had. A slip of the finger would put the money where no report looks.
pub fn of_adjustment(load: &Load, known: &Known, today: NaiveDate) -> Vec<Warning> {
    let vendor = load.vendor.as_ref().filter(|_| !known.has_vendor);
    let vendor =
        vendor.map(|vendor| ("Its vendor is unknown", format!("No file of this feed has come from {vendor}.")));
    let currencies = load.totals.iter().map(|(currency, _)| currency);
    let currencies =
        currencies.filter(|currency| known.has_vendor && !known.currencies.iter().any(|own| own == currency));
    let currencies =
        currencies.map(|currency| ("Its currency is new", format!("No file of this vendor has had {currency}.")));
    let day = load.business_date.and_then(|day| match known.first_day {
        _ if day > today => Some(("Its day is still to come", format!("It is dated {day}."))),
        Some(first) if day < first => {
            Some(("Its day is before the first file", format!("It is dated {day}, and the files begin with {first}.")))
        }
        _ => None,
    });
    let warning = |(title, message): (&str, String)| Warning { title: title.to_owned(), message, load_id: None };
    vendor.into_iter().chain(currencies).chain(day).map(warning).collect()
}

/// What the files of an adjustment's vendor have had.
pub struct Known {
    pub has_vendor: bool,
    pub currencies: Vec<String>,
    pub first_day: Option<NaiveDate>,
}

pub fn warnings(review: &Review) -> Vec<Warning> {
    if review.state != ReviewState::Open {
        return Vec::new();
    }
    let warning = |title: &str, message: String, load: Option<&Load>| Warning {
        title: title.to_owned(),
        message,
        load_id: load.map(|load| load.id),
    };
    let overtaken = review.overtaken_by.iter().map(|other| {
        let name = quoted(&other.filename);
        if other.status.stores_rows() && other.review_id.is_some() && other.standing != Standing::AwaitingReview {
            let message = format!("{name} was decided while this waited. The figures here start from what counts now.");
            return warning("Another file has overtaken this one", message, Some(other));
        }
        let message = format!("{name} arrived later with other rows. Look at it before you decide.");
        warning("A later file has overtaken this one", message, Some(other))
    });
    let repeated = review.repeated_by.iter().map(|later| {
        let message = format!("{} has keys or rows of this one. If both count, those may count twice.", later.named());
        warning("A later file may hold the same money", message, Some(later))
    });
    let terms = review.approvals.iter().filter(|given| given.terms.if_any().is_some()).map(|given| {
        let message = format!("{} approved it{}: “{}”", given.user, given.terms.words(), given.comment);
        warning("A colleague approved only a part", message, None)
    });
    let adjustments = review.adjustments.iter().filter(|_| !review.terms.withdraw_adjustments).map(|load| {
        let message = format!(
            "{} was typed in. If the vendor has now sent the same, withdraw the adjustment as you approve, or it \
             counts twice.",
            load.totals.grouped()
        );
        warning("These days have been adjusted by hand", message, Some(load))
    });
    let weakened = review.feed_change.iter().flat_map(|change| &change.weakened);
    let weakened = weakened.map(|what| warning("It weakens a control", what.clone(), None));
    overtaken.chain(repeated).chain(terms).chain(adjustments).chain(weakened).collect()
}
