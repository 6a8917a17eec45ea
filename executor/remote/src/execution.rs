//! Running a task on the server's workers.

use std::time::Duration;

use bazel_remote_apis::google::longrunning::operations_client::OperationsClient;
use bazel_remote_apis::google::longrunning::{CancelOperationRequest, operation};
use fud3_executor::remote::{Parcel, ServerError, Task};
use prost::Message;
use tonic::{Code, Status};

use crate::api::execution_client::ExecutionClient;
use crate::download::MAX_MESSAGE;
use crate::retry::{Backoff, check};
use crate::upload::Blob;
use crate::{Connection, Result, api, hash};

const PROGRAM: &str = "fud3";

/// Everything that a task is made of, with the action first.
fn describe(task: &Task) -> Vec<Blob<'_>> {
    let mut inputs = vec![(PROGRAM, Blob::of_file(&task.program)), (Task::REQUEST, Blob::of(&task.note[..]))];
    inputs.extend(task.files.iter().map(|file| (file.name.as_str(), Blob::of_file(file))));
    inputs.sort_by_key(|(name, _)| *name);
    let files = inputs.iter().map(|(name, blob)| api::FileNode {
        name: (*name).into(),
        digest: blob.digest(),
        is_executable: *name == PROGRAM,
        node_properties: None,
    });
    let root = Blob::of(api::Directory { files: files.collect(), ..Default::default() }.encode_to_vec());
    let properties = task.platform.iter().cloned().map(|(name, value)| api::platform::Property { name, value });
    let platform = Some(api::Platform { properties: properties.collect() });
    let env = task.env.iter().cloned().map(|(name, value)| api::command::EnvironmentVariable { name, value });
    #[expect(deprecated, reason = "servers older than version 2.2 look for the platform here")]
    let command = api::Command {
        arguments: vec![format!("./{PROGRAM}")],
        environment_variables: env.collect(),
        output_paths: vec![Task::FILES.into(), Task::REPLY.into()],
        platform: platform.clone(),
        ..Default::default()
    };
    let command = Blob::of(command.encode_to_vec());
    let action = api::Action {
        command_digest: command.digest(),
        input_root_digest: root.digest(),
        do_not_cache: !task.writes_cache,
        platform,
        ..Default::default()
    };
    [Blob::of(action.encode_to_vec()), command, root]
        .into_iter()
        .chain(inputs.into_iter().map(|(_, blob)| blob))
        .collect()
}

impl Connection {
    /// Keeps in `operation` the server's name for the work, so that it can be cancelled.
    pub async fn execute(&self, task: &Task, operation: &mut Option<String>) -> Result<Parcel> {
        let blobs = describe(task);
        let mut request = api::ExecuteRequest {
            instance_name: self.instance.clone(),
            skip_cache_lookup: !task.reads_cache,
            action_digest: blobs[0].digest(),
            inline_output_files: vec![Task::REPLY.into()],
            ..Default::default()
        };
        self.upload(&blobs, false).await?;
        let (mut backoff, mut has_resent) = (Backoff::default(), false);
        loop {
            match self.follow(&request, operation, &mut backoff).await {
                // A failure may have been chance, so none is taken from a cache.
                Ok((result, true)) if result.exit_code != 0 && !request.skip_cache_lookup => {
                    request.skip_cache_lookup = true
                }
                Ok((result, _)) => return self.unpack(result).await,
                // Servers differ in how they say that an input has been evicted.
                Err(status)
                    if !has_resent
                        && [Code::FailedPrecondition, Code::Internal, Code::NotFound].contains(&status.code()) =>
                {
                    has_resent = true;
                    self.upload(&blobs, true).await?;
                }
                Err(status) => backoff.after(&status, self).await?,
            }
        }
    }

    /// Starts the operation, or joins it again, and gives its result and whether that was cached.
    async fn follow(
        &self,
        request: &api::ExecuteRequest,
        operation: &mut Option<String>,
        backoff: &mut Backoff,
    ) -> std::result::Result<(api::ActionResult, bool), Status> {
        let mut client = ExecutionClient::new(self.service()).max_decoding_message_size(MAX_MESSAGE);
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
        let watched = watch.await;
        let is_forgotten = |status: &Status| matches!(status.code(), Code::NotFound | Code::Unimplemented);
        if watched.as_ref().err().is_none_or(is_forgotten) && operation.take().is_some() && watched.is_err() {
            return Err(Status::aborted("the operation was forgotten"));
        }
        let response = match watched? {
            Some(operation::Result::Response(packed)) => {
                api::ExecuteResponse::decode(&packed.value[..]).unwrap_or_default()
            }
            Some(operation::Result::Error(status)) => {
                api::ExecuteResponse { status: Some(status), ..Default::default() }
            }
            None => api::ExecuteResponse::default(),
        };
        // The exit code means nothing unless the status is good. A worker's trouble is not the server's.
        check(response.status).map_err(|status| match status.code() {
            Code::Unavailable | Code::Unknown => Status::aborted(status.message()),
            Code::Cancelled | Code::DeadlineExceeded => Status::out_of_range(status.message()),
            _ => status,
        })?;
        Ok((response.result.ok_or_else(|| Status::internal("the answer holds no result"))?, response.cached_result))
    }

    /// Takes only the reply and the plain files in one folder. No path from the server is used.
    async fn unpack(&self, result: api::ActionResult) -> Result<Parcel> {
        let Some(reply) = result.output_files.into_iter().find(|file| file.path == Task::REPLY) else {
            let said = match hash::to_handle(result.stderr_digest) {
                Ok(file) => self.read(&file).await.unwrap_or_default(),
                Err(_) => result.stderr_raw,
            };
            let (said, code) = (String::from_utf8_lossy(&said), result.exit_code);
            let last = said.lines().last().unwrap_or_default();
            return Err(ServerError::Refused(format!("fud3 ended with status {code} on a worker. {last}")));
        };
        let listing = async {
            let Some(folder) = result.output_directories.into_iter().find(|folder| folder.path == Task::FILES) else {
                return Ok(Vec::new());
            };
            let tree =
                api::Tree::decode(&self.read(&hash::to_handle(folder.tree_digest)?).await?[..]).unwrap_or_default();
            let files = tree.root.unwrap_or_default().files.into_iter();
            files.map(|file| Ok((file.name, hash::to_handle(file.digest)?))).collect()
        };
        let (note, files) = tokio::try_join!(self.contents(reply), listing)?;
        Ok(Parcel { note, files })
    }

    /// Asks once, briefly: the user is waiting for the build to stop.
    pub async fn cancel(&self, name: String) {
        let mut client = OperationsClient::new(self.service());
        let _ = tokio::time::timeout(Duration::from_secs(1), client.cancel_operation(CancelOperationRequest { name }))
            .await;
    }
}
