use crate::islands::CopyButton;
use crate::pages::prelude::*;

/// The feed that would read a refused file's new layout.
pub struct ShownMend {
    pub arrival_id: i64,
    pub headers: Vec<MendedHeader>,
    pub new_headers: Vec<Choice>,
    pub date_formats: Vec<Choice>,
    pub date_format: String,
    pub changes: Vec<String>,
    pub questions: Vec<String>,
    pub files: Grid,
    pub seen: String,
    /// `None` if this person cannot save it, or it lets no file in.
    pub button: Option<String>,
    pub may_choose: bool,
    pub is_about_cards: bool,
}

pub struct MendedHeader {
    pub field: String,
    pub old: String,
    pub new: String,
    pub examples: String,
}

#[component]
pub fn MendSection(mend: ShownMend) -> impl IntoView {
    let ShownMend {
        arrival_id,
        headers,
        new_headers,
        date_formats,
        date_format,
        changes,
        questions,
        files,
        seen,
        button,
        may_choose,
        is_about_cards,
    } = mend;
    let has_headers = !headers.is_empty();
    let lines = headers
        .into_iter()
        .map(|MendedHeader { field, old, new, examples }| {
            view! {
                <tr>
                    <td class="title"><label for=field.clone()>{old}</label></td>
                    <td class="title"><Select name=field blank="None" choices=new_headers.clone() chosen=new /></td>
                    <td class="prose note">{examples}</td>
                </tr>
            }
        })
        .collect_view();
    view! {
        <form class="panel" id="mend" method="post" action=format!("{}/mend", paths::arrival(arrival_id))>
            <h2>{if is_about_cards { "If these are no card numbers" } else { "The layout has changed" }}</h2>
            <input type="hidden" name="seen" value=seen />
            <fieldset class="plain" disabled=!may_choose>
                {has_headers.then(|| view! {
                    <Table label="Headers" heads=&["Until now", "In this file", "Its first values"]>{lines}</Table>
                })}
                {changes.into_iter().map(|said| view! { <p>{said}</p> }).collect_view()}
                {questions.into_iter().map(|said| view! { <p><strong>{said}</strong></p> }).collect_view()}
                {(!date_formats.is_empty()).then(|| view! {
                    <SelectField name="date_format" label="How dates are written" blank="Choose" choices=date_formats
                        chosen=date_format />
                })}
            </fieldset>
            {(!files.rows.is_empty()).then(|| view! { <GridTable label="Waiting files" grid=files /> })}
            {match may_choose {
                true => view! {
                    <div class="actions">
                        {(!is_about_cards).then(|| view! { <button name="action" value="preview">"Read them again with these choices"</button> })}
                        {button.map(|label| view! { <button class:primary=!is_about_cards name="action" value="save">{label}</button> })}
                    </div>
                }.into_any(),
                false => view! { <p class="note">"An engineer can save this mend here."</p> }.into_any(),
            }}
        </form>
    }
}

#[component]
pub fn Letter(text: String) -> impl IntoView {
    view! {
        <details class="panel">
            <summary><strong>"A text for its vendor"</strong></summary>
            <p class="said">{text.clone()}</p>
            <CopyButton text what="the text".to_owned() />
        </details>
    }
}
