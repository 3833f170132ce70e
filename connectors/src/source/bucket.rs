//! A prefix in S3.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use futures_util::StreamExt;
use object_store::aws::AmazonS3;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService, ReqwestConnector,
};
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, GetOptions, ObjectStore};

use super::listing::{Entry, Listing};
use super::versions;
use crate::settings::s3_builder;
use crate::upload::Upload;

pub struct Bucket {
    store: PrefixStore<AmazonS3>,
    whole: AmazonS3,
    prefix: Path,
    odd_keys: OddKeys,
}

impl Bucket {
    pub fn open(address: &str, settings: &BTreeMap<String, String>) -> Result<Self> {
        let (builder, prefix) = s3_builder(address, settings)?;
        let odd_keys = OddKeys::default();
        let whole = builder.with_http_connector(odd_keys.clone()).build()?;
        Ok(Self { store: PrefixStore::new(whole.clone(), prefix.clone()), whole, prefix, odd_keys })
    }

    pub async fn list(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut objects = self.store.list(None);
        while let Some(object) = objects.next().await {
            let object = object.context("could not list it")?;
            listing.entries.push(Entry {
                name: object.location.to_string(),
                size: object.size,
                modified: object.last_modified,
                tag: object.e_tag,
                ..Entry::default()
            });
        }
        for key in self.odd_keys.0.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            listing.leave(&key, "Its key has `//`, `..` or a control character, and cannot be fetched. Rename it.");
        }
        let http = self.odd_keys.1.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match http.as_ref().filter(|_| !listing.entries.is_empty()) {
            Some(http) => {
                let replaced = versions::replaced(&self.whole, http, &self.prefix, &listing.entries).await?;
                listing.entries.splice(..0, replaced);
            }
            None => self.check_prefix().await?,
        }
        Ok(listing)
    }

    /// For a prefix under which nothing is listed.
    async fn check_prefix(&self) -> Result<()> {
        let Some(parent) = self.prefix.parent() else { return Ok(()) };
        // Some policies allow listing only the prefix itself.
        let beside = self.whole.list_with_delimiter(Some(&parent)).await.map(|found| found.objects).unwrap_or_default();
        match beside.iter().find(|object| object.location.as_ref().starts_with(self.prefix.as_ref())) {
            None => Ok(()),
            Some(object) => bail!(
                "{} is no folder, but the beginning of names such as {}. End `source` with their folder, and choose \
                 names with `pattern`",
                self.prefix,
                object.location
            ),
        }
    }

    /// `None` if it has changed since the listing.
    pub async fn fetch(&self, listed: &Entry) -> Result<Option<Upload>> {
        let options = GetOptions { version: listed.old_version.clone(), ..GetOptions::default() };
        let object = self.store.get_opts(&Path::parse(&listed.name)?, options).await?;
        // Some stores quote it in only one of the two answers.
        let bare =
            |tag: &Option<String>| tag.as_deref().map(|tag| tag.trim_start_matches("W/").trim_matches('"').to_owned());
        if object.meta.size != listed.size
            || bare(&object.meta.e_tag).zip(bare(&listed.tag)).is_some_and(|(now, then)| now != then)
        {
            return Ok(None);
        }
        Ok(Some(Upload::receive(object.into_stream()).await?))
    }
}

/// The library ends a listing at the first key that it cannot name, and takes a folder's marker for a file. So both
/// are taken out of the answer before it sees them. It also keeps the client, for a request that the library lacks.
#[derive(Clone, Debug, Default)]
struct OddKeys(Arc<Mutex<Vec<String>>>, Arc<Mutex<Option<HttpClient>>>);

#[derive(Debug)]
struct Sifting(HttpClient, OddKeys);

impl HttpConnector for OddKeys {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let client = ReqwestConnector::default().connect(options)?;
        // The bucket's own is made last, after any that fetches credentials.
        *self.1.lock().unwrap_or_else(PoisonError::into_inner) = Some(client.clone());
        Ok(HttpClient::new(Sifting(client, self.clone())))
    }
}

#[async_trait::async_trait]
impl HttpService for Sifting {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let is_listing = request.uri().query().is_some_and(|query| query.contains("list-type=2"));
        let response = self.0.execute(request).await?;
        if !is_listing {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let sifted = self.1.sift(&String::from_utf8_lossy(&body.bytes().await?));
        Ok(HttpResponse::from_parts(head, sifted.into()))
    }
}

impl OddKeys {
    fn sift(&self, answer: &str) -> String {
        let mut pieces = answer.split("<Contents>");
        let mut sifted = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let written =
                piece.split_once("<Key>").and_then(|(_, rest)| rest.split_once("</Key>")).map_or("", |(key, _)| key);
            if versions::text(piece, "Key").is_some_and(|key| Path::parse(&key).is_ok_and(|path| path.as_ref() == key))
            {
                sifted.extend(["<Contents>", piece]);
                continue;
            }
            sifted += piece.split_once("</Contents>").map_or("", |(_, rest)| rest);
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .extend((!written.ends_with('/')).then(|| written.to_owned()));
        }
        sifted
    }
}
