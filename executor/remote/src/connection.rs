//! The channel to a server: its address, TLS, and how long a call may take.

use std::error::Error;
use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use fud3_executor::remote::ServerError;
use tonic::Status;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use crate::headers::Headers;
use crate::retry::Backoff;
use crate::{Result, Settings, read_text};

pub(crate) struct Connection {
    pub url: String,
    pub instance: String,
    pub patience: Duration,
    channel: Channel,
    headers: Headers,
    /// Why the server was given up for lost. That ends every request, not only the one that found out.
    pub lost: OnceLock<String>,
}

impl Connection {
    pub fn new(settings: &Settings) -> io::Result<Self> {
        // No HTTP/2 pings: gRPC's servers cut off a client that sends more than one in five minutes.
        let endpoint = endpoint(settings)?
            .connect_timeout(Duration::from_secs(5))
            .initial_stream_window_size(4 << 20)
            .initial_connection_window_size(32 << 20);
        Ok(Self {
            url: settings.url.clone(),
            instance: settings.instance.clone(),
            patience: settings.patience,
            channel: endpoint.connect_lazy(),
            headers: Headers::new(settings)?,
            lost: OnceLock::new(),
        })
    }

    pub fn service(&self) -> InterceptedService<Channel, Headers> {
        InterceptedService::new(self.channel.clone(), self.headers.clone())
    }

    /// Makes a call that has one answer, as often as it takes.
    pub async fn ask<T>(&self, call: impl AsyncFn() -> tonic::Result<T>) -> Result<T> {
        let mut backoff = Backoff::default();
        loop {
            match self.in_time(call()).await {
                Ok(answer) => return Ok(answer),
                Err(status) => backoff.after(&status, self).await?,
            }
        }
    }

    pub async fn in_time<T>(&self, call: impl Future<Output = tonic::Result<T>>) -> tonic::Result<T> {
        let answer = tokio::time::timeout(self.patience, call).await;
        answer.unwrap_or_else(|_| Err(Status::deadline_exceeded("there was no answer")))
    }

    /// Waits for a call that may rightly take any time, for as long as `is_alive` says that it is going on.
    pub async fn while_alive<T>(
        &self,
        call: impl Future<Output = tonic::Result<T>>,
        mut is_alive: impl AsyncFnMut() -> bool,
    ) -> tonic::Result<T> {
        let stall = async {
            tokio::time::sleep(self.patience).await;
            while is_alive().await {
                tokio::time::sleep(self.patience).await;
            }
        };
        tokio::select! {
            answer = call => answer,
            () = stall => Err(Status::deadline_exceeded("there was no progress")),
        }
    }

    pub fn give_up(&self, why: String) -> ServerError {
        ServerError::Lost(self.lost.get_or_init(|| why).clone())
    }

    pub fn unknown_instance(&self) -> ServerError {
        self.give_up(format!("it has no instance named \"{}\"; check `remote.instance`", self.instance))
    }

    /// A status in words, without a secret even if the server repeats it.
    pub fn describe(&self, status: &Status) -> String {
        self.headers.redact(match std::iter::successors(status.source(), |&error| error.source()).last() {
            Some(cause) => cause.to_string(),
            None => format!("{} ({:?})", status.message(), status.code()),
        })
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
        Some(file) => config.ca_certificate(Certificate::from_pem(read_text(file)?)),
        None => config.with_native_roots(),
    };
    Ok(match &settings.identity {
        Some((certificate, key)) => config.identity(Identity::from_pem(read_text(certificate)?, read_text(key)?)),
        None => config,
    })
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
}
