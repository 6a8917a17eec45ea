//! What a server says that it can do, asked once, and how requests follow from that.

use fud3_executor::remote::ServerError;
use tonic::Code;

use crate::api::capabilities_client::CapabilitiesClient;
use crate::hash::HashFunction;
use crate::{Connection, Result, api};

/// The most in one message. gRPC allows 4 MiB unless a server says otherwise.
const LARGEST_BATCH: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Capabilities {
    pub hash: HashFunction,
    /// The most bytes in one batch of files, or in one part of a large file.
    pub batch: u64,
    /// Before version 2.1 a command lists its files and its folders apart.
    pub has_output_paths: bool,
    pub executes: bool,
}

impl Capabilities {
    /// What every server offers.
    const ASSUMED: Self =
        Self { hash: HashFunction::Sha256, batch: LARGEST_BATCH, has_output_paths: true, executes: true };

    /// Asks the server. One that fud3 cannot use at all is given up, so that the user is told once.
    pub async fn of(connection: &Connection) -> Result<Self> {
        let answer = connection.ask(async || match request(connection).await {
            Err(status) if [Code::NotFound, Code::InvalidArgument].contains(&status.code()) => Ok(None),
            answer => answer.map(Some),
        });
        match answer.await {
            Ok(Some(answer)) => Self::from_answer(answer).map_err(|why| connection.give_up(why)),
            Ok(None) => Err(connection.unknown_instance()),
            // If the refusal was not of this call alone, the next one will report it.
            Err(ServerError::Refused(_)) => Ok(Self::ASSUMED),
            Err(error) => Err(error),
        }
    }

    fn from_answer(answer: api::ServerCapabilities) -> std::result::Result<Self, String> {
        if let Some(oldest) = answer.low_api_version.filter(|version| version.major > 2) {
            return Err(format!("it takes version {} of the API or later, and fud3 speaks version 2", oldest.major));
        }
        let cache = answer.cache_capabilities.unwrap_or_default();
        let execution = answer.execution_capabilities.unwrap_or_default();
        let mut offered = cache.digest_functions;
        if !execution.digest_functions.is_empty() {
            offered.retain(|function| execution.digest_functions.contains(function));
        } else if execution.digest_function != 0 {
            offered = vec![execution.digest_function];
        }
        let hash = HashFunction::ALL.into_iter().find(|hash| offered.is_empty() || offered.contains(&(*hash as i32)));
        Ok(Self {
            hash: hash.ok_or("it offers none of SHA-256, BLAKE3, SHA-384 and SHA-512")?,
            batch: match cache.max_batch_total_size_bytes {
                ..=0 => LARGEST_BATCH,
                limit => LARGEST_BATCH.min(limit as u64),
            },
            has_output_paths: answer.high_api_version.is_none_or(|newest| (newest.major, newest.minor) >= (2, 1)),
            executes: execution.exec_enabled,
        })
    }
}

pub(crate) async fn request(connection: &Connection) -> tonic::Result<api::ServerCapabilities> {
    let request = api::GetCapabilitiesRequest { instance_name: connection.instance.clone() };
    Ok(CapabilitiesClient::new(connection.service()).get_capabilities(request).await?.into_inner())
}
