//! Trying again after the errors that pass.

use std::time::Duration;

use bazel_remote_apis::google::{protobuf, rpc};
use fud3_executor::remote::ServerError;
use prost::Message;
use tonic::{Code, Status};

use crate::{Connection, Result};

/// With the pause doubling from 50 ms, a server is given about three seconds to come back.
const TRIES: u32 = 7;

/// How long one request waits in all for a server that keeps asking for more time.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// Counts the failures that no progress has made up for.
#[derive(Default)]
pub(crate) struct Backoff {
    failures: u32,
    /// The failures that were the server's answer, which progress does not undo.
    refusals: u32,
    /// The time that a busy server has asked for.
    waited: Duration,
}

impl Backoff {
    /// Notes progress since a connection broke.
    pub fn forgive(&mut self) {
        self.failures = self.refusals;
    }

    /// Waits before the next try, or says why there is none.
    pub async fn after(&mut self, status: &Status, connection: &Connection) -> Result<()> {
        if let Some(delay) = retry_delay(status) {
            self.waited += delay;
            if self.waited > LONGEST_WAIT {
                return Err(ServerError::Refused(format!("it stays busy: {}", connection.describe(status))));
            }
            tokio::time::sleep(delay.mul_f64(1.0 + fastrand::f64() / 4.0)).await;
            return Ok(());
        }
        // Silence has used up much more time than an error.
        self.failures += if status.code() == Code::DeadlineExceeded { 4 } else { 1 };
        match status.code() {
            Code::NotFound | Code::DataLoss => return Err(ServerError::Missing),
            Code::Unavailable | Code::Unknown | Code::Cancelled | Code::DeadlineExceeded if self.failures >= TRIES => {
                return Err(connection.give_up(connection.describe(status)));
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

/// `google.rpc.RetryInfo`, by which a busy server says when to come back.
#[derive(Message)]
struct RetryInfo {
    #[prost(message, optional, tag = "1")]
    retry_delay: Option<protobuf::Duration>,
}

pub(crate) fn retry_delay(status: &Status) -> Option<Duration> {
    let details = rpc::Status::decode(status.details()).ok()?.details;
    let info = details.iter().find(|detail| detail.type_url.ends_with("/google.rpc.RetryInfo"))?;
    let delay = RetryInfo::decode(&info.value[..]).ok()?.retry_delay?;
    let delay = Duration::new(delay.seconds.try_into().ok()?, delay.nanos.try_into().ok()?);
    Some(delay.clamp(Duration::from_millis(50), LONGEST_WAIT))
}

/// A status that came inside an answer.
pub(crate) fn check(status: Option<rpc::Status>) -> tonic::Result<()> {
    match status {
        Some(status) if status.code != 0 => {
            Err(Status::with_details(status.code.into(), &status.message, status.encode_to_vec().into()))
        }
        _ => Ok(()),
    }
}
