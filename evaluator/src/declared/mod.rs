//! The values of declarations, as queries. Each is immutable and shared by all that use it.

mod op;
mod reads;
mod state;

use fud3_lang::Diagnostic;
use fud3_lang::ast::{Expr, Namespace};
use fud3_lang::types::{Signature, Type};

pub(crate) use op::{Flow, Op, op};
pub(crate) use reads::Reads;
pub(crate) use state::{State, state};

use crate::analysis::{Def, Project, group, signature, sound};
use crate::constant::Constant;
use crate::db::Db;
use crate::machine::{Context, Machine, Purpose};
use crate::{Error, settings, stack};

/// The value of a `let`, if it can be shared between queries. A list, a record or a function is
/// lazy, and so is evaluated by each machine that needs it.
pub(crate) fn shared_value<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db Result<Constant, Error>> {
    is_shared(db, def).then(|| value(db, def))
}

#[salsa::tracked(returns(copy))]
fn is_shared<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    let Signature::Value(scheme) = signature(db, def) else { return false };
    matches!(scheme.ty, Type::Bool | Type::Int | Type::Float | Type::String | Type::Path)
        && group(db, def).is_empty()
        && def.uses(db).all(|used| used != def)
        && !makes_files(db, def)
        && !reads_collection(db, def)
}

#[salsa::tracked]
fn value<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<Constant, Error> {
    Machine::run(db, Purpose::Declarations, |machine| {
        let value = machine.evaluate_global(def, Context::MAIN)?;
        machine.freeze(value)
    })
}

/// Whether a value's declaration, or one that it uses, has a `derive` or names an op.
#[salsa::tracked(returns(copy))]
fn makes_files<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    uses(db, def, makes_files, |expr| matches!(expr, Expr::Derive(_) | Expr::Global(Namespace::Op, _)))
}

/// Whether a value's declaration uses a list, a record or a map that another declares, which the query of each such
/// value would evaluate anew.
#[salsa::tracked(returns(copy))]
fn reads_collection<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    let is_collection = |used| match signature(db, used) {
        Signature::Value(scheme) => matches!(scheme.ty, Type::List(_) | Type::Map(_) | Type::Record(_) | Type::Var(_)),
        _ => false,
    };
    def.uses(db).any(is_collection) || uses(db, def, reads_collection, |_| false)
}

/// Whether an expression in `def`'s group is `wanted`, or a value beyond the group answers `beyond`.
fn uses<'db>(
    db: &'db dyn Db,
    def: Def<'db>,
    beyond: fn(&'db dyn Db, Def<'db>) -> bool,
    wanted: impl Fn(&Expr) -> bool,
) -> bool {
    let group = match group(db, def) {
        [] => &[def],
        group => group,
    };
    group.iter().any(|&member| {
        let mut used = member.uses(db).filter(|used| used.is_value(db));
        member.decl(db).exprs().any(|(_, expr)| wanted(expr))
            || used.any(|it| !group.contains(&it) && stack::with_room(|| beyond(db, it)))
    })
}

/// Refuses a state or an alias that is defined by way of itself.
fn acyclic<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<(), Error> {
    sound(db, def)?;
    if group(db, def).is_empty() && def.uses(db).all(|used| used != def) {
        return Ok(());
    }
    let message = format!("`{}` is defined in terms of itself", def.name(db));
    Err(Diagnostic::error(message).label(def.locate_name(db), "declared here").into())
}

pub(crate) fn option_type<'db>(db: &'db dyn Db, option: Def<'db>) -> Result<&'db Type, Error> {
    match signature(db, option) {
        Signature::Option(ty) => Ok(ty),
        _ => sound(db, option).map(|()| &Type::Error),
    }
}

/// What the user has set an option to, for the targets of `project`.
#[salsa::tracked]
pub(crate) fn given_option<'db>(
    db: &'db dyn Db,
    option: Def<'db>,
    project: Project,
) -> Result<Option<Constant>, Error> {
    let name = option.name(db);
    let Some((setting, folder)) = settings::setting(db, name, project, option.project(db))? else { return Ok(None) };
    let ty = option_type(db, option)?;
    let wrong = || {
        let place = option.locate_name(db);
        let diagnostic = Diagnostic::error(format!("the option `{name}` takes {ty}, and `{setting}` is not one"))
            .label(place, "declared here");
        match ty {
            Type::Bool => diagnostic.help("write `true` or `false`"),
            Type::List(_) => diagnostic.help("a list is split into words as a shell would, so quotes must be closed"),
            _ => diagnostic,
        }
    };
    Ok(Some(setting.convert_in(ty, &db.world().project, folder).ok_or_else(wrong)?))
}
