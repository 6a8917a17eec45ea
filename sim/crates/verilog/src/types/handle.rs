//! The types whose values name something else: objects, interfaces and events.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::Type;
use crate::typed::ClassId;

/// What a handle names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Class(Rc<ClassType>),
    Interface(Rc<InterfaceType>),
    /// In a design that assigns or compares events, each is an object that holds a plain [`Type::Event`].
    Event,
    /// A value of any type, as a mailbox without a parameter holds it.
    Message,
}

/// A class with one set of parameter values.
#[derive(Debug)]
pub struct ClassType {
    pub id: ClassId,
    pub name: String,
    /// The classes that it extends or implements itself. They may have it as a parameter, so they are set later.
    pub bases: OnceCell<Vec<Rc<ClassType>>>,
}

/// The type of a virtual interface.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct InterfaceType {
    pub name: String,
    /// The same for all interfaces with one definition and equal parameters.
    pub signature: u32,
    pub modport: Option<String>,
}

impl PartialEq for ClassType {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for ClassType {}

impl Hash for ClassType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl ClassType {
    pub fn bases(&self) -> &[Rc<Self>] {
        self.bases.get().map_or(&[], Vec::as_slice)
    }

    /// Whether its objects are objects of the other class.
    pub fn is_a(&self, other: &Self) -> bool {
        self == other || self.bases().iter().any(|base| base.is_a(other))
    }
}

impl Referent {
    /// Whether a handle of this kind may be assigned to one of the other.
    pub fn fits(&self, to: &Self) -> bool {
        match (self, to) {
            (Self::Class(from), Self::Class(to)) => from.is_a(to),
            (Self::Interface(from), Self::Interface(to)) => {
                from.signature == to.signature && (from.modport.is_none() || from.modport == to.modport)
            }
            _ => self == to,
        }
    }

    pub(super) fn spelling(&self) -> String {
        match self {
            Self::Class(class) => format!("class {}", class.name),
            Self::Interface(interface) => {
                let modport = interface.modport.as_ref().map_or(String::new(), |modport| format!(".{modport}"));
                format!("virtual {}{modport}", interface.name)
            }
            Self::Event => "event".to_owned(),
            Self::Message => "message".to_owned(),
        }
    }
}

impl Type {
    pub const EVENT_HANDLE: Self = Self::Handle(Referent::Event);
    pub const MESSAGE: Self = Self::Handle(Referent::Message);

    pub fn is_handle(&self) -> bool {
        matches!(self, Self::Handle(_))
    }

    pub fn class(&self) -> Option<&Rc<ClassType>> {
        match self {
            Self::Handle(Referent::Class(class)) => Some(class),
            _ => None,
        }
    }

    pub fn interface(&self) -> Option<&InterfaceType> {
        match self {
            Self::Handle(Referent::Interface(interface)) => Some(interface),
            _ => None,
        }
    }

    /// Whether it is such a type, or has one among its elements or members.
    pub fn holds(&self, is_sought: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Record(record) => is_sought(self) || record.fields.iter().any(|field| field.ty.holds(is_sought)),
            _ => is_sought(self) || self.element().is_some_and(|element| element.holds(is_sought)),
        }
    }
}
