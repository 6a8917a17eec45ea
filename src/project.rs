//! The current folder's descriptions and settings, put together in a workspace.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use fud3_evaluator::{Library, Workspace};
use fud3_executor::Native;
use fud3_lang::ast::Namespace;
use fud3_lang::{Diagnostic, Scope, Severity};

use crate::args::SourceArgs;
use crate::config::{self, Config, DRIVER_KEYS};
use crate::report::{self, Mistakes};
use crate::{Plugins, files, interrupt};

/// The description that is loaded without being asked for.
pub(crate) const BUILD_FILE: &str = "build.fud";

pub(crate) struct Project {
    /// The current folder, absolute.
    pub folder: PathBuf,
    pub workspace: Workspace,
    pub config: Config,
    pub natives: Vec<Arc<dyn Native>>,
    sources: SourceArgs,
    /// The warnings about settings that have been shown, so that a long session gives each once.
    warned: Vec<String>,
}

impl Project {
    /// Mistakes in descriptions do not stop it: they are reported by whatever evaluates.
    pub fn open(plugins: &Plugins, sources: &SourceArgs) -> Result<Self> {
        let natives = plugins.natives();
        let mut library = Library::new();
        plugins.files(!sources.no_std).for_each(|(name, text)| library.add_file(name, text));
        natives.iter().for_each(|native| library.add_native(native.name(), native.signature()));

        let folder = files::current_folder()?;
        let mut workspace = Workspace::new(&folder, library);
        workspace.set_interrupt(interrupt::cancel().flag());
        workspace.load_if_present(Path::new(BUILD_FILE));
        for file in &sources.load {
            config::refuse_rhai(file).map_err(Mistakes::from)?;
            workspace.load(file);
        }
        let (config, sources) = (Config::default(), sources.clone());
        let mut project = Self { folder, workspace, config, natives, sources, warned: Vec::new() };
        project.configure()?;
        Ok(project)
    }

    /// Reads the descriptions and the config files again. Call it between any two builds.
    pub fn refresh(&mut self) -> Result<()> {
        self.workspace.refresh();
        self.configure()
    }

    /// Does some work as if these options had been set last on the command line.
    pub fn with_options<T>(
        &mut self,
        options: &[(String, String)],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let usual = self.sources.set.len();
        self.sources.set.extend_from_slice(options);
        let outcome = self.configure().and_then(|()| work(self));
        self.sources.set.truncate(usual);
        let restored = self.configure();
        outcome.and_then(|value| restored.map(|()| value))
    }

    /// The absolute path of each file that evaluation or the settings depend on.
    pub fn paths_read(&self) -> Vec<PathBuf> {
        let layers = config::layers().into_iter().map(|file| self.folder.join(file));
        layers.chain(self.workspace.paths_read()).collect()
    }

    /// The descriptions, the config files and whatever `readFile` has read, as far as they exist.
    pub fn texts_read(&self) -> Vec<PathBuf> {
        config::layers().into_iter().filter(|file| file.is_file()).chain(self.workspace.texts_read()).collect()
    }

    fn configure(&mut self) -> Result<()> {
        let old = std::mem::replace(&mut self.config, Config::load(&self.sources.set)?);
        let is_asked_for = |file: &&PathBuf| *file == Path::new(BUILD_FILE) || self.sources.load.contains(file);
        for file in old.plugins.iter().filter(|file| !is_asked_for(file) && !self.config.plugins.contains(file)) {
            self.workspace.unload(file);
        }
        let mut warnings = Vec::new();
        for file in &self.config.plugins {
            match config::refuse_rhai(file) {
                Ok(()) => self.workspace.load(file),
                Err(refusal) => warnings.push(refusal),
            }
        }
        let options = self.workspace.with_scope(None, |scope| self.options(scope, &mut warnings));
        self.set_options(&options)?;
        for mut warning in warnings {
            warning.severity = Severity::Warning;
            if !self.warned.contains(&warning.message) {
                report::diagnostic(&warning);
                self.warned.push(warning.message);
            }
        }
        Ok(())
    }

    /// The settings that are options, under the options' names, the weakest first.
    fn options(&self, scope: &dyn Scope, warnings: &mut Vec<Diagnostic>) -> Vec<(String, config::Setting)> {
        let is_option = |name: &str| scope.lookup(Namespace::Option, name).is_some();
        // An option may be declared by a description that is broken, or by the library that is left out.
        let is_broken = LazyCell::new(|| self.workspace.check().iter().any(Diagnostic::is_error));
        let may_be_declared = |setting: &config::Setting| self.sources.no_std && setting.place.is_some() || *is_broken;
        let mut options = Vec::new();
        for (key, setting) in &self.config.settings {
            // fud2 keeps some tools' paths under their bare names.
            if let Some(name) = [key.clone(), format!("{key}.exe")].into_iter().find(|name| is_option(name)) {
                options.push((name, setting.clone()));
            } else if !DRIVER_KEYS.contains(&key.as_str()) && !config::remote::reads(key) && !may_be_declared(setting) {
                let declared = scope.names(Namespace::Option);
                let known =
                    declared.iter().map(|name| &**name).chain(DRIVER_KEYS.iter().chain(config::remote::KEYS).copied());
                let warning = Diagnostic::warning(format!("nothing declares the option `{key}`, so it has no effect"));
                warnings.push(setting.blame(warning.suggest(key, known)));
            }
        }
        options
    }

    fn set_options(&mut self, options: &[(String, config::Setting)]) -> Result<(), Mistakes> {
        let mut set = |options: &[(String, config::Setting)]| {
            self.workspace.set_options(options.iter().map(|(name, setting)| (name, setting.value.clone())));
            self.workspace.check_options()
        };
        if set(options).is_empty() {
            return Ok(());
        }
        // One at a time, to learn which setting each mistake belongs to.
        let blamed = options.chunks(1).flat_map(|one| set(one).into_iter().map(|mistake| one[0].1.blame(mistake)));
        Err(Mistakes(blamed.collect()))
    }
}
