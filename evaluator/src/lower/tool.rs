//! Evaluates a tool's declaration, with the option `NAME.exe` on top.

use fud3_executor::{Environment, Tool};
use fud3_lang::Name;
use fud3_lang::ast::{DeclKind, Namespace};

use crate::address::Address;
use crate::analysis::{Def, lookup};
use crate::constant::{at_home, words};
use crate::machine::{ConfigId, Eval, Machine, Record, Value, fail};
use crate::supply::PINNED_TOOLS;

impl<'db> Machine<'db> {
    /// The tool, and the arguments that follow the program in `NAME.exe`.
    pub(crate) fn tool(&mut self, def: Def<'db>, config: ConfigId) -> Eval<(Tool, Vec<String>)> {
        let mut tool = self.installation(def, config)?;
        let option: Name = format!("{}.exe", tool.name).into();
        let given = match lookup(self.db, Some(def.file(self.db)), Namespace::Option, &option) {
            Some(declared) => self.option(declared, config)?,
            None => self.given_program(&option, Some(def), config)?,
        };
        let program = given.map_or_else(|| self.default_program(def, config), Ok)?;
        let mut words = self.program_words(program, &option)?;
        tool.program = words.remove(0);
        if let Some(version) = self.tool_field(def, config, "version")? {
            tool.version = Some(self.items::<Name>(version)?.iter().map(Name::to_string).collect());
        }
        if let Some(folders) = self.tool_field(def, config, "needs")? {
            tool.reads = self.items::<Address>(folders)?.iter().map(|folder| folder.spelling().into()).collect();
        }
        if let Some(ways) = self.tool_field(def, config, "siblings")? {
            tool.siblings = self.items::<Name>(ways)?.iter().map(|way| way.to_string().into()).collect();
        }
        tool.environment = self.tool_environment(def, config, &tool.program)?;
        Ok((tool, words))
    }

    /// The tool's own, or else that of the package in `tools.pinned` that its `install` names.
    fn tool_environment(&mut self, def: Def<'db>, config: ConfigId, program: &str) -> Eval<Option<Environment>> {
        if let Some(Value::Environment(environment)) = self.tool_field(def, config, "environment")? {
            return self.environment(environment).map(Some);
        }
        let pinned = self.pinned_tools()?;
        // A path to the program is the more exact wish.
        if pinned.is_empty() || program.contains('/') {
            return Ok(None);
        }
        let package = self.conda_package(def, config)?;
        let spec = pinned.into_iter().find(|(name, _)| Some(name) == package.as_ref());
        spec.map(|(package, spec)| self.pinned_environment(package, spec)).transpose()
    }

    /// The package of conda-forge that holds a tool.
    pub(crate) fn conda_package(&mut self, def: Def<'db>, config: ConfigId) -> Eval<Option<Name>> {
        let Some(ways) = self.tool_field(def, config, "install")? else { return Ok(None) };
        let ways = ways.cast::<Record>()?;
        ways.fields().iter().find(|(way, _)| &**way == "conda").map(|(_, package)| self.get(package)).transpose()
    }

    /// As much of a tool as can be told without its options.
    pub(crate) fn installation(&mut self, def: Def<'db>, config: ConfigId) -> Eval<Tool> {
        let mut tool = Tool::new(&**def.name(self.db));
        let Some(ways) = self.tool_field(def, config, "install")? else { return Ok(tool) };
        let mut sentences = Vec::new();
        for (way, package) in ways.cast::<Record>()?.fields() {
            let package: Name = self.get(package)?;
            sentences.push(match &**way {
                "apt" | "brew" | "cargo" | "dnf" | "npm" | "pip" | "pipx" => format!("run `{way} install {package}`"),
                "conda" => format!("add \"{package}\" to `{PINNED_TOOLS}` in fud3.toml, to have it from conda-forge"),
                "url" => format!("see {package}"),
                "note" | "manual" => package.to_string(),
                _ => format!("install `{package}` with {way}"),
            });
        }
        tool.install = (!sentences.is_empty()).then(|| sentences.join(", or "));
        Ok(tool)
    }

    pub(crate) fn default_program(&mut self, def: Def<'db>, config: ConfigId) -> Eval<Value<'db>> {
        Ok(self.tool_field(def, config, "exe")?.unwrap_or_else(|| def.name(self.db).clone().into()))
    }

    fn tool_field(&mut self, def: Def<'db>, config: ConfigId, name: &str) -> Eval<Option<Value<'db>>> {
        let scope = self.enter(def, config)?;
        let DeclKind::Tool { body } = &scope.decl.kind else { return Ok(None) };
        body.get(name).map(|expr| self.eval(&scope, expr)).transpose()
    }

    /// The program and its arguments: at least one word.
    fn program_words(&mut self, program: Value<'db>, option: &str) -> Eval<Vec<String>> {
        let text = match program {
            Value::Path(Address::Disk(path)) if path.is_absolute() => return Ok(vec![path.display().to_string()]),
            Value::Path(Address::Disk(path)) => return Ok(vec![format!("./{}", path.display())]),
            Value::Path(address) => return fail(format!("`{address}` is not on the disk, so it cannot be a tool")),
            other => other.cast::<Name>()?.to_string(),
        };
        let expand = |word: &str| at_home(word).display().to_string();
        let world = self.db.world();
        let spaced = text.contains(char::is_whitespace);
        let whole = !spaced || world.exists(&Address::given(&world.project, &at_home(&text)));
        match if whole { Some(vec![text]) } else { words(&text) } {
            Some(mut words) if words.first().is_some_and(|first| !first.is_empty()) => {
                words[0] = expand(&words[0]);
                Ok(words)
            }
            Some(_) => fail(format!("the option `{option}` names no program")),
            None => fail(format!("the option `{option}` has a quote that is not closed")),
        }
    }
}
