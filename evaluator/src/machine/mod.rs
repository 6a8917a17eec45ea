//! The lazy interpreter. Each query that evaluates has a [`Machine`] of its own.

mod compare;
mod config;
mod expr;
mod files;
mod late;
mod list;
mod operators;
mod options;
mod show;
mod steps;
mod stop;
mod value;

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::time::Duration;

use fud3_lang::Diagnostic;
use fud3_lang::ast::{ExprId, Namespace};
use fud3_lang::types::{Schema, Signature};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use config::{Config, ConfigId, Options, Overrides};
pub(crate) use files::{Arguments, FileId, Files, Given, Step, StepId};
pub(crate) use late::Wait;
pub(crate) use list::List;
pub(crate) use operators::{checked_float, sized};
pub use show::Format;
pub(crate) use stop::{Eval, Stop, fail, throw};
use value::Progress;
pub(crate) use value::{Context, Frame, FromValue, Lazy, Record, Scope, Value};

use crate::analysis::{DeclarationKind, Def, schemas, signature, sound, visible};
use crate::constant::Constant;
use crate::db::Db;
use crate::{Ambiguity, Error, builtins, declared, stack, supply};

/// How deeply evaluation may nest. A recursive call takes one to three levels.
const MAX_DEPTH: u32 = 400_000;

/// What a machine is for, which decides what it may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Evaluates declarations for the planner, and so must not plan or make files.
    Declarations,
    Values,
    /// Goes on past a required option that is not set, to find all of them.
    Actions,
}

pub(crate) struct Machine<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) purpose: Purpose,
    pub(crate) files: Files<'db>,
    pub(crate) options: Options<'db>,
    /// The made files whose contents were asked for and are not known yet.
    pub(crate) awaited: Vec<Wait>,
    /// Whether a failure of the step behind a file that is awaited now would be handled.
    pub(crate) welcomes_failure: bool,
    pub(crate) routes: crate::route::Routes<'db>,
    /// The ports that the routes so far could have fed in several ways.
    pub(crate) ambiguities: Vec<Ambiguity>,
    depth: u32,
    /// Counts evaluations, to look for Ctrl-C now and then.
    ticks: u32,
    /// The awaited files that have been lowered to see whether they can be.
    tried: FxHashSet<FileId>,
    /// What each step becomes under a time limit.
    time_limited: FxHashMap<(StepId, Duration), StepId>,
    /// The lists that a [`Context`] numbers. The first is empty.
    schemas: IndexSet<Vec<Schema>, FxBuildHasher>,
    /// The value of each `let`, target and test.
    globals: FxHashMap<(Def<'db>, Context), Lazy<'db>>,
    /// What each `Global` expression that has been evaluated stands for.
    names: FxHashMap<(Def<'db>, ExprId, Context), Value<'db>>,
    /// The frames that refer to themselves, which have to be emptied before they can be freed.
    knots: Vec<Weak<Frame<'db>>>,
}

impl<'db> Machine<'db> {
    pub(crate) fn new(db: &'db dyn Db, purpose: Purpose) -> Self {
        Machine {
            db,
            purpose,
            files: Files::default(),
            options: Options::default(),
            awaited: Vec::new(),
            welcomes_failure: false,
            routes: Default::default(),
            ambiguities: Vec::new(),
            depth: 0,
            ticks: 0,
            tried: FxHashSet::default(),
            time_limited: FxHashMap::default(),
            schemas: IndexSet::from_iter([Vec::new()]),
            globals: FxHashMap::default(),
            names: FxHashMap::default(),
            knots: Vec::new(),
        }
    }

    /// Runs `work` on a new machine, with nothing to wait for.
    pub(crate) fn run<T>(
        db: &'db dyn Db,
        purpose: Purpose,
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Result<T, Error> {
        work(&mut Machine::new(db, purpose)).map_err(Stop::into_error)
    }

    /// The outermost frame of a declaration, which is checked first.
    pub(crate) fn enter(&self, def: Def<'db>, config: ConfigId) -> Eval<Scope<'db>> {
        self.enter_with(def, Context { config, schemas: 0 })
    }

    fn enter_with(&self, def: Def<'db>, Context { config, schemas }: Context) -> Eval<Scope<'db>> {
        sound(self.db, def)?;
        let decl = def.decl(self.db);
        Ok(Rc::new(Frame { def, decl, config, schemas, parent: None, slots: RefCell::default() }))
    }

    /// One level of any recursion whose depth the user decides.
    #[inline]
    pub(crate) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(1024) {
            self.db.world().stop_if_interrupted();
        }
        self.depth += 1;
        let result = stack::with_room(|| work(self));
        self.depth -= 1;
        result
    }

    pub(crate) fn force(&mut self, lazy: &Lazy<'db>) -> Eval<Value<'db>> {
        let thunk = match lazy {
            Lazy::Ready(value) => return Ok(value.clone()),
            Lazy::Delayed(thunk) => thunk,
        };
        if let Progress::Done(value) = &*thunk.0.borrow() {
            return Ok(value.clone());
        }
        let pending = thunk.0.replace(Progress::Running);
        let result = match &pending {
            Progress::Expr(scope, expr) => self.eval(scope, *expr),
            Progress::Call(function, argument) => self.deeper(|m| m.call(function, argument.clone())),
            Progress::Default(scope, expr) => self.constant(scope, *expr).map(|value| (&value).into()),
            &Progress::Declared(def, context) => self.global(def, context),
            &Progress::Global(def, context) => self.evaluate_global(def, context),
            Progress::Thrown(message) => throw(&**message),
            Progress::Waiting => Err(Stop::Waiting),
            Progress::Running | Progress::Done(_) => return Err(self_dependent()),
        };
        thunk.0.replace(match &result {
            Ok(value) => Progress::Done(value.clone()),
            Err(Stop::Waiting) => Progress::Waiting,
            Err(_) => pending,
        });
        result
    }

    /// Forces a value, and converts it to the Rust type that the caller wants.
    pub(crate) fn get<T: FromValue<'db>>(&mut self, lazy: &Lazy<'db>) -> Eval<T> {
        self.force(lazy)?.cast()
    }

    pub(crate) fn items<T: FromValue<'db>>(&mut self, list: Value<'db>) -> Eval<Vec<T>> {
        self.each(list.cast::<List>()?.iter(), Self::get)
    }

    pub(crate) fn call(&mut self, function: &Lazy<'db>, argument: Lazy<'db>) -> Eval<Value<'db>> {
        let function = self.force(function)?;
        self.apply(function, argument)
    }

    pub(crate) fn freeze(&mut self, value: Value<'db>) -> Eval<Constant> {
        Ok(match value {
            Value::Bool(value) => Constant::Bool(value),
            Value::Int(value) => Constant::Int(value),
            Value::Float(value) => Constant::float(value),
            Value::String(text) => Constant::String(text),
            Value::Path(address) => Constant::Path(address),
            Value::File(_) => Constant::Path(self.address(value)?),
            Value::List(items) => Constant::List(self.each(items.iter(), Self::frozen)?.into()),
            other => return other.is_not("a Bool, a number, a String, a Path or a list"),
        })
    }

    pub(crate) fn frozen(&mut self, lazy: &Lazy<'db>) -> Eval<Constant> {
        let value = self.force(lazy)?;
        self.deeper(|m| m.freeze(value))
    }

    pub(crate) fn constant(&mut self, scope: &Scope<'db>, expr: ExprId) -> Eval<Constant> {
        let value = self.eval(scope, expr)?;
        self.freeze(value)
    }

    fn name(
        &mut self,
        scope: &Scope<'db>,
        expr: ExprId,
        namespace: Namespace,
        name: &'db fud3_lang::Name,
    ) -> Eval<Value<'db>> {
        let user = Context { config: self.options.base(scope.config), schemas: scope.schemas };
        if let Some(value) = self.names.get(&(scope.def, expr, user)) {
            return Ok(value.clone());
        }
        let value = match (namespace, scope.def.resolve(self.db, namespace, name)) {
            (Namespace::Op, Some(op)) => return Ok(Value::Op(op, scope.config)),
            (Namespace::Tool, Some(tool)) => Value::Tool(tool),
            (Namespace::Native, _) => Value::Native(name),
            (_, Some(def)) => {
                let is_decoded = matches!(signature(self.db, def), Signature::Value(scheme) if scheme.is_decoded());
                let schemas = if is_decoded { self.schemas_at(scope, expr) } else { Vec::new() };
                let schemas = self.schemas.insert_full(schemas).0 as u32;
                self.global(def, Context { schemas, ..user })?
            }
            (_, None) if let Some(members) = Namespace::of_record(name) => self.record_of(scope.def, members),
            (_, None) => match builtins::find(name) {
                Some(builtin) if builtin.decodes() => {
                    let schemas = self.schemas_at(scope, expr).into_iter();
                    Value::Builtin(builtin, Some(schemas.map(|schema| Rc::new(schema).into()).collect()))
                }
                Some(builtin) => Value::Builtin(builtin, None),
                None => return fail(format!("`{name}` is not declared")),
            },
        };
        self.names.insert((scope.def, expr, user), value.clone());
        Ok(value)
    }

    /// What the `Decodable` variables of the name at `expr` stand for.
    fn schemas_at(&self, scope: &Scope<'db>, expr: ExprId) -> Vec<Schema> {
        let written = schemas(self.db, scope.def).get(&expr).into_iter().flatten();
        written.map(|schema| schema.given(&self.schemas[scope.schemas as usize])).collect()
    }

    /// `packages` or `environments`, as `user` sees it.
    fn record_of(&self, user: Def<'db>, members: Namespace) -> Value<'db> {
        let members = visible(self.db, Some(user.file(self.db)), members).into_iter();
        Record::new(members.map(|(name, def)| (name.clone(), Lazy::declared(def, Context::MAIN)))).into()
    }

    /// The value of a declaration that is no op, tool or option. A target or a test is evaluated for the project that
    /// declares it, and a `let` for its user's project.
    pub(crate) fn global(&mut self, def: Def<'db>, mut context: Context) -> Eval<Value<'db>> {
        match def.kind(self.db) {
            DeclarationKind::State | DeclarationKind::StateAlias => {
                return Ok(Value::State(declared::state(self.db, def)?));
            }
            DeclarationKind::Environment => return Ok(Value::Environment(def)),
            DeclarationKind::Package => {
                sound(self.db, def)?;
                return Ok(supply::package_folder(self.db, def)?.into());
            }
            DeclarationKind::Target | DeclarationKind::Test => {
                context.config = self.options.config(def.project(self.db), Overrides::new());
            }
            _ if let Some(constant) = declared::shared_value(self.db, def) => return Ok(constant.as_ref()?.into()),
            _ => {}
        }
        let thunk =
            self.globals.entry((def, context)).or_insert_with(|| Lazy::of(Progress::Global(def, context))).clone();
        self.force(&thunk)
    }

    pub(crate) fn evaluate_global(&mut self, def: Def<'db>, context: Context) -> Eval<Value<'db>> {
        let scope = self.enter_with(def, context)?;
        match scope.decl.value() {
            Some(value) => self.eval(&scope, value),
            None => fail(format!("`{}` has no value", def.name(self.db))),
        }
    }

    /// A frame whose slots can see each other.
    fn knot(&mut self, parent: &Scope<'db>) -> Scope<'db> {
        if self.knots.len() == self.knots.capacity() {
            self.knots.retain(|knot| knot.strong_count() > 0);
            self.knots.reserve(self.knots.len());
        }
        let scope = Frame::inside(parent, value::Slots::new());
        self.knots.push(Rc::downgrade(&scope));
        scope
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        for frame in self.knots.iter().filter_map(Weak::upgrade) {
            drop(frame.slots.take());
        }
    }
}

#[cold]
fn too_deep() -> Stop {
    Diagnostic::error(format!(
        "endless recursion, or one that is too deep: evaluation is nested {MAX_DEPTH} levels deep"
    ))
    .help("check that the recursion has a base case; for a long loop, use `foldl` or `map`")
    .into()
}

#[cold]
fn self_dependent() -> Stop {
    Diagnostic::error("endless recursion: this value depends on itself").into()
}
