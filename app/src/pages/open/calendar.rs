use crate::pages::prelude::*;

pub struct CalendarPage {
    /// Each day's weekday and date.
    pub days: Vec<(String, String)>,
    pub lines: Vec<VendorDays>,
    pub feeds: Vec<Choice>,
    pub feed: String,
    pub last_day: String,
    pub earlier_href: String,
    pub later_href: String,
    pub pager: PagerLinks,
}

pub struct VendorDays {
    pub feed: String,
    pub vendor: String,
    /// `None` where nothing was expected, and nothing came.
    pub cells: Vec<Option<CalendarCell>>,
}

pub struct CalendarCell {
    pub tone: Tone,
    pub word: &'static str,
    pub label: String,
    pub href: String,
}

impl Page for CalendarPage {
    const SECTION: &'static str = paths::CALENDAR;
    const TITLE: &'static str = "Calendar";

    fn view(self) -> impl IntoView {
        let grid = match self.lines.is_empty() {
            true => view! {
                <Empty title="Nothing was expected on these days">
                    "A vendor appears here from its first file on, or once its feed lists it."
                </Empty>
            }
            .into_any(),
            false => view! { <Grid days=self.days lines=self.lines /> }.into_any(),
        };
        view! {
            <Heading title="Calendar"
                lead="Each vendor's files by day, those with gaps first. Open a day to see its files, or to \
                      excuse it.">
                <a class="button" href=self.earlier_href>"Earlier"</a>
                <a class="button" href=self.later_href>"Later"</a>
            </Heading>
            <form class="filters" action=paths::CALENDAR>
                <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=self.feed />
                <Input name="through" label="Last day" kind="date" value=self.last_day />
                <Apply />
            </form>
            {grid}
            <Pager links=self.pager />
        }
    }
}

#[component]
fn Grid(days: Vec<(String, String)>, lines: Vec<VendorDays>) -> impl IntoView {
    let cell = |cell: Option<CalendarCell>| {
        let link = cell.map(|cell| {
            view! {
                <a class=cell.tone.class() href=cell.href aria-label=cell.label.clone() title=cell.label>
                    {cell.tone.sign()}{cell.word}
                </a>
            }
        });
        view! { <td>{link}</td> }
    };
    let lines = lines.into_iter().map(|line| {
        view! {
            <tr>
                <th scope="row">{vendor_label(&line.feed, &line.vendor)}<small>{feed_title(&line.feed)}</small></th>
                {line.cells.into_iter().map(cell).collect_view()}
            </tr>
        }
    });
    let lines = lines.collect_view();
    let days = days.into_iter().map(|(weekday, date)| view! { <th>{weekday}<br />{date}</th> }).collect_view();
    view! {
        <div id="rows" class="calendar">
            <Scroll label="Vendors by days">
                <table><thead><tr><th>"Vendor"</th>{days}</tr></thead><tbody>{lines}</tbody></table>
            </Scroll>
        </div>
        <p class="note">
            "A blank day was not expected, and got no file. Refused means that no usable file came. \
            In doubt means that something open could still change the day's number."
        </p>
    }
}
