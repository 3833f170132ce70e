use crate::islands::CopyButton;
use crate::pages::prelude::*;

pub struct ErasePage {
    pub text: String,
    pub feeds: Vec<Choice>,
    pub feed: String,
    pub comment: String,
    pub error: Option<FormError>,
}

impl Page for ErasePage {
    const SECTION: &'static str = paths::REVIEWS;
    const TITLE: &'static str = "Erase a text";

    fn view(self) -> impl IntoView {
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title="Erase a text"
                lead="It goes from every row, and the files that have it go with it. No total changes. A second person \
                      first sees what would go." />
            <form class="panel" method="post" action=paths::ERASE>
                <div class="settings">
                    <Input name="text" label="The text, such as a name or an IBAN" value=self.text error=self.error.clone() />
                    <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=self.feed />
                </div>
                <Field name="comment" label="Why" error=self.error
                    hint="The audit trail keeps this for good. Give the request's number, and not the text.">
                    <TextArea name="comment" text=self.comment rows=2 />
                </Field>
                <div class="actions">
                    <button class="primary">"Propose to erase the text"</button>
                    <button name="cards" value="true">"Propose to erase every card number"</button>
                </div>
            </form>
        }
    }
}

/// An erasure on its review's page.
pub struct ShownErasure {
    pub heading: &'static str,
    pub text: Option<String>,
    pub summary: String,
    pub files: Grid,
    /// Attachments and published copies.
    pub others: Vec<Said>,
    pub cautions: Vec<String>,
    pub is_open: bool,
    pub receipt: Option<String>,
}

#[component]
pub fn ErasurePart(erasure: ShownErasure) -> impl IntoView {
    let ShownErasure { heading, text, summary, files, others, cautions, is_open, receipt } = erasure;
    let receipt = receipt.map(|text| {
        view! {
            <section class="panel">
                <h2>"A receipt for the person who asked"</h2>
                <p class="said">{text.clone()}</p>
                <CopyButton text what="the receipt".to_owned() />
            </section>
        }
    });
    view! {
        {receipt}
        <h2>{heading}</h2>
        {text.map(|text| view! { <p>"The text: "<strong>{text}</strong></p> })}
        <p>{summary}</p>
        {is_open.then(|| view! {
            <p class="notice">
                <strong>"This cannot be undone. "</strong>
                "These files can then be neither downloaded nor read again. Totals and fingerprints stay."
            </p>
        })}
        {cautions.into_iter().map(|said| view! { <p class="notice">{said}</p> }).collect_view()}
        {(!files.rows.is_empty()).then(|| view! { <div class="capped"><GridTable label=heading grid=files /></div> })}
        <Sentences all=others />
    }
}
