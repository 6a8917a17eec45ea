//! Evaluates expressions and applies functions.

use std::rc::Rc;

use fud3_lang::ast::{Binding, Expr, ExprId, Ident, Param, Part, Pattern};
use smallvec::{SmallVec, smallvec};

use super::value::{Progress, Slots};
use super::{Eval, Frame, FromValue, Lazy, Machine, Record, Scope, Value, fail, sized, throw};
use crate::builtins::Builtin;

impl<'db> Machine<'db> {
    pub(crate) fn eval(&mut self, scope: &Scope<'db>, expr: ExprId) -> Eval<Value<'db>> {
        let result = self.deeper(|m| m.reduce(scope, expr));
        result.map_err(|stop| stop.out_of(self.db, scope, expr))
    }

    pub(crate) fn eval_as<T: FromValue<'db>>(&mut self, scope: &Scope<'db>, expr: ExprId) -> Eval<T> {
        self.eval(scope, expr)?.cast().map_err(|stop| stop.placed(self.db, scope, expr))
    }

    /// Each arm is one call, since this frame is on the stack at every level of a recursion.
    fn reduce(&mut self, scope: &Scope<'db>, expr: ExprId) -> Eval<Value<'db>> {
        let decl = scope.decl;
        match &decl[expr] {
            &Expr::Bool(value) => Ok(Value::Bool(value)),
            &Expr::Int(value) => Ok(Value::Int(value)),
            &Expr::Float(bits) => Ok(Value::Float(f64::from_bits(bits))),
            Expr::String(parts) => self.string(scope, parts),
            Expr::Path(parts) => self.path(scope, parts),
            Expr::Command(_) => Ok(Value::Command(scope.clone(), expr)),
            Expr::Function { .. } => Ok(Value::Closure(scope.clone(), expr)),
            &Expr::Local { up, slot } => self.local(scope, up, slot),
            Expr::Global(namespace, name) => self.name(scope, expr, *namespace, name),
            Expr::Option { name, fallback } => self.read_option(scope, name, *fallback),
            Expr::OptionIsSet(name) => self.option_is_set(scope, name).map(Value::Bool),
            Expr::List(items) => Ok(Value::list(items.iter().map(|&item| delay(scope, item)))),
            Expr::Map(entries) => self.map_literal(scope, entries),
            Expr::Record(fields) => {
                let fields = fields.iter().map(|it| (it.name.text.clone(), delay(scope, it.value)));
                Ok(Value::Record(Record::new(fields)))
            }
            Expr::Select { record, path, fallback } => self.select(scope, *record, path, *fallback),
            Expr::Has { record, path } => self.has(scope, *record, path).map(Value::Bool),
            &Expr::Apply { function, argument } => self.application(scope, function, argument),
            Expr::Let { bindings, body } => self.let_in(scope, bindings, *body),
            &Expr::If { condition, then, otherwise } => {
                let branch = if self.eval_as(scope, condition)? { then } else { otherwise };
                self.eval(scope, branch)
            }
            &Expr::Assert { condition, body } => self.assert(scope, condition, body),
            &Expr::Unary(op, operand) => self.unary(scope, op, operand),
            &Expr::Binary(op, left, right) => self.binary(scope, op, left, right),
            Expr::Derive(derive) => self.derive(scope, derive),
            Expr::Any | Expr::Error => fail("this has no value"),
        }
    }

    fn local(&mut self, scope: &Scope<'db>, up: u32, slot: u32) -> Eval<Value<'db>> {
        match scope.local(up, slot) {
            Some(Lazy::Ready(value)) => Ok(value),
            Some(lazy) => self.force(&lazy),
            None => fail("this name has no value here"),
        }
    }

    fn map_literal(&mut self, scope: &Scope<'db>, entries: &[(ExprId, ExprId)]) -> Eval<Value<'db>> {
        Value::map(self.each(entries, |m, &(key, value)| Ok((m.eval_as(scope, key)?, delay(scope, value))))?)
    }

    fn assert(&mut self, scope: &Scope<'db>, condition: ExprId, body: ExprId) -> Eval<Value<'db>> {
        if self.eval_as(scope, condition)? {
            return self.eval(scope, body);
        }
        throw("assertion failed").map_err(|stop| stop.placed(self.db, scope, condition))
    }

    fn interpolate(&mut self, scope: &Scope<'db>, parts: &[Part]) -> Eval<String> {
        let mut text = String::with_capacity(32);
        self.each(parts, |m, part| {
            let piece = match part {
                Part::Text(piece) => piece.clone(),
                Part::Splice(expr) => {
                    m.eval(scope, *expr).and_then(|value| value.text().map_or_else(|| value.is_not("text"), Ok))?
                }
            };
            sized(text.len() + piece.len())?;
            text.push_str(&piece);
            Ok(())
        })?;
        Ok(text)
    }

    fn string(&mut self, scope: &Scope<'db>, parts: &[Part]) -> Eval<Value<'db>> {
        match parts {
            [Part::Text(text)] => Ok(Value::String(text.clone())),
            _ => self.interpolate(scope, parts).map(Value::from),
        }
    }

    fn path(&mut self, scope: &Scope<'db>, parts: &[Part]) -> Eval<Value<'db>> {
        let relative = self.interpolate(scope, parts)?;
        let file = scope.def.file(self.db).address(self.db);
        Ok(Value::Path(file.sibling(&self.db.world().project, &relative)))
    }

    /// A field of a record, or a tag of a file.
    pub(crate) fn field(&mut self, value: &Value<'db>, name: &str) -> Eval<Option<Lazy<'db>>> {
        match value {
            Value::Record(record) | Value::Map(record) => Ok(record.get(name).cloned()),
            &Value::File(file) => match self.files.state(file).tag(name) {
                Some(tag) => Ok(Some((&self.tag(file, tag)?).into())),
                None => Ok(None),
            },
            _ => Ok(None),
        }
    }

    fn follow(&mut self, mut value: Value<'db>, path: &[Ident]) -> Eval<Option<Value<'db>>> {
        for name in path {
            let Some(field) = self.field(&value, &name.text)? else { return Ok(None) };
            value = self.force(&field)?;
        }
        Ok(Some(value))
    }

    fn select(
        &mut self,
        scope: &Scope<'db>,
        record: ExprId,
        path: &[Ident],
        fallback: Option<ExprId>,
    ) -> Eval<Value<'db>> {
        let record = self.eval(scope, record)?;
        match (self.follow(record, path)?, fallback) {
            (Some(value), _) => Ok(value),
            (None, Some(fallback)) => self.eval(scope, fallback),
            (None, None) => {
                let names: Vec<_> = path.iter().map(|name| &*name.text).collect();
                fail(format!("there is no field `{}`", names.join(".")))
            }
        }
    }

    fn has(&mut self, scope: &Scope<'db>, record: ExprId, path: &[Ident]) -> Eval<bool> {
        let record = self.eval(scope, record)?;
        let Some((last, path)) = path.split_last() else { return Ok(true) };
        Ok(match self.follow(record, path)? {
            Some(Value::Record(record) | Value::Map(record)) => record.get(&last.text).is_some(),
            Some(Value::File(file)) => self.files.state(file).tag(&last.text).is_some(),
            _ => false,
        })
    }

    fn let_in(&mut self, scope: &Scope<'db>, bindings: &[Binding], body: ExprId) -> Eval<Value<'db>> {
        let scope = self.knot(scope);
        let slots = bindings.iter().map(|binding| delay(&scope, binding.value)).collect();
        scope.slots.replace(slots);
        self.eval(&scope, body)
    }

    fn application(&mut self, scope: &Scope<'db>, function: ExprId, argument: ExprId) -> Eval<Value<'db>> {
        // `f a b` is one link in a chain of calls, not two.
        let function = match scope.decl[function] {
            Expr::Apply { .. } => self.deeper(|m| m.reduce(scope, function))?,
            _ => self.eval(scope, function)?,
        };
        self.apply(function, delay(scope, argument))
    }

    pub(crate) fn apply(&mut self, function: Value<'db>, argument: Lazy<'db>) -> Eval<Value<'db>> {
        match function {
            Value::Closure(scope, expr) => self.invoke(&scope, expr, argument),
            Value::Builtin(builtin, earlier) => self.builtin(builtin, earlier, argument),
            Value::Native(name) => Ok(Value::NativeCall(name, Rc::new(argument))),
            Value::State(state) => self.file_in_state(state, &argument),
            Value::Op(op, config) => self.call_op(op, config, &argument),
            other => other.is_not("a function"),
        }
    }

    fn invoke(&mut self, scope: &Scope<'db>, function: ExprId, argument: Lazy<'db>) -> Eval<Value<'db>> {
        let Expr::Function { param, body } = &scope.decl[function] else {
            return fail("expected a function");
        };
        let scope = match param {
            Param::Name(_) => Frame::inside(scope, smallvec![argument]),
            Param::Pattern(pattern) => self.unpack(scope, pattern, argument)?,
        };
        self.eval(&scope, *body)
    }

    fn unpack(&mut self, scope: &Scope<'db>, pattern: &Pattern, argument: Lazy<'db>) -> Eval<Scope<'db>> {
        let record = self.force(&argument)?;
        let scope = self.knot(scope);
        let mut slots = Slots::new();
        for (name, default) in &pattern.fields {
            slots.push(match (self.field(&record, &name.text)?, default) {
                (Some(field), _) => field,
                (None, Some(default)) => delay(&scope, *default),
                (None, None) => return fail(format!("the argument has no field `{}`", name.text)),
            });
        }
        slots.extend(pattern.whole.as_ref().map(|_| argument));
        scope.slots.replace(slots);
        Ok(scope)
    }

    fn builtin(
        &mut self,
        builtin: &'static Builtin,
        earlier: Option<Rc<[Lazy<'db>]>>,
        last: Lazy<'db>,
    ) -> Eval<Value<'db>> {
        let earlier = earlier.as_deref().unwrap_or_default().iter().cloned();
        let arguments: SmallVec<[_; 4]> = earlier.chain([last]).collect();
        if arguments.len() < builtin.parameters.len() {
            return Ok(Value::Builtin(builtin, Some(arguments.into_iter().collect())));
        }
        (builtin.run)(self, &arguments)
    }
}

/// Puts off evaluating `expr`, unless that is cheaper than putting it off.
fn delay<'db>(scope: &Scope<'db>, expr: ExprId) -> Lazy<'db> {
    let ready = match &scope.decl[expr] {
        &Expr::Bool(value) => Some(value.into()),
        &Expr::Int(value) => Some(value.into()),
        &Expr::Local { up, slot } => scope.local(up, slot),
        Expr::Function { .. } => Some(Value::Closure(scope.clone(), expr).into()),
        Expr::String(parts) => match &parts[..] {
            [Part::Text(text)] => Some(text.clone().into()),
            _ => None,
        },
        _ => None,
    };
    ready.unwrap_or_else(|| Lazy::of(Progress::Expr(scope.clone(), expr)))
}
