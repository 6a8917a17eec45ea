//! A client of the Remote Execution API v2, the protocol of Bazel, Buck2, Buildbarn, BuildGrid,
//! BuildBox and NativeLink, as a [`Server`] for fud3's executor.

mod cache;
mod connection;
mod download;
mod execution;
mod hash;
mod retry;
mod upload;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use connection::Connection;
use fud3_executor::Cancel;
use fud3_executor::remote::{Handle, Parcel, Server, ServerError, Task, Upload};

type Result<T> = std::result::Result<T, ServerError>;

/// Where a server is, and how to be let in. Start from [`Settings::new`] and set the fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// `grpc://HOST:PORT`, or `grpcs://HOST:PORT` for TLS.
    pub url: String,
    pub instance: String,
    /// A file that holds a bearer token.
    pub token_file: Option<PathBuf>,
    /// The authority, in PEM, to trust in place of the system's.
    pub ca_certificate: Option<PathBuf>,
    /// This client's certificate and its key, in PEM.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Settings {
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }
}

pub struct Client {
    connection: Connection,
    runtime: tokio::runtime::Runtime,
}

impl Client {
    /// Checks the settings and reads their files. It connects at the first request.
    pub fn new(settings: &Settings) -> io::Result<Self> {
        // Requests run on their callers' threads, so this one only tends the socket.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let connection = runtime.block_on(async { Connection::new(settings) })?;
        Ok(Self { connection, runtime })
    }

    fn run<T>(&self, cancel: &Cancel, work: impl Future<Output = Result<T>>) -> Result<T> {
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

    fn handle(&self, content: &mut dyn Read) -> io::Result<Handle> {
        hash::of_stream(content)
    }

    fn download(&self, file: &Handle, to: &mut dyn Write, cancel: &Cancel) -> Result<()> {
        self.run(cancel, self.connection.download(file, to))
    }

    fn look_up(&self, key: &[u8], cancel: &Cancel) -> Result<Option<Parcel>> {
        self.run(cancel, self.connection.look_up(key))
    }

    fn publish(&self, key: &[u8], note: &[u8], files: &[Upload], cancel: &Cancel) -> Result<()> {
        self.run(cancel, self.connection.publish(key, note, files))
    }

    fn execute(&self, task: &Task, cancel: &Cancel) -> Result<Parcel> {
        let mut operation = None;
        let result = self.run(cancel, self.connection.execute(task, &mut operation));
        if let (Err(ServerError::Cancelled), Some(name)) = (&result, operation) {
            self.runtime.block_on(self.connection.cancel(name));
        }
        result
    }
}
