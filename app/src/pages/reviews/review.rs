use crate::islands::Keys;
use crate::pages::prelude::*;

const SHOWN_LOADS: usize = 50;

pub struct ReviewPage {
    pub id: i64,
    pub version: i32,
    pub title: String,
    pub lead: String,
    pub state: Badge,
    pub hint: Option<Hint>,
    /// Why it is here or, once decided, the receipt.
    pub story: Vec<String>,
    pub flags: Vec<FlagNote>,
    pub doubts: Vec<DoubtNote>,
    pub next_href: Option<String>,
    /// Where its form posts.
    pub action: String,
    /// What became of the review before it in the queue.
    pub receipt: Option<Said>,
    /// `None` where none can be set.
    pub terms: Option<TypedTerms>,
    /// Each with its label: before, after and net.
    pub figures: [(&'static str, Money); 3],
    /// `None` for a review that changes no rows.
    pub rows: Option<DiffRows>,
    /// It stands in place of the figures.
    pub feed_change: Option<ProposedText>,
    /// Each with its heading.
    pub files: Vec<(&'static str, Vec<LoadLine>)>,
    /// Who and when, and what they said, oldest first.
    pub conversation: Vec<(String, String)>,
    pub choices: Choices,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct ProposedText {
    pub differences: Vec<String>,
    pub weakened: Vec<String>,
    pub lines: Vec<TextLine>,
    /// While it is open: the counted files that it would read differently, and what is to be said of them.
    pub files: Option<(Grid, String)>,
}

pub struct TypedTerms {
    pub lines: String,
    /// `None` without adjustments.
    pub withdraws_adjustments: Option<bool>,
}

pub struct DiffRows {
    pub summary: String,
    pub counts: String,
    pub is_filterable: bool,
    pub change: String,
    pub search: String,
    pub download_href: String,
    pub columns: Vec<RowsColumn>,
    pub lines: Vec<DiffLine>,
    pub pager: PagerLinks,
}

/// What this person may do. What they may not is a sentence, never a dead button.
#[derive(Default)]
pub struct Choices {
    pub notes: Vec<String>,
    pub approvals: Vec<Approving>,
    /// The others, each with its value, class and label.
    pub buttons: Vec<(&'static str, &'static str, String)>,
}

/// One way of approving, and its outcome.
pub struct Approving {
    pub value: &'static str,
    /// Its button's, or why there is none.
    pub label: Result<String, String>,
    pub is_leading: bool,
    pub after: Money,
    pub net: Money,
    pub warning: Option<String>,
    pub chosen_by: Option<String>,
}

impl Page for ReviewPage {
    const SECTION: &'static str = paths::REVIEWS;

    fn title(&self) -> String {
        format!("Review {}: {}", self.id, self.title)
    }

    fn view(self) -> impl IntoView {
        let figures = self.figures.into_iter().zip([false, false, true]).map(|((label, money), is_change)| {
            view! { <div class:net=is_change><dt>{label}</dt><dd><MoneyLines money is_change /></dd></div> }
        });
        let files = self.files.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(label, mut lines)| {
            let more = (lines.len() > SHOWN_LOADS).then(|| {
                format!(
                    "These are the first of {}. The file's own page has them all.",
                    counted(lines.len() as i64, "load")
                )
            });
            lines.truncate(SHOWN_LOADS);
            view! {
                <h2>{label}</h2><div class="capped"><LoadTable label lines /></div>
                {more.map(|more| view! { <p class="note">{more}</p> })}
            }
        });
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title=self.title lead=self.lead>
                <a class="button" data-key="u" href=paths::REVIEWS>"Queue"</a>
                {self.next_href.map(|href| view! { <a class="button" data-key="n" href=href>"Next review"</a> })}
            </Heading>
            {self.receipt.map(|said| view! { <div class="notice" role="status"><Sentences all=vec![said] /></div> })}
            <Banner badge=self.state>
                {self.story.into_iter().map(|sentence| view! { <p>{sentence}</p> }).collect_view()}
            </Banner>
            <FlagList flags=self.flags />
            <DoubtList doubts=self.doubts />
            <HintNote hint=self.hint />
            {match self.feed_change {
                Some(change) => view! { <FeedChangePart change /> }.into_any(),
                None => view! { <dl class="figures">{figures.collect_view()}</dl> }.into_any(),
            }}
            {self.rows.map(|rows| view! { <RowsPart id=self.id rows /> })}
            <DecisionForm action=self.action terms=self.terms version=self.version conversation=self.conversation
                choices=self.choices
                text=self.comment error=self.error />
            {files.collect_view()}
            <Keys hint="Keys: n for the next review, u for the queue.".to_owned() />
        }
    }
}

#[component]
fn FeedChangePart(change: ProposedText) -> impl IntoView {
    let weakened = change.weakened.into_iter().map(|what| {
        view! {
            <p class="notice"><strong>"It weakens a control. "</strong>{what}</p>
        }
    });
    let files = change.files.map(|(grid, said)| {
        view! {
            <h2>"Stored files"</h2>
            <p>{said}</p>
            {(!grid.rows.is_empty()).then(|| view! { <GridTable label="Files that it would read differently" grid /> })}
        }
    });
    view! {
        {weakened.collect_view()}
        <h2>"What changes"</h2>
        <ul>{change.differences.into_iter().map(|said| view! { <li>{said}</li> }).collect_view()}</ul>
        <details class="version"><summary>"The whole text"</summary><TextDiff lines=change.lines /></details>
        {files}
    }
}

#[component]
fn RowsPart(id: i64, rows: DiffRows) -> impl IntoView {
    let kinds = [("added", "Added"), ("removed", "Removed"), ("changed", "Changed")]
        .map(|(value, label)| Choice::new(value, label));
    let is_filtered = !(rows.change.is_empty() && rows.search.is_empty());
    let filters = rows.is_filterable.then(|| {
        view! {
            <form class="filters" action=format!("{}#rows", paths::review(id))>
                <SelectField name="change" label="Show" blank="All that differ" choices=kinds.into()
                    chosen=rows.change />
                <Input name="q" label="Rows that contain" value=rows.search />
                <button>"Filter"</button>
            </form>
        }
    });
    let table = match (rows.lines.is_empty(), is_filtered) {
        (true, true) => view! { <p class="note">"No row matches the filter."</p> }.into_any(),
        (true, false) => ().into_any(),
        (false, _) => view! { <DiffTable columns=rows.columns lines=rows.lines /> }.into_any(),
    };
    view! {
        <h2 id="rows">{rows.summary}</h2>
        <p class="note">{rows.counts}" "<a href=rows.download_href>"Download them as CSV"</a></p>
        {filters}
        {table}
        <Pager links=rows.pager />
    }
}

#[component]
fn DecisionForm(
    action: String,
    terms: Option<TypedTerms>,
    version: i32,
    conversation: Vec<(String, String)>,
    choices: Choices,
    text: String,
    error: Option<FormError>,
) -> impl IntoView {
    let said = conversation
        .into_iter()
        .map(|(who, text)| view! { <li><small>{who}</small><p class="said">{text}</p></li> })
        .collect_view();
    let buttons = choices
        .buttons
        .into_iter()
        .map(|(value, class, label)| view! { <button class=class name="action" value=value>{label}</button> })
        .collect_view();
    let approvals = choices.approvals.into_iter().map(|way| view! { <Outcome way /> }).collect_view();
    let terms = terms.map(|TypedTerms { lines, withdraws_adjustments }| {
        view! {
            <input type="hidden" name="shown_terms" value=format!("{lines}/{}", withdraws_adjustments == Some(true)) />
            <details open={!lines.is_empty() || withdraws_adjustments.is_some()}>
                <summary>"Approve only a part"</summary>
                <div class="filters">
                    <Input name="without_lines" label="Leave out these lines, such as 12, 15" value=lines.clone() />
                    {withdraws_adjustments.map(|is_ticked| view! {
                        <label class="tick">
                            <input type="checkbox" name="withdraw_adjustments" value="true" checked=is_ticked />
                            "Withdraw this day's adjustments too, since the vendor has made them"
                        </label>
                    })}
                    <button name="action" value="try">"Work out the figures"</button>
                </div>
            </details>
        }
    });
    let controls = (!buttons.is_empty()).then(|| {
        view! {
            <input type="hidden" name="version" value=version />
            <Field name="comment" label="Comment"
                hint="Needed to reject. The sender and the auditor will read it." error>
                <TextArea name="comment" text rows=2 />
            </Field>
            {terms}
            {approvals}
            <div class="actions">{buttons}</div>
        }
    });
    view! {
        <form class="panel" id="decision" method="post" action=action>
            <h2>"Decision and comments"</h2>
            {(!said.is_empty()).then(|| view! { <ol class="conversation">{said}</ol> })}
            {choices.notes.into_iter().map(|note| view! { <p>{note}</p> }).collect_view()}
            {controls}
        </form>
    }
}

#[component]
fn Outcome(way: Approving) -> impl IntoView {
    let Approving { value, label, is_leading, after, net, warning, chosen_by } = way;
    let button = match label {
        Ok(label) => view! { <button class:primary=is_leading name="action" value=value>{label}</button> }.into_any(),
        Err(obstacle) => view! { <p>{obstacle}</p> }.into_any(),
    };
    view! {
        <div class="outcome">
            <div>{button}</div>
            {(!(after.0.is_empty() && net.0.is_empty())).then(|| view! {
                <div><small>"Reports then hold"</small><MoneyLines money=after /></div>
                <div><small>"Change"</small><strong><MoneyLines money=net is_change=true /></strong></div>
            })}
            {chosen_by.map(|said| view! { <p><strong>{said}</strong></p> })}
            {warning.map(|said| view! { <p class="error">{said}</p> })}
        </div>
    }
}
