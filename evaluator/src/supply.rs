//! Finds the folders of packages.

use fud3_lang::Diagnostic;
use fud3_lang::ast::DeclKind;

use crate::Error;
use crate::address::Address;
use crate::analysis::Def;
use crate::db::Db;

/// Imports depend on the answer, so this looks up no name and evaluates nothing.
pub(crate) fn package_folder<'db>(db: &'db dyn Db, package: Def<'db>) -> Result<Address, Error> {
    let decl = package.decl(db);
    if let DeclKind::Package { body } = &decl.kind
        && let Some(path) = body.get("path").and_then(|path| decl.literal(path))
    {
        return Ok(package.file(db).address(db).sibling(&db.world().project, path));
    }
    let message = format!("the package `{}` has no `path`", package.name(db));
    Err(Diagnostic::error(message).label(package.locate_name(db), "declared here").into())
}
