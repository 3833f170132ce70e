//! A user's tokens, on their own page and on an admin's.

use leptos::prelude::*;

use super::figures::Fingerprint;
use super::form::{Choice, SelectField};
use super::status::{Badge, Banner, Tone};

#[component]
pub fn NewToken(token: Option<String>) -> impl IntoView {
    let badge = Badge::without_code(Tone::Good, "Copy the token now: it cannot be shown again");
    token.map(|hash| view! { <Banner badge><p><Fingerprint hash what="the token" /></p></Banner> })
}

/// Each with its id, and what is known of it.
#[component]
pub fn TokenList(action: String, tokens: Vec<(i64, String)>) -> impl IntoView {
    let form = |(id, words): (i64, String)| {
        view! {
            <form class="panel" method="post" action=action.clone()>
                <input type="hidden" name="token" value=id />
                <p>{format!("Token {id}, {words}")}</p>
                <button class="danger" name="action" value="revoke">"Revoke this token"</button>
            </form>
        }
    };
    tokens.into_iter().map(form).collect_view()
}

#[component]
pub fn TokenForm(action: String, hint: &'static str) -> impl IntoView {
    let choices = [(30, "After 30 days"), (90, "After 90 days"), (365, "After a year"), (0, "Never")];
    let choices = choices.map(|(days, label)| Choice::new(days, label)).into();
    view! {
        <form class="panel" method="post" action=action>
            <p>{hint}</p>
            <SelectField name="days" label="It expires" choices chosen="365" />
            <button name="action" value="token">"Make a token"</button>
        </form>
    }
}
