//! TLS, client certificates and tokens, against a server in this process that demands all three.

use std::path::Path;
use std::process::Command;

use bazel_remote_apis::build::bazel::remote::execution::v2::action_cache_server::{ActionCache, ActionCacheServer};
use bazel_remote_apis::build::bazel::remote::execution::v2::{
    ActionResult, GetActionResultRequest, UpdateActionResultRequest,
};
use fud3_executor::Cancel;
use fud3_executor::remote::{Server, ServerError};
use fud3_remote::{Client, Settings};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};
use tonic::{Request, Response, Status};

/// An empty cache for the instance `team`.
struct Guarded;

#[tonic::async_trait]
impl ActionCache for Guarded {
    async fn get_action_result(
        &self,
        request: Request<GetActionResultRequest>,
    ) -> Result<Response<ActionResult>, Status> {
        let header = request.metadata().get("authorization").map_or("", |header| header.to_str().unwrap());
        Err(match (header, request.get_ref().instance_name.as_str()) {
            ("Bearer right", "team") => Status::not_found(""),
            _ => Status::unauthenticated(format!("{header} is no good")),
        })
    }

    async fn update_action_result(
        &self,
        _: Request<UpdateActionResultRequest>,
    ) -> Result<Response<ActionResult>, Status> {
        Err(Status::permission_denied(""))
    }
}

/// Makes `NAME.pem` and `NAME.key`, or says that there is no `openssl`.
fn certify(folder: &Path, name: &str) -> bool {
    let arguments = format!(
        "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={name} -keyout {name}.key -out {name}.pem \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -config empty"
    );
    std::fs::write(folder.join("empty"), "[req]\ndistinguished_name = req\n").unwrap();
    let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder).output();
    output.inspect(|output| assert!(output.status.success(), "{output:?}")).is_ok()
}

#[test]
fn only_a_known_client_with_the_token_is_let_in() {
    let folder = tempfile::tempdir().unwrap();
    if !["server", "client"].into_iter().all(|name| certify(folder.path(), name)) {
        assert!(std::env::var_os("CI").is_none(), "`openssl` must be on PATH in CI");
        return eprintln!("skipped: `openssl` is not on PATH");
    }
    let file = |name: &str| folder.path().join(name);
    let read = |name| std::fs::read(file(name)).unwrap();
    let tls = ServerTlsConfig::new()
        .identity(Identity::from_pem(read("server.pem"), read("server.key")))
        .client_ca_root(Certificate::from_pem(read("client.pem")));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let incoming = runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()) }).unwrap();
    let mut settings = Settings::new(format!("grpcs://{}", incoming.local_addr().unwrap()));
    let server = tonic::transport::Server::builder().tls_config(tls).unwrap();
    runtime.spawn(async move { server.serve_with_incoming(ActionCacheServer::new(Guarded), incoming).await });

    settings.instance = "team".into();
    settings.token_file = Some(file("token"));
    settings.ca_certificate = Some(file("server.pem"));
    settings.identity = Some((file("client.pem"), file("client.key")));
    let look_up = |settings: &Settings| Client::new(settings).unwrap().look_up(b"key", &Cancel::default());
    std::fs::write(file("token"), "wrong").unwrap();
    assert!(
        matches!(look_up(&settings), Err(ServerError::Refused(why)) if why.starts_with("Bearer [token] is no good"))
    );
    std::fs::write(file("token"), "\u{feff}right\r\n").unwrap();
    assert!(look_up(&settings).unwrap().is_none());

    let mut anonymous = settings.clone();
    let mut trusting_another = settings;
    anonymous.identity = None;
    trusting_another.ca_certificate = Some(file("client.pem"));
    std::thread::scope(|scope| {
        for settings in [&anonymous, &trusting_another] {
            scope.spawn(|| look_up(settings).unwrap_err());
        }
    });
}
