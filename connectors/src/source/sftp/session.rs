//! Listing and downloading. One file is open at a time.

use std::mem::ManuallyDrop;

use anyhow::{Context, Result};
use chrono::DateTime;
use itertools::Itertools;
use loadgate_core::limits;
use russh_sftp::protocol::FileAttributes;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use super::{Server, Session};
use crate::source::Keeper;
use crate::source::listing::{Entry, Listing, NOT_A_FILE, NOT_UTF8, TOO_DEEP, is_hidden};
use crate::upload::Upload;

impl Session<'_> {
    pub async fn list(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut folders = vec![String::new()];
        while let Some(prefix) = folders.pop() {
            let path = format!("{}{prefix}", self.server.folder);
            let found = match self.sftp.read_dir(if path.is_empty() { "." } else { &path }).await {
                Ok(found) => found,
                Err(error) if prefix.is_empty() => return Err(error).with_context(|| format!("could not list {path}")),
                Err(error) => {
                    listing.leave(&prefix, &format!("It cannot be listed: {error}."));
                    listing.fault.get_or_insert(anyhow::Error::from(error).context(format!("could not list {prefix}")));
                    continue;
                }
            };
            for found in found {
                let name = format!("{prefix}{}", found.file_name());
                let kind = found.file_type();
                match () {
                    () if name.contains(['\u{fffd}', '\0']) => listing.leave(&name, NOT_UTF8),
                    () if kind.is_symlink() => listing.leave(&name, "It is a link, which is not followed."),
                    () if kind.is_dir() && is_hidden(&name) => {
                        listing.leave(&format!("{name}/"), "It is a hidden folder.")
                    }
                    () if kind.is_dir() && name.matches('/').count() >= limits::INBOX_DEPTH => {
                        listing.leave(&name, TOO_DEEP)
                    }
                    () if kind.is_dir() => folders.push(name + "/"),
                    // Some servers do not say what kind an entry is.
                    () if found.metadata().permissions.is_some_and(|mode| mode >> 12 != 0) && !kind.is_file() => {
                        listing.leave(&name, NOT_A_FILE)
                    }
                    () => listing.entries.push(self.entry(name, &found.metadata())),
                }
            }
        }
        // A mailbox may hold several files of one name, and hands them out in its own order.
        let repeated = listing.entries.iter().map(|entry| entry.name.clone()).duplicates().collect_vec();
        listing.entries.iter_mut().for_each(|entry| entry.is_vague |= repeated.contains(&entry.name));
        Ok(listing)
    }

    fn entry(&self, name: String, file: &FileAttributes) -> Entry {
        let Server { address: (host, port), user, folder, .. } = self.server;
        let modified = DateTime::from_timestamp(file.mtime.unwrap_or_default().into(), 0).unwrap_or_default();
        Entry {
            name,
            size: file.size.unwrap_or_default(),
            modified,
            tag: Some(format!("{user}@{host}:{port} {folder}")),
            is_size_unknown: file.size.is_none(),
            is_vague: file.mtime.unwrap_or_default() == 0,
            ..Entry::default()
        }
    }

    /// `None` if it may be a part of a file that is still being written. It has been kept all the same.
    pub async fn fetch(&self, listed: &Entry, keeper: &impl Keeper) -> Result<Option<Upload>> {
        let path = format!("{}{}", self.server.folder, listed.name);
        // Closing it tells a mailbox to let go of it, and dropping it would close it.
        let mut file = ManuallyDrop::new(self.sftp.open(&path).await?);
        let upload = Upload::receive(ReaderStream::with_capacity(&mut *file, 256 * 1024)).await?;
        keeper.keep(listed, &upload).await?;
        drop(ManuallyDrop::into_inner(file).shutdown().await);
        if !listed.is_size_unknown && upload.byte_count == listed.size {
            return Ok(Some(upload));
        }
        // Listed sizes can be off, and a file that has been read can be gone.
        let now = self.sftp.metadata(&path).await.map(|now| self.entry(String::new(), &now));
        Ok(now.map_or(true, |now| (now.size, now.modified) == (listed.size, listed.modified)).then_some(upload))
    }
}
