use super::mend::{Letter, MendSection, ShownMend};
use crate::components::linked;
use crate::pages::prelude::*;

pub struct ArrivalPage {
    pub id: i64,
    pub filename: String,
    pub delivery: Delivery,
    pub may_download: bool,
    pub erased: Option<Said>,
    /// Where a text in its rows can be erased.
    pub erase_href: Option<String>,
    /// For a file that fills several slots: the whole, and each of its loads.
    pub split: Option<(LoadLine, Vec<LoadLine>)>,
    /// What it brought in all. Where files overlap, its loads are folded away unless one was asked for.
    pub summary: Option<String>,
    pub is_unfolded: bool,
    pub load: ShownLoad,
    /// Loads of earlier readings that count.
    pub still_counted: Vec<LoadLine>,
    pub skipped: SkippedRows,
    pub doubts: Vec<DoubtNote>,
    pub notices: Vec<String>,
    pub problems: Vec<FileProblem>,
    pub problem_count: i64,
    pub mend: Option<ShownMend>,
    /// For the vendor of a refused file.
    pub letter: Option<String>,
    /// Who had it read again and why, with the address of the reading before.
    pub reopenings: Vec<(String, Option<String>)>,
    /// What this person may do with it.
    pub actions: Vec<Reason>,
    /// The lines and the reason that were typed, if this person may leave lines out.
    pub leaving_out: Option<[String; 2]>,
    pub row_filter: RowFilterForm,
    pub error: Option<FormError>,
}

pub struct RowFilterForm {
    pub text: String,
    pub orders: Vec<Choice>,
    pub order: String,
}

pub struct Delivery {
    pub feed: String,
    pub feed_href: Option<String>,
    pub feed_version: i32,
    pub sender: String,
    pub origin: &'static str,
    pub received_at: DateTime<Utc>,
    pub execution_date: Option<String>,
    pub run_id: Option<String>,
    pub byte_count: i64,
    pub file_sha256: String,
    /// What is known of its signature, and where its content is.
    pub decrypted: Option<(String, Option<String>)>,
}

pub struct ShownLoad {
    pub id: i64,
    pub line: LoadLine,
    pub verdict: Badge,
    /// Why it was so decided, then what has happened to it since.
    pub story: Vec<String>,
    pub flags: Vec<FlagNote>,
    /// Labels and addresses.
    pub links: Vec<(String, String)>,
    pub history: Vec<LoadLine>,
    pub history_total: i64,
    /// Or why there are none.
    pub rows: Result<(Rows, PagerLinks), &'static str>,
}

impl Page for ArrivalPage {
    const SECTION: &'static str = paths::ARRIVALS;

    fn title(&self) -> String {
        self.filename.clone()
    }

    fn view(self) -> impl IntoView {
        let ShownLoad { id: load_id, line, verdict, story, flags, links, history, history_total, rows } = self.load;
        let vendor = line.vendor.as_deref().map(|vendor| vendor_label(&line.feed, vendor));
        let part = vendor.into_iter().chain(line.date.clone()).collect::<Vec<_>>().join(", ");
        let split = self.split.map(|(whole, lines)| {
            let said = format!(
                "It has {}, by day and vendor, and each is decided by itself. Choose one to see it below.",
                counted(lines.len() as i64, "part")
            );
            let is_folded = self.summary.is_some();
            let count = counted(lines.len() as i64, "part");
            let table = view! { <div class="capped"><LoadTable label="This file's parts" lines /></div> };
            let table = match is_folded {
                true => view! {
                    <details class="panel" open=self.is_unfolded>
                        <summary><strong>{format!("Its days: {count}")}</strong></summary>
                        {table}
                    </details>
                }
                .into_any(),
                false => table.into_any(),
            };
            view! {
                <Banner badge=whole.decision><p>{prose(self.summary.unwrap_or(said))}</p></Banner>
                <dl class="figures">
                    <div><dt>{if is_folded { "What it brought" } else { "Total of the file" }}</dt>
                        <dd><MoneyLines money=whole.money /></dd></div>
                    <div><dt>"Rows"</dt><dd>{whole.row_count.map(grouped)}</dd></div>
                </dl>
                {table}
                <h2 id="load">{part}</h2>
            }
        });
        let still_counted = (!self.still_counted.is_empty()).then(|| {
            view! {
                <Banner badge=Badge::without_code(Tone::Good, "This file counts, as it was read before")>
                    <p>"It was read again, as shown below. That changes nothing unless a second person approves it."</p>
                </Banner>
                <div class="capped"><LoadTable label="What counts from this file" lines=self.still_counted /></div>
                <h2>"The latest reading"</h2>
            }
        });
        let links =
            links.into_iter().map(|(label, href)| view! { <a class="button" href=href>{label}</a> }).collect_view();
        let reopenings = self.reopenings.into_iter().map(|(said, href)| {
            view! {
                <p class="notice">{said}" "{href.map(|href| view! { <a href=href>"See the reading before"</a> })}</p>
            }
        });
        let code = verdict.code.clone();
        let boxes = self.leaving_out.as_ref().map(|_| Boxes { form: "leaving-out", name: "lines", ticked: Vec::new() });
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title=self.filename lead=format!("Arrival {}", self.id)>
                {self.may_download.then(|| view! { <a class="button" href=paths::arrival_file(self.id)>"Download the original file"</a> })}
            </Heading>
            {self.erased.map(|said| view! { <div class="notice"><Sentences all=vec![said] /></div> })}
            {still_counted}
            {split}
            <Banner badge=verdict>
                {story.into_iter().map(|sentence| view! { <p>{prose(sentence)}</p> }).collect_view()}
                <div class="actions">{links}</div>
            </Banner>
            {self.mend.map(|mend| view! { <MendSection mend /> })}
            <FlagList flags />
            <DoubtList doubts=self.doubts />
            <SkippedTable skipped=self.skipped />
            {reopenings.collect_view()}
            {self.notices.into_iter().map(|notice| view! { <p class="notice">{prose(notice)}</p> }).collect_view()}
            {(self.problem_count > 1).then(|| view! {
                <ProblemTable problems=self.problems total=self.problem_count />
            })}
            {self.letter.map(|text| view! { <Letter text /> })}
            <div class="columns"><Content line load_id code /><DeliveryFacts delivery=self.delivery /></div>
            <History lines=history total=history_total />
            <div class="heading" id="rows">
                <h2>"Rows"</h2>
                {rows.is_ok().then(|| view! { <a href=paths::load_rows(load_id)>"Download as CSV"</a> })}
            </div>
            {match rows {
                Ok((rows, links)) => view! {
                    <form class="filters" action=format!("{}#rows", paths::arrival(self.id))>
                        <input type="hidden" name="load" value=load_id />
                        <Input name="q" label="Rows with" kind="search" value=self.row_filter.text />
                        <SelectField name="sort" label="Order" blank="As in the file" choices=self.row_filter.orders
                            chosen=self.row_filter.order />
                        <Apply />
                    </form>
                    <RowsTable label="Rows" rows boxes /><Pager links />
                }.into_any(),
                Err(why) => view! { <p class="note">{why}</p> }.into_any(),
            }}
            {self.leaving_out.map(|[lines, text]| view! {
                <details class="panel" open=!lines.is_empty()>
                    <summary><strong>"Leave out single lines"</strong></summary>
                    <form id="leaving-out" method="post" action=paths::withdraw(load_id)>
                        <p>"The other rows go on counting. Nothing changes until a second person approves."</p>
                        <Input name="lines" label="Tick rows above, or type their lines" value=lines.clone() />
                        <Field name="leave-out" label="What is wrong with them">
                            <TextArea name="comment" id="leave-out".to_owned() text rows=2 />
                        </Field>
                        <button>"Propose to leave them out"</button>
                    </form>
                </details>
            })}
            {self.actions.into_iter().map(|reason| view! { <ReasonForm reason
                error=self.error.clone() /> }).collect_view()}
            {self.erase_href.map(|href| view! { <p><a href=href>"Erase a name, an IBAN or card numbers in this feed"</a></p> })}
        }
    }
}

#[component]
fn Content(line: LoadLine, load_id: i64, code: String) -> impl IntoView {
    line.row_count.map(|row_count| {
        view! {
            <section class="panel">
                <h2>"Content"</h2>
                <dl>
                    <Fact label="Total"><strong><MoneyLines money=line.money /></strong></Fact>
                    {line.balances.map(|[opening, closing]| view! {
                        <Fact label="Opening balance"><MoneyLines money=opening /></Fact>
                        <Fact label="Closing balance"><MoneyLines money=closing /></Fact>
                    })}
                    <Fact label="Rows">{grouped(row_count)}</Fact>
                    {line.vendor.map(|vendor| view! {
                        <Fact label="Vendor">
                            {Some(crate::components::reader().names.vendor(&line.feed, &vendor).to_owned()).filter(|label| *label != vendor).map(|label| label + ": ")}
                            {vendor.clone()}
                        </Fact>
                     })}
                    {line.date.map(|date| view! { <Fact label="Day">{date}</Fact> })}
                    {line.batch.map(|batch| view! { <Fact label="Batch">{batch}</Fact> })}
                    {line.key_status.map(|key| view! { <Fact label="Key">{key}</Fact> })}
                    {line.fingerprint.map(|hash| view! {
                        <Fact label="Fingerprint"><Fingerprint hash what="the fingerprint" /></Fact>
                    })}
                    <Fact label="In the API"><code>{format!("load {load_id} · {code}")}</code></Fact>
                </dl>
            </section>
        }
    })
}

#[component]
fn DeliveryFacts(delivery: Delivery) -> impl IntoView {
    view! {
        <section class="panel">
            <h2>"Delivery"</h2>
            <dl>
                <Fact label="Arrived"><Moment at=delivery.received_at /></Fact>
                <Fact label="Sent by">{format!("{}, {}", delivery.sender, delivery.origin)}</Fact>
                <Fact label="Feed">
                    {linked(feed_title(&delivery.feed), delivery.feed_href)}
                    {format!(", version {}", delivery.feed_version)}
                </Fact>
                {delivery.execution_date.map(|date| view! { <Fact label="Sent for">{date}</Fact> })}
                {delivery.run_id.map(|run| view! { <Fact label="Run">{run}</Fact> })}
                <Fact label="Size">{counted(delivery.byte_count, "byte")}</Fact>
                {delivery.decrypted.map(|(said, href)| view! {
                    <Fact label="PGP">{said}" "{href.map(|href| view! { <a href=href>"Download it decrypted"</a> })}</Fact>
                })}
                <Fact label="File's SHA-256"><Fingerprint hash=delivery.file_sha256 what="the file's SHA-256" /></Fact>
            </dl>
        </section>
    }
}

#[component]
fn History(lines: Vec<LoadLine>, total: i64) -> impl IntoView {
    let unlisted = total - lines.len() as i64;
    (!lines.is_empty()).then(|| {
        view! {
            <h2>"All files for this day"</h2>
            <LoadTable label="All files for this day" lines />
            {(unlisted > 0).then(|| view! {
                <p class="note">{format!("Not listed: {}.", counted(unlisted, "older file"))}</p>
            })}
        }
    })
}
