//! The part of a feed's page that is about lost keys.

use crate::pages::prelude::*;

pub struct Waivers {
    pub held: Vec<HeldVendor>,
    pub files: Vec<HeldLine>,
    pub lines: Vec<WaiverLine>,
    /// `None` for someone who may not grant one.
    pub typed: Option<TypedWaiver>,
}

pub struct HeldVendor {
    pub vendor: String,
    pub file_count: i64,
    pub since: DateTime<Utc>,
    pub href: String,
    pub grant_href: String,
}

pub struct HeldLine {
    pub filename: String,
    pub href: String,
    pub vendor: String,
    pub date: String,
    pub money: Money,
    /// Why a waiver would leave it out.
    pub kept_out: Option<String>,
}

pub struct WaiverLine {
    pub vendor: String,
    pub until: String,
    pub comment: String,
    pub granted: String,
    pub is_active: bool,
    pub can_end: bool,
}

#[derive(Default)]
pub struct TypedWaiver {
    pub vendor: String,
    pub until: String,
    pub comment: String,
}

impl Waivers {
    /// What must stand at the top of the page.
    pub fn banners(&self) -> impl IntoView + use<> {
        let held = self.held.iter().map(|held| {
            let badge = Badge {
                tone: Tone::Bad,
                words: format!("{}'s files lack their key", held.vendor),
                code: "KEY_MISSING".to_owned(),
            };
            let at = held.since;
            let said = format!(": {}, of which nothing counts. ", counted(held.file_count, "file"));
            let href = held.href.clone();
            let grant_href = held.grant_href.clone();
            view! {
                <Banner badge>
                    <p>
                        "Held since "<Moment at />{said}<a href=href>"See them"</a>", or "
                        <a href=grant_href>"grant a waiver"</a>"."
                    </p>
                </Banner>
            }
        });
        let back = self.lines.iter().filter(|line| line.can_end).map(|line| {
            let badge =
                Badge { tone: Tone::Good, words: format!("{}'s key is back", line.vendor), code: String::new() };
            view! {
                <Banner badge>
                    <p>"Its latest file has the key again, so "<a href="#waivers">"its waiver can end"</a>"."</p>
                </Banner>
            }
        });
        (held.collect_view(), back.collect_view())
    }
}

#[component]
pub fn WaiverSection(feed: String, waivers: Waivers, error: Option<FormError>) -> impl IntoView {
    let may_manage = waivers.typed.is_some();
    let end_path = paths::end_waiver(&feed);
    let lines = waivers.lines.into_iter().map(|line| {
        let (tone, words) = if line.is_active { (Tone::Waiting, "In force") } else { (Tone::Quiet, "Ended") };
        let end = (line.is_active && may_manage).then(|| {
            view! {
                <form method="post" action=end_path.clone()>
                    <button name="vendor" value=line.vendor.clone()>"End it now"</button>
                </form>
            }
        });
        view! {
            <tr>
                <td class="title"><strong>{line.vendor}</strong><small>{line.granted}</small></td>
                <td class="decision"><StatusBadge badge=Badge::without_code(tone, words) /></td>
                <td data-label="Through" class="date">{line.until}</td>
                <td class="prose">{line.comment}</td>
                <td>{end}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    let table = (!lines.is_empty()).then(|| {
        view! {
            <Table label="Waivers" heads=&["Vendor", "State", "Through", "Why", "Action"]>{lines}</Table>
        }
    });
    let files = waivers.files.into_iter().map(|file| {
        let fate = match file.kept_out {
            Some(_) => Badge::without_code(Tone::Quiet, "Stays out"),
            None => Badge::without_code(Tone::Waiting, "Is read again, and counts once"),
        };
        view! {
            <tr>
                <td class="title"><a href=file.href>{file.filename}</a><small>{file.vendor}</small></td>
                <td data-label="Date" class="date">{file.date}</td>
                <td data-label="Total" class="number"><MoneyLines money=file.money /></td>
                <td class="prose"><StatusBadge badge=fate /><small>{file.kept_out}</small></td>
            </tr>
        }
    });
    let files = files.collect_view();
    let heads = &["Held for its key", "Date", "Total", "With a waiver for its vendor"];
    let files = (!files.is_empty()).then(|| view! { <Table label="Held files" heads numbers={2..3}>{files}</Table> });
    let form = waivers.typed.map(|typed| {
        view! {
            <form class="panel" method="post" action=paths::waivers(&feed)>
                <div class="settings">
                    <Input name="vendor" label="Vendor" error=error.clone() value=typed.vendor required=true />
                    <Input name="until" label="Last day of the waiver: today or later (UTC)" error=error.clone() kind="date" value=typed.until
                        required=true />
                </div>
                <Field name="comment" label="Why the key may be missing" error>
                    <TextArea name="comment" text=typed.comment rows=2 />
                </Field>
                <button class="primary">"Grant the waiver, and let the held files in"</button>
            </form>
        }
    });
    view! {
        <h2 id="waivers">"Waivers"</h2>
        <p class="note">
            "A waiver lets one vendor's files in without their key, until a date. A retry is still known by its \
             content. "
            {(!may_manage).then_some("An engineer can grant one.")}
        </p>
        {table}
        {files}
        {form}
    }
}
