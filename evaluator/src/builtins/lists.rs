//! Functions on lists.

use std::cmp::Ordering;

use fud3_lang::ast::BinaryOp;

use super::builtins;
use crate::machine::{Eval, Lazy, List, Machine, Stop, Value, fail};

builtins! { m;
    /// The number of elements.
    "length": "[a] -> Int", "length [7, 8]" = |list: List| list.len();
    /// The numbers from `from` up to but not including `to`.
    "range": "Int -> Int -> [Int]", "range 2 5" = |from: i64, to: i64| {
        Machine::counted(i128::from(to) - i128::from(from))?;
        Value::list(from..to)
    };
    /// The results of `f 0` to `f (count - 1)`.
    "genList": "(Int -> a) -> Int -> [a]", "genList (n: n * n) 4" = |f, count: i64| {
        Value::list((0..Machine::counted(count.into())?).map(|index| Lazy::call(f, index.into())))
    };
    /// `count` copies of a value.
    "replicate": "Int -> a -> [a]", r#"replicate 2 "x""# = |count: i64, value| {
        Value::list(std::iter::repeat_n(value.clone(), Machine::counted(count.into())?))
    };
    /// A list of the value if the condition holds, and else an empty one.
    "optional": "Bool -> a -> [a]", r#"optional true "-g""# = |condition: bool, value| {
        Value::list(condition.then(|| value.clone()))
    };
    /// The list if the condition holds, and else an empty one.
    "optionals": "Bool -> [a] -> [a]", r#"optionals false ["-O", "2"]"# = |condition: bool, list| {
        if condition { m.force(list)? } else { List::default().into() }
    };
    /// The first element. An empty list is an error.
    "head": "[a] -> a", "head [1, 2]" = |list: List| element(m, filled(&list, "head")?, 0)?;
    /// All but the first element. An empty list is an error.
    "tail": "[a] -> [a]", "tail [1, 2]" = |list: List| filled(&list, "tail")?.slice(1..list.len());
    /// The last element. An empty list is an error.
    "last": "[a] -> a", "last [1, 2]" = |list: List| element(m, filled(&list, "last")?, list.len() as i64 - 1)?;
    /// All but the last element. An empty list is an error.
    "init": "[a] -> [a]", "init [1, 2]" = |list: List| filled(&list, "init")?.slice(0..list.len() - 1);
    /// The element at an index, which counts from 0.
    "elemAt": "[a] -> Int -> a", "elemAt [7, 8] 1" = |list: List, index: i64| element(m, &list, index)?;
    /// The first `count` elements, or all that there are.
    "take": "Int -> [a] -> [a]", "take 2 [1, 2, 3]" = |count: i64, list: List| list.slice(0..cut(&list, count));
    /// What is left without the first `count` elements.
    "drop": "Int -> [a] -> [a]", "drop 2 [1, 2, 3]" = |count: i64, list: List| list.slice(cut(&list, count)..list.len());
    /// The elements from last to first.
    "reverse": "[a] -> [a]", "reverse [1, 2]" = |list: List| Value::list(list.iter().rev().cloned());
    /// `f` of each element.
    "map": "(a -> b) -> [a] -> [b]", "map (n: 2 * n) [1, 2]" = |f, list: List| {
        Value::list(list.iter().map(|item| Lazy::call(f, item.clone())))
    };
    /// `f index element` of each element, counting from 0.
    "imap": "(Int -> a -> b) -> [a] -> [b]", r#"imap (i: s: "${i}${s}") ["a", "b"]"# = |f, list: List| {
        Value::list(list.iter().enumerate().map(|(index, item)| Lazy::call(&Lazy::call(f, index.into()), item.clone())))
    };
    /// The lists, one after the other.
    "concatLists": "[[a]] -> [a]", "concatLists [[1], [2, 3]]" = |lists: Value| Machine::concatenate(m.items(lists)?)?;
    /// The lists that `f` gives for each element, one after the other.
    "concatMap": "(a -> [b]) -> [a] -> [b]", r#"concatMap (d: ["-D", d]) ["A", "B"]"# = |f, list: List| {
        Machine::concatenate(m.each(list.iter(), |m, item| m.call(f, item.clone())?.cast())?)?
    };
    /// `f a b` of the elements at the same index, as far as the shorter list goes.
    "zipWith": "(a -> b -> c) -> [a] -> [b] -> [c]", "zipWith (a: b: a + b) [1, 2] [10, 20]" = |f, left: List, right: List| {
        Value::list(left.iter().zip(right.iter()).map(|(a, b)| Lazy::call(&Lazy::call(f, a.clone()), b.clone())))
    };
    /// `f a b` of every pair of elements: a sweep in two dimensions.
    "crossWith": "(a -> b -> c) -> [a] -> [b] -> [c]", "crossWith (a: b: a + b) [10, 20] [1, 2]" = |f, left: List, right: List| {
        Machine::counted(left.len() as i128 * right.len() as i128)?;
        let rows = left.iter().map(|a| Lazy::call(f, a.clone()));
        Value::list(rows.flat_map(|row| right.iter().map(move |b| Lazy::call(&row, b.clone()))))
    };
    /// The elements with `separator` between each two.
    "intersperse": "a -> [a] -> [a]", "intersperse 0 [1, 2]" = |separator, list: List| {
        Machine::counted(2 * list.len() as i128)?;
        Value::list(list.iter().flat_map(|item| [separator, item]).skip(1).cloned())
    };
    /// The elements that pass the test.
    "filter": "(a -> Bool) -> [a] -> [a]", "filter (n: n > 1) [1, 2, 3]" = |test, list: List| {
        Value::list(partition(m, test, &list)?.0)
    };
    /// The elements that pass the test, and those that do not.
    "partition": "(a -> Bool) -> [a] -> { right : [a]; wrong : [a]; }", "partition (n: n > 1) [1, 2]" = |test, list: List| {
        let (right, wrong) = partition(m, test, &list)?;
        Value::record([("right", Value::list(right).into()), ("wrong", Value::list(wrong).into())])
    };
    /// How many elements pass the test.
    "count": "(a -> Bool) -> [a] -> Int", "count (n: n > 1) [1, 2, 3]" = |test, list: List| partition(m, test, &list)?.0.len();
    /// The first element that passes the test, or else `fallback`.
    "findFirst": "(a -> Bool) -> a -> [a] -> a", "findFirst (n: n > 1) 0 [1, 2, 3]" = |test, fallback, list: List| {
        let found = find(m, test, &list, true)?;
        m.force(found.unwrap_or(fallback))?
    };
    /// Whether every element passes the test.
    "all": "(a -> Bool) -> [a] -> Bool", "all (n: n > 1) [1, 2]" = |test, list: List| find(m, test, &list, false)?.is_none();
    /// Whether some element passes the test.
    "any": "(a -> Bool) -> [a] -> Bool", "any (n: n > 1) [1, 2]" = |test, list: List| find(m, test, &list, true)?.is_some();
    /// Whether the value is in the list.
    "elem": "Equatable a => a -> [a] -> Bool", "elem 2 [1, 2]" = |value: Value, list: List| contains(m, &list, &value)?;
    /// The first of each group of equal elements.
    "unique": "Equatable a => [a] -> [a]", "unique [2, 1, 2]" = |list: List| Value::list(unique(m, &list)?);
    /// `f (f (f start a) b) c`. It is strict, so a list of any length is safe.
    "foldl": "(b -> a -> b) -> b -> [a] -> b", "foldl (sum: n: sum + n) 0 [1, 2, 3]" = |f, start, list: List| {
        fold(m, start, list.iter(), |m, total, item| call2(m, f, total, item))?
    };
    /// `f a (f b (f c end))`. It is strict too.
    "foldr": "(a -> b -> b) -> b -> [a] -> b", "foldr (n: rest: rest ++ [n]) [] [1, 2]" = |f, end, list: List| {
        fold(m, end, list.iter().rev(), |m, total, item| call2(m, f, item, total))?
    };
    /// The sum, which is 0 for an empty list.
    "sum": "Number a => [a] -> a", "sum [1, 2, 3]" = |list: Value| {
        m.items(list)?.into_iter().try_fold(Value::Int(0), |total, item| m.operate(BinaryOp::Add, total, item))?
    };
    /// The smallest element. An empty list is an error.
    "minimum": "Ordered a => [a] -> a", "minimum [2, 1]" = |list: List| extreme(m, filled(&list, "minimum")?, Ordering::Less)?;
    /// The largest element. An empty list is an error.
    "maximum": "Ordered a => [a] -> a", "maximum [2, 1]" = |list: List| extreme(m, filled(&list, "maximum")?, Ordering::Greater)?;
    /// Sorts by a function that tells whether its first argument comes before its second. Ties keep their order.
    "sort": "(a -> a -> Bool) -> [a] -> [a]", "sort (a: b: a > b) [1, 3, 2]" = |before, list: List| {
        Value::list(merge_sort(list.to_vec(), &mut |a, b| call2(m, before, a.clone(), b.clone())?.cast())?)
    };
    /// Sorts by `key` of each element, smallest first. Ties keep their order.
    "sortOn": "Ordered b => (a -> b) -> [a] -> [a]", r#"sortOn stringLength ["ccc", "a"]"# = |key, list: List| {
        let keyed = keyed(m, key, &list)?;
        Value::list(merge_sort(keyed, &mut |a, b| Ok(m.compare(&a.0, &b.0)?.is_lt()))?.into_iter().map(|it| it.1))
    };
    /// The elements grouped by `key` of each, in the order of the keys.
    "groupBy": "Ordered k => (a -> k) -> [a] -> [{ key : k; values : [a]; }]", "groupBy (n: n % 2) [1, 2, 3]" = |key, list: List| {
        Value::list(group(m, key, &list)?)
    };
}

fn filled<'a, 'db>(list: &'a List<'db>, function: &str) -> Eval<&'a List<'db>> {
    if list.is_empty() { fail(format!("`{function}` needs a list that is not empty")) } else { Ok(list) }
}

fn element<'db>(m: &mut Machine<'db>, list: &List<'db>, index: i64) -> Eval<Value<'db>> {
    match usize::try_from(index).ok().and_then(|index| list.item(index)) {
        Some(item) => m.force(&item),
        None => fail(format!("index {index} is outside a list of {} elements", list.len())),
    }
}

fn cut(list: &List<'_>, count: i64) -> usize {
    count.clamp(0, list.len() as i64) as usize
}

/// Each element with `key` of it.
pub(super) fn keyed<'db>(
    m: &mut Machine<'db>,
    key: &Lazy<'db>,
    list: &[Lazy<'db>],
) -> Eval<Vec<(Value<'db>, Lazy<'db>)>> {
    m.each(list, |m, item| Ok((m.call(key, item.clone())?, item.clone())))
}

/// After a step that waits, the later ones get a total that waits too, and so can still ask for their own files.
fn fold<'a, 'db: 'a>(
    m: &mut Machine<'db>,
    start: &Lazy<'db>,
    items: impl Iterator<Item = &'a Lazy<'db>>,
    mut step: impl FnMut(&mut Machine<'db>, Lazy<'db>, Lazy<'db>) -> Eval<Value<'db>>,
) -> Eval<Value<'db>> {
    let mut total = Some(start.clone());
    m.each(items, |m, item| {
        let before = total.take().unwrap_or_else(Lazy::waiting);
        step(m, before, item.clone()).map(|after| total = Some(after.into()))
    })?;
    m.force(&total.unwrap_or_else(Lazy::waiting))
}

pub(super) fn call2<'db>(m: &mut Machine<'db>, f: &Lazy<'db>, first: Lazy<'db>, second: Lazy<'db>) -> Eval<Value<'db>> {
    let partial = m.call(f, first)?;
    m.apply(partial, second)
}

fn partition<'db>(
    m: &mut Machine<'db>,
    test: &Lazy<'db>,
    list: &[Lazy<'db>],
) -> Eval<(Vec<Lazy<'db>>, Vec<Lazy<'db>>)> {
    let mut right = Vec::new();
    let mut wrong = Vec::new();
    for (passes, item) in keyed(m, test, list)? {
        if passes.cast()? { &mut right } else { &mut wrong }.push(item);
    }
    Ok((right, wrong))
}

fn find<'a, 'db>(
    m: &mut Machine<'db>,
    test: &Lazy<'db>,
    list: &'a [Lazy<'db>],
    wanted: bool,
) -> Eval<Option<&'a Lazy<'db>>> {
    for item in list {
        if m.call(test, item.clone())?.cast::<bool>()? == wanted {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

fn contains<'db>(m: &mut Machine<'db>, list: &[Lazy<'db>], value: &Value<'db>) -> Eval<bool> {
    for item in list {
        let item = m.force(item)?;
        if m.deeper(|m| m.equal(value, &item))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Equal values print alike, so only those that do are compared.
fn unique<'db>(m: &mut Machine<'db>, list: &[Lazy<'db>]) -> Eval<Vec<Lazy<'db>>> {
    let mut alike = rustc_hash::FxHashMap::<_, Vec<_>>::default();
    let mut kept = Vec::new();
    let shown = m.each(list, |m, item| m.force(item).and_then(|value| m.show(value)))?;
    for (item, shown) in list.iter().zip(shown) {
        let value = m.force(item)?;
        let earlier = alike.entry(shown).or_default();
        if !contains(m, earlier, &value)? {
            earlier.push(item.clone());
            kept.push(item.clone());
        }
    }
    Ok(kept)
}

pub(super) fn extreme<'db>(m: &mut Machine<'db>, list: &[Lazy<'db>], side: Ordering) -> Eval<Value<'db>> {
    let mut items = m.each(list, Machine::force)?;
    let mut best = items.remove(0);
    for item in items {
        if m.compare(&item, &best)? == side {
            best = item;
        }
    }
    Ok(best)
}

/// The standard sort cannot stop at an error, and may panic on a user's order that is none.
fn merge_sort<T>(mut items: Vec<T>, before: &mut impl FnMut(&T, &T) -> Eval<bool>) -> Eval<Vec<T>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut merged = Vec::with_capacity(items.len());
    let right = merge_sort(items.split_off(items.len() / 2), before);
    // As in `Machine::each`, a wait on one side does not keep the other from asking for its files.
    let left = if matches!(right, Err(Stop::Failed(_))) { Ok(items) } else { merge_sort(items, before) };
    let mut right = right?.into_iter().peekable();
    let mut left = left?.into_iter().peekable();
    while let (Some(a), Some(b)) = (left.peek(), right.peek()) {
        merged.extend(if before(b, a)? { right.next() } else { left.next() });
    }
    merged.extend(left.chain(right));
    Ok(merged)
}

fn group<'db>(m: &mut Machine<'db>, key: &Lazy<'db>, list: &[Lazy<'db>]) -> Eval<Vec<Value<'db>>> {
    let keyed = keyed(m, key, list)?;
    let mut groups: Vec<(Value, Vec<Lazy>)> = Vec::new();
    for (key, item) in merge_sort(keyed, &mut |a, b| Ok(m.compare(&a.0, &b.0)?.is_lt()))? {
        match groups.last_mut() {
            Some(last) if m.compare(&last.0, &key)?.is_eq() => last.1.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    let record =
        |(key, values): (Value<'db>, _)| Value::record([("key", key.into()), ("values", Value::list(values).into())]);
    Ok(groups.into_iter().map(record).collect())
}
