//! The long-lived object that the command line, the REPL and the language server share.

mod describe;

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fud3_executor::Artifact;
use fud3_lang::ast::Namespace;
use fud3_lang::types::Signature;
use fud3_lang::{Diagnostic, Name, Scope, Source};
use salsa::Setter;

pub use describe::{Declaration, Port};

use crate::address::Address;
use crate::analysis::{
    Def, Names, defs, file_mistakes, is_included, lookup, signature, source, spare_unused, user_mistakes,
};
use crate::db::{Database, File, Interrupted, Late, Roots};
use crate::goal::{FileState, Key, asked_for, goal_actions, goal_plan, goal_states};
use crate::machine::{ConfigId, Context, Machine, Purpose};
use crate::{
    Awaited, Build, ConfigReader, Error, ErrorKind, Format, Goal, Layers, Library, Plan, Setting, declared, disk, stack,
};

/// Descriptions and options, and all that has been worked out from them.
///
/// A file is read when first needed, and again only on [`refresh`](Self::refresh). Each method that
/// evaluates checks all of the user's descriptions first, but only as much of the library as it uses.
/// A mistake in a `let`, a target or a test stops only the requests that use it.
pub struct Workspace {
    pub(crate) db: Database,
}

impl Workspace {
    /// `project` is the absolute path of the folder that relative paths start from.
    pub fn new(project: impl Into<PathBuf>, library: Library) -> Self {
        Workspace { db: Database::new(project.into(), library) }
    }

    /// Evaluation ends with [`ErrorKind::Interrupted`] while `flag` is raised. The caller lowers it.
    pub fn set_interrupt(&mut self, flag: Arc<AtomicBool>) {
        self.db.interrupt = flag;
    }

    /// The folder, from the project's, in which typed text stands, and so from which its paths start.
    pub fn set_prompt_folder(&mut self, folder: &Path) {
        self.db.prompt_folder = folder.into();
    }

    /// Adds a description. The loaded ones see each other's names.
    pub fn load(&mut self, path: &Path) {
        self.set_loaded(path, Some(false));
    }

    /// Adds a description that counts for as long as it exists.
    pub fn load_if_present(&mut self, path: &Path) {
        self.set_loaded(path, Some(true));
    }

    pub fn unload(&mut self, path: &Path) {
        self.set_loaded(path, None);
    }

    fn set_loaded(&mut self, path: &Path, optional: Option<bool>) {
        let file = self.file(path);
        let roots = Roots::get(&self.db);
        let mut loaded = roots.loaded(&self.db).clone();
        match (loaded.iter().position(|root| root.0 == file), optional) {
            (Some(at), Some(optional)) => loaded[at].1 &= optional,
            (Some(at), None) => drop(loaded.remove(at)),
            (None, _) => loaded.extend(optional.map(|optional| (file, optional))),
        }
        if loaded != *roots.loaded(&self.db) {
            roots.set_loaded(&mut self.db).to(loaded);
            self.db.forget_late_results();
        }
    }

    fn file(&self, path: &Path) -> File {
        self.db.description(&Address::given(&self.db.project, path))
    }

    /// Whether a file is loaded, or imported by one that is.
    pub fn includes(&self, path: &Path) -> bool {
        is_included(&self.db, self.file(path))
    }

    /// A description's text as the workspace has it, under the name that diagnostics give it.
    pub fn source(&self, path: &Path) -> Source {
        source(&self.db, self.file(path))
    }

    /// Puts an editor's unsaved text in place of a file's, or with `None` goes back to the disk.
    pub fn overlay(&mut self, path: &Path, text: Option<&str>) {
        self.db.overlay(self.file(path), text.map(Arc::from));
        self.db.forget_late_results();
    }

    /// Looks at the disk again, and tells whether anything that was read has changed.
    ///
    /// Late results are dropped too, so call this between any two builds.
    pub fn refresh(&mut self) -> bool {
        self.db.forget_late_results();
        self.db.refresh()
    }

    /// The absolute path of each file and folder that was looked at, found or not: what to watch.
    pub fn paths_read(&self) -> Vec<PathBuf> {
        self.db.paths_read()
    }

    /// Each file whose text was read, relative to the project if it is in that.
    pub fn texts_read(&self) -> Vec<PathBuf> {
        self.db.texts_read()
    }

    /// Replaces all settings. Of two for one option, the later counts.
    pub fn set_options(&mut self, options: impl IntoIterator<Item = (impl AsRef<str>, Setting)>) {
        let mut settings: rustc_hash::FxHashMap<_, _> = self.db.settings().into_iter().map(|it| (it, None)).collect();
        settings.extend(options.into_iter().map(|(name, setting)| (name.as_ref().into(), Some(setting))));
        for (name, setting) in settings {
            self.db.set_option(&name, setting);
        }
        self.db.forget_late_results();
    }

    /// Tells where the settings come from, and how to read the config files of imported projects.
    pub fn set_layers(&mut self, layers: Layers, read_config: ConfigReader) {
        let roots = Roots::get(&self.db);
        self.db.read_config = read_config;
        if *roots.layers(&self.db) != layers {
            roots.set_layers(&mut self.db).to(layers);
            self.db.forget_late_results();
        }
    }

    /// A warning for each setting that nothing declares, and an error for each of the wrong type.
    pub fn check_options(&self) -> Vec<Diagnostic> {
        let db = &self.db;
        let check = |name: Name| match lookup(db, None, Namespace::Option, &name) {
            Some(option) => declared::given_option(db, option, None).as_ref().err()?.diagnostics().first().cloned(),
            None if Names::of(db, None).lookup(Namespace::Option, &name).is_some() => None,
            None => {
                let warning = Diagnostic::warning(format!("nothing declares the option `{name}`, so it has no effect"));
                Some(warning.suggest(&name, Names::of(db, None).names(Namespace::Option)))
            }
        };
        stack::roomy(|| db.settings().into_iter().filter_map(check).collect())
    }

    /// Every mistake in the user's descriptions that can be found without evaluating them.
    pub fn check(&self) -> Vec<Diagnostic> {
        stack::roomy(|| user_mistakes(&self.db))
    }

    /// The mistakes in one description, loaded or not, leaving out its imports.
    pub fn check_file(&self, path: &Path) -> Vec<Diagnostic> {
        stack::roomy(|| file_mistakes(&self.db, self.file(path)))
    }

    /// The mistakes in the library.
    pub fn check_library(&self) -> Vec<Diagnostic> {
        let files = Roots::get(&self.db).library(&self.db).iter();
        stack::roomy(|| files.flat_map(|&file| file_mistakes(&self.db, file)).collect())
    }

    /// Runs `work` if there is no mistake in the `typed` text, or in a declaration that the text or `goal` may use.
    pub(crate) fn checked<T>(
        &self,
        typed: Option<File>,
        goal: Option<&Goal>,
        work: impl FnOnce(&Database) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.interruptible(|db| {
            let mut mistakes = user_mistakes(db);
            mistakes.retain(Diagnostic::is_error);
            if !mistakes.is_empty()
                && let Some(used) = asked_for(db, typed, goal)
            {
                spare_unused(db, used, &mut mistakes);
            }
            mistakes.extend(typed.into_iter().flat_map(|file| file_mistakes(db, file)).filter(Diagnostic::is_error));
            if mistakes.is_empty() { work(db) } else { Err(Error::from_all(mistakes)) }
        })
    }

    fn interruptible<T>(&self, work: impl FnOnce(&Database) -> Result<T, Error>) -> Result<T, Error> {
        match stack::roomy(|| panic::catch_unwind(AssertUnwindSafe(|| work(&self.db)))) {
            Ok(result) => result,
            Err(payload) if payload.is::<Interrupted>() => {
                Err(Error::new(ErrorKind::Interrupted, Diagnostic::error("interrupted")))
            }
            Err(payload) => panic::resume_unwind(payload),
        }
    }

    fn on_expression<T>(
        &self,
        text: &str,
        work: impl for<'db> FnOnce(&'db Database, Def<'db>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let file = self.db.typed(text, true);
        self.checked(Some(file), None, |db| match defs(db, file) {
            &[def] => work(db, def),
            _ => Err(Diagnostic::error("expected an expression").into()),
        })
    }

    /// Evaluates an expression in full, and prints it.
    pub fn eval(&self, expression: &str, format: Format) -> Result<String, Error> {
        self.on_expression(expression, |db, def| {
            Machine::run(db, Purpose::Values, |machine| {
                let value = machine.global(def, Context::MAIN)?;
                machine.print(value, format)
            })
        })
    }

    pub fn type_of(&self, expression: &str) -> Result<Signature, Error> {
        self.on_expression(expression, |db, def| Ok(signature(db, def).clone()))
    }

    /// Adds declarations typed at a prompt, which hide any earlier ones of their names, and gives
    /// those names. If they have a mistake, nothing changes.
    pub fn declare(&mut self, text: &str) -> Result<Vec<(Namespace, Name)>, Error> {
        let file = self.db.typed(text, false);
        let roots = Roots::get(&self.db);
        let before = roots.set_prompt(&mut self.db).to(Some(file));
        self.db.forget_late_results();
        let checked = self.checked(None, None, |db| {
            Ok(defs(db, file).iter().filter_map(|def| Some((def.namespace(db)?, def.name(db).clone()))).collect())
        });
        if checked.is_err() {
            roots.set_prompt(&mut self.db).to(before);
        }
        checked
    }

    /// The steps that a goal takes. This needs only the options that decide between steps.
    pub fn plan(&self, goal: &Goal) -> Result<Plan, Error> {
        let typed = self.typed(goal);
        self.checked(typed, Some(goal), |db| goal_plan(db, Key::new(db, goal.clone(), typed)).clone())
    }

    /// The actions that a goal takes, as far as they are known. One error names all unset options.
    pub fn lower(&self, goal: &Goal) -> Result<Arc<Build>, Error> {
        let typed = self.typed(goal);
        self.checked(typed, Some(goal), |db| goal_actions(db, Key::new(db, goal.clone(), typed)).clone())
    }

    /// The state of each file in the graph that [`lower`](Self::lower) gives now.
    pub fn states(&self, goal: &Goal) -> Result<Arc<HashMap<Artifact, FileState>>, Error> {
        let typed = self.typed(goal);
        self.checked(typed, Some(goal), |db| goal_states(db, Key::new(db, goal.clone(), typed)).clone())
    }

    fn typed(&self, goal: &Goal) -> Option<File> {
        if let Goal::Expression(text) | Goal::Value(text) = goal { Some(self.db.typed(text, true)) } else { None }
    }

    /// Hands over the contents of a file that a [`Build`] awaited.
    pub fn resume(&mut self, awaited: &Awaited, contents: &[u8]) {
        let late = if awaited.needs_text { Late::Read(disk::decode(contents.into())) } else { Late::Built };
        self.db.set_late_result(awaited.lineage, late);
    }

    /// Tells that an awaited file could not be made. `log` says which step failed, and what it printed.
    pub fn resume_failed(&mut self, awaited: &Awaited, log: &str) {
        self.db.set_late_result(awaited.lineage, Late::Failed(log.into()));
    }

    /// A declared tool under the present options, which may lack one that its `exe` reads.
    pub fn tool(&self, name: &str) -> Result<fud3_executor::Tool, Error> {
        self.interruptible(|db| {
            let unknown = || Diagnostic::error(format!("there is no tool `{name}`"));
            let def = lookup(db, None, Namespace::Tool, name).ok_or_else(unknown)?;
            Machine::run(db, Purpose::Values, |machine| Ok(machine.tool(def, ConfigId::BASE)?.0))
        })
    }
}
