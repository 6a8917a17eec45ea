//! A server that misbehaves as it is told to, and records what it is sent.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::longrunning::{Operation, operation};
use bazel_remote_apis::google::protobuf::Any;
use fud3_remote::{Client, Settings};
use prost::Message;
use tonic::body::Body;
use tonic::codegen::http;
use tonic::server::Grpc;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

pub const EMPTY_SHA256: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

#[derive(Default)]
pub struct State {
    pub capabilities: Option<api::ServerCapabilities>,
    /// Errors to give in turn, each to the next call of its method.
    pub errors: Vec<(&'static str, Status)>,
    /// The methods that never answer.
    pub stalls: Vec<&'static str>,
    /// An action that asks for more seconds is invalid.
    pub longest_timeout: Option<i64>,
    /// How long an action runs.
    pub running_time: Duration,
    pub calls: Vec<(String, http::HeaderMap)>,
    pub batches: Vec<api::BatchUpdateBlobsRequest>,
    pub executed: Vec<api::Action>,
}

impl State {
    pub fn blob<M: Message + Default>(&self, digest: &Option<api::Digest>) -> M {
        let mut blobs = self.batches.iter().flat_map(|batch| &batch.requests);
        M::decode(&blobs.find(|blob| blob.digest == *digest).unwrap().data[..]).unwrap()
    }

    pub fn count(&self, method: &str) -> usize {
        self.calls.iter().filter(|(called, _)| called == method).count()
    }
}

pub struct Mock {
    pub state: Arc<Mutex<State>>,
    pub settings: Settings,
    _runtime: tokio::runtime::Runtime,
}

impl Mock {
    pub fn new(state: State) -> Self {
        let state = Arc::new(Mutex::new(state));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let incoming = runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()) }).unwrap();
        let settings = Settings::new(format!("grpc://{}", incoming.local_addr().unwrap()));
        let shared = Arc::clone(&state);
        let service = tower::service_fn(move |request| {
            let state = Arc::clone(&shared);
            async move { Ok::<_, Infallible>(answer(state, request).await) }
        });
        runtime.spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
        Self { state, settings, _runtime: runtime }
    }

    pub fn client(&self) -> Client {
        Client::new(&self.settings).unwrap()
    }
}

async fn answer(state: Arc<Mutex<State>>, request: http::Request<Body>) -> http::Response<Body> {
    let method = request.uri().path().rsplit('/').next().unwrap().to_owned();
    let stalls = {
        let mut state = state.lock().unwrap();
        state.calls.push((method.clone(), request.headers().clone()));
        if let Some(index) = state.errors.iter().position(|(failing, _)| *failing == method) {
            return state.errors.remove(index).1.into_http();
        }
        state.stalls.contains(&method.as_str())
    };
    if stalls {
        std::future::pending::<()>().await;
    }
    match method.as_str() {
        "GetCapabilities" => {
            let capabilities = state.lock().unwrap().capabilities.clone();
            reply(request, |_: ()| capabilities.clone().ok_or(Status::unimplemented(""))).await
        }
        "FindMissingBlobs" => {
            let all = |asked: api::FindMissingBlobsRequest| {
                Ok(api::FindMissingBlobsResponse { missing_blob_digests: asked.blob_digests })
            };
            reply(request, all).await
        }
        "BatchUpdateBlobs" => {
            let keep = |batch| {
                state.lock().unwrap().batches.push(batch);
                Ok(())
            };
            reply(request, keep).await
        }
        "UpdateActionResult" => reply(request, |_: ()| Ok(())).await,
        "Execute" => {
            let running_time = state.lock().unwrap().running_time;
            tokio::time::sleep(running_time).await;
            reply(request, |asked| execute(&mut state.lock().unwrap(), asked)).await
        }
        _ => Status::not_found("").into_http(),
    }
}

/// On the wire, a stream of one message is the same as a single answer.
async fn reply<Q, A>(request: http::Request<Body>, answer: impl Fn(Q) -> tonic::Result<A>) -> http::Response<Body>
where
    Q: Message + Default + 'static,
    A: Message + 'static,
{
    let method = |request: Request<Q>| std::future::ready(answer(request.into_inner()).map(Response::new));
    Grpc::new(ProstCodec::default()).unary(tower::service_fn(method), request).await
}

fn execute(state: &mut State, request: api::ExecuteRequest) -> tonic::Result<Operation> {
    let action: api::Action = state.blob(&request.action_digest);
    if state.longest_timeout.is_some_and(|longest| action.timeout.unwrap().seconds > longest) {
        return Err(Status::invalid_argument("the timeout is too long"));
    }
    state.executed.push(action);
    let digest = Some(api::Digest { hash: EMPTY_SHA256.into(), size_bytes: 0 });
    let reply = api::OutputFile { path: "reply".into(), digest, ..Default::default() };
    let result = Some(api::ActionResult { output_files: vec![reply], ..Default::default() });
    let value = api::ExecuteResponse { result, ..Default::default() }.encode_to_vec();
    let result = Some(operation::Result::Response(Any { value, ..Default::default() }));
    Ok(Operation { done: true, result, ..Default::default() })
}
