//! Fields that keep what was typed, and errors that stand at the top and beside their field.

use leptos::prelude::*;

#[derive(Clone, Debug)]
pub struct FormError {
    /// The name of the field at fault, if one is.
    pub field: Option<&'static str>,
    pub message: String,
}

#[component]
pub fn ErrorSummary(error: Option<FormError>) -> impl IntoView {
    error.map(|FormError { field, message }| {
        let message = super::prose_with_settings(&message);
        let said = match field {
            Some(field) => view! { <a href=format!("#{field}")>{message}</a> }.into_any(),
            None => message.into_any(),
        };
        view! {
            <section class="banner bad" role="alert"><h2>"There is a problem"</h2><p class="said">{said}</p></section>
        }
    })
}

/// The control within must have `name` as its id.
#[component]
pub fn Field(
    #[prop(into)] name: String,
    #[prop(into)] label: String,
    #[prop(optional)] hint: &'static str,
    #[prop(optional_no_strip)] error: Option<FormError>,
    children: Children,
) -> impl IntoView {
    let error = error.filter(|error| error.field == Some(name.as_str()));
    let is_invalid = error.is_some();
    view! {
        <div class="field" class:invalid=is_invalid>
            <label for=name>
                {label}
                {(!hint.is_empty()).then(|| view! { <small class="hint">{hint}</small> })}
                {error.map(|error| view! { <span class="error said">{super::prose_with_settings(&error.message)}</span> })}
            </label>
            {children()}
        </div>
    }
}

#[component]
pub fn Input(
    name: &'static str,
    #[prop(into)] label: String,
    #[prop(optional)] hint: &'static str,
    #[prop(optional_no_strip)] error: Option<FormError>,
    #[prop(optional)] kind: Option<&'static str>,
    #[prop(optional)] value: Option<String>,
    #[prop(optional)] autocomplete: Option<&'static str>,
    #[prop(optional)] required: bool,
) -> impl IntoView {
    view! {
        <Field name label hint error>
            <input id=name name=name type=kind value=value autocomplete=autocomplete required=required />
        </Field>
    }
}

/// What someone was sending when their session ended.
#[derive(Clone)]
pub struct KeptComment(pub Option<String>);

/// Leptos writes a `textarea`'s children unescaped, so users' text must come through here.
#[component]
pub fn TextArea(
    name: &'static str,
    #[prop(optional)] id: Option<String>,
    text: String,
    rows: usize,
    #[prop(optional)] is_code: bool,
) -> impl IntoView {
    let kept = use_context::<KeptComment>().and_then(|kept| kept.0).filter(|_| name == "comment" && text.is_empty());
    let text = kept.unwrap_or(text);
    // A browser drops the first line break.
    let escaped = format!("\n{}", html_escape::encode_text(&text));
    view! {
        <textarea id=id.unwrap_or_else(|| name.to_owned()) name=name rows=rows class:source=is_code
            spellcheck=(!is_code).to_string() inner_html=escaped></textarea>
    }
}

/// The button of a form of filters. Where scripts run, a choice applies by itself, and this shows only to the keyboard.
#[component]
pub fn Apply() -> impl IntoView {
    view! { <button class="apply">"Apply"</button> }
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Choice {
    /// In the field `feed`, one without a label of its own goes by the feed's title.
    pub(super) fn in_field(self, name: &str) -> Self {
        if name == "feed" && self.label == self.value {
            Self { label: super::feed_title(&self.value), ..self }
        } else {
            self
        }
    }

    pub fn new(value: impl ToString, label: impl ToString) -> Self {
        Self { value: value.to_string(), label: label.to_string() }
    }
}

#[component]
pub fn Select(
    #[prop(into)] name: String,
    /// Where a page has two of one name.
    #[prop(optional)]
    id: Option<&'static str>,
    /// The label of a first choice that has no value.
    #[prop(optional)]
    blank: &'static str,
    choices: Vec<Choice>,
    #[prop(into)] chosen: String,
) -> impl IntoView {
    let options = (!blank.is_empty()).then(|| Choice::new("", blank)).into_iter().chain(choices).map(|choice| {
        let Choice { value, label } = choice.in_field(&name);
        view! { <option selected={value == chosen} value=value.clone()>{label}</option> }
    });
    view! {
        <select id=id.map_or_else(|| name.clone(), str::to_owned) name=name.clone()>{options.collect_view()}</select>
    }
}

#[component]
pub fn SelectField(
    name: &'static str,
    label: &'static str,
    #[prop(optional)] blank: &'static str,
    choices: Vec<Choice>,
    #[prop(into)] chosen: String,
) -> impl IntoView {
    view! { <Field name label><Select name blank choices chosen /></Field> }
}

/// An action that needs a reason and is seldom taken, so it stays folded away.
pub struct Reason {
    /// Its comment's id, unique in the page.
    pub field: String,
    pub action: String,
    pub summary: &'static str,
    pub explanation: &'static str,
    pub button: &'static str,
    /// What was typed, if it has just been refused.
    pub typed: Option<String>,
}

#[component]
pub fn ReasonForm(reason: Reason, error: Option<FormError>) -> impl IntoView {
    let Reason { field, action, summary, explanation, button, typed } = reason;
    let is_open = typed.is_some();
    let id = field.clone();
    view! {
        <details class="panel" open=is_open>
            <summary><strong>{summary}</strong></summary>
            <form method="post" action=action>
                <p>{explanation}</p>
                <Field name=field label="Why" error>
                    <TextArea name="comment" id text=typed.unwrap_or_default() rows=2 />
                </Field>
                <button>{button}</button>
            </form>
        </details>
    }
}
