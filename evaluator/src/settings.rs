//! Finds what the user has set an option to, for a target of the main project or of an imported one.
//!
//! The first of these wins: the command line, the config file of the target's project, that of the
//! project which declares the option, and the user's own config file.

use std::path::Path;

use fud3_lang::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use crate::analysis::Project;
use crate::db::{Db, File, Roots};
use crate::disk::Unreadable;
use crate::{Error, Setting};

const CONFIG_FILE: &str = "fud3.toml";

/// Turns the name and the text of a config file into its settings.
pub type ConfigReader = fn(&Path, &str) -> Result<Vec<(String, Setting)>, Vec<Diagnostic>>;

/// Where the settings of [`set_options`](crate::Workspace::set_options) come from. One that is not
/// named here is from the command line, and so holds in every project.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layers {
    /// The options that have their values from the main project's config file.
    pub project: Vec<String>,
    /// The options that have their values from the user's config file.
    pub user: Vec<String>,
    /// All that the user's own file sets, hidden or not.
    pub user_settings: Vec<(String, Setting)>,
}

/// A setting, and the folder from which its paths start.
pub(crate) type Found<'db> = (&'db Setting, &'db Path);

pub(crate) fn setting<'db>(
    db: &'db dyn Db,
    name: &Name,
    target: Project,
    declarer: Project,
) -> Result<Option<Found<'db>>, Error> {
    let main = db.world().setting(name).map(|setting| (setting, Path::new("")));
    if target.is_none() && declarer.is_none() {
        return Ok(main);
    }
    let layers = Roots::get(db).layers(db);
    let is_in = |names: &[String]| names.iter().any(|known| *known == **name);
    let is_local = is_in(&layers.project) && target.is_some();
    if main.is_some() && !is_local && !is_in(&layers.user) {
        return Ok(main);
    }
    for project in [target, declarer].into_iter().flatten() {
        if let Some(setting) = config(db, project).as_ref().map_err(Error::clone)?.get(&**name) {
            return Ok(Some((setting, project.address(db).path().parent().unwrap_or(Path::new("")))));
        }
    }
    Ok(layers.user_settings.iter().rfind(|known| known.0 == **name).map(|known| (&known.1, Path::new(""))))
}

/// The settings in the config file beside a project's `build.fud`.
#[salsa::tracked]
fn config(db: &dyn Db, build_file: File) -> Result<FxHashMap<String, Setting>, Error> {
    let world = db.world();
    let address = build_file.address(db).sibling(&world.project, CONFIG_FILE);
    match world.read(&address) {
        Ok(text) => Ok((world.read_config)(address.path(), &text).map_err(Error::from_all)?.into_iter().collect()),
        Err(Unreadable::Absent) => Ok(FxHashMap::default()),
        Err(why) => Err(Diagnostic::error(format!("cannot read `{address}`: {}", why.reason())).into()),
    }
}
