//! Functions on paths and files. All that they read becomes an input of the database.

use std::collections::BTreeSet;
use std::path::Path;

use fud3_lang::Name;
use globset::GlobBuilder;

use super::builtins;
use crate::address::Address;
use crate::disk::{Entry, Unreadable};
use crate::lower::duration;
use crate::machine::{Eval, FileId, Machine, Value, fail};

builtins! { m;
    /// The text of a path or a file, with `\n` for each line end. A made file is built first, which makes a tag that reads it late.
    "readFile": "Readable -> String", "readFile ./src/a.sv" = |file: Value| m.read(file)?;
    /// The paths that match a pattern, sorted. `*`, `?`, `[a-z]` and `{a,b}` match within a name, and `**` any
    /// folders. Only a dot matches a leading dot. Brackets and braces need a string: `./src + "/*.{v,sv}"`.
    "glob": "Path -> [Path]", "glob ./src/**/*.sv" = |pattern: Address| Value::list(glob(m, &pattern)?);
    /// The entries of a folder, sorted by name.
    "readDir": "Path -> [{ folder : Bool; name : String; path : Path; }]", "head (readDir ./src)" = |folder: Address| {
        let entry = |entry: &Entry| Value::record([
            ("folder", entry.is_folder.into()),
            ("name", (*entry.name.to_string_lossy()).into()),
            ("path", child(m, &folder, &entry.name).into()),
        ]);
        match entries(m, &folder) {
            Ok(entries) => Value::list(entries.iter().map(entry)),
            Err(why) => return fail(format!("cannot list `{folder}`: {}", why.reason())),
        }
    };
    /// Whether there is a file or a folder at the path.
    "pathExists": "Path -> Bool", "pathExists ./nothing" = |path: Address| m.db.world().exists(&path);
    /// A file that holds the text, for a command to read. Nothing is written to the project.
    "toFile": "String -> String -> Path", r#"readFile (toFile "a.txt" "hi")"# = |name: Name, text: Name| {
        Address::Memory((file_name(name)?, text.as_bytes().into()).into())
    };
    /// The same file or folder under another name, for a command or a bench that looks for that name.
    "named": "String -> Readable -> Path", r#"baseNameOf (named "top.v" ./src/a.sv)"# = |name: Name, file: Value| {
        named(m, file_name(name)?, file)?
    };
    /// Builds a file, and tells whether that worked. If not, `log` says which step failed and what it printed.
    "attempt": "File f => f -> { file : f; log : String; ok : Bool; }", "(attempt (sv ./src/a.sv)).ok" = |file| {
        let failure = m.failure_of(file)?;
        Value::record([("ok", failure.is_none().into()), ("file", file.clone()), ("log", failure.unwrap_or_default().into())])
    };
    /// The same file, made by steps that are each stopped after that many seconds, or with 0 never.
    "timeLimit": "Number n, File f => n -> f -> f", "timeLimit 60 (sv ./src/a.sv)" = |seconds: f64, file: FileId| {
        m.time_limited(file, duration(seconds)?)?
    };
    /// The last part of a path. A made file is named after its port.
    "baseNameOf": "Readable -> String", "baseNameOf ./src/a.sv" = |file: Value| base_name(m, file)?;
    /// The same, without the last extension.
    "stem": "Readable -> String", "stem ./src/a.sv" = |file: Value| {
        Path::new(&base_name(m, file)?).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    };
    /// The last extension without its dot, or an empty string.
    "extension": "Readable -> String", "extension ./src/a.sv" = |file: Value| {
        Path::new(&base_name(m, file)?).extension().unwrap_or_default().to_string_lossy().into_owned()
    };
    /// The folder that holds a path, or a file that no op makes.
    "dirOf": "Readable -> Path", "dirOf ./src/a.sv" = |file: Value| {
        match path_of(m, file)? {
            path if path.has_place() => path.append(&m.db.world().project, "/.."),
            path => return fail(format!("`{path}` stands in no folder")),
        }
    };
    /// Where a file is, if no op makes it.
    "pathOf": "Readable -> Path", "pathOf ./src/a.sv" = |file: Value| path_of(m, file)?;
    /// Whether an op makes the file.
    "isMade": "Readable -> Bool", "isMade ./src/a.sv" = |file: Value| m.locate(file)?.is_err();
    /// The path that a string spells: absolute, under `~`, or relative to the project's folder.
    "toPath": "String -> Path", r#"toPath "src/./a.sv""# = |text: Name| {
        Address::given(&m.db.world().project, &crate::constant::at_home(&text))
    };
}

fn file_name(name: Name) -> Eval<Name> {
    if matches!(&*name, "" | "." | "..") || name.contains(['/', '\0']) {
        return fail(format!("`{name}` cannot be the name of a file"));
    }
    Ok(name)
}

fn named<'db>(m: &mut Machine<'db>, name: Name, file: Value<'db>) -> Eval<Address> {
    Ok(match m.address(file)?.original() {
        Address::Memory(file) => Address::Memory((name, file.1.clone()).into()),
        original if original.path().file_name().is_some_and(|own| *own == *name) => original.clone(),
        original => Address::Copy((name, original.clone()).into()),
    })
}

fn base_name<'db>(m: &mut Machine<'db>, file: Value<'db>) -> Eval<String> {
    Ok(m.address(file)?.path().file_name().unwrap_or(".".as_ref()).to_string_lossy().into_owned())
}

fn path_of<'db>(m: &mut Machine<'db>, file: Value<'db>) -> Eval<Address> {
    m.locate(file)?.or_else(|(step, _)| fail(format!("a file that op `{}` makes has no path", m.files.op(step).name)))
}

fn child(m: &Machine<'_>, folder: &Address, name: impl AsRef<Path>) -> Address {
    folder.child(&m.db.world().project, name)
}

fn entries<'db>(m: &Machine<'db>, folder: &Address) -> Result<&'db [Entry], Unreadable> {
    match folder {
        Address::Disk(path) => m.db.world().list(path).as_deref().map_err(Unreadable::clone),
        _ => Err(Unreadable::Because("it is not on the disk".into())),
    }
}

/// Walks only the folders that the pattern can match in, so only they are watched.
fn glob(m: &Machine<'_>, pattern: &Address) -> Eval<BTreeSet<Address>> {
    let mut found = BTreeSet::from([pattern.with_path(&m.db.world().project, Path::new(""))]);
    let parts: Vec<_> = pattern.path().iter().map(|part| part.to_string_lossy()).collect();
    for (index, part) in parts.iter().enumerate() {
        found = match &**part {
            "**" if index + 1 == parts.len() => matching(m, &folders_under(m, found)?, "*")?,
            "**" => folders_under(m, found)?,
            _ if part.contains(['*', '?', '[', '{']) => matching(m, &found, part)?,
            _ => found.iter().map(|folder| child(m, folder, &**part)).filter(|it| m.db.world().exists(it)).collect(),
        };
    }
    Ok(found)
}

/// What is no folder has no entries, but a folder that cannot be read must not pass for empty.
fn entries_or_none<'db>(m: &Machine<'db>, folder: &Address) -> Eval<&'db [Entry]> {
    m.db.world().stop_if_interrupted();
    match entries(m, folder) {
        Ok(entries) => Ok(entries),
        Err(Unreadable::Absent) => Ok(&[]),
        Err(why) => fail(format!("cannot list `{folder}`: {}", why.reason())),
    }
}

fn is_hidden(entry: &Entry) -> bool {
    entry.name.as_encoded_bytes().starts_with(b".")
}

fn matching(m: &Machine<'_>, folders: &BTreeSet<Address>, part: &str) -> Eval<BTreeSet<Address>> {
    let matcher = GlobBuilder::new(part).build().or_else(|error| fail(error.to_string()))?.compile_matcher();
    // The description itself may be in a folder with brackets in its name.
    let matches = |name: &std::ffi::OsStr| name == part || matcher.is_match(name);
    let mut found = BTreeSet::new();
    for folder in folders {
        let shown = entries_or_none(m, folder)?.iter().filter(|entry| part.starts_with('.') || !is_hidden(entry));
        found.extend(shown.filter(|entry| matches(&entry.name)).map(|entry| child(m, folder, &entry.name)));
    }
    Ok(found)
}

/// The folders and all below them. Links are not followed, since they can form a cycle.
fn folders_under(m: &Machine<'_>, mut found: BTreeSet<Address>) -> Eval<BTreeSet<Address>> {
    let mut pending: Vec<_> = found.iter().cloned().collect();
    while let Some(folder) = pending.pop() {
        let inner = entries_or_none(m, &folder)?.iter().filter(|it| it.is_folder && !it.is_link && !is_hidden(it));
        pending.extend(inner.map(|entry| child(m, &folder, &entry.name)).filter(|it| found.insert(it.clone())));
    }
    Ok(found)
}
