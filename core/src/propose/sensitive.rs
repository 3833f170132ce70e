//! What a sample holds that had better not be stored.

use std::sync::LazyLock;

use regex::Regex;

use super::answers::{Offer, Question, Remarks, Use};
use super::profile::{Holds, Profile};
use super::roles::Roles;
use super::vocabulary::{NAME, OF_THINGS, PERSONAL};
use super::{Proposal, text};
use crate::feed::CellRef;
use crate::listed;

/// It shows no cell.
pub(super) fn about_cards(cells: &[CellRef]) -> Proposal {
    let question = Question::new(
        format!(
            "The sample has card numbers in {}, so such a file would be refused. Ask for one without them.",
            listed(cells)
        ),
        "If they are no cards, name those columns in `not_cards` under [file].",
        [Offer::new("They are no card numbers", "not_cards", true)],
    );
    let proposal =
        Proposal { remarks: Remarks { questions: vec![question], ..Remarks::default() }, ..Proposal::default() };
    Proposal { toml: text::with_remarks("", &proposal), ..proposal }
}

/// Only of columns that nothing depends on.
pub(super) fn leaving_out_the_personal(roles: &Roles<'_>) -> Option<Offer> {
    let details =
        roles.profiles.iter().zip(&roles.uses).filter(|(_, chosen)| matches!(chosen, Use::Detail | Use::Unstable));
    let personal: Vec<&Profile<'_>> =
        details.map(|(profile, _)| profile).filter(|profile| looks_personal(profile)).collect();
    let label = format!("These columns look personal: {}.", listed(personal.iter().map(|profile| profile.named())));
    (!personal.is_empty())
        .then(|| Offer::of_columns(label, personal.iter().map(|profile| (profile.place, Use::Ignore))))
}

fn looks_personal(profile: &Profile<'_>) -> bool {
    static EMAIL_OR_IBAN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^([^@\s]+@[^@\s]+\.\w+|[A-Z]{2}\d\d( ?[A-Z0-9]){11,30})$").ok());
    let fitting = profile.written.iter().filter(|text| EMAIL_OR_IBAN.as_ref().is_some_and(|form| form.is_match(text)));
    let is_named = profile.says(&PERSONAL) || profile.says(&NAME) && !profile.says(&OF_THINGS);
    is_named && profile.holds != Holds::Decimals || 2 * fitting.count() > profile.written.len()
}
