//! The project's descriptions and settings, put together in a workspace.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use fud3_evaluator::{Layers, Library, Setting, Workspace};
use fud3_executor::Native;
use fud3_lang::ast::Namespace;
use fud3_lang::types::{Signature, Type};
use fud3_lang::{Diagnostic, Scope, Severity};
use fud3_packages::Packages;

use crate::args::SourceArgs;
use crate::config::{self, Config, DRIVER_KEYS};
use crate::packages::{self, Supplies};
use crate::report::{self, Mistakes};
use crate::root::{self, BUILD_FILE, Root};
use crate::{Plugins, interrupt};

pub(crate) struct Project {
    /// The project's folder, absolute.
    pub folder: PathBuf,
    /// The current folder, from there.
    pub here: PathBuf,
    pub workspace: Workspace,
    pub config: Config,
    pub natives: Vec<Arc<dyn Native>>,
    pub packages: Arc<Packages>,
    sources: SourceArgs,
    /// The warnings about settings that have been shown, so that a long session gives each once.
    warned: Vec<String>,
}

impl Project {
    /// Succeeds despite mistakes in descriptions, which evaluation reports.
    pub fn open(plugins: &Plugins, sources: &SourceArgs) -> Result<Self> {
        Self::open_with(plugins, sources, |_| Ok(()))
    }

    /// As [`open`](Self::open), but the packages are shown to `prepare` before any is asked for.
    pub fn open_with(
        plugins: &Plugins,
        sources: &SourceArgs,
        prepare: impl FnOnce(&Packages) -> Result<()>,
    ) -> Result<Self> {
        let Root { folder, here } = Root::find()?;
        let config = Config::load(&sources.set)?;
        let packages = packages::open(packages::settings(&config, &folder, &here, sources.lock_mode())?);
        prepare(&packages)?;

        let natives = plugins.natives();
        let mut library = Library::new();
        plugins.files(!sources.no_std).for_each(|(name, text)| library.add_file(name, text));
        for native in fud3_packages::natives(&packages).iter().chain(&natives) {
            library.add_native(native.name(), native.signature());
            library.document_native(native.name(), native.doc());
        }

        let mut workspace = Workspace::new(&folder, library);
        workspace.set_prompt_folder(&here);
        workspace.set_interrupt(interrupt::cancel().flag());
        workspace.set_supplier(Arc::new(Supplies(Arc::clone(&packages))));
        workspace.load_if_present(Path::new(BUILD_FILE));
        let mut sources = sources.clone();
        for file in &mut sources.load {
            *file = root::locate(&here, file);
            config::refuse_rhai(file).map_err(Mistakes::from)?;
            workspace.load(file);
        }
        let mut project =
            Self { folder, here, workspace, config: Config::default(), natives, packages, sources, warned: Vec::new() };
        project.adopt(config)?;
        Ok(project)
    }

    /// Whether `--load` has added a description.
    pub fn has_extra_descriptions(&self) -> bool {
        !self.sources.load.is_empty()
    }

    /// A path that starts from the current folder, as the workspace and the executor take it.
    pub fn locate(&self, path: &Path) -> PathBuf {
        root::locate(&self.here, path)
    }

    /// A path that starts from the project's folder, as the user would write it in the current one.
    pub fn shown(&self, path: &Path) -> PathBuf {
        let path = path.strip_prefix(&self.folder).unwrap_or(path);
        if path.is_absolute() {
            return path.into();
        }
        let shared = self.here.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.here.components().skip(shared).map(|_| std::path::Component::ParentDir);
        up.chain(path.components().skip(shared)).collect()
    }

    /// Reads the descriptions and the config files again. Call it between any two builds.
    pub fn refresh(&mut self) -> Result<()> {
        self.workspace.refresh();
        self.configure()
    }

    /// The options that the command line and the prompt have set.
    pub fn given_options(&self) -> &[(String, String)] {
        &self.sources.set
    }

    /// Sets an option as `-s` does, or with `None` unsets it. If the value does not fit, nothing changes.
    pub fn give_option(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        let before = self.sources.set.clone();
        self.sources.set.retain(|(given, _)| given != key);
        self.sources.set.extend(value.map(|value| (key.into(), value.into())));
        let configured = self.configure();
        if configured.is_err() {
            self.sources.set = before;
        }
        configured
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
        let layers = config::layers().into_iter().map(|file| self.folder.join(self.locate(&file)));
        layers.chain(self.workspace.paths_read()).collect()
    }

    /// The descriptions, the config files and whatever `readFile` has read, as far as they exist.
    pub fn texts_read(&self) -> Vec<PathBuf> {
        let layers = config::layers().into_iter().filter(|file| file.is_file());
        layers.map(|file| self.locate(&file)).chain(self.workspace.texts_read()).collect()
    }

    fn configure(&mut self) -> Result<()> {
        self.adopt(Config::load(&self.sources.set)?)
    }

    fn adopt(&mut self, mut config: Config) -> Result<()> {
        let settings = packages::settings(&config, &self.folder, &self.here, self.sources.lock_mode())?;
        if settings != *self.packages.settings() {
            self.packages = packages::open(settings);
            self.workspace.set_supplier(Arc::new(Supplies(Arc::clone(&self.packages))));
        }
        config.plugins.iter_mut().for_each(|file| *file = self.locate(file));
        let old = std::mem::replace(&mut self.config, config);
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
        self.workspace.set_layers(self.layers(&options), config::imported);
        self.set_options(&options)?;
        for mut warning in warnings {
            warning.severity = Severity::Warning;
            if self.warned.contains(&warning.message) {
                report::keep_warning(&warning);
            } else {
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
        for (name, value) in self.sources.defaults.iter().filter(|(name, _)| is_option(name)) {
            options.push((name.clone(), config::Setting { value: value.as_str().into(), place: None }));
        }
        for (key, setting) in &self.config.settings {
            // fud2 keeps some tools' paths under their bare names.
            if let Some(name) = [key.clone(), format!("{key}.exe")].into_iter().find(|name| is_option(name)) {
                let mut setting = setting.clone();
                if setting.place.is_none()
                    && let Setting::Text(text) = &setting.value
                {
                    setting.value = self.with_paths_located(scope, &name, text);
                }
                options.push((name, setting));
            } else if let Some(name) = key.strip_prefix(packages::CHECKOUTS) {
                warnings.extend(packages::misspelling(name, scope).map(|warning| setting.blame(warning)));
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

    /// Where each of `options` comes from, since the project's file does not hold for imported projects' targets.
    fn layers(&self, options: &[(String, config::Setting)]) -> Layers {
        let own = &self.config.user_settings;
        let mut layers = Layers::default();
        // The command's defaults come first, as the weakest. Any project's own file may override one.
        for (name, value) in &self.sources.defaults {
            layers.user_settings.push((name.clone(), value.as_str().into()));
            if !self.config.settings.contains_key(name) {
                layers.user.push(name.clone());
            }
        }
        layers.user_settings.extend(own.iter().map(|(key, setting)| (key.clone(), setting.value.clone())));
        for (name, setting) in options.iter().filter(|(_, setting)| setting.place.is_some()) {
            if own.values().any(|known| known.place == setting.place) {
                layers.user.push(name.clone());
                layers.user_settings.push((name.clone(), setting.value.clone()));
            } else {
                layers.project.push(name.clone());
            }
        }
        layers
    }

    /// The value that the command line gives an option, whose paths start from the current folder.
    fn with_paths_located(&self, scope: &dyn Scope, name: &str, text: &str) -> Setting {
        if self.here.as_os_str().is_empty() || text.is_empty() {
            return text.into();
        }
        let located = |path: &str| Setting::from(&*Path::new(".").join(self.locate(Path::new(path))).to_string_lossy());
        let located = |path: &str| if path.starts_with('~') { path.into() } else { located(path) };
        match scope.lookup(Namespace::Option, name) {
            Some(Signature::Option(Type::Path)) => located(text),
            Some(Signature::Option(Type::List(item))) if *item == Type::Path => match shlex::split(text) {
                Some(paths) => Setting::List(paths.iter().map(|path| located(path)).collect()),
                None => text.into(),
            },
            _ if name.ends_with(".exe") && text.contains('/') => located(text),
            _ => text.into(),
        }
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
