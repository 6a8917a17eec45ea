//! Lists a FuseSoC core's sources, as FuseSoC hands them to a simulator.

mod core;
mod flags;
mod resolve;
mod vlnv;

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;

pub(super) use self::core::Core;
use self::core::View;
use self::flags::Flags;
use super::yaml::{Node, is_true};
use super::{FileList, Sources, folder_of, join};

pub(super) struct Request {
    pub core: PathBuf,
    pub target: String,
    /// Empty for the target's own.
    pub tool: String,
    pub flags: Vec<String>,
    pub libraries: Vec<PathBuf>,
    pub is_toplevel: bool,
}

pub(super) fn list(sources: &Sources<'_>, request: &Request) -> Result<FileList> {
    let root = Core::read(sources, &request.core)?;
    let flags = Flags::new(request, root.target(&request.target)?)?;
    let top_flags = if request.is_toplevel { flags.at_top() } else { flags.clone() };
    let top = root.view(&request.target, &top_flags);
    let library = resolve::Library::for_core(sources, request, &top)?;

    let mut list = FileList::default();
    let mut parameters = IndexMap::new();
    for view in library.dependencies(&top, &flags)?.iter().chain([&top]) {
        add_files(sources, view, &mut list)?;
        add_parameters(view, &mut parameters)?;
    }
    // Verilator heeds a waiver only in the files after it.
    list.files.sort_by_key(|file| file.extension().is_none_or(|extension| extension != "vlt"));
    for (name, parameter) in parameters {
        let Some(value) = parameter.literal()? else { continue };
        let declaration = &parameter.declaration;
        let kind = top_flags.expand(declaration, declaration.text_at("paramtype")?.unwrap_or_default())?;
        if kind == "vlogdefine" {
            list.defines.insert(name, Some(value));
        } else if kind == "vlogparam" && request.is_toplevel {
            let is_text = matches!(declaration.text_at("datatype")?, Some("str" | "file"));
            list.parameters.push((name, if is_text { format!("\"{value}\"") } else { value }));
        }
    }
    if request.is_toplevel {
        list.tops = top.toplevel()?;
    }
    Ok(list)
}

fn add_files(sources: &Sources<'_>, view: &View<'_>, list: &mut FileList) -> Result<()> {
    if let Some((node, generator)) = view.generator()? {
        return Err(node.error(format!("fud3 runs no generator, such as `{generator}`; make its files with an op")));
    }
    let folder = folder_of(&view.core.file);
    let mut fetched = None;
    for fileset in view.filesets()? {
        for (name, item) in view.files(fileset)? {
            let kind = item.text_at("file_type")?.or(fileset.text_at("file_type")?).unwrap_or_default();
            if kind.starts_with("vhdlSource") {
                sources.warn(format!("{name} of {} is left out, since it is VHDL", view.core.name));
            }
            if !kind.starts_with("verilogSource") && !kind.starts_with("systemVerilogSource") && kind != "vlt" {
                continue;
            }
            let mut base = Base { folder, skips_top: false };
            if !base.holds(sources, &name) {
                if fetched.is_none() {
                    fetched = view.core.fetch(sources)?;
                }
                let bases = fetched.iter().flat_map(|folder| [false, true].map(|skips_top| Base { folder, skips_top }));
                let found = bases.into_iter().find(|base| base.holds(sources, &name));
                base = found.ok_or_else(|| item.error(format!("there is no file {name}")))?;
            }
            let file = base.join(&name);
            if item.is_set("is_include_file") {
                let folder = item.text_at("include_path")?.map(|path| base.join(path));
                list.include_folders.insert(folder.unwrap_or_else(|| folder_of(&file).into()));
            } else {
                list.files.insert(file);
            }
            for (name, value) in item.map_at("define")? {
                list.defines.insert(name.clone(), value.as_text().map(String::from));
            }
        }
    }
    Ok(())
}

/// Where a core's paths start.
struct Base<'a> {
    folder: &'a Path,
    /// A core names the top folder of its archive, which a fetched package has lost.
    skips_top: bool,
}

impl Base<'_> {
    fn join(&self, path: &str) -> PathBuf {
        join(self.folder, if self.skips_top { path.split_once('/').map_or("", |(_, rest)| rest) } else { path })
    }

    fn holds(&self, sources: &Sources<'_>, file: &str) -> bool {
        sources.absolute(&self.join(file)).is_file()
    }
}

struct Parameter {
    declaration: Node,
    value: Option<String>,
}

/// A target may name a parameter that a dependency declares, and may give it a value.
fn add_parameters(view: &View<'_>, parameters: &mut IndexMap<String, Parameter>) -> Result<()> {
    for (node, text) in view.list("parameters")? {
        let (name, value) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value)));
        if let Some(declaration) = view.core.root.get("parameters").and_then(|all| all.get(name)) {
            let inherited = parameters.get(name).and_then(|known| known.value.clone());
            let value = declaration.text_at("default")?.map(String::from).or(inherited);
            parameters.insert(name.into(), Parameter { declaration: declaration.clone(), value });
        }
        let parameter =
            parameters.get_mut(name).ok_or_else(|| node.error(format!("there is no parameter `{name}`")))?;
        if let Some(value) = value {
            parameter.value = Some(value.into());
        }
    }
    Ok(())
}

impl Parameter {
    /// The value as Verilog takes it, if there is one. FuseSoC leaves a define that is false undefined.
    fn literal(&self) -> Result<Option<String>> {
        let Some(value) = self.value.as_deref().filter(|value| !value.is_empty()) else { return Ok(None) };
        Ok(match self.declaration.text_at("datatype")? {
            Some("bool") if is_true(value) || value == "1" => Some("1".into()),
            Some("bool") if self.declaration.text_at("paramtype")? == Some("vlogdefine") => None,
            Some("bool") => Some("0".into()),
            Some("int") => Some(
                integer(value).ok_or_else(|| self.declaration.error(format!("`{value}` is no integer")))?.to_string(),
            ),
            _ => Some(value.into()),
        })
    }
}

fn integer(text: &str) -> Option<i128> {
    let text = text.to_lowercase().replace('_', "");
    let based = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    let (digits, radix) = based.unwrap_or((&text, 10));
    i128::from_str_radix(digits, radix).ok()
}
