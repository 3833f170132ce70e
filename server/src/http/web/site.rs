//! How browsers reach this server: at which address, through which proxies, and with which identity provider.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::{Extension, RequestPartsExt};
use ipnet::IpNet;
use loadgate_connectors::openid::{Provider, ProviderSettings};
use reqwest::Url;

pub struct Site {
    /// Scheme, host and port, as a browser writes them.
    pub origin: String,
    trusted_proxies: Vec<IpNet>,
    pub(crate) provider: Option<Provider>,
}

impl Site {
    pub fn new(public_url: &str, trusted_proxies: &[String], provider: Option<ProviderSettings>) -> Result<Self> {
        let url = Url::parse(public_url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.context("`public_url` is an address like https://loadgate.example.com")?;
        ensure!(url.path() == "/", "`public_url` has a path, but Loadgate needs a host name or a port of its own");
        let origin = url.origin().ascii_serialization();
        let network = |text: &String| {
            let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            network
                .ok()
                .with_context(|| format!("the trusted proxy {text:?} is not an address like 10.0.0.7 or 10.0.0.0/8"))
        };
        Ok(Self {
            trusted_proxies: trusted_proxies.iter().map(network).collect::<Result<_>>()?,
            provider: provider
                .map(|settings| {
                    Provider::new(settings, format!("{origin}{}", loadgate_app::paths::SINGLE_SIGN_ON_RETURN))
                })
                .transpose()
                .context("[single_sign_on]")?,
            origin,
        })
    }

    pub(super) fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// Each proxy appends whom it heard from. What stands before the last trusted one's word is the client's own claim.
    fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter();
        let mut hops = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b',')).map(|hop| {
            let hop = str::from_utf8(hop).ok()?.trim();
            hop.parse::<IpAddr>().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
        });
        let mut client = peer.to_canonical();
        while self.trusted_proxies.iter().any(|proxies| proxies.contains(&client))
            && let Some(Some(earlier)) = hops.next_back()
        {
            client = earlier.to_canonical();
        }
        client
    }
}

pub(super) struct ClientAddress(pub IpAddr);

impl<S: Sync> FromRequestParts<S> for ClientAddress {
    type Rejection = axum::extract::rejection::ExtensionRejection;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        let ConnectInfo(peer) = parts.extract::<ConnectInfo<SocketAddr>>().await?;
        let Extension(site) = parts.extract::<Extension<Arc<Site>>>().await?;
        Ok(Self(site.client(peer.ip(), &parts.headers)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_can_name_the_client() {
        let site = Site::new("https://a.example", &["127.0.0.1".into(), "10.0.0.0/8".into()], None).unwrap();
        let cases: [(&str, &[&str], &str); 7] = [
            ("192.0.2.1", &["198.51.100.9"], "192.0.2.1"),
            ("127.0.0.1", &[], "127.0.0.1"),
            ("::ffff:127.0.0.1", &["192.0.2.1:5000"], "192.0.2.1"),
            ("127.0.0.1", &["198.51.100.9, 192.0.2.1"], "192.0.2.1"),
            ("127.0.0.1", &["é, 192.0.2.1"], "192.0.2.1"),
            ("127.0.0.1", &["198.51.100.9", "2001:db8::1, 10.1.2.3"], "2001:db8::1"),
            ("127.0.0.1", &["198.51.100.9, unknown"], "127.0.0.1"),
        ];
        for (peer, lines, client) in cases {
            let headers = lines
                .iter()
                .map(|line| ("x-forwarded-for".parse().unwrap(), line.as_bytes().try_into().unwrap()))
                .collect();
            assert_eq!(site.client(peer.parse().unwrap(), &headers).to_string(), client, "{lines:?}");
        }
    }
}
