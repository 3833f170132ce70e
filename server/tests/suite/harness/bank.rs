//! One account's statements in May 2026, written in each form that a bank may choose.

use loadgate_core::propose::Preset;

use super::files::FEED;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Camt053,
    Mt940,
    Bai2,
    Csv,
}

/// All figures are whole euros. An entry is a day, an amount and a text.
#[derive(Clone, Debug)]
pub struct Page {
    pub day: u32,
    pub opening: i64,
    pub closing: i64,
    /// Each with the balance after it.
    pub entries: Vec<(u32, i64, String, i64)>,
    pub is_first: bool,
    pub is_last: bool,
}

pub fn page(day: u32, opening: i64, entries: &[(u32, i64, &str)]) -> Page {
    let mut closing = opening;
    let entries = entries.iter().map(|&(day, amount, text)| {
        closing += amount;
        (day, amount, text.to_owned(), closing)
    });
    let entries = entries.collect();
    Page { day, opening, closing, entries, is_first: true, is_last: true }
}

pub fn mt940(day: u32, opening: i64, entries: &[(u32, i64, &str)]) -> String {
    Form::Mt940.write(&[page(day, opening, entries)])
}

pub fn bank_feed() -> String {
    Form::Mt940.feed() + "[expect]\nschedule = 'none'\n"
}

impl Form {
    pub fn feed(self) -> String {
        let preset = match self {
            Self::Camt053 => Preset::Camt053,
            Self::Mt940 => Preset::Mt940,
            Self::Bai2 => Preset::Bai2,
            Self::Csv => {
                return format!(
                    "name = \"{FEED}\"\ncolumns = [{{ name = 'day', role = 'date' }}, {{ name = 'amount', role = \
                     'amount' }},
                     {{ name = 'text' }}, {{ name = 'balance', role = 'balance' }}]\n[delivery]\nsplit = true\n"
                );
            }
        };
        preset.proposal(Some(FEED)).toml
    }

    pub fn write(self, pages: &[Page]) -> String {
        let all: String = pages.iter().map(|page| self.write_page(page)).collect();
        match self {
            Self::Camt053 => format!("<Document><BkToCstmrStmt>{all}</BkToCstmrStmt></Document>"),
            Self::Mt940 => all,
            Self::Bai2 => {
                let total: i64 = pages.iter().map(control_total).sum();
                format!("01,B,C,260601,0600,1,,,2/\n{all}99,{total},{},{}/\n", pages.len(), all.lines().count() + 2)
            }
            Self::Csv => format!("day,amount,text,balance\n{all}"),
        }
    }

    fn write_page(self, page: &Page) -> String {
        let Page { day, opening, closing, is_first, is_last, .. } = *page;
        let side = |amount: i64, [credit, debit]: [&'static str; 2]| if amount < 0 { debit } else { credit };
        let xml = |amount: i64| {
            format!("<Amt Ccy='EUR'>{}</Amt><CdtDbtInd>{}</CdtDbtInd>", amount.abs(), side(amount, ["CRDT", "DBIT"]))
        };
        let entries = page.entries.iter().map(|(day, amount, text, balance)| match self {
            Self::Camt053 => format!(
                "<Ntry>{}<Sts>BOOK</Sts><BookgDt><Dt>2026-05-{day:02}</Dt></BookgDt><AddtlNtryInf>{text}</\
                 AddtlNtryInf></Ntry>",
                xml(*amount)
            ),
            Self::Mt940 => format!(
                ":61:2605{day:02}05{day:02}{}{},NTRFNONREF\n:86:{text}\n",
                side(*amount, ["C", "D"]),
                amount.abs()
            ),
            Self::Bai2 => format!("16,{},{}00,Z,,,{text}\n", side(*amount, ["195", "495"]), amount.abs()),
            Self::Csv => format!("2026-05-{day:02},{amount},{text},{balance}\n"),
        });
        let entries: String = entries.collect();
        match self {
            Self::Camt053 => {
                let balance = |code: &str, amount: i64| {
                    format!(
                        "<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{}<Dt><Dt>2026-05-{day:02}</Dt></Dt></\
                         Bal>",
                        xml(amount)
                    )
                };
                let (opening, closing) = (
                    balance(if is_first { "OPBD" } else { "ITBD" }, opening),
                    balance(if is_last { "CLBD" } else { "ITBD" }, closing),
                );
                format!("<Stmt><Id>1</Id><Acct><Id><IBAN>A1</IBAN></Id></Acct>{opening}{closing}{entries}</Stmt>")
            }
            Self::Mt940 => {
                let balance = |is_final: bool, amount: i64| {
                    format!(
                        "{}:{}2605{day:02}EUR{},",
                        if is_final { "F" } else { "M" },
                        side(amount, ["C", "D"]),
                        amount.abs()
                    )
                };
                format!(
                    ":20:X\n:25:A1\n:28C:1\n:60{}\n{entries}:62{}\n-\n",
                    balance(is_first, opening),
                    balance(is_last, closing)
                )
            }
            Self::Bai2 => {
                let (total, records) = (control_total(page), page.entries.len() + 2);
                format!(
                    "02,C,B,1,2605{day:02},,EUR,2/\n03,A1,,010,{opening}00,,,015,{closing}00,,/\n{entries}49,{total},\
                     {records}/\n98,{total},1,{}/\n",
                    records + 2
                )
            }
            Self::Csv => entries,
        }
    }
}

fn control_total(page: &Page) -> i64 {
    100 * (page.opening + page.closing + page.entries.iter().map(|entry| entry.1.abs()).sum::<i64>())
}
