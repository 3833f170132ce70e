use crate::pages::prelude::*;

pub struct SeveralReviewsPage {
    pub action: String,
    /// What became of those that were just decided.
    pub receipt: Option<(Badge, Vec<Said>)>,
    pub lines: Vec<TickedReview>,
    pub pager: PagerLinks,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct TickedReview {
    pub id: i64,
    /// Its id, version and way.
    pub value: String,
    pub is_ticked: bool,
    pub title: String,
    /// Why it waits.
    pub why: Vec<String>,
    pub warnings: Vec<String>,
    pub way: String,
    pub before: Money,
    pub after: Money,
    pub net: Money,
}

impl Page for SeveralReviewsPage {
    const SECTION: &'static str = paths::REVIEWS;
    const TITLE: &'static str = "Decide several";

    fn view(self) -> impl IntoView {
        let has_lines = !self.lines.is_empty();
        let error = self.error.clone();
        let lines = self.lines.into_iter().map(|line| view! {
            <tr>
                <td class="title">
                    <label class="tick">
                        <input type="checkbox" name="review" value=line.value checked=line.is_ticked />{line.title}
                    </label>
                    <small><a href=paths::review(line.id)>{format!("Open review {}", line.id)}</a></small>
                </td>
                <td class="prose">
                    {line.way}{line.why.into_iter().map(|why| view! { <small>{why}</small> }).collect_view()}
                    {line.warnings.into_iter().map(|said| view! { <small class="error">{said}</small> }).collect_view()}
                </td>
                <td data-label="Before" class="number"><MoneyLines money=line.before /></td>
                <td data-label="After" class="number"><MoneyLines money=line.after /></td>
                <td data-label="Net" class="number"><strong><MoneyLines money=line.net is_change=true /></strong></td>
            </tr>
        }).collect_view();
        let form = has_lines.then(|| view! {
            <form method="post" action=self.action>
                <Table label="Open reviews" heads=&["Review", "If approved", "Before", "After", "Net"] numbers={2..5}>
                    {lines}
                </Table>
                <Pager links=self.pager />
                <div class="panel">
                    <Field name="comment" label="Comment" hint="Needed to reject. It goes with each of them." error>
                        <TextArea name="comment" text=self.comment rows=2 />
                    </Field>
                    <div class="actions">
                        <button class="primary" name="action" value="approve">"Approve the ticked ones"</button>
                        <button class="danger" name="action" value="reject">"Reject the ticked ones"</button>
                    </div>
                </div>
            </form>
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Decide several" lead="Each is decided by itself, under its own rules, as it stands here.">
                <a class="button" href=paths::REVIEWS>"Queue"</a>
            </Heading>
            {self.receipt.map(|(badge, all)| view! { <Banner badge><Sentences all /></Banner> })}
            {form}
            {(!has_lines).then(|| view! { <Empty title="Nothing awaits review">"Held files appear here."</Empty> })}
        }
    }
}
