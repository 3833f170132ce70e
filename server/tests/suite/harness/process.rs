//! Another `loadgate serve` on a test's database, as a process of its own.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{Gate, User, loadgate};

pub struct Server {
    pub url: String,
    pub process: tokio::process::Child,
    log: tempfile::NamedTempFile,
}

impl Server {
    pub async fn start(gate: &Gate, config: &str) -> Self {
        Self::with_variables(gate, config, &[]).await
    }

    pub async fn with_variables(gate: &Gate, config: &str, variables: &[(&str, &str)]) -> Self {
        gate.pipeline.write("loadgate.toml", config);
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut command = loadgate("serve --json --listen 127.0.0.1:0 --config loadgate.toml");
        command
            .env("DATABASE_URL", gate.database_url())
            .envs(variables.iter().copied())
            .current_dir(&gate.pipeline.folder);
        let mut process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let announced = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&announced).unwrap()["url"].as_str().expect(&announced).to_owned();
        Self { url, process, log }
    }

    pub fn serving(&self, user: &User) -> User {
        User { url: self.url.clone(), ..user.clone() }
    }

    pub fn signal(&self, signal: Signal) {
        kill(nix::unistd::Pid::from_raw(self.process.id().unwrap() as i32), signal).unwrap();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}
