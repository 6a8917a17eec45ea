//! The variables that `conda activate` would set, such as a compiler's `CC`. They are found once, at the install.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use fud3_executor::Environment;

use crate::program::Runner;

/// Sources each argument. Like conda, it ignores how a script ends. Not every system's `env` has `-0`.
const ACTIVATE: &str = r#"
for fud3_script; do . "$fud3_script" >&2; done
for fud3_name in $(compgen -e); do printf '%s=%s\0' "$fud3_name" "${!fud3_name}"; done"#;

/// These belong to the shell, or a step has its own.
const LEFT_OUT: &[&str] = &["_", "HOME", "LC_ALL", "MAKEFLAGS", "OLDPWD", "PATH", "PWD", "SHLVL", "TMPDIR"];

/// Writes the environment's [`Environment::VARIABLES`]. No variable of the user's has a part in them.
pub(super) fn record(folder: &Path, runner: Runner<'_>) -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut command = Command::new("bash");
    command.env_clear().stdin(Stdio::null()).current_dir(home.path());
    for file in files(&folder.join("etc/conda/env_vars.d"), "json") {
        let variables = serde_json::from_slice::<BTreeMap<String, String>>(&fs::read(&file)?);
        command.envs(variables.with_context(|| format!("cannot read {}", file.display()))?);
    }
    let users = std::env::var_os("PATH").unwrap_or_default();
    let folders = [folder.join("bin"), "/usr/bin".into(), "/bin".into()];
    command.env("PATH", std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&users)))?);
    command.env("CONDA_PREFIX", folder).env("HOME", home.path());
    command.args(["-c", ACTIVATE, "bash"]).args(files(&folder.join("etc/conda/activate.d"), "sh"));

    let printed = runner.output(&mut command)?;
    let is_kept = |entry: &&[u8]| {
        let name = entry.split(|&byte| byte == b'=').next().unwrap_or_default();
        !name.starts_with(b"CONDA_BACKUP_") && LEFT_OUT.iter().all(|other| other.as_bytes() != name)
    };
    let kept: Vec<_> = printed.split_inclusive(|&byte| byte == 0).filter(is_kept).collect();
    let path = folder.join(Environment::VARIABLES);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    Ok(fs::write(path, kept.concat())?)
}

/// In the order of their names.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    paths.sort();
    paths
}
