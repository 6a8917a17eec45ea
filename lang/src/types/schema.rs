//! What JSON or CSV is decoded to.
//!
//! `fromJSON` has the type `Decodable a => String -> a`, and must know `a` when it runs. So each
//! `Decodable` variable of a declaration is a hidden parameter, and each use of the declaration
//! passes a schema for it. After `let load = f: fromJSON (readFile f);`, the use `(load f).area + 1`
//! passes `{ area : Int; ... }`, and `load` passes its [`Schema::Parameter`] on to `fromJSON`.

use std::sync::Arc;

use crate::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Schema {
    Bool,
    Int,
    Float,
    String,
    List(Arc<Schema>),
    Map(Arc<Schema>),
    /// `rest` stands for the other fields. Without it they are dropped.
    Record {
        fields: Arc<[FieldSchema]>,
        rest: Option<Arc<Schema>>,
    },
    /// A type that no use has settled, so the data decides.
    Any(Numeric),
    /// A hidden parameter of the declaration that the use is in.
    Parameter(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldSchema {
    pub name: Name,
    /// `None` for a field that must be left out.
    pub schema: Option<Schema>,
    pub is_required: bool,
}

/// Whether a value of an unsettled type is used as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    Never,
    /// The value is added or ordered, which strings can be too.
    Perhaps,
    Always,
}

impl Schema {
    /// The schema with `arguments` in place of its parameters.
    pub fn given(&self, arguments: &[Schema]) -> Schema {
        match self {
            Schema::Parameter(index) => arguments.get(*index).cloned().unwrap_or(Schema::Any(Numeric::Never)),
            Schema::List(element) => Schema::List(element.given(arguments).into()),
            Schema::Map(value) => Schema::Map(value.given(arguments).into()),
            Schema::Record { fields, rest } => {
                let given = |field: &FieldSchema| FieldSchema {
                    schema: field.schema.as_ref().map(|schema| schema.given(arguments)),
                    ..field.clone()
                };
                let fields = fields.iter().map(given);
                match rest.as_ref().map(|rest| rest.given(arguments)) {
                    Some(Schema::Record { fields: more, rest }) => {
                        Schema::Record { fields: fields.chain(more.iter().cloned()).collect(), rest }
                    }
                    rest => Schema::Record { fields: fields.collect(), rest: rest.map(Arc::new) },
                }
            }
            settled => settled.clone(),
        }
    }
}
