//! A client of the Remote Execution API v2, the protocol of Bazel, Buck2, Buildbarn, BuildGrid,
//! BuildBox and NativeLink, as a [`Server`] for fud3's executor.

mod cache;
mod capabilities;
mod connection;
mod download;
mod execution;
mod hash;
mod headers;
mod retry;
mod storage;
mod upload;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use capabilities::Capabilities;
use connection::Connection;
use execution::Farm;
use fud3_executor::Cancel;
use fud3_executor::remote::{Handle, Parcel, Server, ServerError, Task, Upload};
use hash::HashFunction;
use storage::{Presence, Storage};
use tokio::sync::OnceCell;

type Result<T> = std::result::Result<T, ServerError>;

/// Where a server is, and how to be let in. Start from [`Settings::new`] and set the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// `grpc://HOST:PORT`, or `grpcs://HOST:PORT` for TLS.
    pub url: String,
    pub instance: String,
    /// A file that holds a bearer token.
    pub token_file: Option<PathBuf>,
    /// A file of lines `name: value`, which go with each request.
    pub headers_file: Option<PathBuf>,
    /// The authority, in PEM, to trust in place of the system's.
    pub ca_certificate: Option<PathBuf>,
    /// This client's certificate and its key, in PEM.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// How long a server that is alive may take over an answer, or over the next part of a file.
    pub patience: Duration,
}

impl Settings {
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            instance: String::new(),
            token_file: None,
            headers_file: None,
            ca_certificate: None,
            identity: None,
            patience: Duration::from_secs(60),
        }
    }
}

pub struct Client {
    connection: Connection,
    capabilities: OnceCell<Capabilities>,
    presence: Presence,
    farm: Farm,
    runtime: tokio::runtime::Runtime,
}

impl Client {
    /// Checks the settings and reads their files. It connects at the first request.
    pub fn new(settings: &Settings) -> io::Result<Self> {
        // Requests run on their callers' threads, so this one only tends the socket.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let connection = runtime.block_on(async { Connection::new(settings) })?;
        Ok(Self {
            connection,
            capabilities: OnceCell::new(),
            presence: Presence::default(),
            farm: Farm::new(),
            runtime,
        })
    }

    /// Does some work with the server, until it is done, the server is lost or the user stops the build.
    fn run<T>(&self, cancel: &Cancel, work: impl AsyncFnOnce(Storage<'_>) -> Result<T>) -> Result<T> {
        let work = async {
            let capabilities = *self.capabilities.get_or_try_init(|| Capabilities::of(&self.connection)).await?;
            work(Storage { connection: &self.connection, capabilities, presence: &self.presence }).await
        };
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                error = self.interruption(cancel) => Err(error),
                result = work => result,
            }
        })
    }

    async fn interruption(&self, cancel: &Cancel) -> ServerError {
        while !cancel.is_cancelled() {
            if let Some(why) = self.connection.lost.get() {
                return ServerError::Lost(why.clone());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        ServerError::Cancelled
    }
}

impl Server for Client {
    fn address(&self) -> &str {
        &self.connection.url
    }

    fn hash_function(&self, cancel: &Cancel) -> usize {
        let hash = self.run(cancel, async |storage| Ok(storage.capabilities.hash)).ok();
        HashFunction::ALL.into_iter().position(|each| Some(each) == hash).unwrap_or_default()
    }

    fn handle(&self, hash_function: usize, content: &mut dyn Read) -> io::Result<Handle> {
        HashFunction::ALL[hash_function].of_stream(content)
    }

    fn download(&self, file: &Handle, to: &mut dyn Write, cancel: &Cancel) -> Result<()> {
        self.run(cancel, async |storage| download::copy(storage, file, to).await)
    }

    fn look_up(&self, key: &[u8], cancel: &Cancel) -> Result<Option<Parcel>> {
        self.run(cancel, async |storage| cache::look_up(storage, key).await)
    }

    fn publish(&self, key: &[u8], note: &[u8], files: &[Upload], cancel: &Cancel) -> Result<()> {
        self.run(cancel, async |storage| cache::publish(storage, key, note, files).await)
    }

    fn execute(&self, task: &Task, cancel: &Cancel) -> Result<Parcel> {
        let mut operation = None;
        let result = self.run(cancel, async |storage| self.farm.execute(storage, task, &mut operation).await);
        if let (Err(ServerError::Cancelled), Some(name)) = (&result, operation) {
            self.runtime.block_on(execution::cancel(&self.connection, name));
        }
        result
    }
}

fn read_text(file: &Path) -> io::Result<String> {
    let naming = |error| io::Error::other(format!("cannot read {}: {error}", file.display()));
    std::fs::read(file).map(fud3_executor::decode_text).map_err(naming)
}

fn uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
