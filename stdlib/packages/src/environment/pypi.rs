//! Solves and installs Python packages through `uv`, on top of an environment's conda packages.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml_edit::{Document, Item, Table};

use super::Unsolvable;
use crate::program::{Failed, Runner};
use crate::store::Claim;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PypiPackage {
    pub name: String,
    pub version: String,
    /// Of each file that suits the platform.
    pub sha256: Vec<String>,
}

impl PypiPackage {
    /// Its line in a requirements file.
    pub(super) fn requirement(&self) -> String {
        let hashes: String = self.sha256.iter().map(|hash| format!(" --hash=sha256:{hash}")).collect();
        format!("{}=={}{hashes}", self.name, self.version)
    }
}

#[derive(Deserialize)]
struct Installed {
    name: String,
    version: String,
}

pub(super) struct Uv<'a> {
    pub runner: Runner<'a>,
    pub program: PathBuf,
    /// The folder that holds `bin/python`.
    pub environment: PathBuf,
    pub cache: PathBuf,
    pub scratch: Claim,
}

impl Uv<'_> {
    fn pip(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("pip").args(arguments).args(["--no-python-downloads", "--color=never"]);
        command.arg("--python").arg(self.environment.join("bin/python")).arg("--cache-dir").arg(&self.cache);
        command.current_dir(&self.scratch.folder).env_remove("PYTHONPATH").stdin(Stdio::null());
        command
    }

    fn file(&self, name: &str, lines: impl IntoIterator<Item = String>) -> Result<PathBuf> {
        let path = self.scratch.folder.join(name);
        std::fs::write(&path, lines.into_iter().map(|line| line + "\n").collect::<String>())?;
        Ok(path)
    }

    /// What conda has installed already counts as it is, and is not taken from PyPI again.
    pub fn solve(&self, specs: &[String], pins: &[String], python: &str, platform: &str) -> Result<Vec<PypiPackage>> {
        let listed = self.runner.output(&mut self.pip(&["list", "--format=json"]))?;
        let installed: Vec<Installed> = serde_json::from_slice(&listed).context("uv printed no JSON")?;
        let kept = installed.iter().map(|it| format!("{}=={}", it.name, it.version)).chain(pins.iter().cloned());

        let mut command = self.pip(&["compile", "--quiet", "--format=pylock.toml", "--python-platform", platform]);
        command.args(["--python-version", python]).arg("--constraints").arg(self.file("constraints.txt", kept)?);
        command.args(installed.iter().map(|it| format!("--no-emit-package={}", it.name)));
        command.arg(self.file("requirements.in", specs.iter().cloned())?);
        let printed = self.runner.output(&mut command).map_err(|error| match error.downcast_ref::<Failed>() {
            Some(failed) if failed.log.contains("No solution found") => Unsolvable(failed.to_string()).into(),
            _ => error,
        })?;
        let lock = Document::parse(String::from_utf8(printed)?).context("uv printed no TOML")?;
        let packages = lock.get("packages").and_then(Item::as_array_of_tables);
        packages.into_iter().flatten().map(package).collect()
    }

    /// Installs exactly these versions, and solves nothing. uv checks their hashes.
    pub fn install(&self, packages: &[PypiPackage], claim: &Claim) -> Result<()> {
        let list = self.file("requirements.txt", packages.iter().map(PypiPackage::requirement))?;
        let mut command = self.pip(&["install", "--no-deps", "--require-hashes", "--compile-bytecode"]);
        self.runner.run(command.arg("--requirements").arg(list).stdin(claim.share()?))
    }
}

/// Reads a package of a `pylock.toml`, as PEP 751 describes it.
fn package(table: &Table) -> Result<PypiPackage> {
    let text = |key: &str| table.get(key).and_then(Item::as_str).with_context(|| format!("uv gave no {key}"));
    let wheels = table.get("wheels").and_then(Item::as_array).into_iter().flatten();
    let files = wheels.chain(table.get("sdist").and_then(Item::as_value));
    let hashes =
        files.filter_map(|file| file.as_inline_table()?.get("hashes")?.as_inline_table()?.get("sha256")?.as_str());
    let mut sha256: Vec<_> = hashes.map(String::from).collect();
    sha256.sort();
    let name = text("name")?;
    ensure!(!sha256.is_empty(), "the index has no hash of `{name}`");
    Ok(PypiPackage { name: name.into(), version: text("version")?.into(), sha256 })
}

/// A name as PyPI compares it.
pub(super) fn normal(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}
