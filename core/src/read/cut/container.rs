//! Gzip, zip, workbooks and Parquet, known by their bytes and unpacked into plain parts.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use tempfile::{NamedTempFile, TempPath};
use zip::ZipArchive;

use crate::feed::{Edition, FileFormat, FileSettings};
use crate::isolation::Patience;
use crate::limits::PACKED_DEPTH;
use crate::read::formats;
use crate::read::formats::{Form, Format, Sheets};
use crate::read::problem::{Problem, ReadError};
use crate::{Reason, limits};

const GZIP: &[u8] = b"\x1f\x8b";
const PARQUET: &[u8] = b"PAR1";
const MAGIC_BYTES: u64 = 256;
const ZIP: &[u8] = b"PK\x03\x04";
const EMPTY_ZIP: &[u8] = b"PK\x05\x06";
const OLD_OR_LOCKED_WORKBOOK: &[u8] = b"\xd0\xcf\x11\xe0";

/// One table's worth of bytes.
#[derive(Debug)]
pub(in crate::read) struct Part {
    /// Its name within a zip.
    pub name: Option<String>,
    pub path: PathBuf,
    pub format: Format,
}

/// An arrival's bytes, unpacked once so that they can be read several times.
#[derive(Debug)]
pub struct Parts {
    pub(in crate::read) filename: String,
    pub(in crate::read) all: Vec<Part>,
    unpacked_bytes: usize,

    temporary: Vec<TempPath>,
    edition: Edition,
    patience: Patience,
}

impl Parts {
    pub fn open(path: &Path, filename: &str) -> Result<Self, ReadError> {
        Self::open_under(&FileSettings::default(), path, filename)
    }

    pub fn open_under(settings: &FileSettings, path: &Path, filename: &str) -> Result<Self, ReadError> {
        let (all, temporary, edition) = (Vec::new(), Vec::new(), settings.edition);
        let patience = Patience::for_file(path.metadata()?.len(), settings.has_passed);
        let mut parts = Self { filename: filename.to_owned(), all, unpacked_bytes: 0, temporary, edition, patience };
        parts.add(path.to_owned(), None, 0)?;
        if parts.all.is_empty() {
            return Err(
                Problem::new(Reason::Empty, "The zip holds no files. Send it again with the extract inside.").into()
            );
        }
        Ok(parts)
    }

    pub fn text_format(&self, encoding: &'static Encoding) -> std::io::Result<Option<FileFormat>> {
        match self.all[0].format {
            Format::Text(_) => formats::recognise(&self.all[0].path, encoding),
            _ => Ok(None),
        }
    }

    /// A guess, for a proposal. It is UTF-8 for whatever says its own.
    pub fn likely_encoding(&self) -> std::io::Result<&'static Encoding> {
        let mut bytes = Vec::new();
        if matches!(self.all[0].format, Format::Text(_)) {
            File::open(&self.all[0].path)?.take(limits::GUESSED_BYTES).read_to_end(&mut bytes)?;
        }
        if Encoding::for_bom(&bytes).is_some() {
            return Ok(encoding_rs::UTF_8);
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes, (bytes.len() as u64) < limits::GUESSED_BYTES);
        Ok(detector.guess(None, Utf8Detection::Allow))
    }

    /// The first part's first lines and its last, `count` in all.
    pub fn outer_lines(&self, encoding: &'static Encoding, count: usize) -> Vec<(u64, String)> {
        formats::outer_lines(&self.all[0].path, encoding, count).unwrap_or_default()
    }

    pub fn filename(&self) -> &str {
        &self.filename
    }

    fn add(&mut self, path: PathBuf, name: Option<String>, depth: u8) -> Result<(), ReadError> {
        let refuse = |message: &str| Err(Problem::unreadable(message).in_part(name.as_deref()).into());
        let mut start = Vec::new();
        File::open(&path)?.take(MAGIC_BYTES).read_to_end(&mut start)?;
        let magic = &start[..start.len().min(4)];
        if depth > PACKED_DEPTH {
            refuse("It is an archive within archives. Unpack it, and send the files themselves.")
        } else if magic.starts_with(GZIP) {
            let unpacked = self.unpack(MultiGzDecoder::new(File::open(&path)?), "gzip", name.as_deref())?;
            self.add(unpacked, name, depth + 1)
        } else if magic == ZIP || magic == EMPTY_ZIP {
            self.add_zip(path, name, depth)
        } else if magic == OLD_OR_LOCKED_WORKBOOK {
            self.add_sheets(Form::Xls, path, name)
        } else if magic == PARQUET && start.get(4).is_some_and(|next| *next < b'\t' || *next == 0x15) {
            self.add_sheets(Form::Parquet, path, name)
        } else if let Some(why) = formats::why_not_a_table(&start).filter(|_| self.edition >= Edition::SECOND) {
            refuse(why)
        } else if magic == b"%PDF" {
            refuse("It is a PDF. Ask for the same report as CSV or .xlsx.")
        } else {
            self.all.push(Part { name, path, format: Format::Text(Default::default()) });
            Ok(())
        }
    }

    fn add_sheets(&mut self, form: Form, path: PathBuf, name: Option<String>) -> Result<(), ReadError> {
        let sheets = Sheets::unpack(form, &path, self.edition, &mut self.patience)
            .map_err(|error| error.in_part(name.as_deref()))?;
        if self.edition >= Edition::SECOND {
            self.count_unpacked(sheets.unpacked_bytes)?;
        }
        self.all.push(Part { name, path, format: Format::Sheets(sheets) });
        Ok(())
    }

    fn add_zip(&mut self, path: PathBuf, name: Option<String>, depth: u8) -> Result<(), ReadError> {
        let refuse = |message: String| ReadError::from(Problem::unreadable(message).in_part(name.as_deref()));
        let damaged = |error: zip::result::ZipError| damaged("zip", &error, name.as_deref());
        let mut archive = ZipArchive::new(BufReader::new(File::open(&path)?)).map_err(damaged)?;
        if self.edition >= Edition::SECOND && archive.has_duplicate_names() {
            return Err(refuse(
                "The zip holds two files of one name, and only one could be read. Give each a name of its own."
                    .to_owned(),
            ));
        }
        if archive.index_for_name("xl/workbook.xml").is_some() {
            return self.add_sheets(Form::Xlsx, path, name);
        }
        if archive.index_for_name("content.xml").is_some() && archive.index_for_name("mimetype").is_some() {
            return self.add_sheets(Form::Ods, path, name);
        }
        if ["mimetype", "[Content_Types].xml"].iter().any(|entry| archive.index_for_name(entry).is_some()) {
            return Err(refuse(
                "It is an office document, but no workbook that Loadgate reads. Save it as .xlsx or CSV.".to_owned(),
            ));
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            let entry_name = entry.name().map_err(damaged)?.replace('\0', "");
            if entry_name.ends_with('/') || is_desktop_litter(&entry_name) {
                continue;
            }
            if self.all.len() == limits::get().parts {
                return Err(refuse(format!(
                    "The zip holds more than {} files. Join some of them.",
                    limits::get().parts
                )));
            }
            let unpacked = self.unpack(entry, "zip", Some(&entry_name))?;
            self.add(unpacked, Some(entry_name), depth + 1)?;
        }
        Ok(())
    }

    fn count_unpacked(&mut self, bytes: usize) -> Result<(), Problem> {
        self.unpacked_bytes += bytes;
        let most = limits::get().unpacked_bytes;
        if self.unpacked_bytes > most {
            return Err(Problem::unreadable(format!(
                "It unpacks to more than {}. Send a shorter period.",
                limits::size(most)
            )));
        }
        Ok(())
    }

    /// Not `io::copy`: a failed read is the file's fault, but a failed write is this machine's.
    fn unpack(&mut self, mut packed: impl Read, form: &str, name: Option<&str>) -> Result<PathBuf, ReadError> {
        let mut file = NamedTempFile::new()?;
        let mut buffer = vec![0; 128 * 1024];
        loop {
            let length = packed.read(&mut buffer).map_err(|error| damaged(form, &error, name))?;
            if length == 0 {
                break;
            }
            self.count_unpacked(length)?;
            file.write_all(&buffer[..length])?;
        }
        let path = file.path().to_owned();
        self.temporary.push(file.into_temp_path());
        Ok(path)
    }
}

fn damaged(form: &str, cause: &dyn std::error::Error, name: Option<&str>) -> ReadError {
    let message = format!("The {form} is cut short, damaged or locked ({cause}). Send the whole file again.");
    Problem::unreadable(message).in_part(name).into()
}

/// What Finder, Explorer and Spark leave beside the files that someone meant to pack.
fn is_desktop_litter(entry: &str) -> bool {
    let name = entry.rsplit('/').next().unwrap_or(entry);
    entry.starts_with("__MACOSX/")
        || name.starts_with("._")
        || (name.starts_with('.') && name.ends_with(".crc"))
        || [".DS_Store", "Thumbs.db", "_SUCCESS"].contains(&name)
}
