//! `loadgate attach`, and the `--attach` of other commands.

use std::path::PathBuf;

use anyhow::{Context, Result};
use loadgate_core::on_one_line;
use loadgate_gate::audit::attachments::{Attachment, Holder};
use loadgate_gate::paging::Page;
use reqwest::{Method, RequestBuilder};

use super::client::Client;
use super::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Attach {
    /// What they are attached to
    #[arg(value_parser = ["review", "answer", "close"])]
    to: String,
    id: i64,
    /// Without any, it lists those that are attached
    #[arg(value_name = "FILE", value_parser = read)]
    files: Vec<Chosen>,
}

#[derive(Default, clap::Args)]
pub struct Evidence {
    /// A file to keep with it, such as the vendor's email; it may repeat
    #[arg(long, value_name = "FILE", value_parser = read)]
    attach: Vec<Chosen>,
}

/// Read before anything is done, so that no act goes without the file that it was meant to have.
#[derive(Clone)]
struct Chosen {
    name: String,
    bytes: Vec<u8>,
}

fn read(path: &str) -> Result<Chosen> {
    let path = PathBuf::from(path);
    Attachment::check_size(path.metadata()?.len())?;
    Ok(Chosen { name: path.file_name().unwrap_or_default().to_string_lossy().into(), bytes: std::fs::read(&path)? })
}

impl Evidence {
    pub async fn add_to(&self, client: &Client, holder: Holder) -> Result<()> {
        for Chosen { name, bytes } in &self.attach {
            let request = request(client, Method::POST, holder)?.query(&[("filename", name)]).body(bytes.clone());
            let advice = || format!("{name} was not attached. Add it with `loadgate attach {holder} FILE`");
            client.send(request).await.with_context(advice)?;
        }
        Ok(())
    }
}

impl Attach {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let holder = match self.to.as_str() {
            "review" => Holder::Review(self.id),
            "answer" => Holder::Answer(self.id),
            _ => Holder::Close(self.id),
        };
        Evidence { attach: self.files }.add_to(&client, holder).await?;
        let all: Page<Attachment> = client.json(request(&client, Method::GET, holder)?).await?;
        let line = |Attachment { id, filename, added_by, sha256, .. }: &Attachment| {
            on_one_line(&format!("Attachment {id}: {filename}, from {added_by}, with the SHA-256 {sha256}."))
        };
        output.list(&all, "Nothing is attached.", line).map(|()| Exit::Well)
    }
}

fn request(client: &Client, method: Method, holder: Holder) -> Result<RequestBuilder> {
    client.request(method, &holder.path().split('/').chain(["attachments"]).collect::<Vec<_>>())
}
