//! The values of tags and options: finished, immutable, and fit to be part of a query's key.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fud3_lang::Name;
use fud3_lang::types::Type;

use crate::address::Address;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Bool(bool),
    Int(i64),
    /// The bits of a finite `f64`.
    Float(u64),
    String(Name),
    Path(Address),
    List(Arc<[Constant]>),
}

impl Constant {
    pub(crate) fn float(value: f64) -> Self {
        // Adding zero turns -0.0 into 0.0, which compares equal to it.
        Constant::Float((value + 0.0).to_bits())
    }

    /// As [`Setting::Text`] would spell it.
    pub(crate) fn plain(&self) -> String {
        match self {
            Constant::String(text) => text.to_string(),
            other => other.to_string(),
        }
    }
}

/// As a description spells it.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Bool(value) => value.fmt(f),
            Constant::Int(value) => value.fmt(f),
            Constant::Float(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Constant::String(text) => {
                let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("${", "\\${")];
                let controls = [("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
                let escape = |text: String, (from, to)| text.replace(from, to);
                write!(f, "\"{}\"", escapes.into_iter().chain(controls).fold(text.to_string(), escape))
            }
            Constant::Path(address @ Address::Disk(path)) if path.is_relative() => write!(f, "./{address}"),
            Constant::Path(address @ (Address::Made(_) | Address::Copy(_))) => write!(f, "<{address}>"),
            Constant::Path(address) => address.fmt(f),
            Constant::List(items) => {
                let items: Vec<_> = items.iter().map(Constant::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
        }
    }
}

/// An option's value as the command line or a config file gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// Converts to any type. For a list it is split into words, as a shell would.
    Text(String),
    Bool(bool),
    Int(i64),
    Float(f64),
    List(Vec<Setting>),
}

impl Setting {
    /// The value of type `ty` that this stands for, if there is one.
    pub(crate) fn convert(&self, ty: &Type, project: &Path) -> Option<Constant> {
        self.convert_in(ty, project, Path::new(""))
    }

    /// Converts the setting to `ty`. Paths start from `folder`.
    pub(crate) fn convert_in(&self, ty: &Type, project: &Path, folder: &Path) -> Option<Constant> {
        let finite = |value: f64| value.is_finite().then(|| Constant::float(value));
        let list = |items: &[Setting], item: &Type| {
            let items = items.iter().map(|it| it.convert_in(item, project, folder));
            items.collect::<Option<_>>().map(Constant::List)
        };
        match (self, ty) {
            (Setting::List(items), Type::List(item)) => list(items, item),
            (Setting::List(_), _) => None,
            (Setting::Text(text), Type::List(item)) => {
                list(&words(text)?.into_iter().map(Setting::Text).collect::<Vec<_>>(), item)
            }
            (_, Type::List(item)) => list(std::slice::from_ref(self), item),
            (Setting::Text(text), Type::String) => Some(Constant::String(text.as_str().into())),
            (_, Type::String) => Some(Constant::String(self.to_string().into())),
            (Setting::Text(text), Type::Path) if !text.is_empty() => {
                Some(Constant::Path(Address::given(project, &folder.join(at_home(text)))))
            }
            (Setting::Text(text), Type::Bool) => text.trim().parse().ok().map(Constant::Bool),
            (Setting::Text(text), Type::Int) => parse_int(text).map(Constant::Int),
            (Setting::Text(text), Type::Float) => finite(text.trim().parse().ok()?),
            (&Setting::Bool(value), Type::Bool) => Some(Constant::Bool(value)),
            (&Setting::Int(value), Type::Int) => Some(Constant::Int(value)),
            (&Setting::Int(value), Type::Float) => finite(value as f64),
            (&Setting::Float(value), Type::Float) => finite(value),
            (&Setting::Float(value), Type::Int) => whole(value).map(Constant::Int),
            _ => None,
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Setting::Text(text) => text.fmt(f),
            Setting::Bool(value) => value.fmt(f),
            Setting::Int(value) => value.fmt(f),
            Setting::Float(value) => write!(f, "{value:?}"),
            Setting::List(items) => {
                let items: Vec<_> = items.iter().map(Setting::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
        }
    }
}

impl From<&str> for Setting {
    fn from(text: &str) -> Self {
        Setting::Text(text.into())
    }
}

/// Splits text as a shell would, or gives `None` for an unclosed quote.
pub(crate) fn words(text: &str) -> Option<Vec<String>> {
    // A word such as `#1` is a word here, where `shlex` would drop it and the rest of the line.
    const HASH: &str = "\0";
    let words = shlex::split(&text.replace('#', HASH))?;
    Some(words.into_iter().map(|word| word.replace(HASH, "#")).collect())
}

/// Expands a leading `~`, which no shell does in a config file or after `-s key=`.
pub(crate) fn at_home(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

/// A decimal, `0x`, `0o` or `0b` number, with `_` between digits if liked, or a whole `1e9`.
pub(crate) fn parse_int(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => (-1, digits),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, digits),
    };
    if !digits.starts_with(|first: char| first.is_digit(radix)) {
        return None;
    }
    let digits = digits.replace('_', "");
    let size = match digits.split_once(['e', 'E']) {
        Some((digits, power)) if radix == 10 => {
            (digits.parse::<i128>().ok()?).checked_mul(10_i128.checked_pow(power.parse().ok()?)?)?
        }
        _ => i128::from_str_radix(&digits, radix).ok()?,
    };
    (sign * size).try_into().ok()
}

/// The `Int` that equals `value`.
pub(crate) fn whole(value: f64) -> Option<i64> {
    let fits = (i64::MIN as f64..i64::MAX as f64).contains(&value);
    (fits && value.fract() == 0.0).then_some(value as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_as_people_write_them() {
        let good = [(" 42\n", 42), ("-0x1F", -31), ("1_000", 1000), ("5e8", 500_000_000), ("007", 7)];
        for (text, value) in good {
            assert_eq!(parse_int(text), Some(value), "{text}");
        }
        assert_eq!(parse_int("-9223372036854775808"), Some(i64::MIN));
        for text in ["", "two", "--1", "0x-1", "1.5", "1e-1", "9223372036854775808", "1e99", "1 2"] {
            assert_eq!(parse_int(text), None, "{text}");
        }
    }

    #[test]
    fn text_for_a_list_is_split_as_a_shell_would() {
        let convert = |text: &str| {
            let found = Setting::from(text).convert(&Type::List(Type::String.into()), Path::new("/"));
            found.map(|list| list.to_string())
        };
        assert_eq!(convert(" -p 'no opt' #1 $x").unwrap(), r##"["-p", "no opt", "#1", "$x"]"##);
        assert_eq!(convert("").unwrap(), "[]");
        assert_eq!(convert("'open"), None);
    }
}
