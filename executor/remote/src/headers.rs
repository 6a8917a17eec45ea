//! What goes with each request: the user's secrets, and who is asking.

use std::io;
use std::path::Path;

use prost::Message;
use tonic::metadata::{AsciiMetadataKey, AsciiMetadataValue, BinaryMetadataValue};
use tonic::service::Interceptor;
use tonic::{Request, Status};

use crate::{Settings, api, read_text, uuid};

/// Servers group their logs and dashboards by what this header holds.
const REQUEST_METADATA: &str = "build.bazel.remote.execution.v2.requestmetadata-bin";

#[derive(Clone)]
pub(crate) struct Headers {
    secrets: Vec<(AsciiMetadataKey, AsciiMetadataValue)>,
    invocation: BinaryMetadataValue,
}

impl Headers {
    pub fn new(settings: &Settings) -> io::Result<Self> {
        let mut secrets = settings.headers_file.as_deref().map(read_headers).transpose()?.unwrap_or_default();
        if let Some(file) = &settings.token_file {
            secrets.push((AsciiMetadataKey::from_static("authorization"), read_token(file)?));
        }
        secrets.iter_mut().for_each(|(_, value)| value.set_sensitive(true));
        let tool = api::ToolDetails { tool_name: "fud3".into(), tool_version: env!("CARGO_PKG_VERSION").into() };
        let metadata =
            api::RequestMetadata { tool_details: Some(tool), tool_invocation_id: uuid(), ..Default::default() };
        Ok(Self { secrets, invocation: BinaryMetadataValue::from_bytes(&metadata.encode_to_vec()) })
    }

    /// Takes the secrets out of a server's message. A scheme before one, such as `Bearer`, may stay.
    pub fn redact(&self, text: String) -> String {
        let secrets = self.secrets.iter().filter_map(|(_, value)| value.to_str().ok()?.split_whitespace().last());
        secrets.fold(text, |text, secret| text.replace(secret, "[token]"))
    }
}

impl Interceptor for Headers {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        for (name, value) in &self.secrets {
            request.metadata_mut().append(name.clone(), value.clone());
        }
        request.metadata_mut().insert_bin(REQUEST_METADATA, self.invocation.clone());
        Ok(request)
    }
}

fn read_token(file: &Path) -> io::Result<AsciiMetadataValue> {
    let token = read_text(file)?;
    match format!("Bearer {}", token.trim()).parse() {
        Ok(header) if token.split_whitespace().count() == 1 => Ok(header),
        _ => Err(io::Error::other(format!("{} must hold one token and nothing else", file.display()))),
    }
}

fn read_headers(file: &Path) -> io::Result<Vec<(AsciiMetadataKey, AsciiMetadataValue)>> {
    let parse = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
    };
    let mut headers = Vec::new();
    for (index, line) in read_text(file)?.lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        // The line is not repeated, since it may hold a secret.
        let malformed = || io::Error::other(format!("{}:{}: expected `name: value`", file.display(), index + 1));
        headers.push(parse(line).ok_or_else(malformed)?);
    }
    Ok(headers)
}
