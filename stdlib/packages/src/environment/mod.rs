//! Environments: sets of packages from conda-forge and PyPI, solved for each platform and installed for this one.

mod activation;
mod conda;
mod pypi;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::conda::CondaPackage;
use self::conda::Micromamba;
pub(crate) use self::pypi::PypiPackage;
use self::pypi::Uv;
use crate::program::Runner;
use crate::store::{ENVIRONMENT, Store};

/// Each platform under conda's name, Rust's and uv's. The Linux ones have the C library of [`conda::OLDEST`].
const PLATFORMS: &[(&str, (&str, &str), &str)] = &[
    ("linux-64", ("linux", "x86_64"), "x86_64-manylinux_2_28"),
    ("linux-aarch64", ("linux", "aarch64"), "aarch64-manylinux_2_28"),
    ("osx-64", ("macos", "x86_64"), "x86_64-apple-darwin"),
    ("osx-arm64", ("macos", "aarch64"), "aarch64-apple-darwin"),
];

/// What an environment is declared to hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Specs {
    /// Such as `yosys 0.69`.
    pub conda: Vec<String>,
    /// Such as `numpy>=2`.
    pub pypi: Vec<String>,
    /// Those that it must be locked for. With none, it is locked for all that have its packages.
    pub platforms: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Environment {
    pub specs: Specs,
    pub solutions: BTreeMap<String, Solution>,
}

/// Every package of an environment on one platform.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Solution {
    /// Each after those that it depends on, which is the order to install them in.
    pub conda: Vec<CondaPackage>,
    pub pypi: Vec<PypiPackage>,
}

/// The specs have no solution, as opposed to a failure to look for one.
#[derive(Debug)]
struct Unsolvable(String);

impl std::fmt::Display for Unsolvable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsolvable {}

/// This machine's platform.
pub(crate) fn host() -> Result<&'static str> {
    let machine = (std::env::consts::OS, std::env::consts::ARCH);
    let found = PLATFORMS.iter().find(|platform| platform.1 == machine);
    Ok(found.with_context(|| format!("there are no environments for {} on {}", machine.0, machine.1))?.0)
}

impl Specs {
    /// The specs in the lock's order. None may be a flag, or hold an address that the lock would then hold.
    pub(crate) fn checked(&self) -> Result<Self> {
        ensure!(!self.conda.is_empty() || !self.pypi.is_empty(), "it names no package; give it `conda` or `pypi`");
        let sorted = |list: &[String]| {
            let list = list.iter().map(|spec| spec.trim().to_owned()).collect::<std::collections::BTreeSet<_>>();
            Vec::from_iter(list)
        };
        let specs = Self { conda: sorted(&self.conda), pypi: sorted(&self.pypi), platforms: sorted(&self.platforms) };
        for spec in specs.conda.iter().chain(&specs.pypi) {
            let is_named = spec.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
            ensure!(
                is_named && !spec.contains(['/', ':', '@']) && !spec.contains(char::is_control),
                "{spec:?} must be a package's name and, if you like, its versions; channels and URLs cannot be given"
            );
        }
        if let Some(unknown) = specs.platforms.iter().find(|name| PLATFORMS.iter().all(|known| known.0 != *name)) {
            let known: Vec<_> = PLATFORMS.iter().map(|platform| platform.0).collect();
            bail!("there is no platform `{unknown}`; there are {}", known.join(", "));
        }
        let host = host()?;
        let is_listed = specs.platforms.is_empty() || specs.platforms.iter().any(|platform| platform == host);
        ensure!(is_listed, "its `platforms` lack this machine's, `{host}`");
        Ok(specs)
    }

    /// The package that a spec is for.
    pub fn name(spec: &str) -> &str {
        spec.trim().split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c)).next().unwrap_or_default()
    }

    /// PyPI's packages need a Python, which comes from conda-forge so that it is locked too.
    fn with_python(&self) -> Vec<String> {
        let lacks_python = !self.pypi.is_empty() && self.conda.iter().all(|spec| Self::name(spec) != "python");
        self.conda.iter().cloned().chain(lacks_python.then(|| "python".into())).collect()
    }
}

impl Solution {
    /// A hash of the packages, which is the same on all machines with this lock and platform.
    pub fn identity(&self) -> String {
        let conda = self.conda.iter().map(|it| format!("{} {}\n", it.file(), it.sha256));
        let pypi = self.pypi.iter().map(|it| it.requirement() + "\n");
        blake3::hash(conda.chain(pypi).collect::<String>().as_bytes()).to_hex()[..32].into()
    }
}

pub(crate) struct Installer<'a> {
    pub store: &'a Store,
    pub runner: Runner<'a>,
}

impl Installer<'_> {
    /// Solves for every platform. What the same declaration was locked to `before` stays as far as it can.
    pub fn solve(&self, name: &str, specs: &Specs, before: Option<&Environment>) -> Result<Environment> {
        self.runner.begin(&format!("locking the environment {name}"));
        let host = host()?;
        let micromamba = self.micromamba()?;
        let mut platforms = Vec::from(PLATFORMS);
        platforms.retain(|it| specs.platforms.is_empty() || specs.platforms.iter().any(|listed| listed == it.0));
        // This machine's comes first, since uv needs its Python for all.
        platforms.sort_by_key(|platform| platform.0 != host);

        let mut uv = None;
        let mut unsolved = Vec::new();
        let mut solutions = BTreeMap::new();
        for (platform, _, triple) in platforms {
            let earlier = before.and_then(|it| Some((&it.specs, it.solutions.get(platform)?)));
            let mut solve = || {
                let conda = match earlier {
                    Some((old, solution)) if old.with_python() == specs.with_python() => solution.conda.clone(),
                    _ => solve_keeping(&conda_pins(specs, earlier), |pins| {
                        micromamba.solve(&[&specs.with_python(), pins].concat(), platform)
                    })?,
                };
                if specs.pypi.is_empty() {
                    return Ok(Solution { conda, pypi: Vec::new() });
                }
                let uv = match &uv {
                    Some(uv) => uv,
                    None => {
                        uv.insert(self.uv(self.install(name, &Solution { conda: conda.clone(), pypi: Vec::new() })?)?)
                    }
                };
                let python = conda.iter().find(|it| it.name == "python").context("the solution lacks Python")?;
                let solve = |pins: &[String]| uv.solve(&specs.pypi, pins, &python.version, triple);
                anyhow::Ok(Solution { pypi: solve_keeping(&pypi_pins(specs, earlier), solve)?, conda })
            };
            match solve() {
                Ok(solution) => {
                    solutions.insert(platform.to_owned(), solution);
                }
                Err(error) if error.is::<Unsolvable>() && platform != host && specs.platforms.is_empty() => {
                    unsolved.push(platform);
                }
                Err(error) => return Err(error.context(format!("for {platform}"))),
            }
        }
        if !unsolved.is_empty() {
            let platforms = unsolved.join(", ");
            self.runner.warn(&format!("`{name}` is not locked for {platforms}, where its packages cannot be had"));
        }
        Ok(Environment { specs: specs.clone(), solutions })
    }

    pub fn find(&self, identity: &str) -> Result<Option<PathBuf>> {
        let name = format!("{ENVIRONMENT}{identity}");
        Ok(self.store.find(&name)?.map(|_| self.store.path(&name).canonicalize()).transpose()?)
    }

    pub fn install(&self, name: &str, solution: &Solution) -> Result<PathBuf> {
        let folder = format!("{ENVIRONMENT}{}", solution.identity());
        self.store.get(&folder, self.runner, |claim| {
            let count = solution.conda.len() + solution.pypi.len();
            let plural = if count == 1 { "" } else { "s" };
            self.runner.begin(&format!("installing {count} package{plural} for {name}"));
            self.micromamba()?.install(&solution.conda, claim)?;
            if !solution.pypi.is_empty() {
                self.uv(claim.folder.clone())?.install(&solution.pypi, claim)?;
            }
            activation::record(&claim.folder.canonicalize()?, self.runner).context("cannot activate it")?;
            Ok("installed".into())
        })?;
        Ok(self.store.path(&folder).canonicalize()?)
    }

    fn downloads(&self) -> Result<PathBuf> {
        self.store.get("downloads", self.runner, |claim| {
            std::fs::create_dir(&claim.folder)?;
            Ok("made".into())
        })?;
        Ok(self.store.path("downloads"))
    }

    fn micromamba(&self) -> Result<Micromamba<'_>> {
        Ok(Micromamba { runner: self.runner, cache: self.downloads()?.join("conda"), scratch: self.store.scratch()? })
    }

    /// The user's uv, or else conda-forge's, at work on the Python in `environment`.
    fn uv(&self, environment: PathBuf) -> Result<Uv<'_>> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let program = match fud3_executor::Tool::new("uv").locate(&path, &std::env::current_dir()?) {
            Some(program) => program,
            None => {
                let conda = self.micromamba()?.solve(&["uv".into()], host()?).context("uv is not on PATH")?;
                self.install("uv", &Solution { conda, pypi: Vec::new() })?.join("bin/uv")
            }
        };
        let cache = self.downloads()?.join("pypi");
        Ok(Uv { runner: self.runner, program, environment, cache, scratch: self.store.scratch()? })
    }
}

/// Solves with some packages pinned, and without that if the pins are in the way.
fn solve_keeping<T>(pins: &[String], solve: impl Fn(&[String]) -> Result<T>) -> Result<T> {
    match solve(pins) {
        Err(error) if error.is::<Unsolvable>() && !pins.is_empty() => solve(&[]),
        solved => solved,
    }
}

/// The exact builds of the packages whose specs have not changed.
fn conda_pins(specs: &Specs, earlier: Option<(&Specs, &Solution)>) -> Vec<String> {
    let Some((old, solution)) = earlier else { return Vec::new() };
    let mut unchanged = specs.with_python();
    unchanged.retain(|spec| old.with_python().contains(spec));
    let kept = solution.conda.iter().filter(|it| unchanged.iter().any(|spec| Specs::name(spec) == it.name));
    kept.map(|it| format!("{} {} {}", it.name, it.version, it.build)).collect()
}

/// The versions of all packages but those with a new spec.
fn pypi_pins(specs: &Specs, earlier: Option<(&Specs, &Solution)>) -> Vec<String> {
    let Some((old, solution)) = earlier else { return Vec::new() };
    let changed = specs.pypi.iter().filter(|spec| !old.pypi.contains(spec));
    let changed: Vec<_> = changed.map(|spec| pypi::normal(Specs::name(spec))).collect();
    let kept = solution.pypi.iter().filter(|it| !changed.contains(&it.name));
    kept.map(|it| format!("{}=={}", it.name, it.version)).collect()
}
