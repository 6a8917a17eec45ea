//! Joins the project's packages and environments to the evaluator, the executor and the terminal.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail, ensure};
use fud3_evaluator::{Holdings, Supplier};
use fud3_executor::Options;
use fud3_lang::ast::Namespace;
use fud3_lang::{Diagnostic, Scope};
use fud3_packages::{Declared, Event, LOCK_FILE, Mode, Packages, Reference, Settings, Source, Specs};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::config::Config;
use crate::{interrupt, report, root};

/// The config keys `packages.NAME` each put a folder in a package's place.
pub(crate) const CHECKOUTS: &str = "packages.";

/// A manifest may name a package that nothing declares, so only a name close to a declared one is warned of.
pub(crate) fn misspelling(name: &str, scope: &dyn Scope) -> Option<Diagnostic> {
    if scope.lookup(Namespace::Package, name).is_some() {
        return None;
    }
    let near = fud3_lang::nearest(name, scope.names(Namespace::Package))?;
    let warning = Diagnostic::warning(format!("`{CHECKOUTS}{name}` is set, but no package of that name is declared"));
    Some(warning.help(format!("did you mean `{near}`?")))
}

/// `here` is the current folder, from the project's.
pub(crate) fn settings(config: &Config, project: &Path, here: &Path, mode: Mode) -> Result<Settings> {
    let mut settings = Settings { project: project.into(), cache: config.cache()?.0, mode, checkouts: [].into() };
    for key in config.settings.keys() {
        if let Some(name) = key.strip_prefix(CHECKOUTS)
            && let Some(folder) = config.path(key)?.filter(|folder| !folder.as_os_str().is_empty())
        {
            settings.checkouts.insert(name.into(), root::locate(here, &folder));
        }
    }
    Ok(settings)
}

pub(crate) fn open(settings: Settings) -> Arc<Packages> {
    let spinner = Mutex::new(None);
    let show = move |event: Event<'_>| show(event, &mut spinner.lock().unwrap_or_else(PoisonError::into_inner));
    Arc::new(Packages::new(settings, interrupt::cancel(), show))
}

/// A line for each piece of work, and on a terminal, under it, what its program last said.
fn show(event: Event<'_>, spinner: &mut Option<ProgressBar>) {
    match event {
        Event::Began(work) => report::status(work),
        Event::Warning(warning) => report::warning(warning),
        Event::Progress(line) if std::io::stderr().is_terminal() => {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("a valid template");
            let new = || ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
            spinner.get_or_insert_with(new).set_message(line.to_owned());
        }
        Event::Progress(_) | Event::Paused => *spinner = None,
    }
}

/// Lets a build install environments, and read the manifests of other tools.
pub(crate) fn equip(options: &mut Options, packages: &Arc<Packages>) {
    options.natives.splice(..0, fud3_packages::natives(packages));
    let packages = Arc::clone(packages);
    // Each member of a sweep asks, and the store takes a lock for each question.
    let known = Mutex::new(HashMap::<String, PathBuf>::new());
    options.installer = Some(Arc::new(move |wanted| {
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = known.get(&wanted.identity).filter(|folder| folder.is_dir()) {
            return Ok(folder.clone());
        }
        let folder = tidily(|| packages.install(&wanted.name, &wanted.identity))?;
        known.insert(wanted.identity.clone(), folder.clone());
        Ok(folder)
    }));
}

/// Does work that has files to remove when it is interrupted.
fn tidily<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    let _catching = interrupt::catch().map_err(|error| error.to_string())?;
    work().map_err(|error| format!("{error:#}"))
}

pub(crate) struct Supplies(pub Arc<Packages>);

impl Supplier for Supplies {
    fn checkout(&self, name: &str) -> Result<Option<PathBuf>, String> {
        self.0.checkout(name).map_err(|error| error.to_string())
    }

    fn package(&self, name: &str, file: &Path, field: &dyn Fn(&str) -> Option<String>) -> Result<PathBuf, String> {
        let source = source(field).map_err(|error| format!("the package `{name}` {error}"))?;
        tidily(|| self.0.package(&Declared { name: name.into(), file: file.into() }, &source))
    }

    fn environment(&self, name: &str, file: &Path, holds: Holdings) -> Result<String, String> {
        let Holdings { conda, pypi, platforms } = holds;
        tidily(|| {
            self.0.environment(&Declared { name: name.into(), file: file.into() }, &Specs { conda, pypi, platforms })
        })
    }

    fn lock_file(&self) -> &Path {
        LOCK_FILE.as_ref()
    }
}

fn source(field: &dyn Fn(&str) -> Option<String>) -> Result<Source> {
    let references =
        [field("branch").map(Reference::Branch), field("tag").map(Reference::Tag), field("rev").map(Reference::Rev)];
    let mut references: Vec<_> = references.into_iter().flatten().collect();
    match (field("git"), field("url"), field("hash")) {
        (Some(url), None, None) => {
            ensure!(references.len() < 2, "may have only one of `branch`, `tag` and `rev`");
            Ok(Source::Git { url, reference: references.pop().unwrap_or(Reference::Head) })
        }
        (None, Some(url), hash @ Some(_)) => {
            ensure!(references.is_empty(), "has a `url`, and so no `branch`, `tag` or `rev`");
            Ok(Source::Url { url, hash })
        }
        (None, Some(_), None) => bail!("needs a `hash` beside its `url`: `sha256:` and what `sha256sum` prints for it"),
        (Some(_), None, Some(_)) => bail!("comes from `git`, and so has no `hash`; `rev` fixes a commit"),
        (Some(_), Some(_), _) => bail!("has both `git` and `url`"),
        (None, None, _) => bail!("needs one of `git`, `url` and `path`"),
    }
}
