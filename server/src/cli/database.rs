//! Which database a command uses: `DATABASE_URL`, else the private one.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use loadgate_gate::db::private::{PrivatePostgres, Sharing};
use loadgate_gate::{Service, db};
use sqlx::postgres::PgConnectOptions;

use super::output::tell;
use super::progress::Progress;

const FOLDER: &str = "loadgate";

#[derive(clap::Args, Clone, Debug)]
pub struct DatabaseOptions {
    /// Where the private PostgreSQL lives, if DATABASE_URL is not set [default: ~/.local/share/loadgate]
    #[arg(long, global = true, env = "LOADGATE_DATA_DIR", value_name = "FOLDER")]
    pub data_dir: Option<PathBuf>,
}

/// A PostgreSQL that runs, whatever it holds.
pub struct Location {
    /// For PostgreSQL's own programs.
    pub url: String,
    pub options: PgConnectOptions,
    pub private: Option<PrivatePostgres>,
}

pub struct Database {
    pub service: Service,
    pub private: Option<PrivatePostgres>,
}

impl DatabaseOptions {
    pub async fn open(&self, sharing: Sharing) -> Result<Database> {
        self.locate(sharing)?.open().await
    }

    pub fn locate(&self, sharing: Sharing) -> Result<Location> {
        self.locate_as(FOLDER, sharing)
    }

    pub fn is_named(&self) -> bool {
        self.data_dir.is_some() || database_url().is_some()
    }

    /// Makes no new database of a mistyped folder.
    pub fn locate_existing(&self) -> Result<Location> {
        if database_url().is_none() {
            let folder = self.folder(FOLDER)?;
            ensure!(
                PrivatePostgres::exists(&folder),
                "there is no database in {}. Check --data-dir, or set DATABASE_URL",
                folder.display()
            );
        }
        self.locate(Sharing::Join)
    }

    /// `default_name` is the private database's folder, where none is given.
    pub fn locate_as(&self, default_name: &str, sharing: Sharing) -> Result<Location> {
        let Some(url) = database_url() else {
            let private = PrivatePostgres::start(&self.folder(default_name)?, sharing)?;
            return Ok(Location { url: private.url(), options: private.options(), private: Some(private) });
        };
        if self.data_dir.is_some() && self.data_dir != std::env::var_os("LOADGATE_DATA_DIR").map(PathBuf::from) {
            tell("DATABASE_URL is set, so --data-dir is not used.");
        }
        let options = url
            .parse()
            .context("DATABASE_URL is not a PostgreSQL address like postgres://user:password@host/database")?;
        Ok(Location { url, options, private: None })
    }

    fn folder(&self, default_name: &str) -> Result<PathBuf> {
        let data_home = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let data_home = data_home.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        self.data_dir
            .clone()
            .or(data_home.map(|home| home.join(default_name)))
            .context("there is no home folder; give --data-dir")
    }
}

fn database_url() -> Option<String> {
    std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty())
}

impl Location {
    pub async fn open(self) -> Result<Database> {
        let _progress = Progress::saying("Bringing the database up to date");
        let service = Service::new(db::open(self.options).await?);
        Ok(Database { service, private: self.private })
    }
}

impl Database {
    /// Connections first, so that PostgreSQL has none to cut off.
    pub async fn close(self) {
        self.service.pool().close().await;
    }
}
