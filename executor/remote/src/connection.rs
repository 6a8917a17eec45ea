//! The channel to a server: its address, TLS, and the token that goes with each request.

use std::collections::HashMap;
use std::error::Error;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use fud3_executor::remote::Handle;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Request, Status};

use crate::Settings;

pub(crate) struct Connection {
    pub url: String,
    pub instance: String,
    channel: Channel,
    token: Token,
    /// Why the server was given up for lost. That ends every request, not only the one that found out.
    pub lost: OnceLock<String>,
    /// Whether each file is known to be on the server. Whoever is sending one holds its lock.
    pub present: Mutex<HashMap<Handle, Arc<tokio::sync::Mutex<bool>>>>,
}

#[derive(Clone)]
pub(crate) struct Token(Option<AsciiMetadataValue>);

impl Interceptor for Token {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}

impl Connection {
    pub fn new(settings: &Settings) -> io::Result<Self> {
        let endpoint = endpoint(settings)?
            .connect_timeout(Duration::from_secs(5))
            .http2_keep_alive_interval(Duration::from_secs(30))
            .keep_alive_timeout(Duration::from_secs(20))
            .initial_stream_window_size(4 << 20)
            .initial_connection_window_size(32 << 20);
        Ok(Self {
            url: settings.url.clone(),
            instance: settings.instance.clone(),
            channel: endpoint.connect_lazy(),
            token: Token(settings.token_file.as_deref().map(read_token).transpose()?),
            lost: OnceLock::new(),
            present: Mutex::default(),
        })
    }

    pub fn service(&self) -> InterceptedService<Channel, Token> {
        InterceptedService::new(self.channel.clone(), self.token.clone())
    }

    /// The name under which the ByteStream service knows a file.
    pub fn resource(&self, middle: &str, file: &Handle) -> String {
        let slash = if self.instance.is_empty() { "" } else { "/" };
        format!("{}{slash}{middle}blobs/{}/{}", self.instance, file.hash, file.size)
    }

    /// A status in words, without the token even if the server repeats it.
    pub fn describe(&self, status: &Status) -> String {
        let text = match std::iter::successors(status.source(), |&error| error.source()).last() {
            Some(cause) => cause.to_string(),
            None => format!("{} ({:?})", status.message(), status.code()),
        };
        match self.token.0.as_ref().and_then(|header| header.to_str().ok()?.strip_prefix("Bearer ")) {
            Some(token) => text.replace(token, "[token]"),
            None => text,
        }
    }
}

fn endpoint(settings: &Settings) -> io::Result<Endpoint> {
    // The text is not repeated, since a password may be what is wrong with it.
    let malformed = || io::Error::other("the URL must be grpc://HOST:PORT or grpcs://HOST:PORT");
    let (scheme, address) = settings.url.split_once("://").ok_or_else(malformed)?;
    let address = address.strip_suffix('/').unwrap_or(address);
    let port = address.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.ends_with(']'));
    if address.is_empty()
        || address.contains(['@', '/', '?', '#'])
        || port.is_some_and(|port| port.parse::<u16>().is_err())
    {
        return Err(malformed());
    }
    let at = |scheme| Endpoint::from_shared(format!("{scheme}://{address}")).map_err(|_| malformed());
    match scheme {
        "grpc" if settings.ca_certificate.is_some() || settings.identity.is_some() => {
            Err(io::Error::other("certificates are used only with a grpcs:// URL"))
        }
        "grpc" => at("http"),
        "grpcs" => at("https")?
            .tls_config(tls(settings)?)
            .map_err(|error| io::Error::other(format!("cannot set up TLS: {}", error.source().unwrap_or(&error)))),
        _ => Err(malformed()),
    }
}

fn tls(settings: &Settings) -> io::Result<ClientTlsConfig> {
    let config = ClientTlsConfig::new().timeout(Duration::from_secs(10));
    let config = match &settings.ca_certificate {
        Some(file) => config.ca_certificate(Certificate::from_pem(read(file)?)),
        None => config.with_native_roots(),
    };
    Ok(match &settings.identity {
        Some((certificate, key)) => config.identity(Identity::from_pem(read(certificate)?, read(key)?)),
        None => config,
    })
}

fn read_token(file: &Path) -> io::Result<AsciiMetadataValue> {
    let token = read(file)?;
    let header = format!("Bearer {}", token.trim()).parse().ok().filter(|_| token.split_whitespace().count() == 1);
    let mut header: AsciiMetadataValue =
        header.ok_or_else(|| io::Error::other(format!("{} must hold one token and nothing else", file.display())))?;
    header.set_sensitive(true);
    Ok(header)
}

fn read(file: &Path) -> io::Result<String> {
    let naming = |error| io::Error::other(format!("cannot read {}: {error}", file.display()));
    std::fs::read(file).map(fud3_executor::decode_text).map_err(naming)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_address_is_a_url() {
        for url in ["grpc://localhost:1", "grpc://[::1]:1/", "grpc://[::1]"] {
            assert!(endpoint(&Settings::new(url)).is_ok(), "{url}");
        }
        for url in
            ["localhost:1", "http://localhost:1", "grpc://", "grpc://me:secret@localhost:1", "grpc://localhost:99999"]
        {
            assert!(!endpoint(&Settings::new(url)).unwrap_err().to_string().contains("secret"));
        }
    }

    #[tokio::test]
    async fn the_token_is_sent_and_never_shown() {
        let mut connection = Connection::new(&Settings::new("grpc://localhost:1")).unwrap();
        connection.token = Token(Some("Bearer secret".parse().unwrap()));
        assert_eq!(
            connection.token.call(Request::new(())).unwrap().metadata().get("authorization").unwrap(),
            "Bearer secret"
        );
        assert_eq!(connection.describe(&Status::unauthenticated("secret is old")), "[token] is old (Unauthenticated)");
    }
}
