//! Workbooks and Parquet are read by libraries, so `isolation` has them read once, into a plain file of records.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tempfile::{NamedTempFile, TempPath};

use super::{old_workbook, parquet, workbook};
use crate::feed::{Edition, FileSettings};
use crate::isolation::{self, Job, Patience};
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem, ReadError};
use crate::{limits, listed, quoted};

const BUFFER_BYTES: usize = 256 * 1024;
/// Its kind, and where its text ends.
const CELL_BYTES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Parquet,
    Xlsx,
    Xls,
    Ods,
}

#[derive(Debug)]
pub struct Sheets {
    form: Form,
    pub unpacked_bytes: usize,
    all: Vec<Sheet>,
    file: TempPath,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sheet {
    /// Parquet's one table has none.
    name: Option<String>,
    is_visible: bool,
    start: u64,
    records: u64,
    /// What stops it after those. It matters only if this sheet is read.
    fault: Option<Problem>,
}

#[derive(Serialize, Deserialize)]
pub struct Unpacking {
    form: Form,
    edition: i16,
    from: PathBuf,
    to: PathBuf,
}

impl Job for Unpacking {
    const NAME: &str = "sheets";
    /// With the bytes that the file unpacks to.
    type Output = (Vec<Sheet>, usize);

    fn work(self) -> Result<Self::Output, ReadError> {
        let file = BufWriter::with_capacity(BUFFER_BYTES, File::options().write(true).open(&self.to)?);
        let mut writer = SheetWriter { file, written: 0, all: Vec::new() };
        let (path, edition) = (&self.from, Edition(self.edition));
        let unpacked_bytes = match self.form {
            Form::Parquet => writer.add(None, true, |visit| parquet::for_each(path, edition, visit)).map(|()| 0)?,
            Form::Xlsx => workbook::unpack(path, edition, &mut writer)?,
            Form::Xls => old_workbook::unpack_xls(path, edition, &mut writer).map(|()| 0)?,
            Form::Ods => old_workbook::unpack_ods(path, edition, &mut writer).map(|()| 0)?,
        };
        writer.file.flush()?;
        Ok((writer.all, unpacked_bytes))
    }
}

pub(super) struct SheetWriter {
    file: BufWriter<File>,
    written: u64,
    all: Vec<Sheet>,
}

impl SheetWriter {
    pub fn add(
        &mut self,
        name: Option<&str>,
        is_visible: bool,
        read: impl FnOnce(Visit<'_>) -> Result<(), Halt>,
    ) -> io::Result<()> {
        let mut sheet =
            Sheet { name: name.map(str::to_owned), is_visible, start: self.written, records: 0, fault: None };
        let end = read(&mut |record| {
            if record.is_worth_reading()? {
                self.write(record)?;
                sheet.records += 1;
            }
            if self.written > limits::get().unpacked_bytes as u64 * 2 {
                let most = limits::size(limits::get().unpacked_bytes);
                return Err(
                    Problem::unreadable(format!("It unpacks to more than {most}. Send a shorter period.")).into()
                );
            }
            Ok(())
        });
        match end {
            Err(Halt::Io(error)) => return Err(error),
            Err(Halt::Problem(problem)) => sheet.fault = Some(*problem),
            Ok(()) | Err(Halt::SeenEnough) => {}
        }
        self.all.push(sheet);
        Ok(())
    }

    /// Its line, its width and its text's length; then its cells; then the text.
    fn write(&mut self, record: &Record) -> io::Result<()> {
        let head = [record.line, record.width() as u64, record.bytes().len() as u64].map(u64::to_le_bytes);
        self.file.write_all(head.as_flattened())?;
        let mut end = 0;
        for (index, text) in record.untrimmed_texts().enumerate() {
            end += text.len() as u32;
            let [first, second, third, fourth] = end.to_le_bytes();
            self.file.write_all(&[record.cell(index).kind as u8, first, second, third, fourth])?;
        }
        self.file.write_all(record.bytes())?;
        self.written += (size_of_val(&head) + CELL_BYTES * record.width() + record.bytes().len()) as u64;
        Ok(())
    }
}

impl Sheets {
    pub fn unpack(form: Form, path: &Path, edition: Edition, patience: &mut Patience) -> Result<Self, ReadError> {
        let file = NamedTempFile::new()?.into_temp_path();
        let job = Unpacking { form, edition: edition.0, from: path.to_owned(), to: file.to_path_buf() };
        let (all, unpacked_bytes) = isolation::run(job, patience)?;
        Ok(Self { form, unpacked_bytes, all, file })
    }

    /// The sheet that the feed names, or else every visible one.
    pub(super) fn names(&self, settings: &FileSettings) -> Result<Vec<Option<String>>, Problem> {
        let wanted = settings.sheet.as_deref();
        let is_chosen = |sheet: &&Sheet| match sheet.name.as_deref().zip(wanted) {
            Some((name, wanted)) => name.trim().to_lowercase() == wanted.trim().to_lowercase(),
            None => sheet.is_visible,
        };
        let chosen: Vec<_> = self.all.iter().filter(is_chosen).map(|sheet| sheet.name.clone()).collect();
        let most = limits::get().parts;
        if chosen.is_empty() {
            let wanted = wanted.map_or_else(|| "that is visible".to_owned(), quoted);
            let present = listed(self.all.iter().flat_map(|sheet| &sheet.name).map(|name| quoted(name)));
            Err(Problem::unreadable(format!(
                "The workbook has no sheet {wanted}. It has {present}: set `sheet` under [file] to one."
            )))
        } else if chosen.len() > most && self.form == Form::Xlsx && settings.edition >= Edition::SECOND {
            Err(Problem::unreadable(format!(
                "The workbook has more than {most} sheets. Set `sheet` under [file] to one."
            )))
        } else {
            Ok(chosen)
        }
    }

    pub(super) fn for_each(&self, name: Option<&str>, visit: Visit<'_>) -> Result<(), Halt> {
        let Some(sheet) = self.all.iter().find(|sheet| sheet.name.as_deref() == name) else { return Ok(()) };
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(&self.file)?);
        file.seek(SeekFrom::Start(sheet.start))?;
        let mut record = Record::default();
        let mut body = Vec::new();
        let damaged = || io::Error::other("the unpacked sheet is damaged");
        for _ in 0..sheet.records {
            let mut head = [[0; 8]; 3];
            file.read_exact(head.as_flattened_mut())?;
            let [line, width, text_bytes] = head.map(u64::from_le_bytes);
            body.resize(CELL_BYTES * width as usize + text_bytes as usize, 0);
            file.read_exact(&mut body)?;
            let (cells, text) = body.split_at(CELL_BYTES * width as usize);
            let text = str::from_utf8(text).map_err(io::Error::other)?;
            record.start(line);
            let mut start = 0;
            for [kind, end @ ..] in cells.as_chunks::<CELL_BYTES>().0 {
                let end = u32::from_le_bytes(*end) as usize;
                let (text, kind) =
                    text.get(start..end).zip(CellKind::VARIANTS.get(usize::from(*kind))).ok_or_else(damaged)?;
                record.push(text, *kind);
                start = end;
            }
            visit(&record)?;
        }
        sheet.fault.clone().map_or(Ok(()), |fault| Err(fault.into()))
    }
}
