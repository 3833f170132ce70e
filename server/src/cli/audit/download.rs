//! Saves what the server streams.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use loadgate_core::ExportFormat;
use reqwest::RequestBuilder;
use serde_json::json;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output, unfinished_file};
use crate::cli::progress::Progress;

pub async fn to_stdout(client: &Client, request: RequestBuilder, format: ExportFormat) -> Result<Exit> {
    ensure!(
        format != ExportFormat::Xlsx || !std::io::stdout().is_terminal(),
        "a workbook is not text. Give --output FILE.xlsx"
    );
    copy(client, request, &mut std::io::stdout()).await.map(|_| Exit::Well)
}

/// The file appears whole or not at all, and never in the place of earlier evidence.
pub async fn to_file(client: &Client, request: RequestBuilder, path: &Path, output: Output) -> Result<Exit> {
    ensure!(!path.exists(), "{} exists already. Move it, or choose another --output", path.display());
    let mut file = unfinished_file(path)?;
    let byte_count = copy(client, request, &mut file).await?;
    file.persist_noclobber(path).with_context(|| format!("could not write {}", path.display()))?;
    output.show(&json!({"file": path, "byte_count": byte_count}), [format!("Wrote {}.", path.display())])?;
    Ok(Exit::Well)
}

async fn copy(client: &Client, request: RequestBuilder, out: &mut impl Write) -> Result<u64> {
    let mut response = client.send(request).await?;
    let byte_count = Arc::new(AtomicU64::new(0));
    let received = byte_count.clone();
    let _progress = Progress::of(move || format!("Received {}", HumanBytes(received.load(Relaxed))));
    while let Some(chunk) = response.chunk().await.context("the export broke off, and is not whole")? {
        out.write_all(&chunk)?;
        byte_count.fetch_add(chunk.len() as u64, Relaxed);
    }
    Ok(out.flush().map(|()| byte_count.load(Relaxed))?)
}
