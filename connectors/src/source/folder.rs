//! A folder on this machine. Nothing outside it is ever read.

use std::fs::{self, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use loadgate_core::limits;
use nix::fcntl::OFlag;
use tokio_util::io::ReaderStream;

use super::listing::{Entry, Listing, NOT_A_FILE, NOT_UTF8, TOO_DEEP, is_hidden};
use crate::upload::Upload;

pub async fn list(folder: PathBuf) -> Result<Listing> {
    tokio::task::spawn_blocking(move || {
        let root = folder.canonicalize().context("could not find the folder")?;
        let own = root.metadata()?;
        let born = own.created().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let mut listing = Listing { place: format!("{} {}", own.ino(), born.as_nanos()), ..Listing::default() };
        walk(&root, "", &mut listing).context("could not list it")?;
        Ok(listing)
    })
    .await?
}

fn walk(root: &Path, prefix: &str, listing: &mut Listing) -> io::Result<()> {
    for found in fs::read_dir(root.join(prefix))? {
        let found = found?;
        let name = format!("{prefix}{}", found.file_name().to_string_lossy());
        let is_link = found.file_type().is_ok_and(|kind| kind.is_symlink());
        let is_within = !is_link || found.path().canonicalize().is_ok_and(|target| target.starts_with(root));
        match found.path().metadata() {
            _ if found.file_name().to_str().is_none() => listing.leave(&name, NOT_UTF8),
            _ if !is_within => listing.leave(&name, "It is a link that leads nowhere, or out of the folder."),
            Ok(file) if file.is_file() => listing.entries.push(entry(name, &file)?),
            Ok(file) if !file.is_dir() => listing.leave(&name, NOT_A_FILE),
            Ok(_) if is_link => listing.leave(&name, "It is a link to a folder, which is not followed."),
            Ok(_) if is_hidden(&name) || name == "lost+found" => {
                listing.leave(&format!("{name}/"), "It is a hidden folder.")
            }
            Ok(_) if name.matches('/').count() >= limits::INBOX_DEPTH => listing.leave(&name, TOO_DEEP),
            folder => match folder.and_then(|_| walk(root, &format!("{name}/"), listing)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    listing.leave(&name, &format!("It cannot be listed: {error}."));
                    listing.fault.get_or_insert(anyhow::Error::from(error).context(format!("could not list {name}")));
                }
                _ => {}
            },
        }
    }
    Ok(())
}

/// The tag is part of a stored key, so it keeps the form that it had in 0.1.0.
fn entry(name: String, file: &Metadata) -> io::Result<Entry> {
    let micros = file.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    let tag = Some(format!("\"{:x}-{micros:x}-{:x}\"", file.ino(), file.len()));
    Ok(Entry { name, size: file.len(), modified: file.modified()?.into(), tag, ..Entry::default() })
}

/// `None` if it has changed since the listing.
pub async fn fetch(folder: &Path, listed: &Entry) -> Result<Option<Upload>> {
    // It may have been swapped since, for a pipe that would block or a link that leads out.
    let file = tokio::fs::File::options()
        .read(true)
        .custom_flags(OFlag::O_NONBLOCK.bits())
        .open(folder.join(&listed.name))
        .await?;
    let opened = tokio::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).await?;
    ensure!(
        opened.starts_with(folder.canonicalize()?) && file.metadata().await?.is_file(),
        "it is no file of this folder"
    );
    let upload = Upload::receive(ReaderStream::with_capacity(file.try_clone().await?, 512 * 1024)).await?;
    Ok((entry(String::new(), &file.metadata().await?)?.tag == listed.tag).then_some(upload))
}
