//! Lays a program out for a compiler that runs as a separate program.
//!
//! Such a compiler sees only the op's folder and its library. So the user's imports and Verilog
//! are copied there, and whatever it will read, here or in the library, becomes a dependency.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use fud3_calyx_syntax::Mention;
use fud3_executor::{Context, File, NativeResult, Value, decode_text};

use super::sources::MAX_FILES;
use crate::builtin::words;

pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let args = words(argument.field("args")?)?;
    let libraries = args.windows(2).filter(|pair| pair[0] == "-l").map(|pair| File::project().join(&pair[1]));
    let root = argument.field("src")?.file()?;
    let name = argument.field("name")?.string()?;
    let mut stage = Stage {
        context,
        libraries: libraries.collect(),
        copies: HashMap::from([(path_clean::clean(context.name(root)), name.to_owned())]),
        visited: HashSet::new(),
        pending: vec![(root.clone(), Some(name.to_owned()))],
    };
    while let Some((file, copy)) = stage.pending.pop() {
        if stage.copies.len() + stage.visited.len() > MAX_FILES {
            return Err(format!("{}: more than {MAX_FILES} files are imported", context.name(root)).into());
        }
        let mut text = context.read_text(&file)?;
        for Mention { range, is_import } in fud3_calyx_syntax::mentions(&text).into_iter().rev() {
            let name = stage.follow(&file, &text[range.clone()], is_import, copy.is_some())?;
            text.replace_range(range, &name);
        }
        if let Some(copy) = copy {
            fs::write(context.folder()?.join(copy), text)?;
        }
    }
    Ok(())
}

struct Stage<'a> {
    context: &'a Context<'a>,
    libraries: Vec<File>,
    /// The name of the copy of each of the user's files.
    copies: HashMap<PathBuf, String>,
    /// The library's files.
    visited: HashSet<PathBuf>,
    /// Programs yet to be read, and the names of their copies.
    pending: Vec<(File, Option<String>)>,
}

impl Stage<'_> {
    /// Finds a file that `from` names, and returns what the compiler should call it.
    fn follow(&mut self, from: &File, name: &str, is_import: bool, from_user: bool) -> NativeResult<String> {
        let mut places = vec![(from.parent().join(name), from_user)];
        if is_import {
            places.extend(self.libraries.iter().map(|library| (library.join(name), false)));
        }
        for (file, is_users) in places {
            let Some(bytes) = self.context.find(&file)? else { continue };
            let identity = path_clean::clean(self.context.name(&file));
            if !is_users {
                if self.visited.insert(identity) && is_import {
                    self.pending.push((file, None));
                }
                break;
            }
            if let Some(copy) = self.copies.get(&identity) {
                return Ok(copy.clone());
            }
            let base = Path::new(name).file_name().unwrap_or_default().display();
            let copy = format!("import{}-{base}", self.copies.len());
            self.copies.insert(identity, copy.clone());
            if is_import {
                self.pending.push((file, Some(copy.clone())));
            } else {
                fs::write(self.context.folder()?.join(&copy), decode_text(bytes))?;
            }
            return Ok(copy);
        }
        Ok(name.to_owned())
    }
}
