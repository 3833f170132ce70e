//! The files that people have added as evidence, and the form to add one.

use leptos::prelude::*;

use super::{Said, Sentences};

#[derive(Default)]
pub struct AttachedFiles {
    pub files: Vec<Said>,
    /// Where the form goes, for someone who may attach.
    pub action: Option<String>,
    pub most_mib: u64,
}

#[component]
pub fn Attachments(attached: AttachedFiles) -> impl IntoView {
    let AttachedFiles { files, action, most_mib } = attached;
    let form = action.map(|action| {
        view! {
            <details>
                <summary>"Attach a file"</summary>
                <form class="panel" method="post" action=action enctype="multipart/form-data">
                    <p>{format!("Such as the vendor's email, of up to {most_mib} MiB. It goes into the evidence pack.")}</p>
                    <div class="field">
                        <label for="attachment">"File to attach"</label>
                        <input id="attachment" name="file" type="file" required />
                    </div>
                    <button>"Attach it"</button>
                </form>
            </details>
        }
    });
    view! {
        <div id="attachments">
            {(!files.is_empty()).then(|| view! { <h2>"Attachments"</h2><Sentences all=files /> })}
            {form}
        </div>
    }
}
