//! The kinds of source, behind one enum.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::bucket::Bucket;
use super::listing::{Entry, Listing};
use super::settings::InboxSettings;
use super::{folder, sftp};
use crate::service::intake::Upload;

pub(super) enum Source {
    Folder(PathBuf),
    Bucket(Bucket),
    Sftp(sftp::Server),
}

/// For one poll.
pub(super) enum Connection<'a> {
    Folder(&'a Path),
    Bucket(&'a Bucket),
    Sftp(Box<sftp::Session<'a>>),
}

impl Source {
    pub fn open(settings: &InboxSettings, base: &Path) -> Result<Self> {
        Ok(match settings.source.split_once("://") {
            Some(("s3", address)) => Self::Bucket(Bucket::open(address, &settings.s3)?),
            Some(("sftp", _)) => Self::Sftp(sftp::Server::open(&settings.source, settings.sftp.clone(), base)?),
            _ => {
                let folder = base.join(&settings.source);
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

    /// `None` if it has changed since the listing.
    pub async fn fetch(&self, entry: &Entry) -> Result<Option<Upload>> {
        match self {
            Self::Folder(folder) => folder::fetch(folder, entry).await,
            Self::Bucket(bucket) => bucket.fetch(entry).await,
            Self::Sftp(session) => session.fetch(entry).await,
        }
    }
}
