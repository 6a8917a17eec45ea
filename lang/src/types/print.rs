//! Prints types as annotations spell them.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BASIC, ParameterType, Presence, RecordType, Scheme, Signature, Type};
use crate::Name;

/// Prints several types that share their variables.
#[derive(Default)]
pub struct Printer {
    names: FxHashMap<u32, Name>,
    /// The names of states and variables, which a new variable must not take.
    taken: FxHashSet<Name>,
    uses: FxHashMap<u32, u32>,
    letters_tried: u32,
}

impl Printer {
    pub fn new<'t>(types: impl IntoIterator<Item = &'t Type>) -> Self {
        let mut printer = Printer::default();
        types.into_iter().for_each(|ty| printer.survey(ty));
        printer
    }

    pub fn call(&mut self, var: u32, name: Name) {
        self.taken.insert(name.clone());
        self.names.insert(var, name);
    }

    fn survey(&mut self, ty: &Type) {
        match ty {
            Type::List(element) | Type::Map(element) => self.survey(element),
            Type::Function(from, to) => {
                self.survey(from);
                self.survey(to);
            }
            Type::Record(record) => {
                record.fields.iter().for_each(|field| self.survey(&field.ty));
                record.rest.into_iter().for_each(|rest| self.survey(&Type::Var(rest)));
            }
            Type::File(state) => drop(self.taken.insert(state.name.clone())),
            Type::Var(var) => *self.uses.entry(*var).or_default() += 1,
            _ => {}
        }
    }

    fn name(&mut self, var: u32) -> Name {
        while !self.names.contains_key(&var) {
            let letter = char::from(b'a' + (self.letters_tried % 26) as u8);
            let name = match self.letters_tried / 26 {
                0 => letter.to_string(),
                round => format!("{letter}{round}"),
            };
            self.letters_tried += 1;
            if !self.taken.contains(&*name) {
                self.call(var, name.into());
            }
        }
        self.names[&var].clone()
    }

    pub fn print(&mut self, ty: &Type) -> String {
        match ty {
            Type::List(element) => format!("[{}]", self.print(element)),
            Type::Map(value) => format!("[String : {}]", self.print(value)),
            Type::Function(from, to) if matches!(**from, Type::Function(..)) => {
                format!("({}) -> {}", self.print(from), self.print(to))
            }
            Type::Function(from, to) => format!("{} -> {}", self.print(from), self.print(to)),
            Type::Record(record) => self.record(record),
            Type::File(state) => state.name.to_string(),
            Type::Var(var) => self.name(*var).to_string(),
            _ => BASIC.iter().find(|basic| basic.1 == *ty).map_or("_", |basic| basic.0).into(),
        }
    }

    fn record(&mut self, record: &RecordType) -> String {
        let mut text = String::from("{ ");
        for field in &record.fields {
            let mark = match field.presence {
                Presence::Present => "",
                Presence::Optional(_) => "?",
                Presence::Absent => continue,
            };
            let name = if crate::is_name(&field.name) { field.name.to_string() } else { format!("{:?}", field.name) };
            text += &format!("{name}{mark} : {}; ", self.print(&field.ty));
        }
        match record.rest {
            Some(rest) if self.uses.get(&rest) == Some(&1) => text += "... ",
            Some(rest) => text += &format!("...{} ", self.name(rest)),
            None => {}
        }
        text + "}"
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::new([self]).print(self))
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new([&self.ty]);
        let constraints: Vec<_> = (0..)
            .zip(self.vars.iter())
            .flat_map(|(var, classes)| classes.iter().map(move |class| (class, var)))
            .collect();
        constraints.iter().for_each(|&(_, var)| printer.survey(&Type::Var(var)));
        let ty = printer.print(&self.ty);
        for (position, (class, var)) in constraints.iter().enumerate() {
            let separator = if position + 1 == constraints.len() { " =>" } else { "," };
            write!(f, "{} {}{separator} ", class.name(), printer.name(*var))?;
        }
        f.write_str(&ty)
    }
}

/// The type that the name has in an expression.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports =
            |ports: &[(Name, Type)]| -> String { ports.iter().map(|(name, ty)| format!("{name} : {ty}; ")).collect() };
        match self {
            Signature::Value(scheme) => scheme.fmt(f),
            Signature::State(state) => write!(f, "Path -> {}", state.name),
            Signature::Op(op) => {
                let parameter =
                    |it: &ParameterType| format!("{}{} : {}; ", it.name, if it.has_default { "?" } else { "" }, it.ty);
                let parameters: String = op.parameters.iter().map(parameter).collect();
                write!(f, "{{ {}{parameters}}} -> {{ {}}}", ports(&op.inputs), ports(&op.outputs))
            }
            Signature::Option(ty) => ty.fmt(f),
            Signature::Tool => Type::Tool.fmt(f),
            Signature::Error => Type::Error.fmt(f),
        }
    }
}
