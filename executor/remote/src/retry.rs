//! Trying again after the errors that pass.

use std::time::Duration;

use fud3_executor::remote::ServerError;
use tonic::{Code, Response, Status};

use crate::{Connection, Result};

/// With the pause doubling from 50 ms, a server is given about three seconds to come back.
const TRIES: u32 = 7;

/// How long a server that is alive may take over an answer, or over the next part of a file.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) async fn in_time<T>(
    call: impl Future<Output = std::result::Result<T, Status>>,
) -> std::result::Result<T, Status> {
    tokio::time::timeout(PATIENCE, call).await.unwrap_or_else(|_| Err(Status::deadline_exceeded("there was no answer")))
}

/// Counts the failures that no progress has made up for.
#[derive(Default)]
pub(crate) struct Backoff {
    failures: u32,
    /// Those of them that were the server's answer, which progress does not undo.
    refusals: u32,
}

impl Backoff {
    /// Notes progress since a connection broke.
    pub fn forgive(&mut self) {
        self.failures = self.refusals;
    }

    /// Waits before the next try, or says why there is none.
    pub async fn after(&mut self, status: &Status, connection: &Connection) -> Result<()> {
        // Silence has used up much more time than an error.
        self.failures += if status.code() == Code::DeadlineExceeded { 4 } else { 1 };
        match status.code() {
            Code::NotFound | Code::DataLoss => return Err(ServerError::Missing),
            Code::Unavailable | Code::Unknown | Code::Cancelled | Code::DeadlineExceeded if self.failures >= TRIES => {
                return Err(ServerError::Lost(connection.lost.get_or_init(|| connection.describe(status)).clone()));
            }
            Code::Unavailable | Code::Unknown | Code::Cancelled | Code::DeadlineExceeded => {}
            Code::Aborted | Code::Internal | Code::ResourceExhausted if self.failures < TRIES => self.refusals += 1,
            _ => return Err(ServerError::Refused(connection.describe(status))),
        }
        let pause = Duration::from_millis(25 << self.failures);
        tokio::time::sleep(pause.mul_f64(0.75 + fastrand::f64() / 2.0)).await;
        Ok(())
    }
}

impl Connection {
    /// Makes a call that has one answer.
    pub async fn ask<T>(&self, call: impl AsyncFn() -> std::result::Result<Response<T>, Status>) -> Result<T> {
        let mut backoff = Backoff::default();
        loop {
            match in_time(call()).await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) => backoff.after(&status, self).await?,
            }
        }
    }
}

/// A status that came inside an answer.
pub(crate) fn check(status: Option<bazel_remote_apis::google::rpc::Status>) -> std::result::Result<(), Status> {
    status
        .filter(|status| status.code != 0)
        .map_or(Ok(()), |status| Err(Status::new(status.code.into(), status.message)))
}
