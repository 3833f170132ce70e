//! A part seen as records, whatever its format.

use super::container::Part;
use super::record::{Record, Visit};
use crate::feed::FileSettings;
use crate::read::formats::{Block, Cut};
use crate::read::problem::Halt;

#[derive(Clone, Debug)]
pub(in crate::read) struct Table<'a> {
    pub part: &'a Part,
    pub settings: &'a FileSettings,
    pub cut: Cut,
}

impl<'a> Table<'a> {
    /// Each way in which the settings allow this part to be cut into cells.
    pub fn candidates(part: &'a Part, settings: &'a FileSettings) -> Result<Vec<Self>, Halt> {
        Ok(part.format.cuts(settings)?.into_iter().map(|cut| Self { part, settings, cut }).collect())
    }

    /// Visits every record that is not blank, until `visit` has seen enough.
    pub fn for_each(&self, visit: Visit<'_>) -> Result<(), Halt> {
        let checked = &mut |record: &Record| {
            if record.is_worth_reading()? { visit(record) } else { Ok(()) }
        };
        self.part.format.for_each(&self.part.path, self.settings, &self.cut, checked).or_else(Halt::unless_seen_enough)
    }

    pub fn for_each_block(&self, take: &mut dyn FnMut(Block) -> Result<(), Halt>) -> Result<(), Halt> {
        self.part.format.for_each_block(&self.part.path, self.settings, &self.cut, take)
    }
}
