//! Writes a lock as TOML, in an order that depends only on what it holds.

use std::fmt::{self, Write};

use toml_edit::{Array, InlineTable, Value};

use super::{Entries, Lock, VERSION};
use crate::environment::{CondaPackage, Environment, PypiPackage};
use crate::fetch::{Package, Reference, Source};

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# fud3 writes this file, and `fud3 update` moves it. Commit it.\nversion = {VERSION}")?;
        tables(f, "package", &self.packages, package)?;
        tables(f, "dependency", &self.dependencies, package)?;
        tables(f, "environment", &self.environments, environment)
    }
}

fn tables<T>(
    f: &mut fmt::Formatter<'_>,
    kind: &str,
    entries: &Entries<T>,
    body: fn(&mut String, &T) -> fmt::Result,
) -> fmt::Result {
    let mut tables = Vec::new();
    for entry in &entries.0 {
        let mut text = format!("\n[[{kind}]]\n");
        field(&mut text, "name", Some(&entry.key.name))?;
        field(&mut text, "file", entry.key.file.as_ref())?;
        body(&mut text, &entry.locked)?;
        tables.push(text);
    }
    tables.sort();
    f.write_str(&tables.concat())
}

fn field(text: &mut String, key: &str, value: Option<&String>) -> fmt::Result {
    value.map_or(Ok(()), |value| writeln!(text, "{key} = {}", Value::from(value)))
}

fn package(text: &mut String, package: &Package) -> fmt::Result {
    match &package.source {
        Source::Git { url, reference } => {
            field(text, "git", Some(url))?;
            match reference {
                Reference::Head => {}
                Reference::Branch(branch) => field(text, "branch", Some(branch))?,
                Reference::Tag(tag) => field(text, "tag", Some(tag))?,
                Reference::Rev(rev) => field(text, "rev", Some(rev))?,
                Reference::Version(version) => field(text, "version", Some(version))?,
            }
        }
        Source::Url { url, hash } => {
            field(text, "url", Some(url))?;
            field(text, "hash", hash.as_ref())?;
        }
    }
    field(text, "release", package.release.as_ref())?;
    field(text, "commit", package.commit.as_ref())?;
    field(text, "content", Some(&format!("blake3:{}", package.content)))
}

fn environment(text: &mut String, environment: &Environment) -> fmt::Result {
    let specs = &environment.specs;
    for (key, list) in [("conda", &specs.conda), ("pypi", &specs.pypi), ("platforms", &specs.platforms)] {
        if !list.is_empty() {
            writeln!(text, "{key} = {}", Array::from_iter(list))?;
        }
    }
    for (platform, solution) in &environment.solutions {
        writeln!(text, "\n[environment.on.{platform}]")?;
        rows(text, "conda", solution.conda.iter().map(conda).collect())?;
        rows(text, "pypi", solution.pypi.iter().map(pypi).collect())?;
    }
    Ok(())
}

/// A line for each package, so that a diff shows what moved.
fn rows(text: &mut String, key: &str, rows: Vec<InlineTable>) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(text, "{key} = [")?;
    rows.iter().try_for_each(|row| writeln!(text, "  {row},"))?;
    writeln!(text, "]")
}

fn conda(package: &CondaPackage) -> InlineTable {
    InlineTable::from_iter([
        ("name", &package.name),
        ("version", &package.version),
        ("build", &package.build),
        ("channel", &package.channel),
        ("subdir", &package.subdir),
        ("format", &package.format),
        ("sha256", &package.sha256),
    ])
}

fn pypi(package: &PypiPackage) -> InlineTable {
    let mut row = InlineTable::from_iter([("name", &package.name), ("version", &package.version)]);
    row.insert("sha256", Array::from_iter(&package.sha256).into());
    row
}
