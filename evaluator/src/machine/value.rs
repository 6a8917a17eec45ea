//! Values, thunks and frames. They are mutable and cyclic, so none outlives its query.

use std::cell::RefCell;
use std::rc::Rc;

use fud3_lang::Name;
use fud3_lang::ast::{Decl, ExprId};
use fud3_lang::types::Schema;
use smallvec::SmallVec;

use super::{ConfigId, Eval, FileId, List, fail};
use crate::address::Address;
use crate::analysis::Def;
use crate::builtins::Builtin;
use crate::constant::Constant;
use crate::declared::State;
use crate::stack;

#[derive(Clone)]
pub(crate) enum Value<'db> {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Name),
    Path(Address),
    List(List<'db>),
    Record(Record<'db>),
    Map(Record<'db>),
    File(FileId),
    Tool(Def<'db>),
    Environment(Def<'db>),
    /// A command literal, whose parts are evaluated when it is lowered.
    Command(Scope<'db>, ExprId),
    /// `native.NAME argument`
    NativeCall(&'db Name, Rc<Lazy<'db>>),
    Closure(Scope<'db>, ExprId),
    /// A built-in function, and the arguments that it has so far.
    Builtin(&'static Builtin, Option<Rc<[Lazy<'db>]>>),
    /// The hidden first argument of a built-in function that decodes.
    Schema(Rc<Schema>),
    Native(&'db Name),
    State(&'db State<'db>),
    Op(Def<'db>, ConfigId),
}

/// All that the value of a `let` depends on, beside its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    /// Of the target that needs it, with no overrides.
    pub(super) config: ConfigId,
    /// Numbers a list of schemas in the machine: what its `Decodable` variables stand for.
    pub(super) schemas: u32,
}

impl Context {
    pub(crate) const MAIN: Context = Context { config: ConfigId::BASE, schemas: 0 };
}

/// Fields, sorted by name.
#[derive(Clone)]
pub(crate) struct Record<'db>(Rc<[(Name, Lazy<'db>)]>);

impl<'db> Record<'db> {
    /// Of two fields with one name, the first counts.
    pub(crate) fn new(fields: impl IntoIterator<Item = (Name, Lazy<'db>)>) -> Self {
        let mut fields: SmallVec<[_; 4]> = fields.into_iter().collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.dedup_by(|a, b| a.0 == b.0);
        Record(fields.into_iter().collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Lazy<'db>> {
        let found = self.0.binary_search_by(|field| (*field.0).cmp(name));
        found.ok().map(|at| &self.0[at].1)
    }

    pub(crate) fn fields(&self) -> &[(Name, Lazy<'db>)] {
        &self.0
    }
}

/// A value that may not have been computed yet.
#[derive(Clone)]
pub(crate) enum Lazy<'db> {
    Ready(Value<'db>),
    Delayed(Rc<Thunk<'db>>),
}

pub(crate) struct Thunk<'db>(pub(super) RefCell<Progress<'db>>);

pub(super) enum Progress<'db> {
    Expr(Scope<'db>, ExprId),
    Call(Lazy<'db>, Lazy<'db>),
    /// The default of an op's parameter, in which a file stands for a path.
    Default(Scope<'db>, ExprId),
    Declared(Def<'db>, Context),
    /// A declaration's own expression, which has one thunk for each context.
    Global(Def<'db>, Context),
    Thrown(Name),
    /// The value needs a made file, which no evaluation in this machine will get.
    Waiting,
    Running,
    Done(Value<'db>),
}

impl<'db> Lazy<'db> {
    pub(super) fn of(progress: Progress<'db>) -> Self {
        Lazy::Delayed(Rc::new(Thunk(RefCell::new(progress))))
    }

    pub(crate) fn declared(def: Def<'db>, context: Context) -> Self {
        Lazy::of(Progress::Declared(def, context))
    }

    /// Stops with an error if it is forced.
    pub(crate) fn thrown(message: String) -> Self {
        Lazy::of(Progress::Thrown(message.into()))
    }

    /// Stands for a value that has to wait for a made file.
    pub(crate) fn waiting() -> Self {
        Lazy::of(Progress::Waiting)
    }

    pub(crate) fn call(function: &Lazy<'db>, argument: Lazy<'db>) -> Self {
        Lazy::of(Progress::Call(function.clone(), argument))
    }
}

/// A fold can chain a million thunks or closures, and dropping the first drops them all.
impl Drop for Thunk<'_> {
    fn drop(&mut self) {
        let progress = std::mem::replace(self.0.get_mut(), Progress::Running);
        stack::with_room(|| drop(progress));
    }
}

pub(crate) type Scope<'db> = Rc<Frame<'db>>;

/// The local names that a function, a `let` or an op brings in.
pub(crate) struct Frame<'db> {
    pub(crate) def: Def<'db>,
    pub(crate) decl: &'db Decl,
    pub(crate) config: ConfigId,
    /// As in a [`Context`].
    pub(super) schemas: u32,
    pub(super) parent: Option<Scope<'db>>,
    pub(super) slots: RefCell<Slots<'db>>,
}

pub(super) type Slots<'db> = SmallVec<[Lazy<'db>; 1]>;

impl<'db> Frame<'db> {
    pub(super) fn inside(parent: &Scope<'db>, slots: Slots<'db>) -> Scope<'db> {
        Rc::new(Frame {
            def: parent.def,
            decl: parent.decl,
            config: parent.config,
            schemas: parent.schemas,
            parent: Some(parent.clone()),
            slots: RefCell::new(slots),
        })
    }

    /// `None` while the frame's own slots are being filled.
    pub(super) fn local(&self, up: u32, slot: u32) -> Option<Lazy<'db>> {
        let frame = (0..up).try_fold(self, |frame, _| frame.parent.as_deref())?;
        frame.slots.borrow().get(slot as usize).cloned()
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        let slots = std::mem::take(self.slots.get_mut());
        stack::with_room(|| drop(slots));
    }
}

impl<'db> Value<'db> {
    pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Lazy<'db>>>) -> Self {
        Value::List(items.into_iter().map(Into::into).collect())
    }

    pub(crate) fn record<const N: usize>(fields: [(&str, Lazy<'db>); N]) -> Self {
        Value::Record(Record::new(fields.map(|(name, value)| (name.into(), value))))
    }

    /// Two entries with one key are an error, since a sweep would lose a member in silence.
    pub(crate) fn map(mut entries: Vec<(Name, Lazy<'db>)>) -> Eval<Self> {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => fail(format!("this map would have the key {} twice", Constant::String(pair[0].0.clone()))),
            None => Ok(Value::Map(Record(entries.into()))),
        }
    }

    /// What a string interpolates, if this is text.
    pub(crate) fn text(&self) -> Option<Name> {
        Some(match self {
            Value::String(text) => text.clone(),
            Value::Bool(value) => value.to_string().into(),
            Value::Int(value) => value.to_string().into(),
            Value::Float(value) => format!("{value:?}").into(),
            _ => return None,
        })
    }

    /// The checker rules most of these out, but an annotation or a native's type can be wrong.
    pub(crate) fn is_not<T>(&self, wanted: &str) -> Eval<T> {
        let found = match self {
            Value::Bool(_) => "a Bool",
            Value::Int(_) => "an Int",
            Value::Float(_) => "a Float",
            Value::String(_) => "a String",
            Value::Path(_) => "a Path",
            Value::List(_) => "a list",
            Value::Record(_) => "a record",
            Value::Map(_) => "a map",
            Value::Schema(_) => "a type",
            Value::File(_) => "a file",
            Value::Tool(_) => "a tool",
            Value::Environment(_) => "an environment",
            Value::Command(..) | Value::NativeCall(..) => "a Command",
            Value::State(_) => "a state",
            Value::Op(..) => "an op",
            Value::Closure(..) | Value::Builtin(..) | Value::Native(_) => "a function",
        };
        fail(format!("expected {wanted}, found {found}"))
    }

    pub(crate) fn cast<T: FromValue<'db>>(self) -> Eval<T> {
        T::from_value(self)
    }
}

/// A Rust type that a value of the right type converts to.
pub(crate) trait FromValue<'db>: Sized {
    fn from_value(value: Value<'db>) -> Eval<Self>;
}

macro_rules! conversions {
    ($($ty:ty => $variant:ident, $wanted:literal;)*) => {$(
        impl<'db> FromValue<'db> for $ty {
            fn from_value(value: Value<'db>) -> Eval<Self> {
                match value {
                    Value::$variant(inner) => Ok(inner),
                    other => other.is_not($wanted),
                }
            }
        }

        impl<'db> From<$ty> for Value<'db> {
            fn from(inner: $ty) -> Self {
                Value::$variant(inner)
            }
        }
    )*};
}

conversions! {
    bool => Bool, "a Bool";
    i64 => Int, "an Int";
    Name => String, "a String";
    Address => Path, "a Path";
    List<'db> => List, "a list";
    Record<'db> => Record, "a record";
    FileId => File, "a file";
    Rc<Schema> => Schema, "a type";
    &'db State<'db> => State, "a state";
}

impl<'db> FromValue<'db> for f64 {
    fn from_value(value: Value<'db>) -> Eval<Self> {
        match value {
            Value::Float(value) => Ok(value),
            Value::Int(value) => Ok(value as f64),
            other => other.is_not("a number"),
        }
    }
}

impl<'db> FromValue<'db> for Value<'db> {
    fn from_value(value: Value<'db>) -> Eval<Self> {
        Ok(value)
    }
}

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        Value::String(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Value::String(text.into())
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Value::Int(count as i64)
    }
}

impl From<&Constant> for Value<'_> {
    fn from(constant: &Constant) -> Self {
        match constant {
            Constant::Bool(value) => Value::Bool(*value),
            Constant::Int(value) => Value::Int(*value),
            Constant::Float(bits) => Value::Float(f64::from_bits(*bits)),
            Constant::String(text) => Value::String(text.clone()),
            Constant::Path(address) => Value::Path(address.clone()),
            Constant::List(items) => Value::list(items.iter()),
        }
    }
}

impl<'db, T: Into<Value<'db>>> From<T> for Lazy<'db> {
    fn from(value: T) -> Self {
        Lazy::Ready(value.into())
    }
}
