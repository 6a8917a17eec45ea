//! Compiles SystemVerilog, so that every file read or looked for is a dependency.

use std::io;
use std::path::{Path, PathBuf};

use fud3_executor::{Context, File, NativeResult, Value};
use fud3_sim::{Files, Sources};

use super::{designs, optional_words};

pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let mut files = BuildFiles { context, given: Vec::new() };
    let mut flags = optional_words(argument, "flags")?;
    let listed = argument.get("sources").map_or(Ok(&[][..]), Value::list)?;
    for source in listed.iter().chain(["design", "harness"].iter().filter_map(|field| argument.get(field))) {
        flags.push(files.add(source.file()?));
    }
    if let Some(list) = argument.get("list") {
        flags.extend(["-F".to_owned(), files.add(list.file()?)]);
    }
    let mut sources = Sources::new().color(argument.get("color").map_or(Ok(false), Value::bool)?);
    // An action sees no environment.
    if let Some(stray) = sources.read_flags(&flags, &files, &|_| None)?.first() {
        return Err(format!("`{stray}` is not a flag for compiling; plusargs go in `sim.plusargs`").into());
    }
    let design = sources.compile_from(&files)?;
    design.warnings().iter().for_each(|warning| context.warn(warning.trim_end()));
    Ok(context.write(argument.field("out")?.file()?, designs::save(design))?)
}

/// Turns the paths that the simulator asks for back into the action's files.
struct BuildFiles<'a> {
    context: &'a Context<'a>,
    /// The action's inputs, each under the name that messages give it.
    given: Vec<(PathBuf, File)>,
}

impl BuildFiles<'_> {
    /// Returns the name under which `file` can be read.
    fn add(&mut self, file: &File) -> String {
        let mut name = self.context.name(file);
        // The name must not pass for a flag, or for another input.
        while name.starts_with(['-', '+'])
            || self.given.iter().any(|(known, other)| known.as_os_str() == &*name && other != file)
        {
            name.insert_str(0, if name.starts_with('/') { "/." } else { "./" });
        }
        self.given.push((name.clone().into(), file.clone()));
        name
    }

    /// A path near an input is reached from that input, so that checkouts elsewhere share the result.
    fn file(&self, path: &Path) -> File {
        let same = self.given.iter().find(|(name, _)| name.as_os_str() == path).map(|(_, file)| file.clone());
        let beside = |(name, file): &(PathBuf, File)| {
            let folder = name.parent().filter(|folder| folder.is_absolute())?;
            Some(file.parent().join(path.strip_prefix(folder).ok()?))
        };
        same.or_else(|| self.given.iter().find_map(beside)).unwrap_or_else(|| File::project().join(path))
    }
}

impl Files for BuildFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        self.context.find(&self.file(path))
    }
}
