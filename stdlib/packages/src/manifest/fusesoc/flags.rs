//! FuseSoC's flags, and the strings that depend on them, such as `!tool_quartus? (ram.v)`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Request;
use crate::manifest::yaml::{Node, is_true};

#[derive(Clone)]
pub(super) struct Flags(BTreeSet<String>);

impl Flags {
    /// A flag with a value, such as `tool`, is tested as `tool_VALUE`.
    pub fn new(request: &Request, target: &Node) -> Result<Self> {
        let mut values = BTreeMap::new();
        for (name, value) in target.map_at("flags")? {
            values.insert(name.as_str(), value.as_text().unwrap_or("false"));
        }
        let tool = Some(&*request.tool).filter(|tool| !tool.is_empty()).or(target.text_at("default_tool")?);
        values.extend(tool.map(|tool| ("tool", tool)));
        values.insert("target", &request.target);
        values.extend(request.flags.iter().map(|flag| match flag.strip_prefix('-') {
            Some(name) => (name, "false"),
            None => (flag.trim_start_matches('+'), "true"),
        }));
        let flag = |(name, value): (&str, &str)| if is_true(value) { name.into() } else { format!("{name}_{value}") };
        Ok(Self(values.into_iter().map(flag).collect()))
    }

    pub fn at_top(&self) -> Self {
        Self(self.0.iter().cloned().chain(["is_toplevel".into()]).collect())
    }

    /// The words of `text` whose conditions hold.
    pub fn expand(&self, node: &Node, text: &str) -> Result<String> {
        if !text.contains('?') {
            return Ok(text.trim().into());
        }
        let malformed = || node.error(format!("`{text}` is not of the form `flag? (words)`"));
        let spaced = text.replace('?', " ? ").replace('(', " ( ").replace(')', " ) ").replace('!', " ! ");
        let tokens: Vec<_> = spaced.split_whitespace().collect();
        let mut rest = &tokens[..];
        let mut open = Vec::new();
        let mut words = Vec::new();
        loop {
            let holds = open.last().copied().unwrap_or(true);
            rest = match rest {
                [] if open.is_empty() => return Ok(words.join(" ")),
                ["!", flag, "?", "(", rest @ ..] => {
                    open.push(holds && !self.0.contains(*flag));
                    rest
                }
                [flag, "?", "(", rest @ ..] => {
                    open.push(holds && self.0.contains(*flag));
                    rest
                }
                [")", rest @ ..] => open.pop().map(|_| rest).ok_or_else(malformed)?,
                [] | ["!" | "?" | "(", ..] => return Err(malformed()),
                [word, rest @ ..] => {
                    words.extend(holds.then_some(*word));
                    rest
                }
            };
        }
    }
}
