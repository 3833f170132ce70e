use crate::pages::open::waivers::{WaiverSection, Waivers};
use crate::pages::prelude::*;
use crate::pages::reviews::reread::{Rereading, RereadingSection};

pub struct FeedPage {
    pub name: String,
    pub lead: String,
    /// What the changes that await review would do.
    pub waiting: Vec<Said>,
    pub columns: Vec<ColumnLine>,
    /// Newest first.
    pub versions: Vec<Version>,
    /// `None` for a feed that has no key.
    pub waivers: Option<Waivers>,
    pub error: Option<FormError>,
    pub may_manage: bool,
    pub may_upload: bool,
    pub may_adjust: bool,
    pub archived_at: Option<DateTime<Utc>>,
    /// The form that archives it, or brings it back.
    pub archiving: Option<Reason>,
    /// Those in force, retirements first.
    pub excuses: Vec<Said>,
    pub rereading: Option<Rereading>,
    /// Where it is published, and how that stands.
    pub copies: Vec<(Badge, String)>,
}

pub struct ColumnLine {
    pub name: String,
    pub role: &'static str,
    pub kind: &'static str,
    pub source: String,
    pub is_fingerprinted: bool,
}

pub struct Version {
    pub number: i32,
    pub applied_by: String,
    pub applied_at: DateTime<Utc>,
    /// From the version before, in words.
    pub differences: Vec<String>,
    /// Its whole text, with the lines that it removed from the version before.
    pub lines: Vec<TextLine>,
}

impl Page for FeedPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        feed_title(&self.name)
    }

    fn view(self) -> impl IntoView {
        let name = self.name;
        let columns = self.columns.into_iter().map(|column| {
            view! {
                <tr>
                    <th scope="row">{column.name}</th>
                    <td>{column.role}</td>
                    <td>{column.kind}</td>
                    <td>{column.source}</td>
                    <td>{if column.is_fingerprinted { "Yes" } else { "No" }}</td>
                </tr>
            }
        });
        let columns = columns.collect_view();
        let versions = self.versions.into_iter().enumerate().map(
            |(place, version)| view! { <VersionText version is_current={place == 0} may_manage=self.may_manage /> },
        );
        let banners = self.waivers.as_ref().map(Waivers::banners);
        let feed = name.clone();
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title=feed_title(&name) lead=self.lead>
                <a class="button" href=format!("{}?feed={name}", paths::ARRIVALS)>"See its arrivals"</a>
                {self.may_upload.then(|| view! {
                    <a class="button" href=format!("{}?feed={name}", paths::UPLOAD)>"Upload a file"</a>
                })}
                {self.may_adjust.then(|| view! { <a class="button" href=paths::adjust(&name)>"Add a row by hand"</a> })}
                {self.may_manage.then(|| view! { <a class="button" href=paths::new_tie(&name)>"Match its payouts to a bank"</a> })}
                {self.may_manage.then(|| view! { <a class="button" href=paths::edit_feed(&name)>"Edit"</a> })}
            </Heading>
            {self.archived_at.map(|at| view! {
                <Banner badge=Badge::without_code(Tone::Quiet, "Archived")>
                    <p>"Since "<Moment at />" it takes no files and owes none. What it holds goes on counting."</p>
                </Banner>
            })}
            {(!self.waiting.is_empty()).then(|| view! {
                <Banner badge=Badge::without_code(Tone::Waiting, "A change to this feed awaits review")>
                    <Sentences all=self.waiting />
                </Banner>
            })}
            {banners}
            {self.copies.into_iter().map(|(badge, said)| view! { <p class="said"><StatusBadge badge />" "{said}</p> })
                .collect_view()}
            {self.rereading.map(|rereading| view! { <RereadingSection rereading /> })}
            <h2>"Columns"</h2>
            <Table label="Columns" heads=&["Name", "Role", "Type", "Read from", "In the fingerprint"] is_plain=true>
                {columns}
            </Table>
            {self.waivers.map(|waivers| view! { <WaiverSection feed waivers error=self.error /> })}
            {(!self.excuses.is_empty()).then(|| view! {
                <h2>"Retired vendors and excused days"</h2>
                <p class="note">"Open one to take it back."</p>
                <div class="capped"><Sentences all=self.excuses /></div>
            })}
            <h2>"Versions"</h2>
            {versions.collect_view()}
            {self.archiving.map(|reason| view! { <ReasonForm reason error=None /> })}
        }
    }
}

#[component]
fn VersionText(version: Version, is_current: bool, may_manage: bool) -> impl IntoView {
    view! {
        <section class="version">
            <strong>{format!("Version {}{}", version.number, if is_current { " (current)" } else { "" })}</strong>
            {format!(" by {}, ", version.applied_by)}<Moment at=version.applied_at />
            {version.differences.into_iter().map(|said| view! { <p>{said}</p> }).collect_view()}
            <details open={is_current && may_manage}><summary>"The feed file"</summary><TextDiff lines=version.lines /></details>
        </section>
    }
}
