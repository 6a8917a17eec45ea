//! Classes, and the handles by which a design reaches their objects.

use serde::{Deserialize, Serialize};

use crate::{ClassId, Expr, Location, Type, VarId};

/// What its objects hold. Its methods are routines whose first argument is a handle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    /// Every class that it extends or implements, directly or not.
    pub bases: Vec<ClassId>,
    /// Those that it inherits come first.
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub ty: Type,
    /// How its vectors are shown.
    pub signed: bool,
    /// A variable of 32 bits that stands for the property in all objects. To read or write the property counts as
    /// reading or writing this, and it changes whenever the property does in any object. So whatever waits for a
    /// property is woken as it would be by a variable.
    pub changes: VarId,
}

impl Property {
    /// Whether the front end has added it for its own use, and has said so by a space in its name.
    pub fn is_hidden(&self) -> bool {
        self.name.contains(' ')
    }
}

/// A property of one object. If the handle is null, the run fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub object: Expr,
    /// The position of the property in its class.
    pub index: u32,
    /// That of the [`Property`].
    pub changes: VarId,
    pub location: Location,
}

/// Names an object. Handles are ordered as their objects were made, and none names two objects in one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Handle(u64);

impl Handle {
    pub const NULL: Self = Self(0);
    const SLOT_BITS: u32 = 26;
    /// The most objects that may be alive at once.
    pub const SLOTS: usize = 1 << Self::SLOT_BITS;

    /// `serial` counts the objects of a run from 1, and `slot` says where this one is kept.
    pub fn new(serial: u64, slot: usize) -> Self {
        Self(serial << Self::SLOT_BITS | slot as u64)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline]
    pub fn slot(self) -> usize {
        self.0 as usize % Self::SLOTS
    }

    pub fn serial(self) -> u64 {
        self.0 >> Self::SLOT_BITS
    }
}

/// The [builtins](crate::Builtin) on objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObjectOp {
    /// `() -> handle`: an object whose properties are zero. It lasts for as long as anything can reach it.
    New(ClassId),
    /// `(handle) -> handle`: a shallow copy.
    Copy,
    /// `(handle) -> 1 bit`: whether it names an object of this class, or of one that has it among its bases.
    IsA(ClassId),
    /// `(handle) -> 64 bits`: how many objects had been made when this one was, or 0 for null.
    Serial,
    /// `(handle) -> text`: its properties, as an assignment pattern.
    Describe,
    /// `(text message)`: fails the run, and names the calls that led here.
    Fail,
}

/// The [builtins](crate::Builtin) by which a design controls its threads. A `thread` is 64 bits, and names no other
/// thread once its own has ended. Code that runs outside any thread counts as thread 0, which never ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThreadOp {
    /// `() -> thread`: the running one.
    Current,
    /// `() -> handle`: the object that stands for the running thread, or null.
    Object,
    /// `(handle, &int state)`: makes the object stand for the running thread. When that ends, `state`
    /// becomes a [`ThreadState`].
    Adopt,
    /// `(thread) -> int`: its [`ThreadState`], which is `Finished` for any that has ended.
    State,
    /// `(thread)`: ends it and its descendants.
    Kill,
    /// `(thread)`: keeps it from waking.
    Suspend,
    /// `(thread)`.
    Resume,
    /// `(thread) -> 64 bits`: the state of its random numbers.
    RandomState,
    /// `(thread, 64 bits)`.
    SetRandomState,
}

/// Numbered as in IEEE 1800-2017 9.7.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadState {
    Finished,
    Running,
    Waiting,
    Suspended,
    Killed,
}
