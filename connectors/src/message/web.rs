//! Standard Webhooks, and Slack's incoming webhooks.

use anyhow::{Context, Result, ensure};
use loadgate_core::limits::WEBHOOK_SECRET_MIN_CHARS;
use reqwest::{RequestBuilder, Url, header};
use serde_json::json;
pub use standardwebhooks::Webhook as Signer;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};

use super::letter::Letter;

pub fn signer(secret: &str) -> Result<Signer> {
    let signer =
        Signer::new(secret).ok().filter(|_| secret.trim_start_matches("whsec_").len() >= WEBHOOK_SECRET_MIN_CHARS);
    signer.context(
        "`secret` is whsec_ and at least 24 bytes in base64. Make one with: echo whsec_$(openssl rand -base64 32)",
    )
}

pub struct Endpoint {
    client: reqwest::Client,
    url: Url,
}

impl Endpoint {
    pub fn new(url: &str) -> Result<Self> {
        let url = url.parse().ok().filter(|url: &Url| ["http", "https"].contains(&url.scheme()));
        // A redirect would turn the POST into a GET, and a message would seem sent.
        let client =
            reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).user_agent("Loadgate").build()?;
        Ok(Self { client, url: url.context("`url` is not an address like https://example.com/hook")? })
    }

    pub async fn post_signed(&self, signer: &Signer, message_id: &str, body: String) -> Result<()> {
        let id = format!("msg_{message_id}");
        let now = chrono::Utc::now().timestamp();
        let signature = signer.sign(&id, now, body.as_bytes())?;
        let request = self.client.post(self.url.clone()).header(header::CONTENT_TYPE, "application/json");
        deliver(
            request
                .header(HEADER_WEBHOOK_ID, id)
                .header(HEADER_WEBHOOK_TIMESTAMP, now)
                .header(HEADER_WEBHOOK_SIGNATURE, signature)
                .body(body),
        )
        .await
    }

    pub async fn post_to_slack(&self, letter: &Letter<'_>) -> Result<()> {
        let text = [letter.title, letter.text, letter.link.as_deref().unwrap_or_default()].join("\n");
        // Unescaped, a file named `<!channel>` would call everyone.
        let text = text.trim_end().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        deliver(self.client.post(self.url.clone()).json(&json!({"text": text, "mrkdwn": false, "unfurl_links": false})))
            .await
    }
}

async fn deliver(request: RequestBuilder) -> Result<()> {
    // Slack's address is its secret.
    let status = request.send().await.map_err(reqwest::Error::without_url)?.status();
    ensure!(status.is_success(), "the endpoint answered {status}");
    Ok(())
}
