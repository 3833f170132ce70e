//! Which columns say whose rows they are, of which batch, and which is each row's own number.

use super::Roles;
use crate::propose::answers::{Answers, Offer, Question, Remarks, Sending, Use};
use crate::propose::profile::{Holds, Profile};

const VENDORS: &[&str] = &["vendor", "vendor id", "vendor code"];
const ACCOUNTS: &[&str] = &[
    "merchant account",
    "merchant account id",
    "merchant id",
    "seller id",
    "entity",
    "account",
    "account id",
    "account number",
];
const BATCHES: &[&str] = &["batch", "batch id", "batch number", "payout id", "settlement id", "deposit id"];
const KEY_SUBJECTS: &[&str] = &["transaction", "invoice", "operation", "txn", "line", "entry"];
const KEY_KINDS: &[&str] = &["id", "number", "no"];

impl Roles<'_> {
    pub(super) fn choose_slot_and_key(&mut self, answers: &Answers, remarks: &mut Remarks) {
        let account = self.proof.as_ref().and_then(|proof| proof.account);
        self.guess(Use::Vendor, remarks, "names the account, since each has a balance of its own", |profile| {
            account == Some(profile.place) && profile.holds != Holds::Currencies
        });
        self.guess(Use::Vendor, remarks, "names the vendor", |profile| {
            profile.is_complete()
                && (profile.is_called(VENDORS) || (profile.is_called(ACCOUNTS) && profile.has_one_value()))
        });
        self.guess(
            Use::Batch,
            remarks,
            "names the batch, so one file counts for each batch, whatever its dates",
            |profile| profile.is_complete() && profile.is_called(BATCHES),
        );
        let is_unique = |profile: &Profile<'_>| profile.distinct().len() == profile.texts.len();
        self.guess(Use::Key, remarks, "is the key: it is filled and different in every row of the sample", |profile| {
            let is_named =
                profile.is_called(&["id"]) || (profile.has_word(KEY_SUBJECTS) && profile.has_word(KEY_KINDS));
            is_named && profile.holds == Holds::Text && is_unique(profile)
        });
        if answers.sending == Some(Sending::Increments) && self.key_place().is_none() {
            let unique =
                self.profiles.iter().filter(|profile| self.uses[profile.place] == Use::Detail && is_unique(profile));
            let question = Question::new(
                "Which column is each row's unique number? Only that tells a repeated row from a real one.",
                "Give that column role = \"key\".",
                unique.map(|profile| Offer::of_columns(profile.named(), [(profile.place, Use::Key)])),
            );
            remarks.questions.push(question.without_totals());
        }
    }
}
