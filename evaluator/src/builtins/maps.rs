//! Functions on maps, which go from strings to values of one type, in the order of their keys.

use fud3_lang::{Diagnostic, Name};

use super::builtins;
use super::lists::{call2, keyed};
use crate::machine::{Eval, FromValue, Lazy, List, Machine, Record, Value, fail};

builtins! { m;
    /// The map with these entries. Two with one name are an error.
    "toMap": "[{ name : String; value : a; ... }] -> [String : a]", r#"toMap [{ name = "a"; value = 1; }]"# = |pairs: List| {
        Value::map(m.each(pairs.iter(), entry)?)?
    };
    /// The map from each key, as a string, to `f` of it: a sweep whose members have names.
    "genMap": "Text k => (k -> a) -> [k] -> [String : a]", "genMap (n: n * n) [4, 8]" = |f, keys: List| {
        Value::map(m.each(keys.iter(), |m, key| Ok((text(m.force(key)?)?, Lazy::call(f, key.clone()))))?)?
    };
    /// The map from `key` of each element to the element.
    "keyBy": "Text k => (a -> k) -> [a] -> [String : a]", r#"keyBy (n: "n${n}") [4, 8]"# = |key, list: List| {
        Value::map(keyed(m, key, &list)?.into_iter().map(|(key, item)| Ok((text(key)?, item))).collect::<Eval<_>>()?)?
    };
    /// The keys, sorted.
    "keys": "[String : a] -> [String]", r#"keys ["b": 1, "a": 2]"# = |map: Map| Value::list(map.entries().map(|it| it.0));
    /// The values, in the order of their keys.
    "values": "[String : a] -> [a]", r#"values ["b": 1, "a": 2]"# = |map: Map| Value::list(map.entries().map(|it| it.1));
    /// The keys with their values.
    "entries": "[String : a] -> [{ name : String; value : a; }]", r#"entries ["a": 1]"# = |map: Map| {
        Value::list(map.entries().map(|(name, value)| Value::record([("name", name.into()), ("value", value)])))
    };
    /// The value of a key. One that is missing is an error.
    "get": "String -> [String : a] -> a", r#"get "a" ["a": 1]"# = |key: Name, map: Map| match map.0.get(&key) {
        Some(value) => m.force(value)?,
        None => {
            let missing = Diagnostic::error(format!("this map has no key `{key}`"));
            return Err(missing.suggest(&key, map.entries().map(|it| it.0)).into());
        }
    };
    /// The value of a key, or else `fallback`.
    "getOr": "a -> String -> [String : a] -> a", r#"getOr 0 "b" ["a": 1]"# = |fallback, key: Name, map: Map| {
        m.force(map.0.get(&key).unwrap_or(fallback))?
    };
    /// Whether the map has the key.
    "hasKey": "String -> [String : a] -> Bool", r#"hasKey "a" ["a": 1]"# = |key: Name, map: Map| map.0.get(&key).is_some();
    /// The same keys, with `f` of each value.
    "mapValues": "(a -> b) -> [String : a] -> [String : b]", r#"mapValues (n: n + 1) ["a": 1]"# = |f, map: Map| {
        Value::map(map.entries().map(|(key, value)| (key, Lazy::call(f, value))).collect())?
    };
    /// The same keys, with `f key value` of each entry.
    "mapEntries": "(String -> a -> b) -> [String : a] -> [String : b]", r#"mapEntries (k: n: "${k}${n}") ["a": 1]"# = |f, map: Map| {
        Value::map(map.entries().map(|(key, value)| (key.clone(), Lazy::call(&Lazy::call(f, key.into()), value))).collect())?
    };
    /// The entries for which `test key value` holds.
    "filterEntries": "(String -> a -> Bool) -> [String : a] -> [String : a]", r#"filterEntries (k: n: n > 1) ["a": 1, "b": 2]"#
    = |test, map: Map| {
        let passes: Vec<bool> = m.each(map.entries(), |m, (key, value)| call2(m, test, key.into(), value)?.cast())?;
        Value::map(map.entries().zip(passes).filter_map(|(entry, passes)| passes.then_some(entry)).collect())?
    };
    /// The entries of all the maps. Of two with one key, the later wins.
    "union": "[[String : a]] -> [String : a]", r#"union [["a": 1, "b": 1], ["b": 2]]"# = |maps: Value| {
        Value::Map(Record::new(m.items::<Map>(maps)?.iter().rev().flat_map(Map::entries)))
    };
}

struct Map<'db>(Record<'db>);

impl<'db> Map<'db> {
    fn entries(&self) -> impl Iterator<Item = (Name, Lazy<'db>)> {
        self.0.fields().iter().cloned()
    }
}

impl<'db> FromValue<'db> for Map<'db> {
    fn from_value(value: Value<'db>) -> Eval<Self> {
        match value {
            Value::Map(entries) => Ok(Map(entries)),
            other => other.is_not("a map"),
        }
    }
}

fn text(key: Value<'_>) -> Eval<Name> {
    key.text().map_or_else(|| key.is_not("text"), Ok)
}

fn entry<'db>(m: &mut Machine<'db>, pair: &Lazy<'db>) -> Eval<(Name, Lazy<'db>)> {
    let pair = m.force(pair)?;
    let (Some(name), Some(value)) = (m.field(&pair, "name")?, m.field(&pair, "value")?) else {
        return fail("expected a record with a `name` and a `value`");
    };
    Ok((m.get(&name)?, value))
}
