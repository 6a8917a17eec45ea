//! Moves types between the table and their immutable, public form.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::table::{Field, Table, Term, Ty, Var};
use crate::types::{FieldType, Presence, Printer, RecordType, Scheme, Shape, StateType, Type};
use crate::{Name, limits};

impl Table {
    /// The scheme's type, with new variables.
    pub fn import(&mut self, scheme: &Scheme) -> Ty {
        let vars: Vec<Ty> = scheme.vars.iter().map(|&classes| self.fresh_in(classes)).collect();
        self.import_with(&scheme.ty, &vars)
    }

    /// A type without variables.
    pub fn import_plain(&mut self, ty: &Type) -> Ty {
        self.import_with(ty, &[])
    }

    pub fn import_file(&mut self, state: &Arc<StateType>) -> Ty {
        let tail = self.add(Term::State(state.clone()));
        self.import_record(&state.tags, tail)
    }

    pub fn import_record(&mut self, fields: &[(Name, Type)], tail: Ty) -> Ty {
        let fields = fields.iter().map(|(name, ty)| Field::present(name, self.import_plain(ty))).collect();
        self.record(fields, tail)
    }

    fn import_with(&mut self, ty: &Type, vars: &[Ty]) -> Ty {
        let var = |index: u32| vars.get(index as usize).copied().unwrap_or(Ty::ERROR);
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
            Type::Var(index) => var(*index),
            _ if !self.spend(1) => Ty::ERROR,
            Type::File(state) => self.import_file(state),
            Type::List(element) => {
                let element = self.import_with(element, vars);
                self.list(element)
            }
            Type::Function(from, to) => {
                let (from, to) = (self.import_with(from, vars), self.import_with(to, vars));
                self.function(from, to)
            }
            Type::Record(record) => {
                self.spend(record.fields.len());
                let fields = record.fields.iter().map(|field| Field {
                    name: field.name.clone(),
                    presence: match field.presence {
                        Presence::Present => Ty::PRESENT,
                        Presence::Absent => Ty::ABSENT,
                        Presence::Optional(index) => var(index),
                    },
                    ty: self.import_with(&field.ty, vars),
                });
                let fields = fields.collect();
                self.record(fields, record.rest.map_or(Ty::END, var))
            }
        }
    }

    /// The type with all its variables generic, unless it is too large to write out.
    pub fn export(&mut self, ty: Ty) -> Option<Scheme> {
        let mut export = Export::new(self, limits::TYPE_SIZE);
        let ty = export.ty(ty, 0);
        let vars = export.vars.iter().map(|var| var.classes).collect();
        (!export.is_cut_short).then_some(Scheme { ty, vars })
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
