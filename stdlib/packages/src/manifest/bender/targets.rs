//! Bender's targets, and conditions on them such as `all(test, not(fpga))`.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::manifest::yaml::Node;

const MAX_DEPTH: usize = 128;

/// The targets that are active in one package.
pub(super) struct Targets(BTreeSet<String>);

impl Targets {
    /// `PACKAGE:NAME` counts only in that package, and `-NAME` switches a target off.
    pub fn of(package: &str, given: &[String]) -> Self {
        let own = |target: String| match target.split_once(':') {
            Some((owner, name)) => (owner == package || owner == "*").then(|| name.to_owned()),
            None => Some(target),
        };
        let all: BTreeSet<_> = given.iter().map(|target| target.to_lowercase()).filter_map(own).collect();
        Self(all.iter().filter(|name| !name.starts_with('-') && !all.contains(&format!("-{name}"))).cloned().collect())
    }

    pub fn defines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|name| format!("TARGET_{}", name.to_uppercase().replace(['-', '.'], "_")))
    }

    /// Whether the `target` of a group, a dependency or an entry holds. One with none always does.
    pub fn admit(&self, node: &Node) -> Result<bool> {
        let Some(condition) = node.get("target") else { return Ok(true) };
        let text = condition.text()?.to_lowercase();
        let mut rest = text.as_str();
        match self.holds(&mut rest, 0) {
            Some(holds) if rest.trim().is_empty() => Ok(holds),
            _ => Err(condition.error(format!("`{text}` is no condition on targets, such as `all(test, not(fpga))`"))),
        }
    }

    fn holds(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        if eat(rest, '*') {
            return Some(true);
        }
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).unwrap_or(rest.len()));
        *rest = after;
        if !eat(rest, '(') {
            return (!name.is_empty()).then(|| self.0.contains(name));
        }
        let mut values = Vec::new();
        while !eat(rest, ')') {
            if depth == MAX_DEPTH {
                return None;
            }
            values.push(self.holds(rest, depth + 1)?);
            if !eat(rest, ',') && !rest.starts_with(')') {
                return None;
            }
        }
        match (name, &values[..]) {
            ("all", _) => Some(!values.contains(&false)),
            ("any", _) => Some(values.contains(&true)),
            ("not", [value]) => Some(!value),
            ("", [value]) => Some(*value),
            _ => None,
        }
    }
}

fn eat(rest: &mut &str, sign: char) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(sign).map(|after| *rest = after).is_some()
}
