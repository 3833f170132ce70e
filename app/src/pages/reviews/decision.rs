//! The form that decides a review.

use crate::pages::prelude::*;

pub struct TypedTerms {
    pub lines: String,
    /// `None` without adjustments.
    pub withdraws_adjustments: Option<bool>,
}

/// What this person may do. What they may not is a sentence, never a dead button.
#[derive(Default)]
pub struct Choices {
    pub notes: Vec<String>,
    pub approvals: Vec<Approving>,
    pub rivals: Vec<OtherReview>,
    /// The others, each with its value, class and label.
    pub buttons: Vec<(&'static str, &'static str, String)>,
}

/// One way of approving, and its outcome.
pub struct Approving {
    pub value: &'static str,
    /// Its button's, or why there is none.
    pub label: Result<String, String>,
    pub is_leading: bool,
    pub after: Money,
    pub net: Money,
    pub warning: Option<String>,
    pub notes: Vec<String>,
    pub chosen_by: Option<String>,
}

/// Another open review of the same days.
pub struct OtherReview {
    pub id: i64,
    pub said: String,
    pub is_ticked: bool,
}

/// Rows anywhere on the page are left out through this form.
pub(super) fn boxes(ticked: Vec<i64>) -> Boxes {
    Boxes { form: "decision", name: "without_lines", ticked }
}

#[component]
pub(super) fn DecisionForm(
    action: String,
    terms: Option<TypedTerms>,
    version: i32,
    conversation: Vec<(String, String)>,
    choices: Choices,
    text: String,
    error: Option<FormError>,
) -> impl IntoView {
    let said = conversation
        .into_iter()
        .map(|(who, text)| view! { <li><small>{who}</small><p class="said">{text}</p></li> })
        .collect_view();
    let hint = match choices.buttons.len() {
        1 => "The sender and the auditor will read it.",
        _ => "Needed to reject. The sender and the auditor will read it.",
    };
    let buttons = choices
        .buttons
        .into_iter()
        .map(|(value, class, label)| view! { <button class=class name="action" value=value>{label}</button> })
        .collect_view();
    let approvals = choices.approvals.into_iter().map(|way| view! { <Outcome way /> }).collect_view();
    let terms = terms.map(|TypedTerms { lines, withdraws_adjustments }| {
        view! {
            <input type="hidden" name="shown_terms" value=format!("{lines}/{}", withdraws_adjustments == Some(true)) />
            <details open={!lines.is_empty() || withdraws_adjustments.is_some()}>
                <summary>"Approve only a part"</summary>
                <div class="filters">
                    <Input name="without_lines" label="Tick rows to leave them out, or type their lines" />
                    {withdraws_adjustments.map(|is_ticked| view! {
                        <label class="tick">
                            <input type="checkbox" name="withdraw_adjustments" value="true" checked=is_ticked />
                            "Withdraw the adjustments too, since the vendor has now sent the same"
                        </label>
                    })}
                    <button name="action" value="try">"Work out the figures"</button>
                </div>
            </details>
        }
    });
    let rivals = choices.rivals.into_iter().map(|OtherReview { id, said, is_ticked }| {
        view! {
            <label class="tick">
                <input type="checkbox" name="overtakes" value=id checked=is_ticked />
                <span>"Close "<a href=paths::review(id)>{format!("review {id}")}</a>" as overtaken: "{said}</span>
            </label>
        }
    });
    let rivals = rivals.collect_view();
    let rivals = (!rivals.is_empty()).then(|| {
        view! {
            <fieldset class="ticks rivals">
                <legend>"Other files wait for these days. Each stays open unless you close it as you approve."</legend>
                {rivals}
            </fieldset>
        }
    });
    let controls = (!buttons.is_empty()).then(|| {
        view! {
            <input type="hidden" name="version" value=version />
            <Field name="comment" label="Comment"
                hint error>
                <TextArea name="comment" text rows=2 />
            </Field>
            {terms}
            {rivals}
            {approvals}
            <div class="actions">{buttons}</div>
        }
    });
    view! {
        <form class="panel" id="decision" method="post" action=action>
            <h2>"Decision"</h2>
            {(!said.is_empty()).then(|| view! { <ol class="conversation">{said}</ol> })}
            {choices.notes.into_iter().map(|note| view! { <p>{prose(note)}</p> }).collect_view()}
            {controls}
        </form>
    }
}

#[component]
fn Outcome(way: Approving) -> impl IntoView {
    let Approving { value, label, is_leading, after, net, warning, notes, chosen_by } = way;
    let button = match label {
        Ok(label) => view! { <button class:primary=is_leading name="action" value=value>{label}</button> }.into_any(),
        Err(obstacle) => view! { <p>{obstacle}</p> }.into_any(),
    };
    view! {
        <div class="outcome">
            <div>{button}</div>
            {(!(after.0.is_empty() && net.0.is_empty())).then(|| view! {
                <div><small>"Reports then hold"</small><MoneyLines money=after /></div>
                <div><small>"Change"</small><strong><MoneyLines money=net is_change=true /></strong></div>
            })}
            {warning.map(|said| view! { <p class="error">{prose(said)}</p> })}
            {notes.into_iter().map(|said| view! { <p>{prose(said)}</p> }).collect_view()}
            {chosen_by.map(|said| view! { <p><strong>{said}</strong></p> })}
        </div>
    }
}
