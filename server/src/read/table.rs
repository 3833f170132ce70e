//! A part seen as records, whether it is delimited text or a worksheet.

use super::container::Part;
use super::problem::Halt;
use super::record::Record;
use super::{delimited, workbook};
use crate::domain::feed::FileSettings;

pub(super) type Visit<'a> = &'a mut dyn FnMut(&Record) -> Result<(), Halt>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Delimited(u8),
    Sheet(String),
}

#[derive(Clone, Debug)]
pub(super) struct Table<'a> {
    pub part: &'a Part,
    pub settings: &'a FileSettings,
    pub form: Form,
}

impl<'a> Table<'a> {
    /// Each way in which the settings allow this part to be cut into cells.
    pub fn candidates(part: &'a Part, settings: &'a FileSettings) -> Result<Vec<Self>, Halt> {
        let forms: Vec<Form> = if part.is_workbook {
            workbook::sheets(&part.path, settings.sheet.as_deref())?.into_iter().map(Form::Sheet).collect()
        } else {
            let delimiters = settings.delimiter.map_or_else(|| b",;\t|".to_vec(), |delimiter| vec![delimiter]);
            delimiters.into_iter().map(Form::Delimited).collect()
        };
        Ok(forms.into_iter().map(|form| Self { part, settings, form }).collect())
    }

    /// Visits every record that is not blank, until `visit` has seen enough.
    pub fn for_each(&self, visit: Visit<'_>) -> Result<(), Halt> {
        let checked = &mut |record: &Record| {
            record.check()?;
            if record.is_blank() { Ok(()) } else { visit(record) }
        };
        let outcome = match &self.form {
            Form::Delimited(delimiter) => delimited::for_each(&self.part.path, self.settings, *delimiter, checked),
            Form::Sheet(name) => workbook::for_each(&self.part.path, name, checked),
        };
        outcome.or_else(Halt::unless_seen_enough)
    }
}
