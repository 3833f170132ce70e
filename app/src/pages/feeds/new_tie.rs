use crate::pages::prelude::*;

pub struct NewTiePage {
    pub feed: String,
    pub version: i32,
    pub feeds: Vec<Choice>,
    /// Of the other feed, once it is chosen.
    pub columns: Vec<Choice>,
    pub own_columns: Vec<Choice>,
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
    pub each: String,
    pub payout_column: String,
    pub payout_text: String,
}

impl Page for NewTiePage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        format!("Match the payouts of {} to a bank", feed_title(&self.feed))
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let action = paths::new_tie(&self.feed);

        let signs = vec![Choice::new("", "The same sign"), Choice::new("opposite", "The opposite sign")];
        let units = [
            ("", "A day's or a batch's total"),
            ("week", "A week's total"),
            ("half-month", "A half month's total"),
            ("month", "A month's total"),
            ("row", "One row, such as a withdrawal"),
        ];
        let units = units.map(|(value, label)| Choice::new(value, label)).to_vec();
        let TypedTie { name, to, column, contains, reference, within_days, sign, each, payout_column, payout_text } =
            self.typed;
        let button = if self.columns.is_empty() { "Continue" } else { "Preview" };
        let settings = (!self.columns.is_empty()).then(|| view! {
            <fieldset class="settings plain">
                <legend>"Which rows at the bank are these payouts?"</legend>
                <SelectField name="column" label="Only rows whose column" blank="(all rows)" choices=self.columns.clone()
                    chosen=column />
                <Input name="contains" label="Contains the text" value=contains />
                <SelectField name="reference" label="The column that quotes the payout's number" blank="(none)"
                    choices=self.columns chosen=reference />
                <Input name="within_days" label="Days that a payout may take" kind="number" value=within_days />
                <SelectField name="sign" label="The bank shows a payout with" choices=signs chosen=sign />
            </fieldset>
            <fieldset class="settings plain">
                <legend>"What is one payout?"</legend>
                <SelectField name="each" label="A payout is" choices=units chosen=each />
                <SelectField name="payout_column" label="If it is one row: the column that marks it" blank="(none)"
                    choices=self.own_columns chosen=payout_column />
                <Input name="payout_text" label="The mark, such as Withdrawal" value=payout_text />
                <Input name="name" label="A name for this match" value=name required=true />
            </fieldset>
        });
        // Saving sends the form itself, so that it takes what was typed since the preview.
        let preview = self.preview.map(|(summary, lines, toml)| {
            view! {
                <h2>"On the files that count now"</h2>
                <p>{summary}</p>
                {(!lines.is_empty()).then(|| view! { <TieTable lines /> })}
                <div class="panel">
                    <p>"Saving adds the settings above to the feed, as a new version."</p>
                    <details class="more"><summary>"As previewed, for engineers"</summary><pre tabindex="0">{toml}</pre></details>
                    <button class="primary" name="version" value=self.version.to_string()>"Save this match"</button>
                </div>
            }
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title lead="Each payout should then stand as one row in the other feed." />
            <form method="post" action=action>
                <div class="panel">
                    <div class="settings">
                        <SelectField name="to" label="The feed that receives the money" choices=self.feeds chosen=to />
                        </div>
                    {settings}
                    <button formmethod="get">{button}</button>
                </div>
                {preview}
            </form>
        }
    }
}
