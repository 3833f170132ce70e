use std::collections::BTreeMap;

use leptos::html::Input;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::{JsFuture, js_sys};
use web_sys::{DragEvent, File, FormData, MouseEvent, ProgressEvent, XmlHttpRequest};

/// How one file fared, as the upload form's address answers to `Accept: application/json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Uploaded {
    pub href: Option<String>,
    /// A CSS class.
    pub tone: String,
    pub words: String,
    pub message: String,
}

#[derive(Clone)]
struct Sending {
    name: String,
    progress: RwSignal<f64>,
    outcome: RwSignal<Option<Uploaded>>,
}

/// The upload form's file field and button. Without JavaScript they send one file.
#[island]
pub fn Uploader() -> impl IntoView {
    let input = NodeRef::<Input>::new();
    let is_ready = RwSignal::new(false);
    let is_over = RwSignal::new(false);
    let is_busy = RwSignal::new(false);
    let sendings = RwSignal::new(Vec::<Sending>::new());
    Effect::new(move |_| {
        is_ready.set(true);
        sendings.set(remembered().unwrap_or_default());
    });

    let hover = move |event: DragEvent| {
        event.prevent_default();
        is_over.set(event.type_() == "dragover");
    };
    let drop_files = move |event: DragEvent| {
        if let Some(input) = input.get_untracked() {
            input.set_files(event.data_transfer().and_then(|transfer| transfer.files()).as_ref());
        }
        hover(event);
    };
    let start = move |event: MouseEvent| {
        let Some((input, form)) = input.get_untracked().and_then(|input| Some((input.clone(), input.form()?))) else {
            return;
        };
        event.prevent_default();
        if !form.report_validity() {
            return;
        }
        // As they are now: changing the feed while files are on their way must not send the rest elsewhere.
        let (Ok(fields), action) = (FormData::new_with_form(&form), form.action()) else { return };
        let files: Vec<File> =
            input.files().iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index))).collect();
        let batch: Vec<Sending> = files
            .iter()
            .map(|file| Sending { name: file.name(), progress: RwSignal::new(0.0), outcome: RwSignal::new(None) })
            .collect();
        sendings.set(batch.clone());
        // The button cannot be pressed twice, so each press is a new delivery.
        fields.delete(crate::ONCE_FIELD);
        is_busy.set(true);
        // One after the other, so that they are decided in the order in which they are listed.
        leptos::task::spawn_local(async move {
            for (file, sending) in files.iter().zip(&batch) {
                let outcome = send(&action, &fields, file, sending.progress).await.unwrap_or_else(unanswered);
                if let (Some(href), 1) = (&outcome.href, files.len()) {
                    let _ = location().assign(href);
                }
                sending.outcome.set(Some(outcome));
                remember(&batch);
            }
            is_busy.set(false);
        });
    };
    view! {
        <div class="drop field" class:over=is_over on:dragover=hover on:dragleave=hover on:drop=drop_files>
            <label for="file">
                "File"
                <small class="hint">
                    {move || if is_ready.get() { "Drop one or several here, or choose them. " } else { "" }}
                    "Text, a workbook, a bank statement or Parquet, also packed."
                </small>
            </label>
            <input id="file" name="file" type="file" required multiple=is_ready node_ref=input />
        </div>
        <button class="primary" disabled=is_busy on:click=start>"Send the file through the gate"</button>
        <p role="status">{move || tally(&sendings.get())}</p>
        <ul class="uploads" aria-live="polite">{move || sendings.get().into_iter().map(line).collect_view()}</ul>
    }
}

/// Such as "Counted: 34. Refused: 3.", so that no refusal is missed in a long list.
fn tally(sendings: &[Sending]) -> String {
    let mut counts = BTreeMap::<String, usize>::new();
    for outcome in sendings.iter().filter_map(|sending| sending.outcome.get()) {
        *counts.entry(outcome.words).or_default() += 1;
    }
    counts.iter().map(|(words, count)| format!("{words}: {count}. ")).collect()
}

fn line(Sending { name, progress, outcome }: Sending) -> impl IntoView {
    view! {
        <li>
            {move || match outcome.get() {
                None => view! { <label>{name.clone()}<progress max="1" value=progress></progress></label> }.into_any(),
                Some(Uploaded { href, tone, words, message }) => view! {
                    <a href=href>{name.clone()}</a>" "<span class=format!("badge {tone}")>{words}</span>
                    <p class="note">{message}</p>
                }
                .into_any(),
            }}
        </li>
    }
}

/// With the page's place in the browser's history, so that Back shows them again.
fn remember(batch: &[Sending]) -> Option<()> {
    let ended: Vec<_> = batch.iter().filter_map(|sent| Some((&sent.name, sent.outcome.get_untracked()?))).collect();
    window().history().ok()?.replace_state(&serde_json::to_string(&ended).ok()?.into(), "").ok()
}

fn remembered() -> Option<Vec<Sending>> {
    let ended: Vec<(String, Uploaded)> =
        serde_json::from_str(&window().history().ok()?.state().ok()?.as_string()?).ok()?;
    let sent = |(name, outcome)| Sending { name, progress: RwSignal::new(1.0), outcome: RwSignal::new(Some(outcome)) };
    Some(ended.into_iter().map(sent).collect())
}

fn unanswered() -> Uploaded {
    let message =
        "The connection was lost, or your session has ended. Reload the page and send it again: it cannot count twice.";
    Uploaded { href: None, tone: "bad".to_owned(), words: "No answer".to_owned(), message: message.to_owned() }
}

/// `fetch` cannot report an upload's progress.
async fn send(action: &str, fields: &FormData, file: &File, progress: RwSignal<f64>) -> Option<Uploaded> {
    fields.set_with_blob_and_filename("file", file, &file.name()).ok()?;
    let request = XmlHttpRequest::new().ok()?;
    request.open("POST", action).ok()?;
    request.set_request_header("Accept", "application/json").ok()?;
    let note_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        progress.set(event.loaded() / event.total().max(1.0))
    });
    request.upload().ok()?.set_onprogress(Some(note_progress.as_ref().unchecked_ref()));
    let ended = js_sys::Promise::new(&mut |resolve, _| request.set_onloadend(Some(&resolve)));
    request.send_with_opt_form_data(Some(fields)).ok()?;
    JsFuture::from(ended).await.ok()?;
    serde_json::from_str(&request.response_text().ok()??).ok()
}
