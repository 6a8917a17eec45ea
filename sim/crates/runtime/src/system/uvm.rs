//! UVM's functions for its command line and its regular expressions.

use fud3_sim_ir::{Bits, Type, UvmOp, Value};
use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::{Arguments, Context, int, unit};

/// The patterns that have been compiled, numbered from 1. They outlast a step back, which does no harm.
#[derive(Default)]
pub(crate) struct Patterns {
    compiled: Vec<Regex>,
    numbers: FxHashMap<String, u64>,
    /// What was wrong with the last that was malformed.
    problem: String,
}

impl Patterns {
    /// 0 if it is malformed.
    fn compile(&mut self, pattern: &[u8], is_glob: bool) -> u64 {
        let pattern = String::from_utf8_lossy(pattern);
        let source =
            if is_glob { from_glob(&pattern) } else { without_slashes(&pattern).unwrap_or(&pattern).to_owned() };
        if let Some(&known) = self.numbers.get(&source) {
            return known;
        }
        match RegexBuilder::new(&from_posix(&source)).unicode(false).dot_matches_new_line(true).build() {
            Ok(regex) => {
                self.compiled.push(regex);
                self.numbers.insert(source, self.compiled.len() as u64);
                self.compiled.len() as u64
            }
            Err(error) => {
                self.problem = error.to_string();
                0
            }
        }
    }

    /// 0 for a match, as `regexec` gives.
    fn execute(&self, number: u64, text: &[u8]) -> Value {
        let regex = usize::try_from(number).ok().and_then(|number| self.compiled.get(number.checked_sub(1)?));
        int((!regex.is_some_and(|regex| regex.is_match(text))).into())
    }
}

fn without_slashes(pattern: &str) -> Option<&str> {
    pattern.strip_prefix('/')?.strip_suffix('/')
}

/// Inside POSIX brackets nearly every character stands for itself, where the `regex` crate gives several a meaning.
fn from_posix(pattern: &str) -> String {
    let mut regex = String::new();
    let mut rest = pattern;
    // How many characters have been read inside the open brackets.
    let mut inside: Option<usize> = None;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        match (inside, character) {
            (None, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (None, '[') => length += usize::from(rest.starts_with("[^")),
            (Some(_), '[')
                if rest.starts_with("[:")
                    && let Some(end) = rest.find(":]") =>
            {
                length = end + 2
            }
            (Some(0), ']') | (Some(_), '[' | '\\' | '&' | '~') => regex.push('\\'),
            _ => {}
        }
        inside = match (inside, character) {
            (None, '[') => Some(0),
            (Some(1..), ']') => None,
            _ => inside.map(|count| count + 1),
        };
        regex.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    regex
}

/// Between slashes, a glob is a regular expression already.
fn from_glob(glob: &str) -> String {
    if let Some(inside) = without_slashes(glob) {
        return inside.to_owned();
    }
    let mut regex = String::from("^");
    for character in glob.strip_prefix('^').unwrap_or(glob).chars().filter(|_| glob != "/") {
        match character {
            '*' | '+' => regex.extend(['.', character]),
            '?' => regex.push('.'),
            '.' | '[' | ']' | '(' | ')' => regex.extend(['\\', character]),
            _ => regex.push(character),
        }
    }
    if !regex.ends_with('$') {
        regex.push('$');
    }
    regex
}

pub(super) fn call(cx: &mut Context<'_>, op: UvmOp, arguments: &Arguments<'_>, ty: &Type) -> Value {
    let patterns = &mut cx.host.patterns;
    let text = |text: &str| Value::Text(text.into());
    match op {
        UvmOp::NextArgument => {
            let position = if arguments.int(0) == 0 { cx.state.next_argument } else { 0 };
            cx.state.next_argument = position + 1;
            let plusarg = |position: usize| {
                cx.host
                    .options
                    .plusargs
                    .get(position)
                    .map_or_else(String::new, |plusarg| format!("+{}", plusarg.trim_start_matches('+')))
            };
            text(&position.checked_sub(1).map_or_else(|| "fud3".to_owned(), plusarg))
        }
        UvmOp::ToolName => text("fud3"),
        UvmOp::ToolVersion => text(env!("CARGO_PKG_VERSION")),
        UvmOp::Deglob => {
            let slash = if arguments.optional_int(1) == Some(0) { "" } else { "/" };
            text(&format!("{slash}{}{slash}", from_glob(&String::from_utf8_lossy(&arguments.text(0)))))
        }
        UvmOp::Compile => Bits::from_u64(64, patterns.compile(&arguments.text(0), arguments.int(1) != 0)).into(),
        UvmOp::Execute => patterns.execute(arguments.int(0) as u64, &arguments.text(1)),
        UvmOp::Match | UvmOp::CompileAndExecute => {
            let number = patterns.compile(&arguments.text(0), arguments.int(2) != 0);
            let outcome = patterns.execute(number, &arguments.text(1));
            let Some((address, _)) = arguments.places.first() else { return outcome };
            cx.store.write(cx.program, address, outcome);
            if *ty == Type::BIT { Bits::from_bool(number != 0).into() } else { Bits::from_u64(64, number).into() }
        }
        UvmOp::Problem => text(&patterns.problem),
        UvmOp::Free | UvmOp::Backdoor(_) => unit(),
    }
}
