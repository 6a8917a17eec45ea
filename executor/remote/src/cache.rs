//! Results under fud3's own keys, in the server's action cache.
//!
//! A key stands there as an action that is never run. Its outputs are the note and the files, so
//! the server knows what belongs together when it cleans up.

use fud3_executor::remote::{Parcel, ServerError, Upload};
use prost::Message;

use crate::api::action_cache_client::ActionCacheClient;
use crate::download::MAX_MESSAGE;
use crate::hash::HashFunction;
use crate::storage::{Blob, Storage};
use crate::{Result, api, download, hash, upload};

const NOTE: &str = "note";

/// The action for a key, its command and its empty input folder.
fn stand_in(hash: HashFunction, key: &[u8]) -> [Blob<'static>; 3] {
    let command =
        Blob::of(hash, api::Command { arguments: vec!["false".into()], ..Default::default() }.encode_to_vec());
    let root = Blob::of(hash, Vec::new());
    let action = api::Action {
        command_digest: command.digest(),
        input_root_digest: root.digest(),
        salt: key.into(),
        ..Default::default()
    };
    [Blob::of(hash, action.encode_to_vec()), command, root]
}

pub(crate) async fn look_up(storage: Storage<'_>, key: &[u8]) -> Result<Option<Parcel>> {
    let Storage { connection, capabilities, .. } = storage;
    let request = api::GetActionResultRequest {
        instance_name: connection.instance.clone(),
        action_digest: stand_in(capabilities.hash, key)[0].digest(),
        digest_function: capabilities.hash as i32,
        inline_output_files: vec![NOTE.into()],
        ..Default::default()
    };
    let client = || ActionCacheClient::new(connection.service()).max_decoding_message_size(MAX_MESSAGE);
    let found = async {
        let result = connection.ask(async || client().get_action_result(request.clone()).await).await?.into_inner();
        let (notes, files): (Vec<_>, Vec<_>) = result.output_files.into_iter().partition(|file| file.path == NOTE);
        if result.exit_code != 0 {
            return Err(ServerError::Missing);
        }
        let note = notes.into_iter().next().ok_or(ServerError::Missing)?;
        let files = files.into_iter().map(|file| Ok((file.path, hash::to_handle(file.digest)?)));
        Ok(Parcel { note: download::contents(storage, note).await?, files: files.collect::<Result<_>>()? })
    };
    match found.await {
        Err(ServerError::Missing) => Ok(None),
        found => found.map(Some),
    }
}

pub(crate) async fn publish(storage: Storage<'_>, key: &[u8], note: &[u8], files: &[Upload]) -> Result<()> {
    let Storage { connection, capabilities, .. } = storage;
    let names = files.iter().map(|file| file.name.as_str()).chain([NOTE]);
    let mut blobs: Vec<_> = files.iter().map(Blob::of_file).chain([Blob::of(capabilities.hash, note)]).collect();
    let output = |(name, blob): (&str, &Blob)| api::OutputFile {
        path: name.into(),
        digest: blob.digest(),
        ..Default::default()
    };
    let result = api::ActionResult { output_files: names.zip(&blobs).map(output).collect(), ..Default::default() };
    let stand_in = stand_in(capabilities.hash, key);
    let request = api::UpdateActionResultRequest {
        instance_name: connection.instance.clone(),
        action_digest: stand_in[0].digest(),
        digest_function: capabilities.hash as i32,
        action_result: Some(result),
        ..Default::default()
    };
    blobs.extend(stand_in);
    upload::send(storage, &blobs, false).await?;
    let client = || ActionCacheClient::new(connection.service()).max_decoding_message_size(MAX_MESSAGE);
    match connection.ask(async || client().update_action_result(request.clone()).await).await {
        Err(ServerError::Missing) => Err(ServerError::Refused("it has no action cache for this instance".into())),
        answer => answer.map(drop),
    }
}
