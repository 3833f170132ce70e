//! A zip in a temporary file, which ends with the SHA-256 of each of its entries.

use crate::table::Table;
use std::fs::File;
use std::io::{self, Write};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use loadgate_core::{Digest, ExportFormat};
use sha2::{Digest as _, Sha256};
use tokio::task::block_in_place;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Result;

pub(super) struct Archive {
    zip: ZipWriter<File>,
    sums: String,
    /// Stands before each name that is added.
    pub folder: String,
    /// Whether a table without rows is left out.
    pub is_sparse: bool,
}

impl Archive {
    pub fn new() -> Result<Self> {
        Ok(Self {
            zip: ZipWriter::new(tempfile::tempfile()?),
            sums: String::new(),
            folder: String::new(),
            is_sparse: false,
        })
    }

    pub async fn add(&mut self, name: &str, bytes: impl Stream<Item = Result<Bytes>>) -> Result<()> {
        let options = SimpleFileOptions::default().compression_level(Some(2)).large_file(true);
        let name = format!("{}{name}", self.folder);
        self.zip.start_file(&name, options).map_err(io::Error::from)?;
        let mut bytes = std::pin::pin!(bytes);
        let mut hasher = Sha256::new();
        while let Some(chunk) = bytes.try_next().await? {
            hasher.update(&chunk);
            block_in_place(|| self.zip.write_all(&chunk))?;
        }
        self.sums += &format!("{}  {name}\n", Digest::from(hasher));
        Ok(())
    }

    pub async fn add_table(&mut self, name: &str, mut table: Table<'_>) -> Result<()> {
        let first = table.batches.try_next().await?.unwrap_or_default();
        if first.is_empty() && self.is_sparse {
            return Ok(());
        }
        let batches = futures_util::stream::iter([Ok(first)]).chain(table.batches).boxed();
        self.add(name, Table { batches, ..table }.encode(ExportFormat::Csv)).await
    }

    pub async fn add_text(&mut self, name: &str, text: String) -> Result<()> {
        self.add(name, futures_util::stream::iter([Ok(text.into())])).await
    }

    pub async fn finish(mut self) -> Result<File> {
        self.add_text("SHA256SUMS", self.sums.clone()).await?;
        Ok(self.zip.finish().map_err(io::Error::from)?)
    }
}
