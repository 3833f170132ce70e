use crate::pages::prelude::*;

pub struct FeedDraftPage {
    pub filename: String,
    pub name: String,
    pub error: Option<FormError>,
    /// Names the reading that is shown, so that no other can be saved.
    pub seen: String,
    pub preview: Preview,
    pub warnings: Vec<String>,
    pub guesses: Vec<String>,
    /// Which columns look personal, and the address that leaves them out.
    pub personal: Option<(String, String)>,
    pub rules: Vec<DraftRule>,
    pub patterns: Option<Patterns>,
    /// The title of the preset that fits, and the address that goes by the columns instead.
    pub preset: Option<(&'static str, String)>,
    pub columns: Vec<DraftColumn>,
    pub uses: Vec<Choice>,
    pub settings: Vec<Setting>,
    /// Fields that the form carries along unseen.
    pub kept: Vec<(String, String)>,
}

pub struct Asked {
    pub text: String,
    /// Labels and addresses.
    pub options: Vec<(String, String)>,
}

pub enum Preview {
    Questions(Vec<Asked>),
    Refused {
        problems: Vec<FileProblem>,
        total: i64,
    },
    Read {
        money: Money,
        row_count: i64,
        load_count: i64,
        dates: String,
        notices: Vec<String>,
        skipped: SkippedRows,
        rows: Rows,
    },
}

impl Preview {
    pub fn unfinished(text: String) -> Self {
        Self::Questions(vec![Asked { text, options: Vec::new() }])
    }
}

pub struct DraftColumn {
    pub field: String,
    pub label: String,
    pub examples: String,
    pub chosen: String,
}

/// A row that is unlike the data, and what is done with rows like it.
pub struct DraftRule {
    pub field: String,
    pub line: u64,
    pub cells: String,
    pub words: String,
    pub chosen: String,
    pub choices: Vec<Choice>,
}

pub struct Setting {
    pub name: String,
    pub label: String,
    pub value: String,
    /// `None` for free text.
    pub choices: Option<Vec<Choice>>,
}

impl Page for FeedDraftPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        format!("A feed for {}", self.filename)
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        let is_read = matches!(self.preview, Preview::Read { .. });
        let guesses = self.guesses.into_iter().map(|guess| view! { <li>{guess}</li> }).collect_view();
        let warnings = self.warnings.into_iter().map(|warning| view! {
            <Banner badge=Badge::without_code(Tone::Waiting, "Look at this before you save")><p>{warning}</p></Banner>
        }).collect_view();
        let explanation = match self.preset {
            Some((preset, by_columns)) => view! {
                <p class="notice">
                    {format!("Loadgate knows this format: {preset}. ")}
                    <a href=by_columns>"Choose the columns yourself instead"</a>
                </p>
            }
            .into_any(),
            None => (!guesses.is_empty())
                .then(|| {
                    view! { <h2>"What the sample shows"</h2>
                    <ul>{guesses}</ul> }
                })
                .into_any(),
        };
        let settings = self.settings.into_iter().map(|Setting { name, label, value, choices }| {
            let control = match choices {
                Some(choices) => view! { <Select name=name.clone() choices chosen=value /> }.into_any(),
                None => view! { <input id=name.clone() name=name.clone() value=value /> }.into_any(),
            };
            view! { <Field name label>{control}</Field> }
        });
        let plain_name = self.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let fixed_href = format!("{}?name={plain_name}", paths::NEW_FEED_FIXED);
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title
                lead="Say what each column is, and check the total against the file. Nothing counts until files are \
                      sent to the saved feed." />
            {warnings}
            <PreviewPart preview=self.preview />
            {self.personal.map(|(said, href)| view! {
                <p class="notice">{said}" What reports do not need is better not stored. "<a href=href>"Leave them out"</a></p>
            })}
            {explanation}
            <p class="note">
                "No delimiter between the columns? "<a href=fixed_href>"Mark them on a ruler"</a>"."
            </p>
            <form method="post" action=paths::NEW_FEED_DRAFT>
                <input type="hidden" name="seen" value=self.seen />
                {self.kept.into_iter().map(|(name, value)| view! { <input type="hidden" name=name
                    value=value /> }).collect_view()}
                <ColumnChoices columns=self.columns uses=self.uses />
                <RowChoices rules=self.rules />
                {self.patterns.map(|patterns| view! { <PatternChoices patterns /> })}
                <div class="panel">
                    <div class="settings">
                        <Input name="name" label="The feed's name, in a-z, 0-9 and _" error=self.error
                            value=self.name />
                        {settings.collect_view()}
                    </div>
                    <div class="actions">
                        <button class:primary=!is_read name="action" value="preview">
                            "Read the sample again with these choices"
                        </button>
                        {is_read.then(|| view! {
                            <button class="primary" name="action" value="save">"Save the feed"</button>
                        })}
                        <button name="action" value="edit">"Edit it as text"</button>
                    </div>
                </div>
            </form>
        }
    }
}

#[component]
pub(super) fn PreviewPart(preview: Preview) -> impl IntoView {
    match preview {
        Preview::Questions(questions) => view! {
            <Banner badge=Badge::without_code(Tone::Waiting, "Loadgate needs your answer")>
                {questions.into_iter().map(|Asked { text, options }| view! {
                    <p class="said">{text}</p>
                    <div class="actions">
                        {options.into_iter().map(|(label, href)| view! { <a class="button" href=href>{label}</a> })
                            .collect_view()}
                    </div>
                }).collect_view()}
            </Banner>
        }
        .into_any(),
        Preview::Refused { problems, total } => view! {
            <Banner badge=Badge::without_code(Tone::Bad, "As it stands, this file would be refused")>
                <p>"Change the choices below, then read it again."</p>
            </Banner>
            <div class="capped"><ProblemTable problems total /></div>
        }
        .into_any(),
        Preview::Read { money, row_count, load_count, dates, notices, skipped, rows } => view! {
            <dl class="figures">
                <div class="net"><dt>"Total that would count"</dt><dd><MoneyLines money /></dd></div>
                <div>
                    <dt>"Rows"</dt><dd>{grouped(row_count)}" "
                    <small>{(load_count > 1).then(|| format!("in {}", counted(load_count, "part")))}</small></dd>
                </div>
                <div><dt>"Days"</dt><dd class="long">{dates}</dd></div>
            </dl>
            {notices.into_iter().map(|notice| view! { <p class="note">{notice}</p> }).collect_view()}
            <h2>"The first rows, as they will be read"</h2>
            <RowsTable label="The first rows" rows />
            <SkippedTable skipped />
        }
        .into_any(),
    }
}

#[component]
fn ColumnChoices(columns: Vec<DraftColumn>, uses: Vec<Choice>) -> impl IntoView {
    (!columns.is_empty()).then(|| {
        let lines = columns.into_iter().map(|DraftColumn { field, label, examples, chosen }| {
            view! {
                <tr>
                    <td class="title"><label for=field.clone()>{label}</label></td>
                    <td class="prose note">{examples}</td>
                    <td class="title"><Select name=field choices=uses.clone() chosen /></td>
                </tr>
            }
        });
        let lines = lines.collect_view();
        view! {
            <h2>"Columns"</h2>
            <Table label="Columns" heads=&["Column", "In the sample", "What it is"]>{lines}</Table>
        }
    })
}

#[component]
fn RowChoices(rules: Vec<DraftRule>) -> impl IntoView {
    (!rules.is_empty()).then(|| {
        let lines = rules.into_iter().map(|DraftRule { field, line, cells, words, chosen, choices }| {
            view! {
                <tr>
                    <td class="title"><label for=field.clone()>{format!("Line {line}")}</label></td>
                    <td class="prose note">{cells}</td>
                    <td class="prose">{words}</td>
                    <td class="title"><Select name=field choices chosen /></td>
                </tr>
            }
        });
        let lines = lines.collect_view();
        view! {
            <h2>"Rows that are unlike the others"</h2>
            <Table label="Rules" heads=&["Row", "In the sample", "In every file", "What it is"]>{lines}</Table>
        }
    })
}
