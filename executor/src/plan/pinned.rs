//! Finding a rule's tools in the environments that they are pinned to.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::digest::Digest;
use crate::engine::Engine;
use crate::tools::{Installed, Variable};
use crate::{Environment, Error, Rule, Tool, disk};

/// The environments of a rule's tools, each with its folder.
pub(crate) struct Pinned(pub Vec<(Environment, PathBuf)>);

impl Pinned {
    pub fn new(rule: &Rule, engine: &Engine) -> Result<Self, Error> {
        let mut pinned: Vec<(Environment, PathBuf)> = Vec::new();
        for environment in rule.tools.iter().filter_map(|tool| tool.environment.as_ref()) {
            if pinned.iter().any(|(known, _)| known.identity == environment.identity) {
                continue;
            }
            let folder = match &engine.options.installer {
                Some(install) => install(environment),
                None => Err(format!("nothing here installs the environment `{}`", environment.name)),
            };
            if engine.options.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            pinned.push((environment.clone(), folder.map_err(Error::Environment)?));
        }
        Ok(Self(pinned))
    }

    pub fn identities(&self) -> Vec<&str> {
        self.0.iter().map(|(environment, _)| &*environment.identity).collect()
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|(_, folder)| folder)
    }

    /// What activating the environments sets. The first one's come last, and so win, as its programs do on `PATH`.
    pub fn variables(&self) -> Result<Vec<Variable>, Error> {
        let mut variables = Vec::new();
        for (_, folder) in self.0.iter().rev() {
            let bytes = disk::if_present(disk::read(&folder.join(Environment::VARIABLES)))?.unwrap_or_default();
            variables.extend(bytes.split(|&byte| byte == 0).filter_map(|entry| {
                let end = memchr::memchr(b'=', entry)?;
                Some((OsStr::from_bytes(&entry[..end]).into(), OsStr::from_bytes(&entry[end + 1..]).into()))
            }));
        }
        Ok(variables)
    }

    /// A pinned tool is looked for only in its own environment. Any other program is looked for in all of the
    /// rule's, as they stand first on its `PATH`.
    pub fn find(&self, tool: &Tool, engine: &Engine) -> Result<Option<Arc<Installed>>, Error> {
        if tool.program.contains('/') {
            return Ok(None);
        }
        let may_hold = |environment: &Environment| {
            tool.environment.as_ref().is_none_or(|own| own.identity == environment.identity)
        };
        for (environment, folder) in self.0.iter().filter(|(environment, _)| may_hold(environment)) {
            let path = folder.join("bin").join(&tool.program);
            if path.is_file() {
                let identity = Digest::of_value(&(&environment.identity, &tool.program));
                let stamp = engine.files.stamp(&path)?;
                return Ok(Some(Arc::new(Installed { files: vec![(path, stamp)], identity })));
            }
        }
        match &tool.environment {
            Some(Environment { name, .. }) => Err(Error::Environment(format!(
                "the environment `{name}` has no program `{}`; add the package that holds it, or give the tool its `exe`",
                tool.program
            ))),
            None => Ok(None),
        }
    }
}

impl Tool {
    /// What a recipe knows it by. Two environments may each hold a program of one name.
    pub(crate) fn handle(&self) -> String {
        match &self.environment {
            Some(environment) => format!("{}:{}", environment.identity, self.program),
            None => self.program.clone(),
        }
    }
}
