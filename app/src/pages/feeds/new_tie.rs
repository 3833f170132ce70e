use crate::pages::prelude::*;

pub struct NewTiePage {
    pub feed: String,
    pub version: i32,
    pub feeds: Vec<Choice>,
    /// Of the other feed, once it is chosen.
    pub columns: Vec<Choice>,
    pub typed: TypedTie,
    /// A sentence, some items, and the text that saving adds to the feed.
    pub preview: Option<(String, Vec<TieLine>, String)>,
    pub error: Option<FormError>,
}

#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
pub struct TypedTie {
    pub name: String,
    pub to: String,
    pub column: String,
    pub contains: String,
    pub reference: String,
    pub within_days: String,
    pub sign: String,
}

impl Page for NewTiePage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        format!("Add a tie to {}", self.feed)
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let action = paths::new_tie(&self.feed);
        let typed = self.typed;
        let signs = vec![Choice::new("", "The same"), Choice::new("opposite", "The opposite")];
        let TypedTie { name, to, column, contains, reference, within_days, sign } = typed.clone();
        let button = if self.columns.is_empty() { "Continue" } else { "Preview" };
        let settings = (!self.columns.is_empty()).then(|| view! {
            <Input name="name" label="The tie's name" value=name required=true />
            <SelectField name="column" label="Only rows whose column" blank="(all rows)" choices=self.columns.clone()
                chosen=column />
            <Input name="contains" label="Contains the text" value=contains />
            <SelectField name="reference" label="The column that names the batch" blank="(none)" choices=self.columns
                chosen=reference />
            <Input name="within_days" label="Days that a payout may take" kind="number" value=within_days />
            <SelectField name="sign" label="Its sign there" choices=signs chosen=sign />
        });
        let saved_at = action.clone();
        let preview = self.preview.map(|(summary, lines, toml)| {
            let TypedTie { name, to, column, contains, reference, within_days, sign } = typed;
            let fields = [
                ("name", name),
                ("to", to),
                ("column", column),
                ("contains", contains),
                ("reference", reference),
                ("within_days", within_days),
                ("sign", sign),
                ("version", self.version.to_string()),
            ];
            let fields = fields.map(|(name, value)| view! { <input type="hidden" name=name value=value /> });
            view! {
                <h2>"On the files that count now"</h2>
                <p>{summary}</p>
                {(!lines.is_empty()).then(|| view! { <TieTable lines /> })}
                <form class="panel" method="post" action=saved_at>
                    {fields}
                    <p>"Saving adds this to the feed, as a new version."</p>
                    <pre tabindex="0">{toml}</pre>
                    <button class="primary">"Save this tie"</button>
                </form>
            }
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title lead="Each slot's total should then stand as one row in the other feed." />
            <form class="panel" action=action>
                <div class="settings">
                    <SelectField name="to" label="The feed that receives the money" choices=self.feeds chosen=to />
                    {settings}
                </div>
                <button>{button}</button>
            </form>
            {preview}
        }
    }
}
