//! Reads options: from `derive`'s `set`, then the user's settings, then the declared default.

use std::collections::BTreeSet;

use fud3_lang::ast::{Decl, DeclKind, Expr, ExprId, Namespace};
use fud3_lang::types::Type;
use fud3_lang::{Diagnostic, Name};

use super::config::Set;
use super::{ConfigId, Eval, List, Machine, Overrides, Purpose, Record, Scope, Value, fail};
use crate::address::Address;
use crate::analysis::{Def, lookup};
use crate::error::listed;
use crate::{Error, ErrorKind, declared, settings};

impl<'db> Machine<'db> {
    pub(super) fn read_option(
        &mut self,
        scope: &Scope<'db>,
        name: &Name,
        fallback: Option<ExprId>,
    ) -> Eval<Value<'db>> {
        let Some(option) = self.option_named(scope, name) else {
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

    fn option_named(&mut self, scope: &Scope<'db>, name: &Name) -> Option<Def<'db>> {
        let entry = self.options.resolved.entry((scope.def, name.clone()));
        *entry.or_insert_with(|| scope.def.resolve(self.db, Namespace::Option, name))
    }

    /// `config.NAME.exe`, where no declaration but the tool's stands behind it.
    fn read_tool_option(&mut self, scope: &Scope<'db>, name: &Name, fallback: Option<ExprId>) -> Eval<Value<'db>> {
        let tool = self.tool_of(scope, name);
        match (self.given_program(name, tool, scope.config)?, fallback, tool) {
            (Some(value), ..) => Ok(value),
            (None, Some(fallback), _) => self.eval(scope, fallback),
            (None, None, Some(tool)) => match self.default_program(tool, scope.config)? {
                Value::Path(address) => Ok(address.to_string().into()),
                program => Ok(program),
            },
            (None, None, None) => fail(format!("the option `{name}` is not declared")),
        }
    }

    fn tool_of(&self, scope: &Scope<'db>, option: &str) -> Option<Def<'db>> {
        scope.def.resolve(self.db, Namespace::Tool, option.strip_suffix(".exe")?)
    }

    pub(super) fn option_is_set(&mut self, scope: &Scope<'db>, name: &Name) -> Eval<bool> {
        let Some(option) = self.option_named(scope, name) else {
            return Ok(self.given_program(name, self.tool_of(scope, name), scope.config)?.is_some());
        };
        Ok(default_of(self, option).is_some() || self.option(option, scope.config)?.is_some())
    }

    /// The option `NAME.exe` of a tool, which has no declaration to give it a type.
    pub(crate) fn given_program(
        &mut self,
        name: &Name,
        tool: Option<Def<'db>>,
        config: ConfigId,
    ) -> Eval<Option<Value<'db>>> {
        if let Some(value) = self.options.overridden(name, config) {
            return Ok(Some(value));
        }
        let declarer = tool.and_then(|tool| tool.project(self.db));
        let found = settings::setting(self.db, name, self.options[config].project, declarer)?;
        Ok(found.map(|(setting, folder)| match setting.to_string() {
            text if text.starts_with('.') && !folder.as_os_str().is_empty() => {
                folder.join(text).display().to_string().into()
            }
            text => text.into(),
        }))
    }

    /// An option's value, unless it is required and not set.
    pub(crate) fn option(&mut self, option: Def<'db>, config: ConfigId) -> Eval<Option<Value<'db>>> {
        if let Some(value) = self.options.overridden(option.name(self.db), config) {
            return Ok(Some(value));
        }
        let project = self.options[config].project;
        if let Some(value) = self.options.settled.get(&(project, option)) {
            return Ok(value.clone());
        }
        let value = match (declared::given_option(self.db, option, project).as_ref()?, default_of(self, option)) {
            (Some(constant), _) => Some(constant.into()),
            (None, Some(default)) if reads_config(option.decl(self.db)) => {
                return self.default_value(option, default, config).map(Some);
            }
            (None, Some(default)) => Some(self.default_value(option, default, config)?),
            (None, None) => None,
        };
        self.options.settled.insert((project, option), value.clone());
        Ok(value)
    }

    fn default_value(&mut self, option: Def<'db>, default: ExprId, config: ConfigId) -> Eval<Value<'db>> {
        if let Some(value) = self.options.defaults.get(&(config, option)) {
            return Ok(value.clone());
        }
        let mut value = self.eval(&self.enter(option, config)?, default)?;
        if matches!(declared::option_type(self.db, option)?, Type::Path | Type::List(_)) {
            // A file stands for a path.
            value = (&self.freeze(value)?).into();
        }
        self.options.defaults.insert((config, option), value.clone());
        Ok(value)
    }

    /// The config of `scope`, with the fields of a `set` record on top.
    pub(crate) fn override_options(&mut self, scope: &Scope<'db>, set: ExprId) -> Eval<ConfigId> {
        let mut overrides = Overrides::new();
        let record = self.eval_as(scope, set)?;
        self.flatten("", &record, &mut overrides)?;
        let names = overrides.keys().cloned().collect();
        let outer = &self.options[scope.config];
        for (name, value) in outer.overrides.iter() {
            overrides.entry(name.clone()).or_insert_with(|| value.clone());
        }
        let config = self.options.config(outer.project, overrides);
        self.options.sets.push(Set { site: (scope.def, set), names, outer: scope.config, config });
        Ok(config)
    }

    fn flatten(&mut self, prefix: &str, set: &Record<'db>, overrides: &mut Overrides) -> Eval<()> {
        let done = self.each(set.fields(), |m, (name, field)| match m.force(field)? {
            Value::Record(inner) => m.deeper(|m| m.flatten(&[prefix, name, "."].concat(), &inner, overrides)),
            value => m.freeze(value).map(|value| drop(overrides.insert([prefix, name].concat().into(), value))),
        });
        done.map(drop)
    }

    /// The one error that names all the required options that are not set.
    pub(crate) fn unset(&self, names: &BTreeSet<Name>) -> Error {
        let (noun, verb) = if names.len() == 1 { ("option", "is") } else { ("options", "are") };
        let message = format!("the required {noun} {} {verb} not set", listed(names, "and"));
        let flags: Vec<_> = names.iter().map(|name| format!("-s {name}=…")).collect();
        let help = format!("pass `{}`, or use the config file", flags.join(" "));
        let kind = ErrorKind::MissingOptions(names.iter().cloned().collect());
        // The planner may drop the error, and must not depend on comments for its sake.
        if self.purpose == Purpose::Declarations {
            return Error::new(kind, Diagnostic::error(message).help(help));
        }
        let documented = names.iter().filter_map(|name| {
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

/// Whether a declaration reads an option, or makes steps, which inherit every option.
fn reads_config(decl: &Decl) -> bool {
    decl.exprs().any(|(_, expr)| {
        matches!(expr, Expr::Option { .. } | Expr::OptionIsSet(_) | Expr::Derive(_) | Expr::Global(Namespace::Op, _))
    })
}

/// Stands in for an unset option, so that lowering can find the others. The actions are thrown away.
fn stand_in<'db>(ty: &Type) -> Value<'db> {
    match ty {
        Type::Bool => Value::Bool(false),
        Type::Int => Value::Int(1),
        Type::Float => Value::Float(1.0),
        Type::Path => Value::Path(Address::Disk(std::path::Path::new("unset").into())),
        Type::List(_) => List::default().into(),
        _ => "unset".into(),
    }
}
