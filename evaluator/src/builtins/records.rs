//! Functions on records and on functions, and those that raise and catch errors.

use fud3_lang::Name;

use super::builtins;
use crate::ErrorKind;
use crate::machine::{Eval, Lazy, Machine, Record, Value, fail, throw};

builtins! { m;
    /// The names of the fields, sorted.
    "attrNames": "{ ... } -> [String]", "attrNames { b = 1; a = 2; }" = |record: Value| Value::list(names(m, record)?);
    /// Whether the record has a field of that name.
    "hasAttr": "String -> { ... } -> Bool", r#"hasAttr "a" { a = 1; }"# = |name: Name, record: Value| {
        names(m, record)?.contains(&name)
    };
    /// The value of the first pair with that name, or else `fallback`.
    "lookup": "Equatable k => k -> v -> [{ name : k; value : v; ... }] -> v", r#"lookup "a" 0 [{ name = "a"; value = 1; }]"#
    = |name: Value, fallback, pairs: Value| {
        let found = lookup(m, &name, pairs)?;
        m.force(found.as_ref().unwrap_or(fallback))?
    };
    /// The argument.
    "id": "a -> a", "id 1" = |value: Value| value;
    /// The first argument.
    "const": "a -> b -> a", "const 1 2" = |value: Value, _ignored| value;
    /// `f b a`
    "flip": "(b -> a -> c) -> a -> b -> c", "flip elemAt 0 [7, 8]" = |f, a, b| {
        let partial = m.call(f, b.clone())?;
        m.apply(partial, a.clone())?
    };
    /// Evaluates `first`, and then gives `second`.
    "seq": "a -> b -> b", "seq 1 2" = |_first: Value, second: Value| second;
    /// Stops with an error.
    "throw": "String -> a", r#"map (n: if n > 0 then n else throw "too small") [1]"# = |message: Name| throw::<Value>(&*message)?;
    /// The value, or `fallback` if evaluating it ends in `throw` or a failed `assert`.
    "tryOr": "a -> a -> a", r#"tryOr 0 (throw "no")"# = |fallback, value| match m.force(value) {
        Err(stop) if stop.kind() == Some(&ErrorKind::Thrown) => m.force(fallback)?,
        result => result?,
    };
    /// Prints `shown` on standard error, and gives `value`. A result that is remembered is not traced again.
    "trace": "a -> b -> b", r#"trace "here" 2"# = |shown: Value, value| {
        let text = shown.text().map_or_else(|| m.show(shown), |text| Ok(text.to_string()))?;
        eprintln!("trace: {text}");
        m.force(value)?
    };
}

/// Of a record's fields, or of a file's tags.
fn names<'db>(m: &Machine<'db>, record: Value<'db>) -> Eval<Vec<Name>> {
    Ok(match record {
        Value::File(file) => m.files.state(file).tags.iter().map(|tag| tag.0.clone()).collect(),
        _ => record.cast::<Record>()?.fields().iter().map(|field| field.0.clone()).collect(),
    })
}

fn lookup<'db>(m: &mut Machine<'db>, wanted: &Value<'db>, pairs: Value<'db>) -> Eval<Option<Lazy<'db>>> {
    for pair in m.items(pairs)? {
        let (Some(name), Some(value)) = (m.field(&pair, "name")?, m.field(&pair, "value")?) else {
            return fail("expected a record with a `name` and a `value`");
        };
        let name = m.force(&name)?;
        if m.equal(wanted, &name)? {
            return Ok(Some(value));
        }
    }
    Ok(None)
}
