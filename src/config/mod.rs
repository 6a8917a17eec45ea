//! Settings, from `--set`, the project's `fud3.toml`, the user's `fud3.toml` and `fud2.toml`.
//! The first of those to set a key wins.

pub(crate) mod edit;
mod parse;
pub(crate) mod remote;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fud3_evaluator::Setting as Value;
use fud3_lang::{Diagnostic, Location};
use indexmap::IndexMap;

use crate::files;
use crate::report::Mistakes;
use crate::root::{CONFIG_FILE, Root};

/// The keys that fud3 reads itself. Every other key is an option of some description.
pub(crate) const DRIVER_KEYS: &[&str] =
    &["cache.dir", "cache.max_size", "exe", "keep_build_dir", "ninja", "plugins", "verbose"];

#[derive(Clone)]
pub(crate) struct Setting {
    pub value: Value,
    /// Where a config file sets it. `--set` has no place.
    pub place: Option<Location>,
}

#[derive(Clone, Default)]
pub(crate) struct Config {
    /// Each key once, the weakest first.
    pub settings: IndexMap<String, Setting>,
    /// The descriptions that are registered. Each file's list adds to the others.
    pub plugins: Vec<PathBuf>,
    /// What the user's own files set, even where the project or the command line sets the key again.
    pub user_settings: IndexMap<String, Setting>,
}

/// The user's own config file, which `fud3 config` changes.
pub(crate) fn user_file() -> Result<PathBuf> {
    let folder = files::xdg_folder("XDG_CONFIG_HOME", ".config");
    Ok(folder.context("cannot find the config folder: neither XDG_CONFIG_HOME nor HOME is set")?.join("fud3.toml"))
}

/// The way from the current folder to the project's.
fn project_folder() -> PathBuf {
    Root::find().map(|root| root.way_up()).unwrap_or_default()
}

/// Every config file, the weakest first, from the current folder. Any may be absent.
pub(crate) fn layers() -> Vec<PathBuf> {
    let user = user_file().into_iter().flat_map(|file| [file.with_file_name("fud2.toml"), file]);
    user.chain([project_folder().join(CONFIG_FILE)]).collect()
}

/// The settings in the config file of an imported project.
pub(crate) fn imported(file: &Path, text: &str) -> Result<Vec<(String, Value)>, Vec<Diagnostic>> {
    let settings = parse::settings(file, text).map_err(|mistakes| mistakes.0)?;
    Ok(settings.into_iter().map(|(key, setting)| (key, setting.value)).collect())
}

/// fud2's plug-ins are Rhai scripts, which fud3 does not run.
pub(crate) fn refuse_rhai(description: &Path) -> Result<(), Diagnostic> {
    if description.extension().is_none_or(|extension| extension != "rhai") {
        return Ok(());
    }
    let message = format!("{} is a Rhai plug-in, which fud3 does not load", description.display());
    Err(Diagnostic::error(message).help("docs/from-fud2.md shows how to write it as a .fud file"))
}

impl Config {
    pub fn load(set: &[(String, String)]) -> Result<Self> {
        let mut config = Self::default();
        let layers = layers();
        for file in &layers {
            if Some(file) == layers.last() {
                config.user_settings = config.settings.clone();
            }
            if let Some(text) = files::read_if_there(file)? {
                config.add(parse::settings(file, &text)?, file.parent().unwrap_or(file))?;
            }
        }
        let setting = |value: &String| Setting { value: Value::Text(value.clone()), place: None };
        config.add(set.iter().map(|(key, value)| (key.clone(), setting(value))).collect(), Path::new(""))?;
        Ok(config)
    }

    fn add(&mut self, layer: Vec<(String, Setting)>, folder: &Path) -> Result<()> {
        for (key, setting) in layer {
            self.settings.shift_remove(&key);
            self.settings.insert(key, setting);
        }
        let plugins = self.list("plugins")?;
        self.plugins.extend(plugins.iter().map(|plugin| folder.join(files::expand_home(plugin))));
        self.settings.shift_remove("plugins");
        Ok(())
    }

    /// A key's value as `convert` reads it. `wanted` says what that takes.
    fn read<T>(&self, key: &str, wanted: &str, convert: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let Some(setting) = self.settings.get(key) else {
            return Ok(None);
        };
        let mistake = || Mistakes::from(setting.blame(Diagnostic::error(format!("`{key}` must be {wanted}"))));
        Ok(Some(convert(&setting.value).ok_or_else(mistake)?))
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        let flag = self.read(key, "true or false", |value| match value {
            Value::Bool(flag) => Some(*flag),
            value => text(value)?.parse().ok(),
        });
        Ok(flag?.unwrap_or(false))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, "a string", |value| text(value).map(String::from))
    }

    /// A path from the current folder. In a config file, it starts from the project's.
    pub fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        let Some(path) = self.text(key)?.as_deref().map(files::expand_home) else { return Ok(None) };
        Ok(Some(if self.settings[key].place.is_some() { project_folder().join(path) } else { path }))
    }

    /// A list, or one string that is split as a shell would.
    pub fn words(&self, key: &str) -> Result<Vec<String>> {
        match self.settings.get(key).and_then(|setting| shlex::split(text(&setting.value)?)) {
            Some(words) => Ok(words),
            None => self.list(key),
        }
    }

    fn list(&self, key: &str) -> Result<Vec<String>> {
        let list = self.read(key, "a list of strings", |value| match value {
            Value::List(items) => items.iter().map(|item| text(item).map(String::from)).collect(),
            one => Some(vec![text(one)?.into()]),
        });
        Ok(list?.unwrap_or_default())
    }

    /// The cache's folder, and the size to which it is cleaned.
    pub fn cache(&self) -> Result<(PathBuf, u64)> {
        let usual = fud3_executor::Options::new("");
        let folder = self.path("cache.dir")?.map_or(usual.cache, |folder| files::real(&folder));
        Ok((folder, self.size("cache.max_size")?.unwrap_or(usual.cache_limit)))
    }

    fn size(&self, key: &str) -> Result<Option<u64>> {
        self.read(key, "a size, such as \"10G\"", |value| match value {
            Value::Int(bytes) => u64::try_from(*bytes).ok(),
            value => parse_size(text(value)?).ok(),
        })
    }
}

fn text(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

impl Setting {
    /// Points a message at this setting, if a file holds it.
    pub fn blame(&self, message: Diagnostic) -> Diagnostic {
        match &self.place {
            Some(place) => message.label(place.clone(), "set here"),
            None => message,
        }
    }
}

/// Reads `512`, `1.5G`, `20 MB` or `20MiB`. Each unit is 1024 times the one before.
pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let upper = text.trim().to_uppercase();
    let (number, unit) = upper.split_at(upper.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(upper.len()));
    let unit = unit.trim_start();
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
    match (number.parse::<f64>(), power) {
        (Ok(number), Some(power)) => Ok((number * 1024f64.powi(power as i32)) as u64),
        _ => Err("it should be a size, such as 500M or 10G".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes() {
        let sizes = ["0", "512b", "2k", "1.5 MiB", "1GB"].map(parse_size);
        assert_eq!(sizes, [0, 512, 2048, 3 << 19, 1 << 30].map(Ok));
        assert!(["", "-1", "G", "1X", "1e9", "1.2.3"].map(parse_size).iter().all(Result::is_err));
    }
}
