//! Equality and order, which force no more than they must.

use std::cmp::Ordering;

use super::{Eval, Lazy, Machine, Value};

impl<'db> Machine<'db> {
    pub(crate) fn equal(&mut self, left: &Value<'db>, right: &Value<'db>) -> Eval<bool> {
        match (left, right) {
            (Value::Bool(left), Value::Bool(right)) => Ok(left == right),
            (Value::Tool(left), Value::Tool(right)) => Ok(left == right),
            (&Value::File(left), &Value::File(right)) => Ok(self.files.identify(left) == self.files.identify(right)),
            (Value::List(left), Value::List(right)) => {
                Ok(left.len() == right.len() && self.all_equal(left.iter().zip(right.iter()))?)
            }
            (Value::Record(left), Value::Record(right)) | (Value::Map(left), Value::Map(right)) => {
                let pairs = || left.fields().iter().zip(right.fields());
                Ok(left.fields().len() == right.fields().len()
                    && pairs().all(|(left, right)| left.0 == right.0)
                    && self.all_equal(pairs().map(|(left, right)| (&left.1, &right.1)))?)
            }
            (Value::Command(..) | Value::NativeCall(..), _) => {
                Ok(self.show(left.clone())? == self.show(right.clone())?)
            }
            _ => Ok(self.compare(left, right)?.is_eq()),
        }
    }

    fn all_equal<'a>(&mut self, pairs: impl Iterator<Item = (&'a Lazy<'db>, &'a Lazy<'db>)>) -> Eval<bool>
    where
        'db: 'a,
    {
        for (left, right) in pairs {
            let left = self.force(left)?;
            let right = self.force(right)?;
            if !self.deeper(|m| m.equal(&left, &right))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn compare(&mut self, left: &Value<'db>, right: &Value<'db>) -> Eval<Ordering> {
        match (left, right) {
            (Value::Int(left), Value::Int(right)) => Ok(left.cmp(right)),
            (Value::String(left), Value::String(right)) => Ok(left.cmp(right)),
            (Value::Path(left), Value::Path(right)) => Ok(left.cmp(right)),
            (Value::Int(_) | Value::Float(_), _) => {
                let left: f64 = left.clone().cast()?;
                let right: f64 = right.clone().cast()?;
                Ok((left + 0.0).total_cmp(&(right + 0.0)))
            }
            (Value::List(left), Value::List(right)) => {
                for (left, right) in left.iter().zip(right.iter()) {
                    let left = self.force(left)?;
                    let right = self.force(right)?;
                    match self.deeper(|m| m.compare(&left, &right))? {
                        Ordering::Equal => {}
                        unequal => return Ok(unequal),
                    }
                }
                Ok(left.len().cmp(&right.len()))
            }
            _ => left.is_not("a value that can be compared"),
        }
    }
}
