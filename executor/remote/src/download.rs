//! Reading files from the server. A broken stream is taken up where it stopped.

use std::io::Write;

use bazel_remote_apis::google::bytestream::ReadRequest;
use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use fud3_executor::remote::{Handle, ServerError};
use tonic::Status;

use crate::hash::Hasher;
use crate::retry::{Backoff, in_time};
use crate::{Connection, Result};

/// The most that is read into memory: a result's note, or the listing of its files.
pub(crate) const MAX_MESSAGE: usize = 256 << 20;

impl Connection {
    pub async fn download(&self, file: &Handle, to: &mut dyn Write) -> Result<()> {
        let (mut seen, mut backoff) = (Hasher::default(), Backoff::default());
        while seen.size < file.size {
            let before = seen.size;
            if let Err(status) = self.read_on(file, to, &mut seen).await {
                if seen.size > before {
                    backoff = Backoff::default();
                }
                backoff.after(&status, self).await?;
            }
        }
        if seen.finish() == *file { Ok(()) } else { Err(ServerError::Refused("it sent one that is damaged".into())) }
    }

    pub async fn read(&self, file: &Handle) -> Result<Vec<u8>> {
        if file.size > MAX_MESSAGE as u64 {
            return Err(ServerError::Refused("a result's description is too large".into()));
        }
        let mut bytes = Vec::new();
        self.download(file, &mut bytes).await.map(|()| bytes)
    }

    async fn read_on(&self, file: &Handle, to: &mut dyn Write, seen: &mut Hasher) -> std::result::Result<(), Status> {
        let request =
            ReadRequest { resource_name: self.resource("", file), read_offset: seen.size as i64, read_limit: 0 };
        let mut client = ByteStreamClient::new(self.service()).max_decoding_message_size(MAX_MESSAGE);
        let mut stream = in_time(client.read(request)).await?.into_inner();
        while seen.size <= file.size
            && let Some(part) = in_time(stream.message()).await?
        {
            to.write_all(&part.data)
                .map_err(|error| Status::failed_precondition(format!("cannot save it: {error}")))?;
            seen.add(&part.data);
        }
        if seen.size < file.size { Err(Status::data_loss("the file is cut short")) } else { Ok(()) }
    }
}
