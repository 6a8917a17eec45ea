//! A core's vendor, library, name and version, and a dependency on such a core.

use std::fmt;

use anyhow::Result;

use crate::manifest::yaml::Node;

#[derive(Clone)]
pub(super) struct Vlnv {
    /// `vendor:library:name`
    pub name: String,
    pub version: Version,
    /// Empty where any version will do.
    relation: &'static str,
    text: String,
}

/// The numbers without zeros at their end, then whether no letters follow them, then the revision.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(Vec<u64>, bool, u64);

impl Vlnv {
    pub fn parse(node: &Node, text: &str) -> Result<Self> {
        let relation = [">=", "<=", ">", "<", "=", "^", "~"].into_iter().find(|relation| text.starts_with(relation));
        let rest = &text[relation.map_or(0, str::len)..];
        let (name, version) = match rest.split(':').collect::<Vec<_>>()[..] {
            [vendor, library, name] => (format!("{vendor}:{library}:{name}"), ""),
            [vendor, library, name, version] => (format!("{vendor}:{library}:{name}"), version),
            // The oldest form: `name`, `name-1.2` or `name-1.2-r3`.
            [old] => match split_revision(old).0.rsplit_once('-') {
                Some((name, version)) if version.starts_with(|c: char| c.is_ascii_digit()) => {
                    (format!("::{name}"), &old[name.len() + 1..])
                }
                _ => (format!("::{old}"), ""),
            },
            _ => return Err(node.error(format!("`{text}` is not of the form `vendor:library:name:version`"))),
        };
        let relation = if version.is_empty() { "" } else { relation.unwrap_or("=") };
        Ok(Self { name, version: Version::parse(version), relation, text: text.into() })
    }

    /// Whether a version meets this dependency.
    pub fn admits(&self, version: &Version) -> bool {
        let number = |version: &Version, index| version.0.get(index).copied().unwrap_or(0);
        let shares = |count| (0..count).all(|index| number(version, index) == number(&self.version, index));
        match self.relation {
            "=" => *version == self.version,
            ">" => *version > self.version,
            "<" => *version < self.version,
            ">=" => *version >= self.version,
            "<=" => *version <= self.version,
            "^" => *version >= self.version && shares(1),
            "~" => *version >= self.version && shares(2),
            _ => true,
        }
    }

    /// The name alone, without vendor and library.
    pub fn plain_name(&self) -> String {
        self.name.rsplit(':').next().unwrap_or_default().into()
    }

    /// What FuseSoC sorts cores by.
    pub fn sort_key(&self) -> String {
        self.name.replace(':', "_").trim_start_matches('_').replace('-', "__")
    }
}

impl fmt::Display for Vlnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Version {
    fn parse(text: &str) -> Self {
        let (text, revision) = split_revision(text);
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let mut numbers: Vec<u64> = text[..end].split('.').map(|number| number.parse().unwrap_or(0)).collect();
        while numbers.pop_if(|number| *number == 0).is_some() {}
        Self(numbers, end == text.len(), revision)
    }
}

fn split_revision(text: &str) -> (&str, u64) {
    text.rsplit_once("-r").and_then(|(rest, revision)| Some((rest, revision.parse().ok()?))).unwrap_or((text, 0))
}
