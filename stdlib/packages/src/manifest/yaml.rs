//! YAML as a tree that knows its lines. Scalars stay text, so that the version `1.20` is not `1.2`.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Error, Result, anyhow};
use indexmap::IndexMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MAX_DEPTH: usize = 128;
/// With every alias written out.
const MAX_NODES: usize = 10_000_000;

#[derive(Clone)]
pub(super) struct Node {
    file: Rc<Path>,
    line: usize,
    kind: Rc<Kind>,
    size: usize,
    depth: usize,
}

enum Kind {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

/// A list or a map whose end is still to come.
struct Open {
    line: usize,
    anchor: usize,
    is_map: bool,
    items: Vec<Node>,
}

pub(super) fn parse(file: &Path, text: &str) -> Result<Node> {
    let start = Node { file: file.into(), line: 1, kind: Rc::new(Kind::Null), size: 1, depth: 0 };
    let at = |line| Node { line, ..start.clone() };
    let mut parser = Parser::new_from_str(text);
    let mut anchors = HashMap::<usize, Node>::new();
    let mut open = Vec::<Open>::new();
    loop {
        let (event, mark) = parser.next_token().map_err(|error| at(error.marker().line()).error(error.info()))?;
        let here = at(mark.line());
        let (node, anchor) = match event {
            Event::Scalar(text, TScalarStyle::Plain, anchor, _) if matches!(&*text, "" | "~" | "null") => {
                (here, anchor)
            }
            Event::Scalar(text, _, anchor, _) => (here.with(Kind::Text(text)), anchor),
            Event::Alias(anchor) => {
                (anchors.get(&anchor).cloned().ok_or_else(|| here.error("this alias holds itself"))?, 0)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if open.len() == MAX_DEPTH {
                    return Err(here.error(format!("it nests more than {MAX_DEPTH} deep")));
                }
                open.push(Open {
                    line: here.line,
                    anchor,
                    is_map: matches!(event, Event::MappingStart(..)),
                    items: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd if let Some(Open { line, anchor, is_map, items }) = open.pop() => {
                (at(line).with(if is_map { Kind::Map(map(&items)?) } else { Kind::List(items) }), anchor)
            }
            Event::StreamEnd => return Ok(start),
            _ => continue,
        };
        if node.size > MAX_NODES || node.depth > MAX_DEPTH {
            return Err(node.error("with its aliases written out, it is too large"));
        }
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.items.push(node),
            None => return Ok(node),
        }
    }
}

/// Of two values for one key, the later counts. The key `<<` names a map to inherit from.
fn map(items: &[Node]) -> Result<IndexMap<String, Node>> {
    let mut own = IndexMap::new();
    for [key, value] in items.as_chunks().0 {
        own.insert(key.text()?.to_owned(), value.clone());
    }
    match own.shift_remove("<<") {
        Some(parent) => Ok(merge(parent.map()?, &own, |key| key.ends_with("_append"))),
        None => Ok(own),
    }
}

/// Merges as FuseSoC does, which goes deeper than YAML: maps are merged, and the lists within them joined.
fn merge(
    parent: &IndexMap<String, Node>,
    own: &IndexMap<String, Node>,
    joins: fn(&str) -> bool,
) -> IndexMap<String, Node> {
    let mut merged = parent.clone();
    for (key, value) in own {
        let value = match (parent.get(key).map(|node| &*node.kind), &*value.kind) {
            (Some(Kind::Map(parent)), Kind::Map(own)) => value.with(Kind::Map(merge(parent, own, |_| true))),
            (Some(Kind::List(parent)), Kind::List(own)) if joins(key) => {
                value.with(Kind::List([&parent[..], own].concat()))
            }
            _ => value.clone(),
        };
        merged.insert(key.clone(), value);
    }
    merged
}

impl Node {
    fn with(&self, kind: Kind) -> Self {
        let children: Vec<_> = match &kind {
            Kind::List(items) => items.iter().collect(),
            Kind::Map(fields) => fields.values().collect(),
            Kind::Null | Kind::Text(_) => Vec::new(),
        };
        let size = 1 + children.iter().map(|child| child.size).sum::<usize>();
        let depth = children.iter().map(|child| child.depth + 1).max().unwrap_or(0);
        Self { file: self.file.clone(), line: self.line, kind: Rc::new(kind), size, depth }
    }

    pub fn error(&self, problem: impl Display) -> Error {
        anyhow!("{}:{}: {problem}", self.file.display(), self.line)
    }

    pub fn is_null(&self) -> bool {
        matches!(*self.kind, Kind::Null)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Kind::Text(text) = &*self.kind { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Kind::List(items) = &*self.kind { Some(items) } else { None }
    }

    pub fn text(&self) -> Result<&str> {
        self.as_text().ok_or_else(|| self.error("expected a string here"))
    }

    pub fn map(&self) -> Result<&IndexMap<String, Node>> {
        if let Kind::Map(fields) = &*self.kind { Ok(fields) } else { Err(self.error("expected `key: value` here")) }
    }

    /// A map's field, unless that is absent or empty.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Kind::Map(fields) = &*self.kind else { return None };
        fields.get(key).filter(|node| !node.is_null())
    }

    pub fn require(&self, key: &str) -> Result<&Node> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub fn text_at(&self, key: &str) -> Result<Option<&str>> {
        self.get(key).map(Node::text).transpose()
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.get(key).and_then(Node::as_text).is_some_and(is_true)
    }

    /// The items of a field, which has none if it is absent.
    pub fn list_at(&self, key: &str) -> Result<&[Node]> {
        let Some(node) = self.get(key) else { return Ok(&[]) };
        node.as_list().ok_or_else(|| node.error(format!("`{key}` must be a list")))
    }

    /// The entries of a field, which has none if it is absent.
    pub fn map_at(&self, key: &str) -> Result<impl Iterator<Item = (&String, &Node)>> {
        Ok(self.get(key).map(Node::map).transpose()?.into_iter().flatten())
    }
}

/// FuseSoC reads YAML 1.1, which has several words for this.
pub(super) fn is_true(text: &str) -> bool {
    ["true", "yes", "on"].iter().any(|word| text.eq_ignore_ascii_case(word))
}
