//! Results on standard output, messages on standard error, and the exit status.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;
use loadgate_core::Standing;
use loadgate_core::assure::answer::Answer;
use loadgate_gate::paging::Page;
use serde::Serialize;
use tempfile::NamedTempFile;

pub const EXIT_STATUSES: &str = "Exit status: 0 it counts, or all is well; 1 an error; 2 wrong usage; 3 it does not \
                                 count, or a verification failed; 4 it awaits review.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Well = 0,
    Error = 1,
    NotCounted = 3,
    AwaitsReview = 4,
}

impl From<Standing> for Exit {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Counted => Self::Well,
            Standing::AwaitingReview => Self::AwaitsReview,
            Standing::NotCounted => Self::NotCounted,
        }
    }
}

/// It ends a command that was to give an answer, with the status of a review.
#[derive(Debug, thiserror::Error)]
#[error("Answer {} waits for a second person: {page}", answer.id)]
pub struct Waiting {
    pub answer: Answer,
    pub page: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// `document` under `--json`, else `lines`.
    pub fn show(self, document: &impl Serialize, lines: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
        let text = match self.json {
            true => serde_json::to_string(document)? + "\n",
            false => lines.into_iter().map(|line| printable(&line) + "\n").collect(),
        };
        match io::stdout().write_all(text.as_bytes()) {
            // A reader that has seen enough, such as `head`, must not change the exit status.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// A line for each item, or `none`.
    pub fn list<T: Serialize>(self, page: &Page<T>, none: &str, line: impl Fn(&T) -> String) -> anyhow::Result<()> {
        self.show(page, page.items.iter().map(line).chain(page.items.is_empty().then(|| none.to_owned())))
    }

    pub fn fail(self, error: &anyhow::Error) -> Exit {
        if let Some(waiting) = error.downcast_ref::<Waiting>() {
            return self.show(&waiting.answer, [waiting.to_string()]).map_or(Exit::Error, |()| Exit::AwaitsReview);
        }
        let mut message = String::new();
        for cause in error.chain().map(|cause| cause.to_string()) {
            // Some errors already spell out their cause.
            if !message.contains(&cause) {
                message += &if message.is_empty() { cause } else { format!(": {cause}") };
            }
        }
        tell(&format!("error: {message}"));
        let _ = self.show(&serde_json::json!({"error": message}), []);
        Exit::Error
    }
}

/// Under another name until it is whole and persisted, and as open to others as any new file.
pub fn unfinished_file(path: &Path) -> anyhow::Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    file.with_context(|| format!("could not write {}", path.display()))
}

pub fn tell(message: &str) {
    eprintln!("{}", printable(message));
}

/// A vendor's text must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
