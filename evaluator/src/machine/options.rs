//! Reads options: from `derive`'s `set`, then the user's settings, then the declared default.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use fud3_lang::ast::{DeclKind, ExprId, Namespace};
use fud3_lang::types::Type;
use fud3_lang::{Diagnostic, Name};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Eval, Machine, Purpose, Record, Scope, Value, fail};
use crate::address::Address;
use crate::analysis::{Def, lookup};
use crate::constant::Constant;
use crate::error::listed;
use crate::{Error, ErrorKind, declared};

/// The options that `derive` has set.
pub(crate) type Overrides = BTreeMap<Name, Constant>;

/// One set of [`Overrides`] in a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConfigId(u32);

impl ConfigId {
    /// Overrides nothing.
    pub(crate) const BASE: ConfigId = ConfigId(0);
}

#[derive(Default)]
pub(crate) struct Options<'db> {
    /// All but [`ConfigId::BASE`].
    configs: IndexSet<Arc<Overrides>, FxBuildHasher>,
    defaults: FxHashMap<(ConfigId, Def<'db>), Value<'db>>,
    /// Every option that has been looked at.
    pub(crate) read: BTreeSet<Name>,
    /// The required options that were read and are not set.
    pub(crate) missing: BTreeSet<Name>,
}

impl Options<'_> {
    pub(crate) fn config(&mut self, overrides: Overrides) -> ConfigId {
        if overrides.is_empty() {
            return ConfigId::BASE;
        }
        ConfigId(self.configs.insert_full(Arc::new(overrides)).0 as u32 + 1)
    }

    pub(crate) fn overrides(&self, config: ConfigId) -> Option<&Arc<Overrides>> {
        self.configs.get_index(config.0.checked_sub(1)? as usize)
    }
}

impl<'db> Machine<'db> {
    pub(super) fn read_option(
        &mut self,
        scope: &Scope<'db>,
        name: &Name,
        fallback: Option<ExprId>,
    ) -> Eval<Value<'db>> {
        let Some(option) = scope.def.resolve(self.db, Namespace::Option, name) else {
            return self.read_tool_option(scope, name, fallback);
        };
        match (self.option(option, scope.config)?, fallback) {
            (Some(value), _) => Ok(value),
            (None, Some(fallback)) => self.eval(scope, fallback),
            (None, None) if self.purpose == Purpose::Actions => {
                self.options.missing.insert(name.clone());
                Ok(stand_in(declared::option_type(self.db, option)?))
            }
            (None, None) => Err(self.unset(&BTreeSet::from([name.clone()])).into()),
        }
    }

    /// `config.NAME.exe`, where no declaration but the tool's stands behind it.
    fn read_tool_option(&mut self, scope: &Scope<'db>, name: &Name, fallback: Option<ExprId>) -> Eval<Value<'db>> {
        let tool = name.strip_suffix(".exe").and_then(|tool| scope.def.resolve(self.db, Namespace::Tool, tool));
        match (self.given_text(name, scope.config), fallback, tool) {
            (Some(value), ..) => Ok(value),
            (None, Some(fallback), _) => self.eval(scope, fallback),
            (None, None, Some(tool)) => match self.default_program(tool, scope.config)? {
                Value::Path(address) => Ok(address.to_string().into()),
                program => Ok(program),
            },
            (None, None, None) => fail(format!("the option `{name}` is not declared")),
        }
    }

    pub(super) fn option_is_set(&mut self, scope: &Scope<'db>, name: &Name) -> Eval<bool> {
        let Some(option) = scope.def.resolve(self.db, Namespace::Option, name) else {
            return Ok(self.given_text(name, scope.config).is_some());
        };
        Ok(default_of(self, option).is_some() || self.option(option, scope.config)?.is_some())
    }

    fn overridden(&mut self, name: &Name, config: ConfigId) -> Option<Value<'db>> {
        if self.purpose == Purpose::Declarations && !self.options.read.contains(name) {
            self.options.read.insert(name.clone());
        }
        Some(self.options.overrides(config)?.get(name)?.into())
    }

    /// An option that has no declaration to give it a type.
    pub(crate) fn given_text(&mut self, name: &Name, config: ConfigId) -> Option<Value<'db>> {
        let set = self.db.world().setting(name).map(|setting| setting.to_string().into());
        self.overridden(name, config).or(set)
    }

    /// An option's value, unless it is required and not set.
    pub(crate) fn option(&mut self, option: Def<'db>, config: ConfigId) -> Eval<Option<Value<'db>>> {
        if let Some(value) = self.overridden(option.name(self.db), config) {
            return Ok(Some(value));
        }
        if let Some(constant) = declared::given_option(self.db, option).as_ref()? {
            return Ok(Some(constant.into()));
        }
        let Some(default) = default_of(self, option) else { return Ok(None) };
        if let Some(value) = self.options.defaults.get(&(config, option)) {
            return Ok(Some(value.clone()));
        }
        let value = self.eval(&self.enter(option, config)?, default)?;
        self.options.defaults.insert((config, option), value.clone());
        Ok(Some(value))
    }

    /// The config of `scope`, with the fields of a `set` record on top.
    pub(crate) fn override_options(&mut self, scope: &Scope<'db>, set: &Record<'db>) -> Eval<ConfigId> {
        let mut overrides = self.options.overrides(scope.config).map(|it| (**it).clone()).unwrap_or_default();
        self.flatten("", set, &mut overrides)?;
        Ok(self.options.config(overrides))
    }

    fn flatten(&mut self, prefix: &str, set: &Record<'db>, overrides: &mut Overrides) -> Eval<()> {
        for (name, field) in set.fields() {
            match self.force(field)? {
                Value::Record(inner) => self.deeper(|m| m.flatten(&format!("{prefix}{name}."), &inner, overrides))?,
                value => drop(overrides.insert(format!("{prefix}{name}").into(), self.freeze(value)?)),
            }
        }
        Ok(())
    }

    /// The one error that names all the required options that are not set.
    pub(crate) fn unset(&self, names: &BTreeSet<Name>) -> Error {
        let (noun, verb) = if names.len() == 1 { ("option", "is") } else { ("options", "are") };
        let message = format!("the required {noun} {} {verb} not set", listed(names, "and"));
        let flags: Vec<_> = names.iter().map(|name| format!("-s {name}=…")).collect();
        let help = format!("pass `{}`, or use the config file", flags.join(" "));
        let kind = ErrorKind::MissingOptions(names.iter().cloned().collect());
        // The planner may drop the error, and must not depend on comments for its sake.
        let documented = names.iter().filter(|_| self.purpose != Purpose::Declarations).filter_map(|name| {
            let doc = lookup(self.db, None, Namespace::Option, name)?.item(self.db).doc.as_ref()?;
            Some(format!("`{name}`: {}", doc.replace('\n', " ")))
        });
        Error::new(kind, documented.fold(Diagnostic::error(message), Diagnostic::note).help(help))
    }
}

fn default_of<'db>(machine: &Machine<'db>, option: Def<'db>) -> Option<ExprId> {
    match option.decl(machine.db).kind {
        DeclKind::Option { default, .. } => default,
        _ => None,
    }
}

/// A value to go on with. Whatever is made of it is thrown away.
fn stand_in<'db>(ty: &Type) -> Value<'db> {
    match ty {
        Type::Bool => Value::Bool(false),
        Type::Int => Value::Int(1),
        Type::Float => Value::Float(1.0),
        Type::Path => Value::Path(Address::Disk(std::path::Path::new("unset").into())),
        Type::List(_) => Value::List(Rc::new([])),
        _ => "unset".into(),
    }
}
