//! The API, as the command line calls it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use loadgate_core::assure::answer::Answer;
use loadgate_gate::paging::Page;
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::Waiting;
use super::progress::Progress;
use crate::http::{API_ROOT, ProblemDocument, review_path};

pub const DEFAULT_URL: &str = "http://127.0.0.1:3000";

pub struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl Client {
    pub fn from_environment() -> Result<Self> {
        let variable = |name: &str| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let url = variable("LOADGATE_URL").unwrap_or_else(|| DEFAULT_URL.to_owned()).trim_end_matches('/').to_owned();
        let token = variable("LOADGATE_TOKEN")
            .context("LOADGATE_TOKEN is not set. `loadgate token create USER` makes a token")?;
        // A redirect would turn a POST into a GET, and a file would seem sent.
        let http = reqwest::Client::builder()
            .user_agent(concat!("loadgate/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(10))
            .tcp_keepalive(Duration::from_secs(15))
            .redirect(reqwest::redirect::Policy::none());
        Ok(Self { http: http.build()?, url, token })
    }

    pub fn request(&self, method: Method, segments: &[&str]) -> Result<RequestBuilder> {
        let invalid = || anyhow!("LOADGATE_URL is not an address like {DEFAULT_URL}");
        let mut url: Url = format!("{}{API_ROOT}", self.url).parse().map_err(|_| invalid())?;
        url.path_segments_mut().map_err(|()| invalid())?.extend(segments);
        Ok(self.http.request(method, url).bearer_auth(&self.token))
    }

    /// The address of a page, for people to open.
    pub fn page(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub async fn answer(&self, request: RequestBuilder) -> Result<Result<Response, ProblemDocument>> {
        let unreachable = || format!("no answer from {} (is the server running, and LOADGATE_URL right?)", self.url);
        let response = request.send().await.map_err(reqwest::Error::without_url).with_context(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(Ok(response));
        }
        response
            .json()
            .await
            .map(Err)
            .map_err(|_| anyhow!("{} answered {status}, and not as Loadgate does. Check LOADGATE_URL", self.url))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let _progress = Progress::saying("The server is working on it");
        match self.answer(request).await? {
            Ok(response) => Ok(response),
            Err(problem) => bail!("{}", problem.detail),
        }
    }

    /// Every page of a list.
    pub async fn all<T: DeserializeOwned>(&self, path: &str, filter: &impl Serialize) -> Result<Page<T>> {
        let mut all = Page { items: Vec::new(), next: None };
        loop {
            let page: Page<T> =
                self.json(self.request(Method::GET, &[path])?.query(filter).query(&[("after", all.next)])).await?;
            all.items.extend(page.items);
            all.next = page.next;
            if all.next.is_none() {
                return Ok(all);
            }
        }
    }

    /// Posts `{"comment"}` to `collection/id/action`.
    pub async fn comment<T: DeserializeOwned>(
        &self,
        collection: &str,
        id: i64,
        action: &str,
        comment: &str,
    ) -> Result<T> {
        self.json(self.commenting(collection, id, action, comment)?).await
    }

    /// The request that `comment` sends.
    pub fn commenting(&self, collection: &str, id: i64, action: &str, comment: &str) -> Result<RequestBuilder> {
        let request = self.request(Method::POST, &[collection, &id.to_string(), action])?;
        Ok(request.json(&serde_json::json!({"comment": comment})))
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.send(request).await?.json().await.context("the server's answer could not be read")
    }

    /// For a request that gives an answer to open items. If that waits for a second person, it ends in `Waiting`.
    pub async fn given<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let response = self.send(request).await?;
        if response.status() == StatusCode::ACCEPTED {
            let answer: Answer = response.json().await?;
            let page = self.page(&review_path(answer.review_id.map_or(0, i64::from)));
            return Err(Waiting { answer, page }.into());
        }
        response.json().await.context("the server's answer could not be read")
    }
}

/// Parses one of the fixed words in either case, and lists them all if it is none.
pub fn one_of<T: strum::VariantArray + std::fmt::Display + Copy>(text: &str) -> Result<T, String> {
    let found = T::VARIANTS.iter().find(|word| word.to_string().eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| format!("choose from {}", loadgate_core::wording::listed(T::VARIANTS)))
}
