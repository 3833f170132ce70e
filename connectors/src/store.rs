//! A folder or a bucket, in which a file appears whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, Utc};
use futures_util::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::prefix::PrefixStore;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, RetryConfig, UpdateVersion};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use crate::settings::s3_builder;

/// A draft that is older than this was left by a server that died.
const ABANDONED: Duration = Duration::from_secs(3_600);

const DRAFTS: &str = ".drafts";

#[derive(Clone)]
pub enum Store {
    Folder(PathBuf),
    Bucket(Arc<dyn ObjectStore>),
}

/// A file as it was read, so that it is replaced only if it is still that one.
pub struct Held {
    pub file: File,
    version: Option<UpdateVersion>,
}

/// By name.
pub type Listing = BTreeMap<String, Listed>;

pub struct Listed {
    pub size: i64,
    pub modified: DateTime<Utc>,
}

impl Store {
    pub fn open(to: &str, s3: &BTreeMap<String, String>, base: &Path) -> Result<Self> {
        match to.split_once("://") {
            Some(("s3", address)) => {
                let (builder, prefix) = s3_builder(address, s3)?;
                // A pass that fails is soon made again, and says why meanwhile.
                let retry =
                    RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(20), ..RetryConfig::default() };
                Ok(Self::Bucket(Arc::new(PrefixStore::new(builder.with_retry(retry).build()?, prefix))))
            }
            Some(_) => bail!("{to} is neither a folder nor an address like s3://bucket/prefix"),
            None => Ok(Self::Folder(std::path::absolute(base.join(to))?)),
        }
    }

    /// Makes a feed's `folders`, and removes abandoned drafts.
    pub async fn prepare(&self, feed: &str, folders: &[&str]) -> Result<()> {
        let Self::Folder(root) = self else { return Ok(()) };
        folders.iter().chain([&DRAFTS]).try_for_each(|folder| fs::create_dir_all(root.join(feed).join(folder)))?;
        for (name, draft) in self.list(&format!("{feed}/{DRAFTS}")).await? {
            if draft.modified < Utc::now() - ABANDONED {
                self.remove(&format!("{feed}/{DRAFTS}/{name}")).await?;
            }
        }
        Ok(())
    }

    pub async fn list(&self, folder: &str) -> Result<Listing> {
        match self {
            Self::Folder(root) => {
                let folder = root.join(folder);
                Ok(tokio::task::spawn_blocking(move || list_folder(&folder)).await??)
            }
            Self::Bucket(bucket) => {
                let entry = |object: ObjectMeta| {
                    let listed = Listed { size: object.size as i64, modified: object.last_modified };
                    (object.location.filename().unwrap_or_default().to_owned(), listed)
                };
                Ok(bucket.list(Some(&folder.into())).map_ok(entry).try_collect().await?)
            }
        }
    }

    /// Where no reader looks, and from where it can be renamed.
    pub fn draft(&self, feed: &str) -> io::Result<NamedTempFile> {
        match self {
            Self::Folder(root) => tempfile::Builder::new()
                .permissions(fs::Permissions::from_mode(0o666))
                .tempfile_in(root.join(feed).join(DRAFTS)),
            Self::Bucket(_) => NamedTempFile::new(),
        }
    }

    pub async fn get(&self, path: &str) -> Result<Option<Held>> {
        match self {
            Self::Folder(root) => {
                Ok(unless_gone(File::open(root.join(path)))?.map(|file| Held { file, version: None }))
            }
            Self::Bucket(bucket) => {
                let object = match bucket.get(&path.into()).await {
                    Err(object_store::Error::NotFound { .. }) => return Ok(None),
                    object => object?,
                };
                let version =
                    Some(UpdateVersion { e_tag: object.meta.e_tag.clone(), version: object.meta.version.clone() });
                let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
                let mut chunks = object.into_stream();
                while let Some(chunk) = chunks.try_next().await? {
                    file.write_all(&chunk).await?;
                }
                file.flush().await?;
                let mut file = file.into_std().await;
                file.rewind()?;
                Ok(Some(Held { file, version }))
            }
        }
    }

    /// It need not be there.
    pub async fn remove(&self, path: &str) -> Result<()> {
        match self {
            Self::Folder(root) => Ok(unless_gone(fs::remove_file(root.join(path))).map(drop)?),
            Self::Bucket(bucket) => match bucket.delete(&path.into()).await {
                Err(object_store::Error::NotFound { .. }) => Ok(()),
                other => Ok(other?),
            },
        }
    }

    /// A reader gets the old file or the new one, whole.
    pub async fn put(&self, path: String, draft: NamedTempFile) -> Result<()> {
        match self {
            Self::Folder(root) => {
                let path = root.join(path);
                tokio::task::spawn_blocking(move || draft.as_file().sync_all().and_then(|()| Ok(draft.persist(path)?)))
                    .await??;
            }
            Self::Bucket(bucket) => {
                let mut upload = BufWriter::new(bucket.clone(), path.into()).with_max_concurrency(2);
                tokio::io::copy(&mut tokio::fs::File::open(&draft).await?, &mut upload).await?;
                upload.shutdown().await?;
            }
        }
        Ok(())
    }

    /// Fails if there is such a file already.
    pub async fn put_new(&self, path: String, draft: NamedTempFile) -> Result<()> {
        let failed = format!("could not add {path}");
        match self {
            Self::Folder(root) => {
                let path = root.join(path);
                let add = move || {
                    draft.as_file().sync_all()?;
                    draft.persist_noclobber(&path)?;
                    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
                };
                tokio::task::spawn_blocking(add).await?.context(failed)
            }
            Self::Bucket(bucket) => {
                let bytes = tokio::fs::read(&draft).await?;
                bucket.put_opts(&path.into(), bytes.into(), PutMode::Create.into()).await.map(drop).context(failed)
            }
        }
    }

    /// Fails if anyone has replaced the manifest since it was `seen`.
    pub async fn put_manifest(&self, feed: &str, draft: NamedTempFile, seen: Option<Held>) -> Result<()> {
        match self {
            Self::Folder(root) => {
                let folder = root.join(feed);
                tokio::task::spawn_blocking(move || replace_in_folder(&folder, draft, seen)).await?
            }
            Self::Bucket(bucket) => {
                let mode = seen.and_then(|seen| seen.version).map_or(PutMode::Create, PutMode::Update);
                bucket
                    .put_opts(
                        &format!("{feed}/manifest.parquet").into(),
                        tokio::fs::read(&draft).await?.into(),
                        mode.into(),
                    )
                    .await?;
                Ok(())
            }
        }
    }
}

fn replace_in_folder(folder: &Path, draft: NamedTempFile, seen: Option<Held>) -> Result<()> {
    // The parts' names reach the disk before a manifest that names them.
    File::open(folder.join("rows"))?.sync_all()?;
    draft.as_file().sync_all()?;
    let lock = File::create(folder.join(".lock"))?;
    let path = folder.join("manifest.parquet");
    lock.lock()?;
    let seen = seen.as_ref().map(|seen| seen.file.metadata()).transpose()?;
    ensure!(
        path.metadata().ok().map(|now| now.ino()) == seen.map(|seen| seen.ino()),
        "someone else has just replaced the manifest"
    );
    draft.persist(path)?;
    Ok(File::open(folder)?.sync_all()?)
}

fn unless_gone<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn list_folder(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in unless_gone(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        if let Some(file) = unless_gone(entry.metadata())? {
            let listed = Listed { size: file.len() as i64, modified: file.modified()?.into() };
            listing.insert(entry.file_name().to_string_lossy().into(), listed);
        }
    }
    Ok(listing)
}
