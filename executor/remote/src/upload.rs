//! Sending the files that the server lacks, each once however many actions need it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, PoisonError};

use bazel_remote_apis::google::bytestream::byte_stream_client::ByteStreamClient;
use bazel_remote_apis::google::bytestream::{QueryWriteStatusRequest, WriteRequest};
use fud3_executor::remote::{Handle, ServerError, Upload};
use tonic::{Code, Status};

use crate::api::content_addressable_storage_client::ContentAddressableStorageClient as Storage;
use crate::retry::{Backoff, check, in_time};
use crate::{Connection, Result, api, hash};

/// The most in one message. Servers allow 4 MiB, whatever they advertise.
const BATCH: u64 = 1 << 20;

/// The most digests in one question.
const QUESTION: usize = 4096;

#[derive(Clone)]
pub(crate) struct Blob<'a> {
    pub handle: Handle,
    content: Content<'a>,
}

#[derive(Clone)]
enum Content<'a> {
    Memory(Cow<'a, [u8]>),
    Disk(&'a Path),
}

impl<'a> Blob<'a> {
    pub fn of(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let bytes = bytes.into();
        Self { handle: hash::of(&bytes), content: Content::Memory(bytes) }
    }

    pub fn of_file(file: &'a Upload) -> Self {
        Self { handle: file.handle.clone(), content: Content::Disk(&file.path) }
    }

    pub fn digest(&self) -> Option<api::Digest> {
        Some(hash::to_digest(&self.handle))
    }

    fn open_at(&self, offset: u64) -> io::Result<Box<dyn Read + Send>> {
        match &self.content {
            Content::Memory(bytes) => Ok(Box::new(Cursor::new(bytes[offset as usize..].to_vec()))),
            Content::Disk(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(offset))?;
                Ok(Box::new(file))
            }
        }
    }
}

impl Connection {
    /// `doubt` asks again even about files that the server had earlier.
    pub async fn upload(&self, blobs: &[Blob<'_>], doubt: bool) -> Result<()> {
        // Locks are taken in one order, so that two uploads cannot wait for each other.
        let sorted: BTreeMap<_, _> =
            blobs.iter().filter(|blob| blob.handle.size > 0).map(|blob| (&blob.handle.hash, blob)).collect();
        let mut unknown = Vec::new();
        for blob in sorted.into_values() {
            let state = Arc::clone(
                self.present.lock().unwrap_or_else(PoisonError::into_inner).entry(blob.handle.clone()).or_default(),
            );
            let present = state.lock_owned().await;
            if doubt || !*present {
                unknown.push((blob, present));
            }
        }
        for some in unknown.chunks_mut(QUESTION) {
            let missing = self.find_missing(some.iter().map(|(blob, _)| *blob).collect()).await?;
            let (small, large): (Vec<_>, Vec<_>) = missing.into_iter().partition(|blob| blob.handle.size <= BATCH);
            for batch in batches(&small) {
                self.send_batch(batch).await?;
            }
            for blob in large {
                self.send_stream(blob).await?;
            }
            some.iter_mut().for_each(|(_, present)| **present = true);
        }
        Ok(())
    }

    async fn find_missing<'b, 'a>(&self, mut blobs: Vec<&'b Blob<'a>>) -> Result<Vec<&'b Blob<'a>>> {
        let request = api::FindMissingBlobsRequest {
            instance_name: self.instance.clone(),
            blob_digests: blobs.iter().filter_map(|blob| blob.digest()).collect(),
            ..Default::default()
        };
        let answer = self.ask(async || Storage::new(self.service()).find_missing_blobs(request.clone()).await).await?;
        let missing: HashSet<_> = answer.missing_blob_digests.into_iter().map(|digest| digest.hash).collect();
        blobs.retain(|blob| missing.contains(&blob.handle.hash));
        Ok(blobs)
    }

    async fn send_batch(&self, blobs: &[&Blob<'_>]) -> Result<()> {
        let mut request = api::BatchUpdateBlobsRequest { instance_name: self.instance.clone(), ..Default::default() };
        for blob in blobs {
            let mut data = Vec::new();
            let read = blob.open_at(0).and_then(|content| content.take(BATCH + 1).read_to_end(&mut data));
            if read.is_err() || hash::of(&data) != blob.handle {
                return Err(ServerError::Missing);
            }
            request.requests.push(api::batch_update_blobs_request::Request {
                digest: blob.digest(),
                data,
                compressor: 0,
            });
        }
        let send = async || {
            let answer = Storage::new(self.service()).batch_update_blobs(request.clone()).await?;
            answer.get_ref().responses.iter().try_for_each(|response| check(response.status.clone())).map(|()| answer)
        };
        self.ask(send).await.map(drop)
    }

    async fn send_stream(&self, blob: &Blob<'_>) -> Result<()> {
        let fresh_name = || self.resource(&format!("uploads/{}/", uuid()), &blob.handle);
        let (mut name, mut offset, mut backoff) = (fresh_name(), 0, Backoff::default());
        loop {
            let content = blob.open_at(offset).map_err(|_| ServerError::Missing)?;
            let parts = tokio_stream::iter(parts(name.clone(), content, offset, blob.handle.size));
            let status = match ByteStreamClient::new(self.service()).write(parts).await {
                Ok(answer) if answer.get_ref().committed_size == blob.handle.size as i64 => return Ok(()),
                Ok(_) => Status::data_loss("the file is cut short"),
                // Some servers say what they have and then cannot go on from there.
                Err(status) if offset > 0 && status.code() != Code::Unavailable => Status::aborted(status.message()),
                Err(status) => status,
            };
            backoff.after(&status, self).await?;
            let question = QueryWriteStatusRequest { resource_name: name.clone() };
            match in_time(ByteStreamClient::new(self.service()).query_write_status(question))
                .await
                .map(|answer| answer.into_inner())
            {
                Ok(progress) if progress.complete => return Ok(()),
                Ok(progress) if (offset + 1..=blob.handle.size).contains(&(progress.committed_size as u64)) => {
                    (offset, backoff) = (progress.committed_size as u64, Backoff::default());
                }
                _ => (name, offset) = (fresh_name(), 0),
            }
        }
    }
}

fn batches<'s, 'b, 'a>(mut blobs: &'s [&'b Blob<'a>]) -> impl Iterator<Item = &'s [&'b Blob<'a>]> {
    std::iter::from_fn(move || {
        let totals = blobs.iter().scan(0, |total, blob| {
            *total += blob.handle.size;
            Some(*total)
        });
        let count = totals.take_while(|&total| total <= BATCH).count();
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
    (offset..size.max(offset + 1)).step_by(BATCH as usize).map_while(move |start| {
        let mut data = vec![0; BATCH.min(size - start) as usize];
        content.read_exact(&mut data).ok()?;
        Some(WriteRequest {
            resource_name: name.clone(),
            write_offset: start as i64,
            finish_write: start + BATCH >= size,
            data,
        })
    })
}

fn uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
