//! The `remote.*` keys: which server to share results and work with.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use fud3_evaluator::Setting as Value;
use fud3_executor::remote::Remote;
use fud3_remote::{Client, Settings};

use super::{Config, text};

pub(crate) const KEYS: &[&str] = &[
    "remote.ca_cert",
    "remote.client_cert",
    "remote.client_key",
    "remote.execute",
    "remote.headers_file",
    "remote.instance",
    "remote.jobs",
    "remote.read_only",
    "remote.token_file",
    "remote.url",
];

/// Each key under this is a property that workers must have.
const PLATFORM: &str = "remote.platform.";

pub(crate) fn reads(key: &str) -> bool {
    KEYS.contains(&key) || key.starts_with(PLATFORM)
}

impl Config {
    /// `None` if `remote.url` is empty or not set.
    pub fn remote(&self) -> Result<Option<Remote>> {
        let Some(url) = self.text("remote.url")? else {
            if self.flag("remote.execute")? {
                bail!("`remote.execute` needs `remote.url`, the address of a server");
            }
            return Ok(None);
        };
        if url.is_empty() {
            return Ok(None);
        }
        let client = Client::new(&self.server(url)?).context("cannot use `remote.url`")?;
        let mut remote = Remote::new(Arc::new(client));
        remote.execute = self.flag("remote.execute")?;
        remote.read_only = self.flag("remote.read_only")?;
        let jobs = self.read("remote.jobs", "a number from 1 to 4096", |value| {
            word(value)?.parse().ok().filter(|jobs| (1..=4096).contains(jobs))
        });
        remote.jobs = jobs?.unwrap_or(remote.jobs);
        for (key, name) in self.settings.iter().filter_map(|(key, _)| Some((key, key.strip_prefix(PLATFORM)?))) {
            remote.platform.extend(self.read(key, "a string or a number", word)?.map(|value| (name.into(), value)));
        }
        Ok(Some(remote))
    }

    fn server(&self, url: String) -> Result<Settings> {
        let mut settings = Settings::new(url);
        settings.instance = self.text("remote.instance")?.unwrap_or_default();
        settings.token_file = self.path("remote.token_file")?;
        settings.headers_file = self.path("remote.headers_file")?;
        settings.ca_certificate = self.path("remote.ca_cert")?;
        settings.identity = match (self.path("remote.client_cert")?, self.path("remote.client_key")?) {
            (Some(certificate), Some(key)) => Some((certificate, key)),
            (None, None) => None,
            _ => bail!("`remote.client_cert` and `remote.client_key` must be set together"),
        };
        Ok(settings)
    }
}

fn word(value: &Value) -> Option<String> {
    match value {
        Value::Int(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        value => text(value).map(String::from),
    }
}
