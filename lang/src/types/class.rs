//! The built-in constraints on type variables.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Number,
    Addable,
    Ordered,
    Text,
    File,
    Readable,
    Target,
    Argument,
    Equatable,
    /// The rest of a record that is not a file.
    Record,
    /// What JSON or CSV can be read as.
    Decodable,
}

/// The outermost layer of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bool,
    Int,
    Float,
    String,
    Path,
    Command,
    Tool,
    Environment,
    List,
    Map,
    Record,
    File,
    Function,
}

impl Class {
    /// The narrower come first.
    pub const ALL: [Class; 11] = {
        use Class::*;
        [Number, Addable, Ordered, Text, File, Readable, Target, Argument, Equatable, Record, Decodable]
    };

    pub fn named(name: &str) -> Option<Class> {
        Class::ALL.into_iter().find(|class| class.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What meets it, to follow "expected".
    pub fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Class::Number => ("Number", "a number"),
            Class::Addable => ("Addable", "a number or a `String`"),
            Class::Ordered => ("Ordered", "a number, a `String`, a `Path` or a list of them"),
            Class::Text => ("Text", "a `String`, a number or a `Bool`"),
            Class::File => ("File", "a file"),
            Class::Readable => ("Readable", "a `Path` or a file"),
            Class::Target => ("Target", "a file, or a list, a record or a map of them"),
            Class::Argument => ("Argument", "text, a `Path`, a file, a tool, a `Command` or a list of them"),
            Class::Equatable => ("Equatable", "a value with no function in it"),
            Class::Record => ("Record", "a record that is not a file"),
            Class::Decodable => ("Decodable", "text, or a list, a record or a map of it"),
        }
    }

    /// What is inside an admitted list, map or record must meet the class too, except for `Record`.
    fn shapes(self) -> &'static [Shape] {
        use Shape::*;
        match self {
            Class::Number => &[Int, Float],
            Class::Addable => &[Int, Float, String],
            Class::Ordered => &[Int, Float, String, Path, List],
            Class::Text => &[Bool, Int, Float, String],
            Class::File => &[File],
            Class::Readable => &[Path, File],
            Class::Target => &[File, List, Map, Record],
            Class::Argument => &[Bool, Int, Float, String, Path, Command, Tool, List, File],
            Class::Equatable => &[Bool, Int, Float, String, Path, Command, Tool, List, Map, Record, File],
            Class::Record => &[Record],
            Class::Decodable => &[Bool, Int, Float, String, List, Map, Record],
        }
    }

    pub fn admits(self, shape: Shape) -> bool {
        self.shapes().contains(&shape)
    }

    fn implies(self, other: Class) -> bool {
        // Every number can be decoded, but `Decodable` also marks the types that evaluation is told.
        let is_special = self == Class::Record || other == Class::Decodable;
        self == other || (!is_special && self.shapes().iter().all(|&shape| other.admits(shape)))
    }
}

/// A set of classes, none of which follows from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Classes(u16);

impl Classes {
    pub fn iter(self) -> impl Iterator<Item = Class> {
        let count = if self.0 == 0 { 0 } else { Class::ALL.len() };
        Class::ALL.into_iter().take(count).filter(move |&class| self.0 & (1 << class as u16) != 0)
    }

    pub fn imply(self, class: Class) -> bool {
        self.iter().any(|held| held.implies(class))
    }

    /// The set with `class` added, unless no type could meet them all.
    pub fn with(self, class: Class) -> Option<Classes> {
        if self.imply(class) {
            return Some(self);
        }
        let kept = self.iter().filter(|&held| !class.implies(held));
        let can_be_met = class.shapes().iter().any(|&shape| self.iter().all(|held| held.admits(shape)));
        can_be_met.then(|| Classes(kept.chain([class]).map(|class| 1 << class as u16).sum()))
    }
}

impl From<Class> for Classes {
    fn from(class: Class) -> Self {
        Classes(1 << class as u16)
    }
}
