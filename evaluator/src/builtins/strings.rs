//! Functions on strings. Lengths and positions count characters, not bytes.

use fud3_lang::Name;
use regex::Regex;

use super::builtins;
use crate::constant::words;
use crate::machine::{Eval, Format, Lazy, List, Machine, Value, fail, sized};

builtins! { m;
    /// Text and paths as they are, and anything else as a description would spell it. A made file or a `toFile` is an
    /// error, since a string would not carry the dependency.
    "toString": "Equatable a => a -> String", "toString 1.5" = |value: Value| match (&value, value.text()) {
        (_, Some(text)) => text,
        (Value::Path(address), _) if address.has_place() => address.to_string().into(),
        _ => m.stringify(value, Format::Text)?.into(),
    };
    /// The number of characters.
    "stringLength": "String -> Int", r#"stringLength "été""# = |text: Name| text.chars().count();
    /// At most `length` characters, from position `start`. A negative length means all the rest.
    "substring": "Int -> Int -> String -> String", r#"substring 1 2 "abcd""# = |start: i64, length: i64, text: Name| {
        let Ok(start) = usize::try_from(start) else { return fail("a substring cannot start before position 0") };
        text.chars().skip(start).take(usize::try_from(length).unwrap_or(usize::MAX)).collect::<String>()
    };
    /// The elements, with `separator` between each two.
    "join": "Text a => String -> [a] -> String", r#"join "," [1, 2]"# = |separator: Name, list: List| join(m, &separator, &list)?;
    /// The elements, one after the other.
    "concatStrings": "Text a => [a] -> String", r#"concatStrings ["a", "b"]"# = |list: List| join(m, "", &list)?;
    /// The pieces between the separators. An empty separator gives the characters.
    "split": "String -> String -> [String]", r#"split "," "a,,b""# = |separator: Name, text: Name| {
        let pieces = text.split(&*separator).filter(|piece| !(separator.is_empty() && piece.is_empty()));
        strings(pieces)?
    };
    /// The lines, without their ends. A last line end starts no further line.
    "lines": "String -> [String]", r#"lines "a\r\nb\n""# = |text: Name| strings(text.lines())?;
    /// Each string, followed by a line end.
    "unlines": "[String] -> String", r#"unlines ["a", "b"]"# = |list: List| {
        join(m, "\n", &list)? + if list.is_empty() { "" } else { "\n" }
    };
    /// The pieces between runs of white space.
    "words": "String -> [String]", r#"words " a  b ""# = |text: Name| strings(text.split_whitespace())?;
    /// The words as a shell would read them, with quotes and backslashes but no expansion.
    "splitWords": "String -> [String]", r#"splitWords "-p 'no opt'""# = |text: Name| match words(&text) {
        Some(words) => Value::list(words),
        None => return fail(format!("a quote is not closed in `{}`", excerpt(&text))),
    };
    /// The text without the white space at either end.
    "trim": "String -> String", r#"trim " a \n""# = |text: Name| text.trim();
    /// The text in capitals.
    "toUpper": "String -> String", r#"toUpper "abc""# = |text: Name| text.to_uppercase();
    /// The text in small letters.
    "toLower": "String -> String", r#"toLower "ABC""# = |text: Name| text.to_lowercase();
    /// Whether the text starts with `prefix`.
    "hasPrefix": "String -> String -> Bool", r#"hasPrefix "-" "-g""# = |prefix: Name, text: Name| text.starts_with(&*prefix);
    /// Whether the text ends with `suffix`.
    "hasSuffix": "String -> String -> Bool", r#"hasSuffix ".v" "a.sv""# = |suffix: Name, text: Name| text.ends_with(&*suffix);
    /// Whether `part` is anywhere in the text.
    "hasInfix": "String -> String -> Bool", r#"hasInfix "PASS" "1 PASS""# = |part: Name, text: Name| text.contains(&*part);
    /// The text without `prefix`, if it starts with that.
    "removePrefix": "String -> String -> String", r#"removePrefix "-" "-g""# = |prefix: Name, text: Name| {
        text.strip_prefix(&*prefix).unwrap_or(&text)
    };
    /// The text without `suffix`, if it ends with that.
    "removeSuffix": "String -> String -> String", r#"removeSuffix ".sv" "a.sv""# = |suffix: Name, text: Name| {
        text.strip_suffix(&*suffix).unwrap_or(&text)
    };
    /// The text with each `old` replaced by `new`.
    "replace": "String -> String -> String -> String", r#"replace "-" "_" "a-b-c""# = |old: Name, new: Name, text: Name| {
        sized(text.len() + text.matches(&*old).count().saturating_mul(new.len()))?;
        text.replace(&*old, &new)
    };
    /// The text if the condition holds, and else an empty string.
    "optionalString": "Bool -> String -> String", r#"optionalString false "x""# = |condition: bool, text| {
        if condition { m.force(text)? } else { "".into() }
    };
    /// The value, with `fill` repeated in front until it is `width` characters long.
    "padLeft": "Text a => Int -> String -> a -> String", r#"padLeft 3 "0" 7"# = |width: i64, fill: Name, value| {
        let text = join(m, "", std::slice::from_ref(value))?;
        padding(width, &fill, &text)? + &text
    };
    /// The value, with `fill` repeated behind until it is `width` characters long.
    "padRight": "Text a => Int -> String -> a -> String", r#"padRight 3 "." "a""# = |width: i64, fill: Name, value| {
        let text = join(m, "", std::slice::from_ref(value))?;
        [&*text, &padding(width, &fill, &text)?].concat()
    };
    /// Whether a regular expression matches anywhere in the text.
    "matches": "String -> String -> Bool", r#"matches "^[0-9]+$" "42""# = |pattern: Name, text: Name| regex(&pattern)?.is_match(&text);
    /// Each match of a regular expression, as a list of the whole match and then its groups.
    "findAll": "String -> String -> [[String]]", r#"findAll "([a-z])=([0-9])" "a=1 b=2""# = |pattern: Name, text: Name| {
        let regex = regex(&pattern)?;
        Machine::counted(regex.find_iter(&text).count() as i128 * regex.captures_len() as i128)?;
        let groups = |found: regex::Captures| Value::list(found.iter().map(|group| group.map_or("", |it| it.as_str())));
        Value::list(regex.captures_iter(&text).map(groups))
    };
    /// The BLAKE3 hash of the text, in hexadecimal.
    "hashString": "String -> String", r#"substring 0 8 (hashString "")"# = |text: Name| blake3::hash(text.as_bytes()).to_string();
}

fn strings<'a, 'db>(pieces: impl Iterator<Item = &'a str> + Clone) -> Eval<Value<'db>> {
    Machine::counted(pieces.clone().count() as i128)?;
    Ok(Value::list(pieces))
}

fn join<'db>(m: &mut Machine<'db>, separator: &str, list: &[Lazy<'db>]) -> Eval<String> {
    let mut joined = String::new();
    for (index, item) in m.each(list, Machine::force)?.into_iter().enumerate() {
        let Some(text) = item.text() else { return item.is_not("text") };
        sized(joined.len() + separator.len() + text.len())?;
        joined.extend([if index == 0 { "" } else { separator }, &text]);
    }
    Ok(joined)
}

fn padding(width: i64, fill: &str, text: &str) -> Eval<String> {
    let missing = usize::try_from(width).unwrap_or(0).saturating_sub(text.chars().count());
    sized(missing)?;
    Ok(fill.chars().cycle().take(missing).collect())
}

fn regex(pattern: &str) -> Eval<Regex> {
    Regex::new(pattern).or_else(|error| fail(error.to_string()))
}

/// Enough of a text for a message.
pub(super) fn excerpt(text: &str) -> String {
    let mut shown: String = text.chars().take(60).flat_map(char::escape_debug).collect();
    shown.extend(text.chars().nth(60).map(|_| '…'));
    shown
}
