//! Runs cocotb's tests: finds the cocotb of the active Python, and reads its verdict.
//!
//! cocotb has a library for each simulator that it knows. That for Icarus Verilog needs only the standard VPI.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

/// Prints an [`Installation`].
const PROBE: &str = include_str!("cocotb_probe.py");

#[derive(Deserialize)]
struct Installation {
    python: String,
    libpython: String,
    library: PathBuf,
    /// From version 2.1 on.
    entry_point: Option<String>,
}

/// A look at Python that goes on while the design is compiled.
pub(super) struct Search {
    python: PathBuf,
    probe: Child,
}

/// What one run needs.
pub(super) struct Tests {
    pub library: PathBuf,
    pub variables: Vec<(String, OsString)>,
    results: PathBuf,
}

impl Search {
    pub fn start() -> Result<Self> {
        let python = active_python();
        let mut command = Command::new(&python);
        command.args(["-c", PROBE]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let probe =
            command.spawn().with_context(|| format!("`--cocotb` needs Python: cannot run {}", python.display()))?;
        Ok(Self { python, probe })
    }

    /// `modules` are names, or paths of `.py` files. The results go in `folder`, unless cocotb's variable says where.
    pub fn finish(self, modules: &[String], top: &str, seed: Option<u32>, folder: &Path) -> Result<Tests> {
        let output = self.probe.wait_with_output()?;
        let Ok(found) = serde_json::from_slice::<Installation>(&output.stdout) else {
            let problem = String::from_utf8_lossy(&output.stderr);
            let python = self.python.display();
            bail!(
                "{python} has no cocotb 2 to use: {}\nhint: `pip install cocotb`",
                problem.lines().last().unwrap_or("")
            );
        };
        let mut folders = Vec::new();
        let mut names = Vec::new();
        for module in modules {
            let path = std::path::absolute(module)?;
            match (module.ends_with(".py"), path.parent(), path.file_stem()) {
                (true, Some(parent), Some(stem)) => {
                    ensure!(path.is_file(), "there is no file {module}");
                    folders.push(parent.to_owned());
                    names.push(stem.to_string_lossy().into_owned());
                }
                _ => names.push(module.clone()),
            }
        }
        folders.push(std::env::current_dir()?);
        folders.extend(std::env::var_os("PYTHONPATH").iter().flat_map(std::env::split_paths));

        let results = std::env::var_os("COCOTB_RESULTS_FILE").map_or(folder.join("results.xml"), PathBuf::from);
        if results.is_file() {
            // Those of an earlier run must not pass for this one's.
            std::fs::remove_file(&results)?;
        }
        let mut variables: Vec<(&str, OsString)> = vec![
            ("COCOTB_TEST_MODULES", names.join(",").into()),
            ("COCOTB_TOPLEVEL", top.into()),
            ("COCOTB_RESULTS_FILE", results.clone().into()),
            ("PYGPI_PYTHON_BIN", found.python.into()),
            ("PYTHONPATH", std::env::join_paths(folders)?),
            ("TOPLEVEL_LANG", "verilog".into()),
        ];
        variables.extend(seed.map(|seed| ("COCOTB_RANDOM_SEED", seed.to_string().into())));
        let users = found.entry_point.map(|entry| ("GPI_USERS", format!("{};{entry}", found.libpython)));
        let defaults = [("LIBPYTHON_LOC", found.libpython), ("COCOTB_TRUST_INERTIAL_WRITES", "1".to_owned())];
        let unset = defaults.into_iter().chain(users).filter(|(name, _)| std::env::var_os(name).is_none());
        variables.extend(unset.map(|(name, value)| (name, value.into())));
        let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Ok(Tests { library: found.library, variables, results })
    }
}

impl Tests {
    /// Fails unless cocotb has run, and no test has failed.
    pub fn verdict(&self) -> Result<()> {
        let results = std::fs::read_to_string(&self.results).ok().context("cocotb did not finish its tests")?;
        let cases = fud3_stdlib::cocotb::cases(&results).map_err(anyhow::Error::msg)?;
        let failed: Vec<_> = cases.iter().filter(|case| case.failure.is_some()).map(|case| &*case.name).collect();
        ensure!(!cases.is_empty(), "cocotb has found no test to run");
        ensure!(failed.is_empty(), "{} of {} cocotb tests failed: {}", failed.len(), cases.len(), failed.join(", "));
        Ok(())
    }
}

/// The one that `cocotb-config` belongs to, or else that beside this program, as in a virtual environment.
fn active_python() -> PathBuf {
    let beside_us = || {
        Some(std::env::current_exe().ok()?.with_file_name("python3"))
            .filter(|it| it.with_file_name("cocotb-config").is_file())
    };
    let named = std::env::var_os("PYGPI_PYTHON_BIN").map(PathBuf::from);
    named.or_else(python_of_config).or_else(beside_us).unwrap_or_else(|| "python3".into())
}

fn python_of_config() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let config = std::env::split_paths(&path).map(|folder| folder.join("cocotb-config")).find(|it| it.is_file())?;
    // Its first line saves starting it.
    let script = std::fs::read_to_string(&config).unwrap_or_default();
    let interpreter = script.lines().next().and_then(|line| line.strip_prefix("#!")).map(Path::new);
    let is_python = |path: &&Path| {
        path.is_file() && path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python"))
    };
    interpreter.filter(is_python).map(Path::to_owned).or_else(|| {
        let output = Command::new(&config).arg("--python-bin").output().ok().filter(|it| it.status.success())?;
        Some(String::from_utf8(output.stdout).ok()?.trim_end().into())
    })
}
