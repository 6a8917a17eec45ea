//! Reads a lock. Its values go into paths and into the input of other programs, so each is checked.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{Document, Item, TableLike};

use super::{Entries, Entry, Key, LOCK_FILE, Lock, VERSION};
use crate::environment::{CondaPackage, Environment, PypiPackage, Solution, Specs};
use crate::fetch::{Package, Reference, Source};

const MEND: &str = "Restore it from version control, or remove it to lock everything anew";

pub(super) fn parse(text: &str) -> Result<Lock> {
    let damaged = |span: Option<std::ops::Range<usize>>, problem: &str| {
        let before = &text.as_bytes()[..span.map_or(0, |span| span.start)];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        anyhow::anyhow!("{LOCK_FILE}:{line}: {}\n{MEND}", problem.trim())
    };
    let document = Document::parse(text).map_err(|error| damaged(error.span(), error.message()))?;
    match document.get("version").and_then(Item::as_integer) {
        Some(VERSION) => {}
        Some(newer @ VERSION..) => bail!("{LOCK_FILE} is of version {newer}, which takes a newer fud3"),
        _ => return Err(damaged(None, "it does not start with its `version`")),
    }
    let mut lock = Lock::default();
    for (kind, item) in document.iter().filter(|(kind, _)| *kind != "version") {
        let unknown = || damaged(item.span(), &format!("a lock has no `{kind}`"));
        for table in item.as_array_of_tables().ok_or_else(unknown)? {
            let added = match kind {
                "package" => add(&mut lock.packages, table, package),
                "dependency" => add(&mut lock.dependencies, table, package),
                "environment" => add(&mut lock.environments, table, environment),
                _ => return Err(unknown()),
            };
            added.map_err(|error| damaged(table.span(), &format!("in this entry, {error:#}")))?;
        }
    }
    Ok(lock)
}

fn add<T>(entries: &mut Entries<T>, table: &dyn TableLike, read: fn(Fields<'_>) -> Result<T>) -> Result<()> {
    let fields = Fields(table);
    let key = Key { name: fields.required("name")?, file: fields.optional("file")? };
    entries.0.push(Entry { key, locked: read(fields)? });
    Ok(())
}

fn package(fields: Fields<'_>) -> Result<Package> {
    let source = match fields.optional("git")? {
        Some(url) => {
            let reference = (fields.optional("branch")?.map(Reference::Branch))
                .or(fields.optional("tag")?.map(Reference::Tag))
                .or(fields.optional("rev")?.map(Reference::Rev))
                .or(fields.optional("version")?.map(Reference::Version));
            Source::Git { url, reference: reference.unwrap_or(Reference::Head) }
        }
        None => Source::Url { url: fields.required("url")?, hash: fields.optional("hash")? },
    };
    let commit = match source {
        Source::Git { .. } => Some(hex(fields.required("commit")?, 40).context("`commit` is damaged")?),
        Source::Url { .. } => None,
    };
    let content = fields.required("content")?.strip_prefix("blake3:").and_then(|digits| hex(digits.into(), 64));
    Ok(Package {
        source,
        release: fields.optional("release")?,
        commit,
        content: content.context("`content` is damaged")?,
    })
}

fn environment(fields: Fields<'_>) -> Result<Environment> {
    let specs =
        Specs { conda: fields.list("conda")?, pypi: fields.list("pypi")?, platforms: fields.list("platforms")? };
    let mut solutions = BTreeMap::new();
    for (platform, item) in fields.0.get("on").and_then(Item::as_table_like).context("`on` is missing")?.iter() {
        ensure!(is_word(platform) && !platform.contains(['.', '+', '!']), "`{platform}` is no platform");
        let fields = Fields(item.as_table_like().with_context(|| format!("`{platform}` is no table"))?);
        solutions.insert(
            platform.into(),
            Solution { conda: fields.rows("conda", conda)?, pypi: fields.rows("pypi", pypi)? },
        );
    }
    Ok(Environment { specs, solutions })
}

fn conda(fields: Fields<'_>) -> Result<CondaPackage> {
    Ok(CondaPackage {
        name: fields.word("name")?,
        version: fields.word("version")?,
        build: fields.word("build")?,
        channel: fields.word("channel")?,
        subdir: fields.word("subdir")?,
        format: fields.word("format")?,
        sha256: hex(fields.required("sha256")?, 64).context("a `sha256` is damaged")?,
    })
}

fn pypi(fields: Fields<'_>) -> Result<PypiPackage> {
    let hashes = fields.list("sha256")?.into_iter().map(|digits| hex(digits, 64)).collect::<Option<_>>();
    let sha256 = hashes.context("a `sha256` is damaged")?;
    Ok(PypiPackage { name: fields.word("name")?, version: fields.word("version")?, sha256 })
}

fn hex(digits: String, length: usize) -> Option<String> {
    (digits.len() == length && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digits)
}

fn is_word(text: &str) -> bool {
    !text.starts_with(['.', '-'])
        && !text.is_empty()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-+!".contains(c))
}

#[derive(Clone, Copy)]
struct Fields<'a>(&'a dyn TableLike);

impl Fields<'_> {
    fn optional(self, key: &str) -> Result<Option<String>> {
        let text = |item: &Item| item.as_str().map(String::from).with_context(|| format!("`{key}` is no string"));
        self.0.get(key).map(text).transpose()
    }

    fn required(self, key: &str) -> Result<String> {
        self.optional(key)?.with_context(|| format!("`{key}` is missing"))
    }

    fn word(self, key: &str) -> Result<String> {
        let word = self.required(key)?;
        ensure!(is_word(&word), "{word:?} cannot be a package's {key}");
        Ok(word)
    }

    fn list(self, key: &str) -> Result<Vec<String>> {
        self.items(key, |value| value.as_str().map(String::from).with_context(|| format!("`{key}` must hold strings")))
    }

    fn rows<T>(self, key: &str, read: fn(Fields<'_>) -> Result<T>) -> Result<Vec<T>> {
        self.items(key, |value| {
            read(Fields(value.as_inline_table().with_context(|| format!("`{key}` must hold tables"))?))
        })
    }

    fn items<T>(self, key: &str, read: impl Fn(&toml_edit::Value) -> Result<T>) -> Result<Vec<T>> {
        let Some(item) = self.0.get(key) else { return Ok(Vec::new()) };
        item.as_array().with_context(|| format!("`{key}` is no list"))?.iter().map(read).collect()
    }
}
