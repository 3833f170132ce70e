use crate::pages::prelude::*;

pub struct FeedEditorPage {
    /// The name and version of the feed that is being changed; `None` for a new one.
    pub editing: Option<(String, i32)>,
    pub toml: String,
    /// A version that was saved meanwhile, and how this text differs from it.
    pub conflict: Option<(i32, Vec<TextLine>)>,
    /// Under `hold_changes`.
    pub is_held: bool,
    pub error: Option<FormError>,
}

impl Page for FeedEditorPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        self.editing.as_ref().map_or_else(|| "Add a feed".to_owned(), |(name, _)| format!("Edit {name}"))
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let (action, version, label) = match self.editing {
            Some((name, version)) if self.is_held => (
                paths::edit_feed(&name),
                Some(version),
                "Propose the change, for a second person to approve".to_owned(),
            ),
            Some((name, version)) => (
                paths::edit_feed(&name),
                Some(version),
                format!("Save as version {}", self.conflict.as_ref().map_or(version, |(theirs, _)| *theirs) + 1),
            ),
            None => (paths::NEW_FEED_TEXT.to_owned(), None, "Save the feed".to_owned()),
        };
        let conflict = self.conflict.map(|(theirs, lines)| {
            view! {
                <div class="version">
                    <h2>{format!("Their version {theirs} (−), and your text (+)")}</h2>
                    <TextDiff lines />
                </div>
                <p>
                    <label class="tick">
                        <input type="checkbox" name="over" value=theirs />
                        {format!("My text above keeps all that should stay of version {theirs}")}
                    </label>
                </p>
            }
        });
        let rows = self.toml.lines().count().clamp(12, 40) + 2;
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title
                lead="Files that arrive from now on are read under it. What counts already stays as it is." />
            <form class="panel" method="post" action=action>
                {version.map(|version| view! { <input type="hidden" name="version" value=version /> })}
                <Field name="toml" label="The feed file" error=self.error>
                    <TextArea name="toml" text=self.toml rows is_code=true />
                </Field>
                {conflict}
                <button class="primary">{label}</button>
            </form>
        }
    }
}
