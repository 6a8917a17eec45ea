//! Finds the [`Schema`]s that each use of a decoding function passes to it.

use super::checker::Checker;
use super::table::{Table, Term, Ty};
use crate::ast::ExprId;
use crate::limits;
use crate::types::{Class, FieldSchema, Numeric, Schema, Scheme};

/// A use of a declaration that has, or may turn out to have, `Decodable` variables.
pub struct Use {
    pub member: usize,
    pub expr: ExprId,
    pub used: Used,
}

pub enum Used {
    /// What stands for each of those variables.
    Outside(Vec<Ty>),
    /// A member of the group itself, whose variables are not known yet, and the type that it is used as.
    Member(usize, Ty),
}

impl Checker<'_> {
    /// The scheme's type with new variables, which are noted if evaluation needs them.
    pub fn use_scheme(&mut self, expr: ExprId, scheme: &Scheme) -> Ty {
        let (ty, decoded) = self.table.import_decoded(scheme);
        if !decoded.is_empty() {
            self.uses.push(Use { member: self.member, expr, used: Used::Outside(decoded) });
        }
        ty
    }

    /// Call it once the whole group is checked.
    pub fn schemas(&mut self, member: usize) -> Vec<(ExprId, Vec<Schema>)> {
        let mut found = Vec::new();
        for Use { expr, used, .. } in std::mem::take(&mut self.uses).into_iter().filter(|it| it.member == member) {
            match used {
                Used::Outside(types) => found.push((expr, types)),
                Used::Member(other, ty) => {
                    let Some(scheme) = self.table.export(self.own_types[other]) else { continue };
                    let (copy, types) = self.table.import_decoded(&scheme);
                    if !types.is_empty() && self.table.unify(copy, ty).is_ok() {
                        found.push((expr, types));
                    }
                }
            }
        }
        let own = self.own_types.get(member).map(|&ty| self.table.decoded_variables(ty)).unwrap_or_default();
        let mut schemas = |types: Vec<Ty>| types.into_iter().map(|ty| self.table.schema(ty, &own, 0)).collect();
        found.into_iter().map(|(expr, types)| (expr, schemas(types))).collect()
    }
}

impl Table {
    fn import_decoded(&mut self, scheme: &Scheme) -> (Ty, Vec<Ty>) {
        let (ty, vars) = self.import_part(scheme, &scheme.ty);
        (ty, scheme.decoded().map(|var| vars.get(&(var as u32)).copied().unwrap_or(Ty::ERROR)).collect())
    }

    fn schema(&mut self, ty: Ty, parameters: &[Ty], depth: usize) -> Schema {
        let ty = self.resolve(ty);
        if depth > limits::TYPE_NESTING || !self.spend(1) {
            return Schema::Any(Numeric::Never);
        }
        let inner = |table: &mut Table, ty| table.schema(ty, parameters, depth + 1);
        match (ty, self.term(ty)) {
            (Ty::BOOL, _) => Schema::Bool,
            (Ty::INT, _) => Schema::Int,
            (Ty::FLOAT, _) => Schema::Float,
            (Ty::STRING, _) => Schema::String,
            (Ty::END, _) => Schema::Record { fields: [].into(), rest: None },
            (_, Term::List(element)) => Schema::List(inner(self, element).into()),
            (_, Term::Map(value)) => Schema::Map(inner(self, value).into()),
            (_, Term::Record(..)) if let Some(row) = self.row(ty) => {
                let fields = row.fields.iter().map(|field| {
                    let presence = self.resolve(field.presence);
                    let schema = (presence != Ty::ABSENT).then(|| inner(self, field.ty));
                    FieldSchema { name: field.name.clone(), schema, is_required: presence == Ty::PRESENT }
                });
                Schema::Record {
                    fields: fields.collect(),
                    rest: (row.tail != Ty::END).then(|| inner(self, row.tail).into()),
                }
            }
            _ if let Some(index) = parameters.iter().position(|&parameter| parameter == ty) => Schema::Parameter(index),
            (_, Term::Var(var)) if var.classes.imply(Class::Number) => Schema::Any(Numeric::Always),
            (_, Term::Var(var)) if var.classes.imply(Class::Ordered) => Schema::Any(Numeric::Perhaps),
            _ => Schema::Any(Numeric::Never),
        }
    }
}
