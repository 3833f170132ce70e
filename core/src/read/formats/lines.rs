//! Text, one line at a time, for formats that quote nothing.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_rw::{DecodingReader, MalformedError};

use crate::limits;
use crate::read::problem::{Halt, Problem};

const BUFFER_BYTES: usize = 64 * 1024;

pub(super) fn decoding(path: &Path, encoding: &'static Encoding) -> io::Result<impl BufRead + use<>> {
    let bytes = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    Ok(BufReader::with_capacity(BUFFER_BYTES, DecodingReader::new(bytes, encoding.new_decoder())))
}

/// Bytes that are not of the encoding are the file's fault. Anything else is this machine's.
pub(super) fn undecodable(error: &io::Error, encoding: &'static Encoding, line: u64) -> Halt {
    if MalformedError::wrapped_in(error).is_none() {
        return Halt::Io(io::Error::new(error.kind(), error.to_string()));
    }
    let message = format!(
        "It is not {} text. Set `encoding` under [file] to what the sender uses, such as \"windows-1252\".",
        encoding.name()
    );
    Problem::unreadable(message).at_line(line).into()
}

/// CR, LF and CRLF each end a line. Empty lines are counted, but not visited.
pub(in crate::read) fn for_each(
    path: &Path,
    encoding: &'static Encoding,
    mut visit: impl FnMut(u64, &str) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut text = decoding(path, encoding)?;
    let mut unread = Vec::new();
    let mut line = 1;
    let mut after_cr = false;
    loop {
        let buffer = text.fill_buf().map_err(|error| undecodable(&error, encoding, line))?;
        let length = buffer.len();
        unread.extend_from_slice(if length == 0 { b"\n" } else { buffer });
        text.consume(length);
        let whole = memchr::memrchr2(b'\r', b'\n', &unread).map_or(0, |last| last + 1);
        let lines = str::from_utf8(&unread[..whole]).map_err(io::Error::other)?;
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\r', b'\n', lines.as_bytes()) {
            let is_cr = lines.as_bytes()[end] == b'\r';
            if end > start {
                visit(line, &lines[start..end])?;
            }
            line += u64::from(is_cr || !after_cr || end > start);
            (after_cr, start) = (is_cr, end + 1);
        }
        unread.drain(..whole);
        if unread.len() > limits::get().record_bytes {
            let most = limits::size(limits::get().record_bytes);
            let message = format!("The line is longer than {most}. Ask for the file with a line for each record.");
            return Err(Problem::unreadable(message).at_line(line).into());
        }
        if length == 0 {
            return Ok(());
        }
    }
}
