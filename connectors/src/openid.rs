//! An OpenID Connect provider, by the authorization code flow with PKCE.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use loadgate_core::Role;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm,
    CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::settings::{Secret, is_this_machine};

const PATIENCE: Duration = Duration::from_secs(15);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type OpenIdToken = IdToken<OtherClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

/// The `[single_sign_on]` of the server's configuration.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderSettings {
    issuer: String,
    client_id: String,
    client_secret: Secret,
    /// By group or, for a provider that tells of none, by email address.
    roles: BTreeMap<String, Role>,
    groups_claim: Option<String>,
    scopes: Option<Vec<String>>,
    #[serde(default)]
    trust_unverified_email: bool,
}

pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: ClientSecret,
    way_back: RedirectUrl,
    roles: BTreeMap<String, Role>,
    groups_claim: String,
    scopes: Vec<String>,
    trust_unverified_email: bool,
    http: Http,
}

/// What ties the provider's answer to the browser that asked.
#[derive(Serialize, Deserialize)]
pub struct Challenge {
    pub state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    all: Map<String, Json>,
}

impl AdditionalClaims for OtherClaims {}

impl Provider {
    /// The provider sends browsers to `way_back`.
    pub fn new(settings: ProviderSettings, way_back: String) -> Result<Self> {
        let issuer =
            IssuerUrl::new(settings.issuer).context("`issuer` is an address like https://login.example.com")?;
        let is_local = issuer.url().host_str().is_some_and(is_this_machine);
        ensure!(
            issuer.url().scheme() == "https" || is_local,
            "`issuer` must start with https://, unless it is on this machine"
        );
        ensure!(!settings.roles.is_empty(), "`roles` names no group, so nobody could sign in");
        ensure!(
            settings.roles.values().all(|role| !role.is_a_programs()),
            "a pipeline is no person, nor is a deployer: take it out of `roles`"
        );
        let http = reqwest::Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none());
        Ok(Self {
            issuer,
            client_id: ClientId::new(settings.client_id),
            client_secret: ClientSecret::new(settings.client_secret.reveal()?),
            way_back: RedirectUrl::new(way_back)?,
            roles: settings.roles,
            groups_claim: settings.groups_claim.unwrap_or_else(|| "groups".to_owned()),
            scopes: settings.scopes.unwrap_or_else(|| vec!["email".to_owned(), "profile".to_owned()]),
            trust_unverified_email: settings.trust_unverified_email,
            http: Http(http.build()?),
        })
    }

    /// Asked each time, so that new keys are known at once and a provider that is down stops no server.
    async fn client(&self) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await?;
        let client =
            CoreClient::from_provider_metadata(metadata, self.client_id.clone(), Some(self.client_secret.clone()));
        Ok(client.set_redirect_uri(self.way_back.clone()))
    }

    /// Where to send the browser.
    pub async fn begin(&self) -> Result<(String, Challenge)> {
        let client = self.client().await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(self.scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url.into(), Challenge { state: state.into_secret(), nonce, verifier }))
    }

    pub async fn finish(&self, Challenge { nonce, verifier, .. }: Challenge, code: String) -> Result<Vouched> {
        let client = self.client().await?;
        let tokens = client
            .exchange_code(AuthorizationCode::new(code))?
            .set_pkce_verifier(verifier)
            .request_async(&self.http)
            .await?;
        let id_token: OpenIdToken = tokens.id_token().context("it gave no ID token")?.to_string().parse()?;
        // Some providers name their project as a second audience. The token must then have been issued to this client.
        let claims =
            id_token.into_claims(&client.id_token_verifier().set_other_audience_verifier_fn(|_| true), &nonce)?;
        let is_ours = claims.authorized_party().map_or(claims.audiences().len() == 1, |party| *party == self.client_id);
        anyhow::ensure!(is_ours, "its ID token has several audiences, and does not name this client as `azp`");
        let mut email = claims.email().map(|email| (email.to_string(), claims.email_verified()));
        let mut groups = claims.additional_claims().all.get(&self.groups_claim).cloned();

        // Some providers keep the ID token short.
        let is_email_known =
            email.as_ref().is_some_and(|(_, verified)| verified.is_some() || self.trust_unverified_email);
        if (!is_email_known || groups.is_none()) && client.user_info_url().is_some() {
            let request = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))?;
            let more: UserInfoClaims<OtherClaims, CoreGenderClaim> = request.request_async(&self.http).await?;
            email = more
                .email()
                .filter(|_| !is_email_known)
                .map(|email| (email.to_string(), more.email_verified()))
                .or(email);
            groups = groups.or(more.additional_claims().all.get(&self.groups_claim).cloned());
        }
        let groups = groups.unwrap_or_default();
        let groups = groups.as_array().map_or(std::slice::from_ref(&groups), Vec::as_slice);
        let is_theirs = |key: &str| {
            groups.iter().any(|group| group.as_str() == Some(key))
                || email.as_ref().is_some_and(|(own, _)| own.eq_ignore_ascii_case(key))
        };
        let role = self.roles.iter().filter(|(key, _)| is_theirs(key)).map(|(_, role)| *role).max();
        Ok(Vouched {
            issuer: self.issuer.to_string(),
            subject: claims.subject().to_string(),
            is_email_verified: email
                .as_ref()
                .and_then(|(_, verified)| *verified)
                .unwrap_or(self.trust_unverified_email),
            email: email.map(|(email, _)| email),
            role,
        })
    }
}

/// `openidconnect` brings only an older reqwest.
struct Http(reqwest::Client);

impl<'a> AsyncHttpClient<'a> for Http {
    type Error = reqwest::Error;
    type Future = futures_util::future::BoxFuture<'a, reqwest::Result<HttpResponse>>;

    fn call(&'a self, request: HttpRequest) -> Self::Future {
        Box::pin(async {
            let response = self.0.execute(request.try_into()?).await?;
            let mut answer = HttpResponse::default();
            (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
            *answer.body_mut() = response.bytes().await?.into();
            Ok(answer)
        })
    }
}

/// What the provider says of a person.
pub struct Vouched {
    pub issuer: String,
    pub subject: String,
    pub email: Option<String>,
    pub is_email_verified: bool,
    /// The highest that their groups give.
    pub role: Option<Role>,
}
