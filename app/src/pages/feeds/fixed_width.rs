use super::draft::{Preview, PreviewPart};
use crate::islands::LivePreview;
use crate::pages::prelude::*;

pub struct FixedWidthPage {
    pub filename: String,
    /// Each line's number, and its text in pieces with whether a span holds them.
    pub lines: Vec<(u64, Vec<(String, bool)>)>,
    pub preview: Preview,
    /// The preview reads the sample.
    pub may_save: bool,
    pub error: Option<FormError>,
    /// Name, first, last, meaning and text, as typed.
    pub spans: Vec<[String; 5]>,
    pub meanings: Vec<Choice>,
    /// Name, date format, encoding, hundredths and split, as typed.
    pub settings: [String; 5],
}

pub const SPAN_FIELDS: [&str; 5] = ["name", "first", "last", "use", "text"];
pub const SETTING_FIELDS: [&str; 5] = ["name", "date_format", "encoding", "hundredths", "split"];

impl Page for FixedWidthPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        format!("The columns of {}", self.filename)
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let width = self
            .lines
            .iter()
            .map(|(_, pieces)| pieces.iter().map(|(text, _)| text.chars().count()).sum())
            .max()
            .unwrap_or(0_usize);
        let tens: String = (1..=width.div_ceil(10)).map(|ten| format!("{:>10}", ten * 10)).collect();
        let ruler = format!("{:>7} {tens}\n{:>7} {}\n", "", "line", "1234567890".repeat(width.div_ceil(10)));
        let lines = self.lines.into_iter().map(|(number, pieces)| {
            let pieces = pieces.into_iter().map(|(text, is_marked)| {
                if is_marked { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() }
            });
            view! { <span class="note">{format!("{number:>7} ")}</span>{pieces.collect_view()}"\n" }
        });
        let spans = self.spans.into_iter().enumerate().map(|(index, [name, first, last, chosen, text])| {
            let input = |field: &str, label: &'static str, kind: &'static str, value: String| {
                view! {
                    <td data-label=label>
                        <input name=format!("{field}{index}") type=kind value=value
                            aria-label=format!("{label} {}", index + 1) />
                    </td>
                }
            };
            view! {
                <tr>
                    {input("first", "From", "number", first)}{input("last", "To", "number", last)}
                    <td data-label="What it is">
                        <label class="visually-hidden" for=format!("use{index}")>
                            {format!("What it is {}", index + 1)}
                        </label>
                        <Select name=format!("use{index}") choices=self.meanings.clone() chosen />
                    </td>
                    {input("text", "Its text", "text", text)}{input("name", "Name", "text", name)}
                </tr>
            }
        });
        let spans = spans.collect_view();
        let [name, date_format, encoding, hundredths, split] = self.settings;
        let either = |no: &str, yes: &str| vec![Choice::new("", no), Choice::new("yes", yes)];
        // With what is typed now, which the preview may not show yet.
        let save = self.may_save.then(|| {
            view! { <button class="primary" form="spans" formmethod="post">"Save the feed"</button> }
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title lead="Count each column's first and last character on the ruler. Both are included." />
            <pre id="ruler" class="ruler" tabindex="0" data-live>
                <span class="note">{ruler}</span>{lines.collect_view()}</pre>
            <form id="spans" action=paths::NEW_FEED_FIXED data-previews>
                <Table label="Spans" heads=&["From", "To", "What it is", "Its text", "Name (optional)"]>{spans}</Table>
                <div class="panel">
                    <div class="settings">
                        <Input name="name" label="The feed's name, in a-z, 0-9 and _" value=name />
                        <Input name="date_format" label="Dates, such as %d%m%y (optional)" value=date_format />
                        <Input name="encoding" label="Encoding, if not UTF-8" value=encoding />
                        <SelectField name="hundredths" label="Amounts" chosen=hundredths
                            choices=either("Have a decimal mark", "Are in cents: 5200 is 52.00") />
                        <SelectField name="split" label="A file holds" chosen=split
                            choices=either("One vendor and day", "Several") />
                    </div>
                    <button>"Preview, and add more lines"</button>
                </div>
            </form>
            <LivePreview />
            <div id="preview" data-live><PreviewPart preview=self.preview />{save}</div>
        }
    }
}
