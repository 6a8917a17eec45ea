//! Solves and installs conda packages through `micromamba`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::Unsolvable;
use crate::program::{Failed, Runner};
use crate::store::Claim;

const CHANNEL: &str = "conda-forge";

/// The oldest systems that a lock is to serve, so that it does not depend on the machine that wrote it.
/// A user who sets one of these variables has the last word.
pub(super) const OLDEST: &[(&str, &str)] = &[
    ("CONDA_OVERRIDE_GLIBC", "2.28"),
    ("CONDA_OVERRIDE_LINUX", "4.18"),
    ("CONDA_OVERRIDE_OSX", "13.0"),
    ("CONDA_OVERRIDE_CUDA", ""),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CondaPackage {
    pub name: String,
    pub version: String,
    pub build: String,
    pub channel: String,
    /// The platform, or `noarch`.
    pub subdir: String,
    /// `conda` or `tar.bz2`.
    pub format: String,
    pub sha256: String,
}

impl CondaPackage {
    /// Its path in its channel.
    pub(super) fn file(&self) -> String {
        let Self { name, version, build, subdir, format, .. } = self;
        format!("{subdir}/{name}-{version}-{build}.{format}")
    }

    fn spec(&self) -> String {
        let Self { name, version, build, sha256, .. } = self;
        format!("{name}=={version}={build}[sha256={sha256}]")
    }
}

/// A package as micromamba describes it.
#[derive(Deserialize)]
struct Record {
    name: String,
    version: String,
    build: String,
    subdir: String,
    #[serde(rename = "fn")]
    file: String,
    sha256: Option<String>,
    #[serde(default)]
    depends: Vec<String>,
}

pub(super) struct Micromamba<'a> {
    pub runner: Runner<'a>,
    pub cache: PathBuf,
    pub scratch: Claim,
}

impl Micromamba<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("micromamba");
        command.args(arguments).env("CONDA_PKGS_DIRS", &self.cache).current_dir(&self.scratch.folder);
        command.stdin(Stdio::null());
        command
    }

    pub fn solve(&self, specs: &[String], platform: &str) -> Result<Vec<CondaPackage>> {
        let mut command = self.command(&["create", "--dry-run", "--json", "--yes", "--no-pin", "--override-channels"]);
        command
            .args(["--channel", CHANNEL, "--platform", platform])
            .arg("--prefix")
            .arg(self.scratch.folder.join("none"));
        command.envs(OLDEST.iter().copied().filter(|(name, _)| std::env::var_os(name).is_none()));
        let printed = self.runner.output(command.args(specs)).map_err(explain)?;
        let mut answer: Value = serde_json::from_slice(&printed).context("micromamba printed no JSON")?;
        let records = answer.pointer_mut("/actions/LINK").context("micromamba listed no packages")?.take();
        in_order(serde_json::from_value(records)?).into_iter().map(package).collect()
    }

    /// Installs exactly these files, whose hashes micromamba checks.
    pub fn install(&self, packages: &[CondaPackage], claim: &Claim) -> Result<()> {
        let keys = ["channel_alias", "custom_channels", "mirrored_channels"];
        let config = self.runner.output(self.command(&["config", "list", "--all", "--json"]).args(keys))?;
        let config: Value = serde_json::from_slice(&config).context("micromamba printed no JSON")?;
        let mut urls = String::from("@EXPLICIT\n");
        for package in packages {
            let channel = channel_url(&config, &package.channel).context("micromamba has no `channel_alias`")?;
            urls += &format!("{}/{}#{}\n", channel.trim_end_matches('/'), package.file(), package.sha256);
        }

        let mut command = self.command(&["create", "--yes", "--no-allow-softlinks", "--no-always-softlink"]);
        command.arg("--prefix").arg(&claim.folder).stdin(claim.share()?);
        // URLs work even once the channel's index has dropped a file. But micromamba shows no mirror's
        // password, so only through the index can it be asked for the files of such a mirror.
        if urls.contains("*****") {
            command.args(["--no-deps", "--no-pin", "--override-channels", "--channel", CHANNEL]);
            command.args(packages.iter().map(CondaPackage::spec));
        } else {
            let list = self.scratch.folder.join("urls.txt");
            std::fs::write(&list, urls)?;
            command.arg("--file").arg(list);
        }
        self.runner.run(&mut command)
    }
}

/// Where this machine's configuration says that a channel is.
fn channel_url(config: &Value, channel: &str) -> Option<String> {
    if let Some(mirror) = config["mirrored_channels"][channel][0].as_str() {
        return Some(mirror.into());
    }
    let server = config["custom_channels"][channel].as_str().or(config["channel_alias"].as_str())?;
    Some(format!("{}/{channel}", server.trim_end_matches('/')))
}

/// With `--json`, micromamba says on its standard output what went wrong.
fn explain(error: anyhow::Error) -> anyhow::Error {
    let Some(failed) = error.downcast_ref::<Failed>() else { return error };
    let Ok(answer) = serde_json::from_slice::<Value>(&failed.stdout) else { return error };
    let log = answer["log_history"].as_array().into_iter().flatten();
    let mut messages: Vec<_> = log.filter_map(|line| line["message"].as_str()).chain(failed.log.lines()).collect();
    messages.dedup();
    let explained = Failed { program: failed.program.clone(), log: messages.join("\n"), stdout: Vec::new() };
    // When the channel cannot be reached, micromamba warns and goes on to solve with no packages.
    let is_unreachable = explained.log.contains("Download error");
    match answer.get("solver_problems") {
        Some(_) if !is_unreachable => Unsolvable(explained.to_string()).into(),
        _ => explained.into(),
    }
}

/// Sorts by name, and then moves each package behind those that it depends on.
fn in_order(records: Vec<Record>) -> Vec<Record> {
    fn visit(name: &str, left: &mut BTreeMap<String, Record>, ordered: &mut Vec<Record>) {
        let Some(mut record) = left.remove(name) else { return };
        record.depends.sort();
        record.depends.iter().for_each(|spec| visit(super::Specs::name(spec), left, ordered));
        ordered.push(record);
    }
    let mut left: BTreeMap<_, _> = records.into_iter().map(|record| (record.name.clone(), record)).collect();
    let mut ordered = Vec::new();
    while let Some(name) = left.keys().next().cloned() {
        visit(&name, &mut left, &mut ordered);
    }
    ordered
}

fn package(Record { name, version, build, subdir, file, sha256, .. }: Record) -> Result<CondaPackage> {
    let sha256 =
        sha256.filter(|hash| !hash.is_empty()).with_context(|| format!("the channel has no hash of {file}"))?;
    let format = if file.ends_with(".conda") { "conda" } else { "tar.bz2" }.into();
    Ok(CondaPackage { name, version, build, channel: CHANNEL.into(), subdir, format, sha256 })
}
