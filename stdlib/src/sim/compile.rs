//! Compiles a design, so that every file read or looked for is a dependency.

use std::io;
use std::path::{Path, PathBuf};

use fud3_executor::{Context, File, NativeResult, Value};
use fud3_sim::{Design, Files, Kind, Sources};
use itertools::Itertools;

use super::{designs, optional_words, suite};

/// What the harness fails with around anything but a Calyx design.
const NO_MAIN: &str = "there is no module `main`";

pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let (sources, files) = sources(argument, optional_words(argument, "flags")?, context)?;
    let out = argument.field("out")?.file()?;
    let tests = sources.compile_tests(&files)?;
    if tests.is_empty() {
        let design = match sources.compile_from(&files) {
            Err(error) if argument.get("harness").is_some() && error.to_string().contains(NO_MAIN) => {
                return Err(not_from_calyx(&context.name(argument.field("design")?.file()?)).into());
            }
            design => design.map_err(with_way_round)?,
        };
        warn([&design], context);
        return Ok(context.write(out, designs::save(design))?);
    }
    warn(tests.iter().flat_map(|(_, design)| design), context);
    Ok(context.write(out, suite::save(tests))?)
}

fn with_way_round(error: fud3_sim::Error) -> String {
    const HINT: &str =
        "\nhint: Icarus may take this: build `--to bench-log --through icarus-bench`, or `--to dat --through icarus`";
    let is_refused = error.diagnostics().iter().any(|diagnostic| diagnostic.kind == Kind::Unsupported);
    format!("{error}{}", if is_refused { HINT } else { "" })
}

fn not_from_calyx(name: &str) -> String {
    format!(
        "{name} has no module `main`, so it cannot run as a Calyx design\n  \
         a test bench runs with `fud3 sim`, `--to bench-log`, `--to fst` or `--to vcd --through dump-bench`"
    )
}

/// Compiles the sources as one design, whatever tests they hold.
pub(super) fn design(argument: &Value, flags: Vec<String>, context: &Context<'_>) -> NativeResult<Design> {
    let (sources, files) = sources(argument, flags, context)?;
    let design = sources.compile_from(&files).map_err(with_way_round)?;
    warn([&design], context);
    Ok(design)
}

pub(super) fn sources<'a>(
    argument: &Value,
    mut flags: Vec<String>,
    context: &'a Context<'a>,
) -> NativeResult<(Sources, BuildFiles<'a>)> {
    let mut files = BuildFiles { context, given: Vec::new() };
    let listed = argument.get("sources").map_or(Ok(&[][..]), Value::list)?;
    let extension = argument.get("extension").map(Value::string).transpose()?;
    let others = [("design", extension), ("around", None), ("harness", None)];
    let others = others.into_iter().filter_map(|(field, extension)| Some((argument.get(field)?, extension)));
    for (source, extension) in listed.iter().map(|source| (source, None)).chain(others) {
        flags.push(files.add(source.file()?, extension));
    }
    if let Some(list) = argument.get("list") {
        let is_rooted = argument.get("rooted").map_or(Ok(false), Value::bool)?;
        flags.extend([if is_rooted { "-f" } else { "-F" }.to_owned(), files.add(list.file()?, None)]);
    }
    let mut sources = Sources::new().color(argument.get("color").map_or(Ok(false), Value::bool)?);
    // An action sees no environment.
    if let Some(stray) = sources.read_flags(&flags, &files, &|_| None)?.first() {
        return Err(format!("`{stray}` is not a flag for compiling; plusargs go in `sim.plusargs`").into());
    }
    Ok((sources, files))
}

/// Writes the IR of a compiled design as text.
pub(super) fn print(argument: &Value, context: &Context<'_>) -> NativeResult {
    let bench = argument.field("bench")?.file()?;
    let design = designs::load(&context.name(bench), &context.read(bench)?)?;
    Ok(context.write(argument.field("out")?.file()?, design.to_ir())?)
}

fn warn<'a>(designs: impl IntoIterator<Item = &'a Design>, context: &Context<'_>) {
    designs.into_iter().flat_map(Design::warnings).unique().for_each(|warning| context.warn(warning.trim_end()));
}

/// Turns the paths that the simulator asks for back into the action's files.
pub(super) struct BuildFiles<'a> {
    context: &'a Context<'a>,
    /// The action's inputs, each under the name that messages give it.
    given: Vec<(PathBuf, File)>,
}

impl BuildFiles<'_> {
    /// Returns the name under which `file` can be read. It ends in `extension`, which tells its language.
    fn add(&mut self, file: &File, extension: Option<&str>) -> String {
        let mut name = self.context.name(file);
        if let Some(extension) = extension.filter(|&it| Path::new(&name).extension().is_none_or(|own| own != it)) {
            name = format!("{name}.{extension}");
        }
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

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.context.list(&self.file(folder))
    }
}
