//! Which rows moved money, where a column says that some are pending, declined or only a memo.

use itertools::Itertools;

use super::answers::{Answers, Offer, Question, Remarks, RowUse, Use, status_field};
use super::profile::{Holds, Profile};
use super::roles::Roles;
use super::vocabulary::{BOOKED, MAYBE_STATUS, NOT_BOOKED, STATUS};
use crate::read::SampleRow;
use crate::{limits, listed, quoted};

/// One column's texts, in lower case.
pub(super) struct Kept {
    pub place: usize,
    pub counted: Vec<String>,
    left_out: Vec<String>,
}

impl Kept {
    pub fn count(&mut self, row: &SampleRow) {
        let text = row.text(self.place).to_lowercase();
        if !self.counted.contains(&text) {
            self.counted.push(text);
        }
    }

    pub fn leaves_out(&self, row: &SampleRow) -> bool {
        self.left_out.contains(&row.text(self.place).to_lowercase())
    }
}

pub(super) fn choose(roles: &Roles<'_>, answers: &Answers, remarks: &mut Remarks) -> Vec<Kept> {
    let is_free = |profile: &&Profile<'_>| {
        profile.holds == Holds::Text && matches!(roles.uses[profile.place], Use::Detail | Use::Sign)
    };
    let is_skipped_by =
        |profile: &&Profile<'_>| answers.skip.as_ref().is_some_and(|(place, _)| *place == profile.place);
    let columns = roles.profiles.iter().filter(is_free).filter(|profile| !is_skipped_by(profile));
    columns.filter_map(|profile| of_column(profile, roles, answers, remarks)).collect()
}

fn of_column(profile: &Profile<'_>, roles: &Roles<'_>, answers: &Answers, remarks: &mut Remarks) -> Option<Kept> {
    let texts = profile
        .texts
        .iter()
        .copied()
        .unique_by(|text| text.to_lowercase())
        .take(limits::MARKER_VALUES + 1)
        .collect_vec();
    let has_status_words = texts.iter().any(|text| BOOKED.has(text) || NOT_BOOKED.has(text));
    let is_status = STATUS.has(profile.header) && (has_status_words || !MAYBE_STATUS.has(profile.header));
    if texts.len() > limits::MARKER_VALUES || !is_status && !texts.iter().any(|text| NOT_BOOKED.has(text)) {
        return None;
    }
    let is_beside_booked = texts.iter().any(|text| BOOKED.has(text));
    let mut kept = Kept { place: profile.place, counted: Vec::new(), left_out: Vec::new() };
    for text in &texts {
        let rows = profile.texts.iter().positions(|own| own.to_lowercase() == text.to_lowercase()).collect_vec();
        let by_words = match NOT_BOOKED.has(text) {
            true if roles.moves_the_balance(&rows) => Some(true),
            true => ((is_status || is_beside_booked) && texts.len() > 1).then_some(false),
            false if BOOKED.has(text) || !is_status || texts.len() == 1 || text.is_empty() && !is_beside_booked => {
                Some(true)
            }
            false => roles.has_a_balance_in(&rows).then_some(true),
        };
        let answered =
            answers.statuses.get(&(profile.place, text.to_lowercase())).map(|chosen| *chosen == RowUse::Data);
        let counts = answered.or(by_words).unwrap_or_else(|| {
            remarks.questions.push(question(profile, text));
            true
        });
        if counts { &mut kept.counted } else { &mut kept.left_out }.push(text.to_lowercase());
    }
    if !kept.left_out.is_empty() {
        let texts = listed(kept.left_out.iter().map(|text| quoted(text)));
        remarks.guesses.push(format!("Rows whose {} is {texts} moved no money, and are left out.", profile.named()));
    }
    // A status that the sample lacks then waits for a person, in place of counting unseen.
    Some(kept).filter(|kept| !kept.counted.is_empty() && (is_status || !kept.left_out.is_empty()))
}

fn question(profile: &Profile<'_>, text: &str) -> Question {
    let offer = |label: &str, chosen: RowUse| Offer::new(label, status_field(profile.place, text), chosen);
    Question::new(
        format!(
            "Has money moved in a row whose {} is {}?",
            profile.named(),
            if text.is_empty() { "blank".to_owned() } else { quoted(text) }
        ),
        "If not, leave such rows out with `keep` under [file].",
        [offer("Yes, it counts", RowUse::Data), offer("No, leave it out", RowUse::Skip)],
    )
}
