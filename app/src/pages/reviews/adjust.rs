use crate::pages::prelude::*;

pub struct AdjustPage {
    pub feed: String,
    pub cells: Vec<TypedCell>,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct TypedCell {
    pub field: String,
    pub label: String,
    pub kind: &'static str,
    pub is_required: bool,
    pub value: String,
}

impl Page for AdjustPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        format!("Add a row to {} by hand", feed_title(&self.feed))
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let cells = self.cells.into_iter().map(|TypedCell { field, label, kind, is_required, value }| {
            let input =
                view! { <input id=field.clone() name=field.clone() type=kind value=value required=is_required /> };
            view! { <Field name=field label>{input}</Field> }
        });
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title
                lead="A row typed in by hand. It counts once a second person approves, and outlives the vendor's \
                      corrections." />
            <form class="panel" method="post" action=paths::adjust(&self.feed)>
                <div class="settings">{cells.collect_view()}</div>
                <Field name="comment" label="Why" hint="The approver and the auditor will read it." error=self.error>
                    <TextArea name="comment" text=self.comment rows=2 />
                </Field>
                <button class="primary">"Propose the adjustment"</button>
            </form>
        }
    }
}
