//! Where an inbox finds its files: a folder, a bucket or an SFTP server.

mod bucket;
mod folder;
pub mod listing;
pub mod sftp;
mod versions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bucket::Bucket;
use listing::{Entry, Listing};
use sftp::SftpSettings;

use crate::upload::Upload;

pub enum Source {
    Folder(PathBuf),
    Bucket(Bucket),
    Sftp(sftp::Server),
}

/// For one poll.
pub enum Connection<'a> {
    Folder(&'a Path),
    Bucket(&'a Bucket),
    Sftp(Box<sftp::Session<'a>>),
}

/// Stores a download where no crash can lose it.
pub trait Keeper: Sync {
    fn keep(&self, entry: &Entry, download: &Upload) -> impl Future<Output = Result<()>> + Send;
}

impl Source {
    /// `source` is a folder, `s3://bucket/prefix` or `sftp://user@host/folder`.
    pub fn open(source: &str, s3: &BTreeMap<String, String>, sftp: &SftpSettings, base: &Path) -> Result<Self> {
        Ok(match source.split_once("://") {
            Some(("s3", address)) => Self::Bucket(Bucket::open(address, s3)?),
            Some(("sftp", _)) => Self::Sftp(sftp::Server::open(source, sftp.clone(), base)?),
            _ => {
                let folder = base.join(source);
                ensure!(
                    folder.is_dir(),
                    "{} is neither a folder nor an address like s3://bucket/prefix or sftp://user@host/folder",
                    folder.display()
                );
                Self::Folder(folder)
            }
        })
    }

    pub async fn connect(&self) -> Result<Connection<'_>> {
        Ok(match self {
            Self::Folder(folder) => Connection::Folder(folder),
            Self::Bucket(bucket) => Connection::Bucket(bucket),
            Self::Sftp(server) => Connection::Sftp(Box::new(server.connect().await?)),
        })
    }
}

impl Connection<'_> {
    pub async fn list(&self) -> Result<Listing> {
        match self {
            Self::Folder(folder) => folder::list(folder.to_path_buf()).await,
            Self::Bucket(bucket) => bucket.list().await,
            Self::Sftp(session) => session.list().await,
        }
    }

    /// `None` if it has changed since the listing. What an SFTP server hands out may not be had again, so it is first
    /// given to the keeper.
    pub async fn fetch(&self, entry: &Entry, keeper: &impl Keeper) -> Result<Option<Upload>> {
        match self {
            Self::Folder(folder) => folder::fetch(folder, entry).await,
            Self::Bucket(bucket) => bucket.fetch(entry).await,
            Self::Sftp(session) => session.fetch(entry, keeper).await,
        }
    }
}
