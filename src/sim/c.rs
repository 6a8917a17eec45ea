//! Makes sense of what the command line says about C: its flags, and where its libraries are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fud3_sim::foreign::CSources;
use fud3_stdlib::CLibrary;

/// The flags of a compiler that are followed by a path, in the same word or the next.
const PATH_FLAGS: [&str; 5] = ["-I", "-L", "-isystem", "-iquote", "-include"];

/// A relative path among the flags starts from the first of `bases` in which it leads anywhere.
pub(super) fn library(sources: &CSources, bases: &[PathBuf]) -> Result<CLibrary> {
    let existing = |path: &PathBuf| {
        ensure!(path.is_file(), "there is no file {}", path.display());
        Ok(std::path::absolute(path)?)
    };
    let files = sources.files.iter().map(existing).collect::<Result<_>>()?;
    let objects = sources.objects.iter().map(|path| Ok(existing(path)?.to_string_lossy().into_owned()));
    let mut linker_flags = objects.collect::<Result<Vec<_>>>()?;
    for flag in words(&sources.linker_flags, bases)? {
        // A library must be found again when it is loaded.
        if let Some(folder) = flag.strip_prefix("-L") {
            linker_flags.extend(["-Xlinker", "-rpath", "-Xlinker", folder].map(str::to_owned));
        }
        linker_flags.push(flag);
    }
    Ok(CLibrary { files, compiler_flags: words(&sources.compiler_flags, bases)?, linker_flags, class: None })
}

/// Splits values as a shell would, and makes their paths absolute, since the compiler runs in another folder.
fn words(values: &[String], bases: &[PathBuf]) -> Result<Vec<String>> {
    let split =
        |value: &String| shlex::split(value).with_context(|| format!("`{value}` has a quote that is not closed"));
    let mut given = values.iter().map(split).collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let located = |path: &str| {
        let found = bases.iter().map(|base| base.join(path)).find(|path| path.exists());
        found.map_or(path.to_owned(), |path| path.to_string_lossy().into_owned())
    };
    let mut words = Vec::new();
    while let Some(word) = given.next() {
        words.push(match PATH_FLAGS.iter().find_map(|flag| Some((flag, word.strip_prefix(flag)?))) {
            Some((flag, "")) => {
                format!("{flag}{}", located(&given.next().with_context(|| format!("`{flag}` needs a path"))?))
            }
            Some((flag, path)) => format!("{flag}{}", located(path)),
            None if [".a", ".o", ".so"].iter().any(|end| word.ends_with(end)) => located(&word),
            None => word,
        });
    }
    Ok(words)
}

/// The absolute paths of the libraries and VPI modules that are already built.
pub(super) fn prebuilt(sources: &CSources) -> Result<Vec<PathBuf>> {
    let find = |name: &PathBuf| {
        let folders = sources.library_folders.iter().map(PathBuf::as_path).chain([Path::new("")]);
        let spellings = |folder: &Path| {
            ["", ".so", ".vpi", ".vpl"]
                .map(|extension| PathBuf::from(format!("{}{extension}", folder.join(name).display())))
        };
        let found = folders.flat_map(spellings).find(|path| path.is_file());
        Ok(std::path::absolute(
            found.with_context(|| format!("there is no library or VPI module {}", name.display()))?,
        )?)
    };
    sources.libraries.iter().map(find).collect()
}
