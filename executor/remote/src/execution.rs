//! Running a task on the server's workers.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bazel_remote_apis::google::longrunning::operations_client::OperationsClient;
use bazel_remote_apis::google::longrunning::{CancelOperationRequest, operation};
use bazel_remote_apis::google::protobuf;
use fud3_executor::remote::{Parcel, ServerError, Task};
use prost::Message;
use tonic::{Code, Status};

use crate::api::execution_client::ExecutionClient;
use crate::download::MAX_MESSAGE;
use crate::retry::{Backoff, check, retry_delay};
use crate::storage::{Blob, Storage};
use crate::{Capabilities, Connection, Result, api, capabilities, download, hash, upload};

const PROGRAM: &str = "fud3";

/// The seconds asked for a step that has no limit, since a server's default may be minutes.
const LONGEST_TIMEOUT: u64 = 24 * 3600;

/// A server that refuses even so few seconds is refusing something else.
const SHORTEST_TIMEOUT: u64 = 600;

/// The seconds added to a step's own limit, so that the worker's fud3 is the one to enforce it.
const GRACE: u64 = 60;

/// Everything that a task is made of, with the action first.
fn describe(task: &Task, seconds: u64, capabilities: Capabilities) -> Vec<Blob<'_>> {
    let hash = capabilities.hash;
    let mut inputs = vec![(PROGRAM, Blob::of_file(&task.program)), (Task::REQUEST, Blob::of(hash, &task.note[..]))];
    inputs.extend(task.files.iter().map(|file| (file.name.as_str(), Blob::of_file(file))));
    inputs.sort_by_key(|(name, _)| *name);
    let files = inputs.iter().map(|(name, blob)| api::FileNode {
        name: (*name).into(),
        digest: blob.digest(),
        is_executable: *name == PROGRAM,
        node_properties: None,
    });
    let root = Blob::of(hash, api::Directory { files: files.collect(), ..Default::default() }.encode_to_vec());
    let properties = task.platform.iter().cloned().map(|(name, value)| api::platform::Property { name, value });
    let platform = Some(api::Platform { properties: properties.collect() });
    let env = task.env.iter().cloned().map(|(name, value)| api::command::EnvironmentVariable { name, value });
    #[expect(deprecated, reason = "servers older than version 2.2 look for the platform here")]
    let mut command = api::Command {
        arguments: vec![format!("./{PROGRAM}")],
        environment_variables: env.collect(),
        platform: platform.clone(),
        ..Default::default()
    };
    #[expect(deprecated, reason = "servers of version 2.0 know no other way")]
    if capabilities.has_output_paths {
        command.output_paths = vec![Task::FILES.into(), Task::REPLY.into()];
    } else {
        command.output_directories = vec![Task::FILES.into()];
        command.output_files = vec![Task::REPLY.into()];
    }
    let command = Blob::of(hash, command.encode_to_vec());
    let action = api::Action {
        command_digest: command.digest(),
        input_root_digest: root.digest(),
        timeout: Some(protobuf::Duration { seconds: seconds as i64, nanos: 0 }),
        do_not_cache: !task.writes_cache,
        platform,
        ..Default::default()
    };
    [Blob::of(hash, action.encode_to_vec()), command, root]
        .into_iter()
        .chain(inputs.into_iter().map(|(_, blob)| blob))
        .collect()
}

/// A server's workers.
pub(crate) struct Farm {
    /// The most seconds that the server is not known to refuse. The protocol has no way to ask.
    longest_timeout: AtomicU64,
}

impl Farm {
    pub fn new() -> Self {
        Self { longest_timeout: AtomicU64::new(LONGEST_TIMEOUT) }
    }

    /// Keeps in `operation` the server's name for the work, so that it can be cancelled.
    pub async fn execute(&self, storage: Storage<'_>, task: &Task, operation: &mut Option<String>) -> Result<Parcel> {
        if !storage.capabilities.executes {
            return Err(ServerError::Refused("it has no workers".into()));
        }
        let wanted = task.timeout.map_or(LONGEST_TIMEOUT, |limit| limit.as_secs().saturating_add(GRACE));
        loop {
            let seconds = match self.longest_timeout.load(Ordering::Relaxed) {
                LONGEST_TIMEOUT => wanted,
                longest => wanted.min(longest),
            };
            match run(storage, task, seconds, operation).await? {
                Ok(result) => return unpack(storage, result).await,
                Err(_) if seconds > SHORTEST_TIMEOUT => {
                    self.longest_timeout.fetch_min((seconds / 2).min(LONGEST_TIMEOUT - 1), Ordering::Relaxed)
                }
                Err(invalid) => return Err(ServerError::Refused(storage.connection.describe(&invalid))),
            };
        }
    }
}

/// Runs a task, as often as it takes. The inner error says that the server found the request invalid.
async fn run(
    storage: Storage<'_>,
    task: &Task,
    seconds: u64,
    operation: &mut Option<String>,
) -> Result<tonic::Result<api::ActionResult>> {
    let Storage { connection, capabilities, .. } = storage;
    let blobs = describe(task, seconds, capabilities);
    let mut request = api::ExecuteRequest {
        instance_name: connection.instance.clone(),
        skip_cache_lookup: !task.reads_cache,
        action_digest: blobs[0].digest(),
        digest_function: capabilities.hash as i32,
        inline_output_files: vec![Task::REPLY.into()],
        ..Default::default()
    };
    upload::send(storage, &blobs, false).await?;
    let mut backoff = Backoff::default();
    let mut has_resent = false;
    loop {
        match follow(connection, &request, operation, &mut backoff).await {
            // A failure may have been chance, so none is taken from a cache.
            Ok((result, true)) if result.exit_code != 0 && !request.skip_cache_lookup => {
                request.skip_cache_lookup = true
            }
            Ok((result, _)) => return Ok(Ok(result)),
            Err(status) if status.code() == Code::InvalidArgument => return Ok(Err(status)),
            // Servers differ in how they say that an input has been evicted.
            Err(status)
                if !has_resent
                    && [Code::FailedPrecondition, Code::Internal, Code::NotFound].contains(&status.code()) =>
            {
                has_resent = true;
                upload::send(storage, &blobs, true).await?;
            }
            Err(status) => backoff.after(&status, connection).await?,
        }
    }
}

/// Starts the operation, or joins it again, and gives its result and whether that was cached.
async fn follow(
    connection: &Connection,
    request: &api::ExecuteRequest,
    operation: &mut Option<String>,
    backoff: &mut Backoff,
) -> tonic::Result<(api::ActionResult, bool)> {
    let mut client = ExecutionClient::new(connection.service()).max_decoding_message_size(MAX_MESSAGE);
    let watch = async {
        let mut updates = match operation.clone() {
            Some(name) => client.wait_execution(api::WaitExecutionRequest { name }).await?.into_inner(),
            None => client.execute(request.clone()).await?.into_inner(),
        };
        while let Some(update) = updates.message().await? {
            if update.done {
                return Ok(update.result);
            }
            *operation = Some(update.name);
            backoff.forgive();
        }
        Err(Status::unavailable("the stream ended early"))
    };
    // An operation may be silent for hours, so another call shows whether the server is still there.
    let is_alive = async || match connection.in_time(capabilities::request(connection)).await {
        Err(status) => status.code() != Code::DeadlineExceeded,
        Ok(_) => true,
    };
    let watched = connection.while_alive(watch, is_alive).await;
    let is_forgotten = |status: &Status| matches!(status.code(), Code::NotFound | Code::Unimplemented);
    if watched.as_ref().err().is_none_or(is_forgotten) && operation.take().is_some() && watched.is_err() {
        return Err(Status::aborted("the operation was forgotten"));
    }
    let response = match watched? {
        Some(operation::Result::Response(packed)) => {
            api::ExecuteResponse::decode(&packed.value[..]).unwrap_or_default()
        }
        Some(operation::Result::Error(status)) => api::ExecuteResponse { status: Some(status), ..Default::default() },
        None => api::ExecuteResponse::default(),
    };
    // The exit code means nothing unless the status is good. A worker's trouble is not the server's.
    check(response.status).map_err(|status| match status.code() {
        _ if retry_delay(&status).is_some() => status,
        Code::Unavailable | Code::Unknown => Status::aborted(status.message()),
        Code::Cancelled | Code::DeadlineExceeded => Status::out_of_range(status.message()),
        _ => status,
    })?;
    Ok((response.result.ok_or_else(|| Status::internal("the answer holds no result"))?, response.cached_result))
}

/// Takes only the reply and the plain files in one folder. No path from the server is used.
async fn unpack(storage: Storage<'_>, result: api::ActionResult) -> Result<Parcel> {
    let Some(reply) = result.output_files.into_iter().find(|file| file.path == Task::REPLY) else {
        let said = match hash::to_handle(result.stderr_digest) {
            Ok(file) => download::read(storage, &file).await.unwrap_or_default(),
            Err(_) => result.stderr_raw,
        };
        let said = String::from_utf8_lossy(&said);
        let code = result.exit_code;
        let last = said.lines().last().unwrap_or_default();
        return Err(ServerError::Refused(format!("fud3 ended with status {code} on a worker. {last}")));
    };
    let listing = async {
        let Some(folder) = result.output_directories.into_iter().find(|folder| folder.path == Task::FILES) else {
            return Ok(Vec::new());
        };
        let tree = api::Tree::decode(&download::read(storage, &hash::to_handle(folder.tree_digest)?).await?[..])
            .unwrap_or_default();
        let files = tree.root.unwrap_or_default().files.into_iter();
        files.map(|file| Ok((file.name, hash::to_handle(file.digest)?))).collect()
    };
    let (note, files) = tokio::try_join!(download::contents(storage, reply), listing)?;
    Ok(Parcel { note, files })
}

/// Asks once, briefly: the user is waiting for the build to stop.
pub(crate) async fn cancel(connection: &Connection, name: String) {
    let mut client = OperationsClient::new(connection.service());
    let _ =
        tokio::time::timeout(Duration::from_secs(1), client.cancel_operation(CancelOperationRequest { name })).await;
}
