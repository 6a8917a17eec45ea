//! Servers that are slow, busy, old or particular.

use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::build::bazel::semver::SemVer;
use bazel_remote_apis::google::{protobuf, rpc};
use fud3_executor::Cancel;
use fud3_executor::remote::{Handle, Server, ServerError, Task, Upload};
use fud3_remote::Client;
use prost::Message;
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};

use crate::mock::{EMPTY_SHA256, Mock, State};

fn task(timeout: Option<u64>) -> Task {
    let handle = Handle { hash: EMPTY_SHA256.into(), size: 0 };
    Task {
        program: Upload { name: "fud3".into(), handle, path: "/dev/null".into() },
        env: Vec::new(),
        note: b"note".into(),
        files: Vec::new(),
        timeout: timeout.map(Duration::from_secs),
        platform: Vec::new(),
        reads_cache: true,
        writes_cache: true,
    }
}

fn offering(cache: api::CacheCapabilities) -> State {
    let capabilities = api::ServerCapabilities { cache_capabilities: Some(cache), ..Default::default() };
    State { capabilities: Some(capabilities), ..State::default() }
}

fn why_lost<T: std::fmt::Debug>(result: Result<T, ServerError>) -> String {
    match result {
        Err(ServerError::Lost(why)) => why,
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_upload_that_stalls_is_given_up() {
    let mut mock = Mock::new(State { stalls: vec!["Write"], ..State::default() });
    mock.settings.patience = Duration::from_millis(500);
    let result = mock.client().publish(b"key", &vec![7; 3 << 20], &[], &Cancel::default());
    assert!(why_lost(result).contains("no progress"));
}

#[test]
fn a_silent_step_is_waited_for_only_while_the_server_answers() {
    let mut mock = Mock::new(State { running_time: Duration::from_secs(2), ..State::default() });
    mock.settings.patience = Duration::from_millis(500);
    let client = mock.client();
    client.execute(&task(None), &Cancel::default()).unwrap();
    assert_eq!(mock.state.lock().unwrap().count("Execute"), 1);
    mock.state.lock().unwrap().stalls = vec!["Execute", "GetCapabilities"];
    why_lost(client.execute(&task(None), &Cancel::default()));
}

#[test]
fn a_busy_server_is_waited_for_as_it_asks() {
    let delay = protobuf::Duration { seconds: 0, nanos: 1_000_000 };
    let mut value = Vec::new();
    prost::encoding::message::encode(1, &delay, &mut value);
    let details = vec![protobuf::Any { type_url: "type.googleapis.com/google.rpc.RetryInfo".into(), value }];
    let details = rpc::Status { details, ..Default::default() }.encode_to_vec();
    let busy = Status::with_details(Code::Unavailable, "busy", details.into());
    let mock = Mock::new(State { errors: vec![("Execute", busy); 12], ..State::default() });
    mock.client().execute(&task(None), &Cancel::default()).unwrap();
    assert_eq!(mock.state.lock().unwrap().count("Execute"), 13);
}

#[test]
fn a_step_asks_for_its_own_time_or_for_as_much_as_the_server_gives() {
    let mock = Mock::new(State { longest_timeout: Some(7200), ..State::default() });
    let client = mock.client();
    for timeout in [Some(100), None, None] {
        client.execute(&task(timeout), &Cancel::default()).unwrap();
    }
    let state = mock.state.lock().unwrap();
    let seconds: Vec<_> = state.executed.iter().map(|action| action.timeout.unwrap().seconds).collect();
    assert_eq!(seconds, [160, 5400, 5400]);
    assert_eq!(state.count("Execute"), 7);
}

#[test]
fn batches_and_digests_follow_the_capabilities() {
    let blake3 = api::digest_function::Value::Blake3 as i32;
    let cache = api::CacheCapabilities {
        digest_functions: vec![blake3],
        max_batch_total_size_bytes: 500,
        ..Default::default()
    };
    let mock = Mock::new(offering(cache));
    let client = mock.client();
    client.publish(b"key", &[7; 300], &[], &Cancel::default()).unwrap();
    let handle = client.handle(client.hash_function(&Cancel::default()), &mut &[7; 300][..]).unwrap();
    assert_eq!(handle.hash, blake3::hash(&[7; 300]).to_string());
    let state = mock.state.lock().unwrap();
    assert_eq!(state.count("GetCapabilities"), 1);
    assert!(state.batches.len() > 1);
    assert!(state.batches.iter().all(|batch| batch.encoded_len() <= 500 && batch.digest_function == blake3));
    let mut sent = state.batches.iter().flat_map(|batch| &batch.requests);
    assert!(sent.any(|blob| blob.digest.as_ref().unwrap().hash == handle.hash));
}

#[test]
#[expect(deprecated, reason = "the server is old")]
fn a_server_of_version_2_0_is_told_of_files_and_folders_apart() {
    let capabilities = api::ServerCapabilities {
        high_api_version: Some(SemVer { major: 2, ..Default::default() }),
        execution_capabilities: Some(api::ExecutionCapabilities { exec_enabled: true, ..Default::default() }),
        ..Default::default()
    };
    let mock = Mock::new(State { capabilities: Some(capabilities), ..State::default() });
    mock.client().execute(&task(None), &Cancel::default()).unwrap();
    let state = mock.state.lock().unwrap();
    let command: api::Command = state.blob(&state.executed[0].command_digest);
    assert_eq!(command.output_files, ["reply"]);
    assert_eq!(command.output_directories, ["files"]);
    assert!(command.output_paths.is_empty());
}

#[test]
fn a_server_that_cannot_serve_says_why() {
    let publish = |state| why_lost(Mock::new(state).client().publish(b"key", b"note", &[], &Cancel::default()));
    for method in ["GetCapabilities", "FindMissingBlobs"] {
        let state = State { errors: vec![(method, Status::not_found(""))], ..State::default() };
        assert!(publish(state).contains("remote.instance"));
    }
    let md5 = api::digest_function::Value::Md5 as i32;
    let state = offering(api::CacheCapabilities { digest_functions: vec![md5], ..Default::default() });
    assert!(publish(state).contains("SHA-256"));
}

#[test]
fn headers_come_from_a_file_and_reach_no_message() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("headers");
    let denied = ("GetActionResult", Status::permission_denied("s3cret has expired"));
    let mut mock = Mock::new(State { errors: vec![denied], ..State::default() });
    mock.settings.headers_file = Some(file.clone());

    std::fs::write(&file, "# The farm\r\nX-Api-Key: s3cret\r\n").unwrap();
    let error = mock.client().look_up(b"key", &Cancel::default()).unwrap_err();
    assert_eq!(error.to_string(), "[token] has expired (PermissionDenied)");
    for (_, headers) in &mock.state.lock().unwrap().calls {
        assert_eq!(headers["x-api-key"], "s3cret");
        let headers = MetadataMap::from_headers(headers.clone());
        let metadata = headers.get_bin("build.bazel.remote.execution.v2.requestmetadata-bin").unwrap();
        let metadata = api::RequestMetadata::decode(metadata.to_bytes().unwrap()).unwrap();
        assert_eq!(metadata.tool_details.unwrap().tool_name, "fud3");
    }

    std::fs::write(&file, "\ns3cret\n").unwrap();
    let error = Client::new(&mock.settings).err().unwrap().to_string();
    assert!(error.ends_with("headers:2: expected `name: value`"), "{error}");
}
