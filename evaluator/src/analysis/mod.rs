//! What is known of the descriptions before anything is evaluated: declarations, names and types.

mod groups;
mod imports;
mod mistakes;
mod names;
mod projects;
mod syntax;
mod types;

pub(crate) use groups::{group, is_included};
pub(crate) use imports::{own_files, user_files};
pub(crate) use mistakes::{file_mistakes, sound, spare_unused, user_mistakes};
pub(crate) use names::{lookup, module_names, search, visible};
pub(crate) use projects::Project;
pub use syntax::DeclarationKind;
pub(crate) use syntax::{Def, defs, module, source};
pub(crate) use types::{Names, schemas, signature};
