//! What scripts add to every form.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlFormElement, HtmlTextAreaElement, Storage};

use super::keys::all;

/// A date that is typed changes with each digit.
const DATE_PAUSE: Duration = Duration::from_millis(900);
const DOUBLE_CLICK_MILLISECONDS: f64 = 700.0;
const COMMENTS: &str = "textarea[name=comment]";

/// A chosen filter applies at once. A comment outlasts a filter or another page of rows. A double click sends once.
#[island]
pub fn Forms() -> impl IntoView {
    let changes = StoredValue::new(0_u32);
    let sent_at = StoredValue::new(f64::NEG_INFINITY);
    Effect::new(move |_| {
        window_event_listener(ev::change, move |event| _ = apply(&event, changes));
        window_event_listener(ev::input, |event| _ = keep_comment(&event));
        window_event_listener(ev::submit, move |event| _ = note_sending(&event, sent_at));
        all(COMMENTS).into_iter().for_each(|field| _ = field.dyn_into().ok().and_then(restore_comment));
        document().body().map(|body| body.set_attribute("data-scripted", ""));
    });
}

fn target<T: JsCast>(event: &Event) -> Option<T> {
    event.target()?.dyn_into().ok()
}

fn apply(event: &Event, changes: StoredValue<u32>) -> Option<()> {
    let field: Element = target(event)?;
    let form: HtmlFormElement = field.closest("form:has(.apply)").ok()??.dyn_into().ok()?;
    let pause = match field.get_attribute("type").as_deref() {
        Some("date" | "datetime-local") => DATE_PAUSE,
        Some("checkbox") => Duration::ZERO,
        None if field.tag_name() == "SELECT" => Duration::ZERO,
        _ => return None,
    };
    changes.update_value(|count| *count += 1);
    let turn = changes.get_value();
    // A year has four digits only once it is whole.
    let is_whole = !event_target_value(event).starts_with('0') || pause.is_zero();
    set_timeout(
        move || _ = (is_whole && changes.get_value() == turn && form.check_validity()).then(|| form.submit()),
        pause,
    );
    Some(())
}

/// Within this tab only.
fn drafts() -> Option<Storage> {
    window().session_storage().ok()?
}

fn draft_key(field: &HtmlTextAreaElement) -> Option<String> {
    Some(format!("{}#{}", location().pathname().ok()?, field.id()))
}

fn keep_comment(event: &Event) -> Option<()> {
    let field = target::<HtmlTextAreaElement>(event).filter(|field| field.name() == "comment")?;
    drafts()?.set_item(&draft_key(&field)?, &field.value()).ok()
}

fn restore_comment(field: HtmlTextAreaElement) -> Option<()> {
    let draft = drafts()?.get_item(&draft_key(&field)?).ok()??;
    field.value().is_empty().then(|| field.set_value(&draft))
}

fn note_sending(event: &Event, sent_at: StoredValue<f64>) -> Option<()> {
    target::<HtmlFormElement>(event).filter(|form| form.method() == "post" && !event.default_prevented())?;
    if event.time_stamp() - sent_at.get_value() < DOUBLE_CLICK_MILLISECONDS {
        event.prevent_default();
    }
    sent_at.set_value(event.time_stamp());
    drafts()?.clear().ok()
}
