//! The sets of options that steps are made with, and which of those options have been read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::Arc;

use fud3_lang::ast::ExprId;
use fud3_lang::{Diagnostic, Name};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Value;
use crate::analysis::{Def, Project};
use crate::constant::Constant;
use crate::db::Db;

/// The options that `derive` has set.
pub(crate) type Overrides = BTreeMap<Name, Constant>;

/// What decides the value of each option: a project's settings, with overrides on top.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Config {
    pub(crate) project: Project,
    pub(crate) overrides: Arc<Overrides>,
}

/// One [`Config`] in a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConfigId(u32);

impl ConfigId {
    /// The main project's, which overrides nothing.
    pub(crate) const BASE: ConfigId = ConfigId(0);
}

/// One evaluation of a `derive`'s `set`.
pub(super) struct Set<'db> {
    pub(super) site: (Def<'db>, ExprId),
    pub(super) names: Vec<Name>,
    pub(super) outer: ConfigId,
    pub(super) config: ConfigId,
}

pub(crate) struct Options<'db> {
    configs: IndexSet<Config, FxBuildHasher>,
    pub(super) defaults: FxHashMap<(ConfigId, Def<'db>), Value<'db>>,
    /// The values that do not depend on any override, which the members of a sweep share.
    pub(super) settled: FxHashMap<(Project, Def<'db>), Option<Value<'db>>>,
    /// The option that each name in a declaration stands for.
    pub(super) resolved: FxHashMap<(Def<'db>, Name), Option<Def<'db>>>,
    pub(super) sets: Vec<Set<'db>>,
    /// The options that evaluation has looked at since [`start_watching`](Self::start_watching).
    pub(crate) asked: BTreeSet<Name>,
    /// Whether steps have been made since then, which keep their whole config.
    is_captured: bool,
    /// The overrides that a step or the planner has read.
    read: FxHashSet<(ConfigId, Name)>,
    /// The required options that were read and are not set.
    pub(crate) missing: BTreeSet<Name>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            configs: IndexSet::from_iter([Config::default()]),
            defaults: FxHashMap::default(),
            settled: FxHashMap::default(),
            resolved: FxHashMap::default(),
            sets: Vec::new(),
            asked: BTreeSet::new(),
            is_captured: false,
            read: FxHashSet::default(),
            missing: BTreeSet::new(),
        }
    }
}

impl Index<ConfigId> for Options<'_> {
    type Output = Config;

    fn index(&self, config: ConfigId) -> &Config {
        &self.configs[config.0 as usize]
    }
}

impl<'db> Options<'db> {
    pub(crate) fn config(&mut self, project: Project, overrides: Overrides) -> ConfigId {
        ConfigId(self.configs.insert_full(Config { project, overrides: overrides.into() }).0 as u32)
    }

    /// The config of the same project that overrides nothing.
    pub(super) fn base(&mut self, config: ConfigId) -> ConfigId {
        match self[config].project {
            None => ConfigId::BASE,
            project => self.config(project, Overrides::new()),
        }
    }

    pub(super) fn overridden(&mut self, name: &Name, config: ConfigId) -> Option<Value<'db>> {
        if !self.asked.contains(name) {
            self.asked.insert(name.clone());
        }
        let value = self[config].overrides.get(name)?.into();
        self.read.insert((config, name.clone()));
        Some(value)
    }

    /// Whether each of `names` has the same value in both configs.
    pub(crate) fn agree(&self, left: ConfigId, right: ConfigId, names: &BTreeSet<Name>) -> bool {
        let left = &self[left];
        let right = &self[right];
        let mut set = left.overrides.keys().chain(right.overrides.keys()).filter(|&name| names.contains(name));
        left.project == right.project && set.all(|name| left.overrides.get(name) == right.overrides.get(name))
    }

    /// Counts `names` as read, where an answer that was worked out with another config is used for this one.
    pub(crate) fn note_read(&mut self, config: ConfigId, names: &BTreeSet<Name>) {
        let set = self.configs[config.0 as usize].overrides.keys().filter(|&name| names.contains(name));
        self.read.extend(set.map(|name| (config, name.clone())));
    }

    pub(crate) fn note_capture(&mut self) {
        self.is_captured = true;
    }

    pub(crate) fn start_watching(&mut self) {
        self.asked.clear();
        self.is_captured = false;
        // A default that is remembered would hide the options that it was computed from.
        self.defaults.clear();
    }

    /// The options that evaluation has depended on since it started watching, or `None` for all of them.
    pub(crate) fn watched(&mut self) -> Option<BTreeSet<Name>> {
        (!self.is_captured).then(|| std::mem::take(&mut self.asked))
    }

    /// A warning for each option in a `set` of the user's that nothing read, in any evaluation that led to a step.
    pub(crate) fn unread(&mut self, db: &'db dyn Db, built: &FxHashSet<ConfigId>) -> Vec<Diagnostic> {
        let mut is_read = IndexMap::<_, bool, FxBuildHasher>::default();
        for Set { site, names, outer, config } in self.sets.iter().rev() {
            // A `derive` inside an op's body inherits the options of that op's step.
            for name in self.configs[outer.0 as usize].overrides.keys().filter(|name| !names.contains(name)) {
                if self.read.contains(&(*config, name.clone())) {
                    self.read.insert((*outer, name.clone()));
                }
            }
            if !built.contains(config) {
                continue;
            }
            for name in names.iter().rev() {
                *is_read.entry((*site, name)).or_default() |= self.read.contains(&(*config, name.clone()));
            }
        }
        let unread = is_read.into_iter().rev().filter(|&(((def, _), _), is_read)| !is_read && !def.in_library(db));
        let warning = |(((def, expr), name), _): (((Def<'db>, ExprId), &Name), bool)| {
            Diagnostic::warning(format!("no step reads the option `{name}`, so setting it has no effect"))
                .label(def.locate(db, expr), "set here")
                .help("`fud3 list options` says what each option is for; `through` picks other ops")
        };
        unread.map(warning).collect()
    }
}
