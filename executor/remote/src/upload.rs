//! Sending the files that the server lacks, each once however many actions need it.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{QueryWriteStatusRequest, WriteRequest};
use fud3_executor::remote::ServerError;
use tonic::{Code, Response, Status};

use crate::api::content_addressable_storage_client::ContentAddressableStorageClient as StorageClient;
use crate::retry::{Backoff, check};
use crate::storage::{Blob, Storage};
use crate::{Result, api, uuid};

/// The most digests in one question.
const QUESTION: usize = 4096;

/// What a file's digest and framing add to a batch, at most.
const OVERHEAD: u64 = 160;

/// The most of a large file in one message. It is small so that a slow link still shows progress.
const PART: u64 = 256 << 10;

/// `doubt` asks again even about files that the server had earlier.
pub(crate) async fn send(storage: Storage<'_>, blobs: &[Blob<'_>], doubt: bool) -> Result<()> {
    // Locks are taken in one order, so that two uploads cannot wait for each other.
    let sorted: BTreeMap<_, _> =
        blobs.iter().filter(|blob| blob.handle.size > 0).map(|blob| (&blob.handle.hash, blob)).collect();
    let mut unknown = Vec::new();
    for blob in sorted.into_values() {
        let present = storage.presence.lock(&blob.handle).await;
        if doubt || !*present {
            unknown.push((blob, present));
        }
    }
    let limit = storage.capabilities.batch;
    for some in unknown.chunks_mut(QUESTION) {
        let missing = find_missing(storage, some.iter().map(|(blob, _)| *blob).collect()).await?;
        let (small, large): (Vec<_>, Vec<_>) =
            missing.into_iter().partition(|blob| blob.handle.size + OVERHEAD <= limit);
        for batch in batches(&small, limit) {
            send_batch(storage, batch).await?;
        }
        for blob in large {
            send_stream(storage, blob).await?;
        }
        some.iter_mut().for_each(|(_, present)| **present = true);
    }
    Ok(())
}

async fn find_missing<'b, 'a>(storage: Storage<'_>, mut blobs: Vec<&'b Blob<'a>>) -> Result<Vec<&'b Blob<'a>>> {
    let connection = storage.connection;
    let request = api::FindMissingBlobsRequest {
        instance_name: connection.instance.clone(),
        blob_digests: blobs.iter().filter_map(|blob| blob.digest()).collect(),
        digest_function: storage.capabilities.hash as i32,
    };
    let answer =
        connection.ask(async || StorageClient::new(connection.service()).find_missing_blobs(request.clone()).await);
    let answer = match answer.await {
        // The question names nothing else that the server could fail to find.
        Err(ServerError::Missing) => return Err(connection.unknown_instance()),
        answer => answer?.into_inner(),
    };
    let missing: HashSet<_> = answer.missing_blob_digests.into_iter().map(|digest| digest.hash).collect();
    blobs.retain(|blob| missing.contains(&blob.handle.hash));
    Ok(blobs)
}

async fn send_batch(storage: Storage<'_>, blobs: &[&Blob<'_>]) -> Result<()> {
    let Storage { connection, capabilities, .. } = storage;
    let mut requests = Vec::new();
    for blob in blobs {
        let mut data = Vec::new();
        let read = blob.open_at(0).and_then(|content| content.take(blob.handle.size + 1).read_to_end(&mut data));
        if read.is_err() || capabilities.hash.of(&data) != blob.handle {
            return Err(ServerError::Missing);
        }
        requests.push(api::batch_update_blobs_request::Request { digest: blob.digest(), data, compressor: 0 });
    }
    let request = api::BatchUpdateBlobsRequest {
        instance_name: connection.instance.clone(),
        requests,
        digest_function: capabilities.hash as i32,
    };
    let send = async || {
        let answer = StorageClient::new(connection.service()).batch_update_blobs(request.clone()).await?;
        answer.into_inner().responses.into_iter().try_for_each(|response| check(response.status))
    };
    connection.ask(send).await
}

async fn send_stream(storage: Storage<'_>, blob: &Blob<'_>) -> Result<()> {
    let connection = storage.connection;
    let size = blob.handle.size;
    let fresh_name = || storage.resource(&format!("uploads/{}/", uuid()), &blob.handle);
    let mut name = fresh_name();
    let mut offset = 0;
    let mut backoff = Backoff::default();
    loop {
        let content = blob.open_at(offset).map_err(|_| ServerError::Missing)?;
        // Flow control takes the next part only when the server has read the earlier ones.
        let has_moved = Arc::new(AtomicBool::new(false));
        let taken = Arc::clone(&has_moved);
        let parts = parts(name.clone(), content, offset, size).inspect(move |_| taken.store(true, Ordering::Relaxed));
        let mut client = ByteStreamClient::new(connection.service());
        let write = client.write(tokio_stream::iter(parts));
        let status = match connection.while_alive(write, async || has_moved.swap(false, Ordering::Relaxed)).await {
            Ok(answer) if answer.get_ref().committed_size == size as i64 => return Ok(()),
            Ok(_) => Status::data_loss("the file is cut short"),
            // Some servers say what they have and then cannot go on from there.
            Err(status) if offset > 0 && ![Code::Unavailable, Code::DeadlineExceeded].contains(&status.code()) => {
                Status::aborted(status.message())
            }
            Err(status) => status,
        };
        backoff.after(&status, connection).await?;
        let question = QueryWriteStatusRequest { resource_name: name.clone() };
        match connection.in_time(client.query_write_status(question)).await.map(Response::into_inner) {
            Ok(progress) if progress.complete => return Ok(()),
            Ok(progress) if (offset + 1..=size).contains(&(progress.committed_size as u64)) => {
                offset = progress.committed_size as u64;
                backoff = Backoff::default();
            }
            _ => {
                name = fresh_name();
                offset = 0;
            }
        }
    }
}

fn batches<'s, 'b, 'a>(mut blobs: &'s [&'b Blob<'a>], limit: u64) -> impl Iterator<Item = &'s [&'b Blob<'a>]> {
    std::iter::from_fn(move || {
        let totals = blobs.iter().scan(0, |total, blob| {
            *total += blob.handle.size + OVERHEAD;
            Some(*total)
        });
        let count = totals.take_while(|&total| total <= limit).count();
        blobs.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

/// If the file cannot be read to its end, the stream stops unfinished and the server keeps nothing.
fn parts(
    name: String,
    mut content: Box<dyn Read + Send>,
    offset: u64,
    size: u64,
) -> impl Iterator<Item = WriteRequest> {
    (offset..size.max(offset + 1)).step_by(PART as usize).map_while(move |start| {
        let mut data = vec![0; PART.min(size - start) as usize];
        content.read_exact(&mut data).ok()?;
        Some(WriteRequest {
            resource_name: name.clone(),
            write_offset: start as i64,
            finish_write: start + PART >= size,
            data,
        })
    })
}
