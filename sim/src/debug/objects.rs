//! What is reached through a handle or a key. Its type depends on the object that is there, so it is found anew in
//! each cycle.

use fud3_sim_ir::{Declared, Key, Type, Value};

use super::term::{Kind, Scalar, Term};
use super::{Debugger, Radix};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Path {
    root: Scalar,
    steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) enum Step {
    Property(String),
    Index(Scalar),
}

impl Path {
    pub fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

impl Term {
    pub(super) fn path(&self) -> Option<Path> {
        match &self.kind {
            Kind::Path(path) => Some(path.clone()),
            Kind::Scalar(root) if matches!(root.declared.as_deref(), Some(Declared::List(_))) => None,
            Kind::Scalar(root) if matches!(root.expr.ty, Type::Handle | Type::List(_) | Type::Map(..)) => {
                Some(Path { root: root.clone(), steps: Vec::new() })
            }
            _ => None,
        }
    }
}

impl Debugger {
    /// An object is shown with its properties, and those that it names only by their classes and numbers.
    pub(super) fn show_path(&mut self, text: &str, path: &Path, radix: Radix, room: &mut usize) -> Result<String> {
        let mut style = path.root.clone();
        if self.is_absent(&style.expr)? {
            return Err(Error::new(format!("in `{text}`, there is no such element")));
        }
        let mut value = self.value(&style.expr)?;
        for step in &path.steps {
            value = match step {
                Step::Property(name) => {
                    let (property, signed) = self.property(text, &value, name)?;
                    style.signed = signed;
                    property
                }
                Step::Index(index) => self.element(text, &value, index)?,
            };
        }
        let mut shown = style.write_any(&value, radix, room, &self.run);
        if let Some((class, values)) = self.run.object(value.handle()) {
            let properties = class.properties.iter().zip(values).filter(|(property, _)| !property.is_hidden());
            let entries = properties.map(|(property, value)| {
                style.signed = property.signed;
                format!("{}: {}", property.name, style.write_any(value, radix, room, &self.run))
            });
            shown += &format!(" {{{}}}", entries.collect::<Vec<_>>().join(", "));
        }
        Ok(shown)
    }

    /// Its value, and whether that has a sign.
    fn property(&self, text: &str, object: &Value, name: &str) -> Result<(Value, bool)> {
        let Some((class, values)) = self.run.object(object.handle()) else {
            let what = if matches!(object, Value::Handle(_)) { "null" } else { "no object" };
            return Err(Error::new(format!("in `{text}`, what comes before `.{name}` is {what}")));
        };
        // A property hides one of its name that the class inherits.
        let Some(position) = class.properties.iter().rposition(|property| property.name == name) else {
            let named = class.properties.iter().filter(|property| !property.is_hidden());
            let known = named.map(|property| format!("`{}`", property.name)).collect::<Vec<_>>().join(", ");
            return Err(Error::new(format!("class `{}` has no property `{name}`; it has {known}", class.name)));
        };
        Ok((values[position].clone(), class.properties[position].signed))
    }

    fn element(&mut self, text: &str, container: &Value, index: &Scalar) -> Result<Value> {
        let position = self.logic(&index.expr)?;
        let is_it = |Key(key): &Key| match key {
            Value::Text(key) => position.ones().to_bytes().iter().skip_while(|&&byte| byte == 0).eq(key.iter()),
            _ => key.to_logic().is_some_and(|key| key == position.resize(key.width(), index.signed)),
        };
        let found = match container {
            Value::Items(items) => {
                position.to_i64(index.signed).and_then(|position| items.get(usize::try_from(position).ok()?))
            }
            Value::Map(entries) => entries.iter().find(|(key, _)| is_it(key)).map(|(_, value)| value),
            _ => None,
        };
        let missing = || Error::new(format!("in `{text}`, there is no such element"));
        found.cloned().ok_or_else(missing)
    }
}
