use crate::pages::prelude::*;

/// The counted files that a mended feed reads differently.
pub struct Rereading {
    pub feed: String,
    pub files: Grid,
    pub from: String,
    pub to: String,
    pub has_unseen_files: bool,
    /// `None` if there is nothing that this person can have read again.
    pub button: Option<String>,
    pub comment: String,
}

pub struct RereadPage {
    pub rereading: Rereading,
    pub error: Option<FormError>,
}

impl Page for RereadPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        format!("Read {} again", self.rereading.feed)
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let Rereading { feed, from, to, .. } = &self.rereading;
        let range = view! {
            <form class="filters" action=paths::reread(feed)>
                <Input name="from" label="First day" kind="date" value=from.clone() required=true />
                <Input name="to" label="Last day" kind="date" value=to.clone() required=true />
                <Apply />
            </form>
        };
        view! { <ErrorSummary error=self.error /><Heading title />{range}<RereadingSection rereading=self.rereading /> }
    }
}

#[component]
pub fn RereadingSection(rereading: Rereading) -> impl IntoView {
    let Rereading { feed, files, from, to, has_unseen_files, button, comment } = rereading;
    let more = has_unseen_files.then(|| {
        view! {
            <p class="note">"Older files were not looked at. "<a href=paths::reread(&feed)>"Choose other days"</a></p>
        }
    });
    let form = button.map(|button| {
        view! {
            <form class="panel" method="post" action=paths::reread(&feed)>
                <input type="hidden" name="from" value=from />
                <input type="hidden" name="to" value=to />
                <p>"They make one review. What counts stays until a second person approves."</p>
                <Field name="reread-comment" label="Why they are read again">
                    <TextArea name="comment" id="reread-comment".to_owned() text=comment rows=1 />
                </Field>
                <button class="primary">{button}</button>
            </form>
        }
    });
    let files = match files.rows.is_empty() {
        true => view! { <p class="note">"None of those that were looked at."</p> }.into_any(),
        false => view! { <GridTable label="Files that would be read differently" grid=files /> }.into_any(),
    };
    view! { <h2>"Counted files that this version reads differently"</h2>{files}{more}{form} }
}
