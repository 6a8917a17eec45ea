//! Reading files from the server. A broken stream is taken up where it stopped.

use std::io::Write;

use bazel_remote_apis::google::bytestream::ReadRequest;
use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use fud3_executor::remote::{Handle, ServerError};
use tonic::Status;

use crate::hash::Hasher;
use crate::retry::Backoff;
use crate::storage::Storage;
use crate::{Result, api, hash};

/// The most that is read into memory: a result's note, or the listing of its files.
pub(crate) const MAX_MESSAGE: usize = 256 << 20;

pub(crate) async fn copy(storage: Storage<'_>, file: &Handle, to: &mut dyn Write) -> Result<()> {
    let mut seen = storage.capabilities.hash.start();
    let mut backoff = Backoff::default();
    while seen.size < file.size {
        let before = seen.size;
        if let Err(status) = read_on(storage, file, to, &mut seen).await {
            if seen.size > before {
                backoff = Backoff::default();
            }
            backoff.after(&status, storage.connection).await?;
        }
    }
    if seen.finish() == *file { Ok(()) } else { Err(ServerError::Refused("it sent one that is damaged".into())) }
}

pub(crate) async fn read(storage: Storage<'_>, file: &Handle) -> Result<Vec<u8>> {
    if file.size > MAX_MESSAGE as u64 {
        return Err(ServerError::Refused("a result's description is too large".into()));
    }
    let mut bytes = Vec::new();
    copy(storage, file, &mut bytes).await.map(|()| bytes)
}

/// An output's bytes, which the server may or may not have sent along.
pub(crate) async fn contents(storage: Storage<'_>, file: api::OutputFile) -> Result<Vec<u8>> {
    let handle = hash::to_handle(file.digest)?;
    if storage.capabilities.hash.of(&file.contents) == handle {
        Ok(file.contents)
    } else {
        read(storage, &handle).await
    }
}

async fn read_on(storage: Storage<'_>, file: &Handle, to: &mut dyn Write, seen: &mut Hasher) -> tonic::Result<()> {
    let request =
        ReadRequest { resource_name: storage.resource("", file), read_offset: seen.size as i64, read_limit: 0 };
    let mut client = ByteStreamClient::new(storage.connection.service()).max_decoding_message_size(MAX_MESSAGE);
    let mut stream = storage.connection.in_time(client.read(request)).await?.into_inner();
    while seen.size <= file.size
        && let Some(part) = storage.connection.in_time(stream.message()).await?
    {
        to.write_all(&part.data).map_err(|error| Status::failed_precondition(format!("cannot save it: {error}")))?;
        seen.add(&part.data);
    }
    if seen.size < file.size { Err(Status::data_loss("the file is cut short")) } else { Ok(()) }
}
