//! A block's records. Their memory serves the next block too.

use super::record::Record;
use crate::feed::Edition;
use crate::read::problem::Halt;

#[derive(Clone, Default)]
pub(in crate::read) struct Records {
    all: Vec<Record>,
    kept: usize,
}

impl Records {
    pub fn all(&self) -> &[Record] {
        &self.all[..self.kept]
    }

    pub fn clear(&mut self) {
        const SPARE_BYTES: usize = 4 * 1024 * 1024;
        self.kept = 0;
        if self.all.iter().map(Record::size).sum::<usize>() > SPARE_BYTES {
            self.all.clear();
        }
    }

    /// One to be filled, and then kept.
    pub fn blank(&mut self, edition: Edition, line: u64) -> &mut Record {
        if self.kept == self.all.len() {
            self.all.push(Record::under(edition));
        }
        self.all[self.kept].start(line);
        &mut self.all[self.kept]
    }

    pub fn keep(&mut self) -> Result<(), Halt> {
        self.kept += usize::from(self.all[self.kept].is_worth_reading()?);
        Ok(())
    }
}

impl From<Vec<Record>> for Records {
    fn from(all: Vec<Record>) -> Self {
        Self { kept: all.len(), all }
    }
}
