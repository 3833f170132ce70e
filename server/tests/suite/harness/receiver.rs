//! A webhook's other end, on loopback.

use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

#[derive(Clone, Default)]
pub struct Receiver {
    pub url: String,
    requests: Arc<Mutex<Vec<(HeaderMap, String)>>>,
    status: Arc<AtomicU16>,
}

impl Receiver {
    pub const SECRET: &str = "whsec_bG9hZGdhdGUgdGVzdHMgc2lnbiB3aXRoIHRoaXMga2V5";
    pub const HANG: u16 = 0;

    pub async fn answering(status: u16) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver =
            Self { url: format!("http://{}/hidden-path", listener.local_addr().unwrap()), ..Self::default() };
        receiver.answer(status);
        let own = receiver.clone();
        let take = async move |headers: HeaderMap, body: String| {
            let status = StatusCode::from_u16(own.status.load(Ordering::SeqCst));
            own.requests.lock().unwrap().push((headers, body));
            match status {
                Ok(status) => status,
                Err(_) => std::future::pending().await,
            }
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(take)).into_future());
        receiver
    }

    pub fn answer(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    pub fn webhook(&self, name: &str, topics: &str) -> String {
        format!(
            "[[channel]]\nname = '{name}'\nkind = 'webhook'\nurl = '{}'\nsecret = '{}'\ntopics = {topics}\n",
            self.url,
            Self::SECRET
        )
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests.lock().unwrap().iter().map(|(_, body)| serde_json::from_str(body).unwrap()).collect()
    }

    /// Each message's id, once the standard's library has accepted its signature.
    pub fn verified_ids(&self) -> Vec<String> {
        let verified = |(headers, body): &(HeaderMap, String)| {
            let standard = standardwebhooks::Webhook::new(Self::SECRET).unwrap();
            standard.verify(body.as_bytes(), headers).unwrap();
            standard.verify(format!("{body} ").as_bytes(), headers).unwrap_err();
            headers["webhook-id"].to_str().unwrap().to_owned()
        };
        self.requests.lock().unwrap().iter().map(verified).collect()
    }
}
