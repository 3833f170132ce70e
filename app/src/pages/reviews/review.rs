use super::decision::{Choices, DecisionForm, TypedTerms, boxes};
use super::erase::{ErasurePart, ShownErasure};
use crate::components::{AttachedFiles, Attachments};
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
    /// Those of its file that its terms leave out.
    pub left_out: Option<Rows>,
    /// Each with its label: before, after and net.
    pub figures: Option<[(&'static str, Money); 3]>,
    /// The items of the answer that waits in it.
    pub answered: Option<Grid>,
    /// `None` for a review that changes no rows.
    pub rows: Option<DiffRows>,

    pub feed_change: Option<ProposedText>,
    pub erasure: Option<ShownErasure>,
    /// Each with its heading.
    pub files: Vec<(&'static str, Vec<LoadLine>)>,
    /// Who and when, and what they said, oldest first.
    pub conversation: Vec<(String, String)>,
    pub choices: Choices,
    pub attached: AttachedFiles,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct ProposedText {
    pub differences: Vec<String>,
    pub weakened: Vec<String>,
    pub lines: Vec<TextLine>,
    /// While it is open: the counted files that it would read differently, and what is to be said of them.
    pub files: Option<(Grid, String)>,
    /// The refused files that its approval lets in.
    pub waiting: Grid,
}

pub struct DiffRows {
    pub summary: String,
    pub counts: String,
    /// Its reader may leave rows out.
    pub has_boxes: bool,
    pub is_filterable: bool,
    pub change: String,
    pub search: String,
    pub download_href: String,
    pub columns: Vec<RowsColumn>,
    pub lines: Vec<DiffLine>,
    pub pager: PagerLinks,
}

impl Page for ReviewPage {
    const SECTION: &'static str = paths::REVIEWS;

    fn title(&self) -> String {
        format!("Review {}: {}", self.id, self.title)
    }

    fn view(self) -> impl IntoView {
        let has_figures = self.figures.is_some();
        let figures =
            self.figures.into_iter().flatten().zip([false, false, true]).map(|((label, money), is_change)| {
                view! { <div class:net=is_change><dt>{label}</dt><dd><MoneyLines money is_change /></dd></div> }
            });
        let files = self.files.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(label, mut lines)| {
            let more = (lines.len() > SHOWN_LOADS).then(|| {
                format!(
                    "These are the first of {}. The file's own page has them all.",
                    counted(lines.len() as i64, "part")
                )
            });
            lines.truncate(SHOWN_LOADS);
            view! {
                <h2>{label}</h2><div class="capped"><LoadTable label lines /></div>
                {more.map(|more| view! { <p class="note">{more}</p> })}
            }
        });
        let left_out = self.left_out.map(|rows| {
            let boxes = self.terms.as_ref().map(|_| boxes(rows.lines.iter().map(|row| row.line).collect()));
            view! { <h2>"Left out"</h2><RowsTable label="Rows that are left out" rows boxes /> }
        });
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title=self.title lead=self.lead>
                <a class="button" data-key="u" href=paths::REVIEWS>"All reviews"</a>
                {self.next_href.map(|href| view! { <a class="button" data-key="n" href=href>"Next review"</a> })}
            </Heading>
            {self.receipt.map(|said| view! { <div class="notice" role="status"><Sentences all=vec![said] /></div> })}
            <div class="deciding"><div class="case">
            <Banner badge=self.state>
                {self.story.into_iter().map(|sentence| view! { <p>{prose(sentence)}</p> }).collect_view()}
            </Banner>
            <FlagList flags=self.flags />
            <DoubtList doubts=self.doubts />
            <HintNote hint=self.hint />
            {self.feed_change.map(|change| view! { <FeedChangePart change /> })}
            {self.erasure.map(|erasure| view! { <ErasurePart erasure /> })}
            {self.answered.map(|grid| view! { <GridTable label="What it answers" grid /> })}
            {has_figures.then(|| view! { <dl class="figures">{figures.collect_view()}</dl> })}
            </div>
            <aside aria-label="Decision">
                <DecisionForm action=self.action terms=self.terms version=self.version conversation=self.conversation
                    choices=self.choices text=self.comment error=self.error />
                <Attachments attached=self.attached />
            </aside>
            <div class="case">{left_out}{self.rows.map(|rows| view! { <RowsPart id=self.id rows /> })}</div>
            </div>
            {files.collect_view()}
            <Keys hint="Keys: n for the next review, u for all reviews.".to_owned() />
        }
    }
}

#[component]
fn FeedChangePart(change: ProposedText) -> impl IntoView {
    let weakened = change.weakened.into_iter().map(|what| {
        view! {
            <p class="notice"><strong>"It weakens a control. "</strong>{prose(what)}</p>
        }
    });
    let files = change.files.map(|(grid, said)| {
        view! {
            <h2>"Stored files"</h2>
            <p>{said}</p>
            {(!grid.rows.is_empty()).then(|| view! { <GridTable label="Files that it would read differently" grid /> })}
        }
    });
    let waiting = (!change.waiting.rows.is_empty()).then(|| {
        view! {
            <h2>"Refused files that its approval lets in"</h2>
            <GridTable label="Waiting files" grid=change.waiting />
        }
    });
    view! {
        {weakened.collect_view()}
        {waiting}
        <h2>"What changes"</h2>
        <ul>{change.differences.into_iter().map(|said| view! { <li>{said}</li> }).collect_view()}</ul>
        <details class="version"><summary>"The feed file, for engineers"</summary><TextDiff lines=change.lines /></details>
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
                <Apply />
            </form>
        }
    });
    let boxes = rows.has_boxes.then(|| boxes(Vec::new()));
    let table = match (rows.lines.is_empty(), is_filtered) {
        (true, true) => view! { <p class="note">"No row matches the filter."</p> }.into_any(),
        (true, false) => ().into_any(),
        (false, _) => view! { <DiffTable columns=rows.columns lines=rows.lines boxes /> }.into_any(),
    };
    view! {
        <h2 id="rows">{rows.summary}</h2>
        <p class="note">{rows.counts}" "<a href=rows.download_href>"Download them as CSV"</a></p>
        {filters}
        {table}
        <Pager links=rows.pager />
    }
}
