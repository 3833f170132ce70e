//! XML as a stream of elements that end, each with its path, text and line. Nothing is ever expanded.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::Encoding;
use quick_xml::events::Event;

use super::lines;
use super::statement::refusal;
use crate::read::problem::Halt;
use crate::{limits, quoted};

const DECLARATION_BYTES: u64 = 200;

pub(super) struct Element<'a> {
    /// Names without their prefixes, each after a slash.
    pub path: &'a str,
    pub text: &'a str,
    /// Of the one attribute that was asked for.
    pub attribute: &'a str,
    /// On which it starts.
    pub line: u64,
}

/// `encoding` stands for a file that declares none.
pub(super) fn for_each(
    path: &Path,
    encoding: &'static Encoding,
    attribute_name: &str,
    mut visit: impl FnMut(Element<'_>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let encoding = declared_encoding(path)?.unwrap_or(encoding);
    let mut reader =
        quick_xml::Reader::from_reader(Counting { text: lines::decoding(path, encoding)?, line: 1 }.take(0));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut open = Vec::new();
    let mut path = String::new();
    let mut text = String::new();
    let mut attribute = String::new();
    loop {
        buffer.clear();
        reader.get_mut().set_limit(limits::get().record_bytes as u64);
        let event = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().get_ref().line;
        if reader.get_ref().limit() == 0
            || text.len() > limits::get().record_bytes
            || path.len() > limits::XML_PATH_BYTES
        {
            return Err(refusal(line, "An element is far too long, or too deep. Check that this is a bank's file."));
        }
        let damaged = |cause: &dyn std::fmt::Display| {
            refusal(
                line,
                format!("The XML is cut short or damaged: {}. Send the whole file again.", quoted(&cause.to_string())),
            )
        };
        match event {
            Ok(Event::Start(start)) => {
                open.push((path.len(), line));
                path.extend(["/", start.local_name().into_inner()]);
                let found = start.try_get_attribute(attribute_name).map_err(|error| damaged(&error))?;
                found.as_ref().map_or("", |found| &found.value).clone_into(&mut attribute);
                text.clear();
            }
            Ok(Event::End(_)) => {
                let (length, line) = open.pop().unwrap_or_default();
                visit(Element { path: &path, text: text.trim_ascii(), attribute: &attribute, line })?;
                path.truncate(length);
                text.clear();
            }
            Ok(Event::Text(more)) => text.push_str(&more),
            Ok(Event::CData(more)) => text.push_str(&more),
            Ok(Event::GeneralRef(name)) => {
                match (name.resolve_char_ref(), quick_xml::escape::resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => text.push(character),
                    (_, Some(known)) => text.push_str(known),
                    _ => return Err(damaged(&format!("&{}; means nothing in XML", &*name))),
                }
            }
            Ok(Event::DocType(_)) => {
                return Err(refusal(
                    line,
                    "It has a DOCTYPE, which a statement never has. Ask the bank for the file again.",
                ));
            }
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => {
                return Err(damaged(&format!("<{}> never ends", path.rsplit('/').next().unwrap_or_default())));
            }
            Ok(_) => {}
            Err(quick_xml::Error::Io(error)) => return Err(lines::undecodable(&error, encoding, line)),
            Err(error) => return Err(damaged(&error)),
        }
    }
}

fn declared_encoding(path: &Path) -> io::Result<Option<&'static Encoding>> {
    let mut start = Vec::new();
    File::open(path)?.take(DECLARATION_BYTES).read_to_end(&mut start)?;
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(&start[..]).read_event() else { return Ok(None) };
    let label = declaration.encoding().and_then(Result::ok);
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    Ok(label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes())).map(Encoding::output_encoding))
}

struct Counting<R> {
    text: R,
    line: u64,
}

impl<R: BufRead> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for Counting<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        if length > 0 {
            let taken = self.text.fill_buf().map_or(&[][..], |buffer| &buffer[..length]);
            self.line += taken.iter().filter(|byte| **byte == b'\n').count() as u64;
            self.text.consume(length);
        }
    }
}
