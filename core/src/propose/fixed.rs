//! A feed for lines of fixed width, from the spans that a person has marked on a ruler.

use super::text::{sql_name, string};
use crate::codes::code;
use crate::limits::POSTGRES_NAME_BYTES;

code!(SpanUse, "snake_case" {
    Detail, Date, Amount, Currency, Vendor, Key,
    /// Says `text` in each line that is data.
    RecordType,
    /// Says `text` where the amount is a debit.
    Sign,
    /// In the line whose record type is `text`.
    HeaderDate, TrailerTotal, TrailerRows,
});

#[derive(Clone, Debug)]
pub struct Span {
    pub name: String,
    pub first: usize,
    pub last: usize,
    pub meaning: SpanUse,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Marked {
    pub name: String,
    pub spans: Vec<Span>,
    pub date_format: String,
    pub encoding: String,
    pub is_in_hundredths: bool,
    pub split: bool,
}

impl Marked {
    /// Or what must be marked first.
    pub fn toml(&self) -> Result<String, &'static str> {
        let with = |meaning: SpanUse| self.spans.iter().find(|span| span.meaning == meaning);
        let at = |span: &Span| format!("at = [{}, {}]", span.first, span.last);
        let test = |span: &Span, text: &str| format!("{{ {}, is = [{}] }}", at(span), string(text));
        let its_line = |span: &Span| {
            with(SpanUse::RecordType)
                .map(|kind| test(kind, &span.text))
                .ok_or("Mark the record type too, so that a header or trailer can be told from the data.")
        };
        let format = if self.date_format.is_empty() {
            String::new()
        } else {
            format!(", format = {}", string(&self.date_format))
        };
        let mut columns = String::new();
        let mut controls = String::new();
        for span in &self.spans {
            let settings = match span.meaning {
                SpanUse::RecordType | SpanUse::Sign => continue,
                SpanUse::TrailerTotal | SpanUse::TrailerRows => {
                    let check = if span.meaning == SpanUse::TrailerTotal { "total" } else { "rows" };
                    controls +=
                        &format!("\n[[controls]]\ncheck = \"{check}\"\nrow = {}\n{}\n", its_line(span)?, at(span));
                    continue;
                }
                SpanUse::Detail => at(span),
                SpanUse::Date => format!("role = \"date\", {}{format}", at(span)),
                SpanUse::HeaderDate => {
                    format!("role = \"date\", from_row = {{ row = {}, {} }}{format}", its_line(span)?, at(span))
                }
                SpanUse::Amount => {
                    let sign = with(SpanUse::Sign).map(|sign| format!(", sign = {}", test(sign, &sign.text)));
                    let decimals = if self.is_in_hundredths { ", implied_decimals = 2" } else { "" };
                    format!("role = \"amount\", {}{decimals}{}", at(span), sign.unwrap_or_default())
                }
                SpanUse::Currency | SpanUse::Vendor | SpanUse::Key => {
                    format!("role = \"{}\", {}", span.meaning, at(span))
                }
            };
            let name = match sql_name(&span.name, POSTGRES_NAME_BYTES) {
                name if !name.is_empty() => name,
                _ if span.meaning == SpanUse::Detail => format!("text_{}", span.first),
                _ => span.meaning.to_string(),
            };
            columns += &format!("  {{ name = \"{name}\", {settings} }},\n");
        }
        if with(SpanUse::Amount).is_none() || with(SpanUse::Date).or(with(SpanUse::HeaderDate)).is_none() {
            return Err("Mark at least the date and the amount.");
        }
        let file = [
            (!self.encoding.is_empty()).then(|| format!("encoding = {}\n", string(&self.encoding))),
            with(SpanUse::RecordType).map(|kind| format!("keep = [{}]\n", test(kind, &kind.text))),
        ];
        let file = file.into_iter().flatten().collect::<String>();
        let split = if self.split { "\n[delivery]\nsplit = true\n" } else { "" };
        Ok(format!(
            "name = {}\ncolumns = [\n{columns}]\n\n[file]\nformat = \"fixed\"\n{file}{controls}{split}",
            string(&self.name)
        ))
    }
}
