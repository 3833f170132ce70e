//! Saves what the server streams.

use std::io::{IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use loadgate_core::ExportFormat;
use reqwest::RequestBuilder;
use serde_json::json;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output, unfinished_file};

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

async fn copy(client: &Client, request: RequestBuilder, out: &mut impl Write) -> Result<usize> {
    let mut response = client.send(request).await?;
    let mut byte_count = 0;
    while let Some(chunk) = response.chunk().await.context("the export broke off, and is not whole")? {
        out.write_all(&chunk)?;
        byte_count += chunk.len();
    }
    Ok(out.flush().map(|()| byte_count)?)
}
