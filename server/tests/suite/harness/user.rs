//! Someone who uses the API and the command line.

use std::path::PathBuf;
use std::process::Stdio;

use loadgate_fixtures::files::FEED;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

#[derive(Clone)]
pub struct User {
    pub url: String,
    pub token: String,
    pub folder: PathBuf,
    pub http: reqwest::Client,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub text: String,
    pub json: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let status = response.status().as_u16();
        let text = response.text().await.unwrap();
        Self { status, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    pub fn arrival(&self) -> &Value {
        self.json.get("arrival").unwrap_or(&self.json)
    }

    pub fn load(&self) -> &Value {
        &self.arrival()["loads"][0]
    }

    /// The HTTP status, then each load's status and reason.
    pub fn outcome(&self) -> String {
        let loads = self.arrival()["loads"].as_array().unwrap_or_else(|| panic!("no arrival in {self:?}")).iter();
        let loads =
            loads.map(|load| format!("{}/{}", load["status"].as_str().unwrap(), load["reason"].as_str().unwrap()));
        format!("{} {}", self.status, loads.collect::<Vec<_>>().join(" "))
    }

    pub fn review_id(&self) -> i64 {
        self.arrival()["loads"].as_array().unwrap().iter().filter_map(|load| load["review_id"].as_i64()).max().unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.json["detail"].as_str().unwrap().contains(words),
            "{}: {}",
            self.status,
            self.text
        );
    }
}

#[derive(Debug)]
pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub async fn of(command: &mut tokio::process::Command, stdin: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { exit: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn assert(&self, exit: i32, words: &str) {
        assert!(self.exit == exit && (self.stdout.contains(words) || self.stderr.contains(words)), "{self:#?}");
    }
}

/// The binary, with none of this machine's settings.
pub fn loadgate(line: &str) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_loadgate"));
    command.env_clear().env("PATH", std::env::var("PATH").unwrap()).args(line.split_whitespace()).kill_on_drop(true);
    command
}

impl User {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/v1{path}", self.url)).bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn apply(&self, toml: &str) -> Answer {
        let name = toml.split('"').nth(1).unwrap();
        Answer::to(self.request(Method::PUT, &format!("/feeds/{name}")).body(toml.to_owned())).await
    }

    pub async fn send(&self, file: impl AsRef<[u8]>) -> Answer {
        self.send_with("filename=file.csv", file).await
    }

    pub async fn send_with(&self, query: &str, file: impl AsRef<[u8]>) -> Answer {
        Answer::to(self.request(Method::POST, &format!("/feeds/{FEED}/arrivals?{query}")).body(file.as_ref().to_vec()))
            .await
    }

    /// The review as it stands now: `replacement`, `addition` or `reject`.
    pub async fn decide(&self, review: i64, how: &str) -> Answer {
        let version = self.get(&format!("/reviews/{review}")).await.json["version"].clone();
        match how {
            "reject" => {
                self.post(&format!("/reviews/{review}/reject"), json!({"version": version, "comment": "no"})).await
            }
            _ => self.post(&format!("/reviews/{review}/approve"), json!({"version": version, "as": how})).await,
        }
    }

    /// At the version that it has now, with whatever else `verdict` says.
    pub async fn approve(&self, review: i64, mut verdict: Value) -> Answer {
        verdict["version"] = self.get(&format!("/reviews/{review}")).await.json["version"].clone();
        self.post(&format!("/reviews/{review}/approve"), verdict).await
    }

    /// Into the folder in which commands run.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.folder.join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.join(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> tokio::process::Command {
        let mut command = loadgate(line);
        command.env("LOADGATE_URL", &self.url).env("LOADGATE_TOKEN", &self.token).current_dir(&self.folder);
        command
    }

    pub async fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line), "").await
    }
}
