//! Changes a config file, and keeps its comments and layout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use crate::files;

pub(crate) struct ConfigFile {
    path: PathBuf,
    document: DocumentMut,
}

impl ConfigFile {
    /// A file that is absent is empty.
    pub fn open(path: &Path) -> Result<Self> {
        let text = files::read_if_there(path)?.unwrap_or_default();
        Ok(Self { path: path.into(), document: super::parse::document(path, &text)?.into_mut() })
    }

    pub fn save(&self) -> Result<()> {
        files::write(&self.path, self.document.to_string())
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        key.split('.').try_fold(self.document.as_item(), |item, name| item.get(name))
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        ensure!(key.split('.').all(|name| !name.is_empty()), "`{key}` is not a key");
        let (tables, name) = split(key);
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for part in tables {
            let mut empty = Table::new();
            empty.set_implicit(true);
            let inner = table.entry(part).or_insert(empty.into()).as_table_like_mut();
            table = inner.with_context(|| format!("cannot set `{key}`: `{part}` already has a value"))?;
        }
        let slot = table.entry(name).or_insert(Item::None);
        ensure!(!slot.is_table_like(), "cannot set `{key}`: it is a table of other keys");
        let mut value = value.into();
        if let Some(old) = slot.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *slot = value.into();
        Ok(())
    }

    /// Whether the key was there.
    pub fn remove(&mut self, key: &str) -> bool {
        let (mut tables, name) = split(key);
        let root: &mut dyn TableLike = self.document.as_table_mut();
        let table = tables.try_fold(root, |table, part| table.get_mut(part)?.as_table_like_mut());
        table.and_then(|table| table.remove(name)).is_some()
    }

    /// Adds an item to a list, unless it is there.
    pub fn include(&mut self, key: &str, item: &str) -> Result<()> {
        let mut list = match self.get(key).and_then(Item::as_value) {
            Some(Value::Array(list)) => list.clone(),
            one => one.into_iter().cloned().collect::<Array>(),
        };
        if list.iter().all(|other| other.as_str() != Some(item)) {
            list.push(item);
        }
        self.set(key, list)
    }
}

fn split(key: &str) -> (impl Iterator<Item = &str>, &str) {
    let (tables, name) = key.rsplit_once('.').unwrap_or(("", key));
    (tables.split_terminator('.'), name)
}
