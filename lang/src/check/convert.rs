//! Moves types between the table and their immutable, public form.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::table::{Field, Table, Term, Ty, Var};
use crate::types::{Class, Classes, FieldType, OpType, Presence, Printer, RecordType, Scheme, Shape, StateType, Type};
use crate::{Name, limits};

impl Table {
    /// The scheme's type, with new variables.
    pub fn import(&mut self, scheme: &Scheme) -> Ty {
        self.import_part(scheme, &scheme.ty).0
    }

    /// A part of the scheme's type, and the new variables that it has, by their numbers in the scheme.
    pub fn import_part(&mut self, scheme: &Scheme, part: &Type) -> (Ty, FxHashMap<u32, Ty>) {
        let mut vars = Variables { classes: &scheme.vars, made: FxHashMap::default() };
        (self.import_with(part, &mut vars), vars.made)
    }

    /// What may be given for an option or a parameter of this type: for a `Path`, a file too.
    pub fn import_setting(&mut self, ty: &Type) -> Ty {
        match ty {
            Type::Path => self.fresh_in(Class::Readable),
            Type::List(element) => {
                let element = self.import_setting(element);
                self.list(element)
            }
            other => self.import_plain(other),
        }
    }

    /// The op as a function.
    pub fn import_op(&mut self, op: &OpType) -> Ty {
        let mut fields: Vec<_> =
            op.inputs.iter().map(|(name, ty)| Field::present(name, self.import_plain(ty))).collect();
        for parameter in &op.parameters {
            let presence = if parameter.has_default { self.fresh() } else { Ty::PRESENT };
            fields.push(Field { name: parameter.name.clone(), presence, ty: self.import_setting(&parameter.ty) });
        }
        let inputs = self.record(fields, Ty::END);
        let outputs = self.import_record(&op.outputs, Ty::END);
        self.function(inputs, outputs)
    }

    /// A type without variables.
    pub fn import_plain(&mut self, ty: &Type) -> Ty {
        self.import_with(ty, &mut Variables::default())
    }

    pub fn import_file(&mut self, state: &Arc<StateType>) -> Ty {
        let tail = self.add(Term::State(state.clone()));
        self.import_record(&state.tags, tail)
    }

    pub fn import_record(&mut self, fields: &[(Name, Type)], tail: Ty) -> Ty {
        let fields = fields.iter().map(|(name, ty)| Field::present(name, self.import_plain(ty))).collect();
        self.record(fields, tail)
    }

    fn import_with(&mut self, ty: &Type, vars: &mut Variables<'_>) -> Ty {
        match ty {
            Type::Bool => Ty::BOOL,
            Type::Int => Ty::INT,
            Type::Float => Ty::FLOAT,
            Type::String => Ty::STRING,
            Type::Path => Ty::PATH,
            Type::Command => Ty::COMMAND,
            Type::Tool => Ty::TOOL,
            Type::Environment => Ty::ENVIRONMENT,
            Type::Error => Ty::ERROR,
            Type::Var(index) => vars.get(self, *index),
            _ if !self.spend(1) => Ty::ERROR,
            Type::File(state) => self.import_file(state),
            Type::List(element) => {
                let element = self.import_with(element, vars);
                self.list(element)
            }
            Type::Map(value) => {
                let value = self.import_with(value, vars);
                self.map(value)
            }
            Type::Function(from, to) => {
                let from = self.import_with(from, vars);
                let to = self.import_with(to, vars);
                self.function(from, to)
            }
            Type::Record(record) => {
                self.spend(record.fields.len());
                let fields = record.fields.iter().map(|field| Field {
                    name: field.name.clone(),
                    presence: match field.presence {
                        Presence::Present => Ty::PRESENT,
                        Presence::Absent => Ty::ABSENT,
                        Presence::Optional(index) => vars.get(self, index),
                    },
                    ty: self.import_with(&field.ty, vars),
                });
                let fields = fields.collect();
                let tail = record.rest.map_or(Ty::END, |rest| vars.get(self, rest));
                self.record(fields, tail)
            }
        }
    }

    /// The type with all its variables generic, unless it is too large to write out.
    pub fn export(&mut self, ty: Ty) -> Option<Scheme> {
        let mut export = Export::new(self, limits::TYPE_SIZE);
        let ty = export.ty(ty, 0);
        let vars = export.vars.iter().map(|var| var.classes).collect();
        (!export.is_cut_short).then(|| Scheme::new(ty, vars))
    }

    /// The `Decodable` variables of a type, in the order that its exported scheme has them.
    pub fn decoded_variables(&mut self, ty: Ty) -> Vec<Ty> {
        let mut export = Export::new(self, limits::TYPE_SIZE);
        export.ty(ty, 0);
        let mut vars: Vec<_> = export.indices.into_iter().collect();
        vars.retain(|&(_, index)| export.vars[index as usize].classes.imply(Class::Decodable));
        vars.sort_by_key(|&(_, index)| index);
        vars.into_iter().map(|(var, _)| var).collect()
    }

    /// The types as a message shows them: large ones cut short, and a variable that has a
    /// constraint by the name of that.
    pub fn show<const N: usize>(&mut self, types: [Ty; N]) -> [String; N] {
        const PARTS_SHOWN: usize = 40;
        let mut export = Export::new(self, 0);
        let types = types.map(|ty| {
            export.room = PARTS_SHOWN;
            export.ty(ty, 0)
        });
        let mut printer = Printer::new(&types);
        for (index, var) in (0..).zip(&export.vars) {
            let class = var.classes.iter().next().map(|class| class.name().into());
            if let Some(name) = var.rigid.clone().filter(|name| !name.is_empty()).or(class) {
                printer.call(index, name);
            }
        }
        types.each_ref().map(|ty| printer.print(ty))
    }
}

/// The variables of a scheme, each made when it is first met.
#[derive(Default)]
struct Variables<'s> {
    classes: &'s [Classes],
    made: FxHashMap<u32, Ty>,
}

impl Variables<'_> {
    fn get(&mut self, table: &mut Table, index: u32) -> Ty {
        let Some(&classes) = self.classes.get(index as usize) else { return Ty::ERROR };
        *self.made.entry(index).or_insert_with(|| table.fresh_in(classes))
    }
}

struct Export<'t> {
    table: &'t mut Table,
    vars: Vec<Var>,
    indices: FxHashMap<Ty, u32>,
    /// How many more parts may be written.
    room: usize,
    is_cut_short: bool,
}

impl<'t> Export<'t> {
    fn new(table: &'t mut Table, room: usize) -> Self {
        Export { table, vars: Vec::new(), indices: FxHashMap::default(), room, is_cut_short: false }
    }

    fn var(&mut self, ty: Ty) -> Option<u32> {
        let Term::Var(var) = self.table.term(ty) else { return None };
        Some(*self.indices.entry(self.table.resolve(ty)).or_insert_with(|| {
            self.vars.push(var);
            self.vars.len() as u32 - 1
        }))
    }

    fn ty(&mut self, ty: Ty, depth: usize) -> Type {
        if self.room == 0 || depth > limits::TYPE_NESTING {
            self.is_cut_short = true;
            return Type::Error;
        }
        self.room -= 1;
        let inner = |this: &mut Self, ty| Arc::new(this.ty(ty, depth + 1));
        match self.table.term(ty) {
            Term::Basic(Shape::Bool) => Type::Bool,
            Term::Basic(Shape::Int) => Type::Int,
            Term::Basic(Shape::Float) => Type::Float,
            Term::Basic(Shape::String) => Type::String,
            Term::Basic(Shape::Path) => Type::Path,
            Term::Basic(Shape::Command) => Type::Command,
            Term::Basic(Shape::Tool) => Type::Tool,
            Term::Basic(Shape::Environment) => Type::Environment,
            Term::List(element) => Type::List(inner(self, element)),
            Term::Map(value) => Type::Map(inner(self, value)),
            Term::Function(from, to) => Type::Function(inner(self, from), inner(self, to)),
            Term::Record(..) => self.record(ty, depth),
            Term::State(state) => Type::File(state),
            _ => self.var(ty).map_or(Type::Error, Type::Var),
        }
    }

    fn record(&mut self, ty: Ty, depth: usize) -> Type {
        let Some(row) = self.table.row(ty) else { return Type::Error };
        if let Term::State(state) = self.table.term(row.tail) {
            return Type::File(state);
        }
        let mut fields = Vec::new();
        for field in row.fields.iter() {
            if self.room == 0 {
                self.is_cut_short = true;
                return Type::Record(Arc::new(RecordType { fields, rest: Some(u32::MAX) }));
            }
            let presence = match self.table.resolve(field.presence) {
                Ty::ABSENT if row.tail == Ty::END => continue,
                Ty::ABSENT => Presence::Absent,
                other => self.var(other).map_or(Presence::Present, Presence::Optional),
            };
            fields.push(FieldType { name: field.name.clone(), presence, ty: self.ty(field.ty, depth + 1) });
        }
        Type::Record(Arc::new(RecordType { fields, rest: self.var(row.tail) }))
    }
}
