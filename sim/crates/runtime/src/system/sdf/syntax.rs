//! The nested lists that an SDF file is made of (IEEE 1497).

const MAX_NESTING: usize = 100;

pub(super) enum Node<'a> {
    /// With its quotes and backslashes.
    Word(&'a str),
    List(List<'a>),
}

pub(super) struct List<'a> {
    pub line: usize,
    pub items: Vec<Node<'a>>,
}

/// A line, and what is wrong there.
pub(super) type Mistake = (usize, String);

/// The file, as a list of what stands outermost in it.
pub(super) fn parse(text: &str) -> Result<List<'_>, Mistake> {
    let mut open = Vec::new();
    let mut list = List { line: 1, items: Vec::new() };
    let mut line = 1;
    let mut rest = text.trim_start_matches('\u{feff}');
    while let Some(first) = rest.chars().next() {
        let up_to = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let mut length = first.len_utf8();
        match first {
            '(' if open.len() == MAX_NESTING => {
                return Err((line, format!("this is nested more than {MAX_NESTING} deep")));
            }
            '(' => open.push(std::mem::replace(&mut list, List { line, items: Vec::new() })),
            ')' => {
                let inner = std::mem::replace(&mut list, open.pop().ok_or((line, "this `)` closes nothing".into()))?);
                list.items.push(Node::List(inner));
            }
            _ if first.is_whitespace() => {}
            _ if rest.starts_with("//") => length = up_to(2, "\n"),
            _ if rest.starts_with("/*") => length = up_to(2, "*/"),
            _ => {
                length = if first == '"' { up_to(1, "\"") } else { word_length(rest) };
                list.items.push(Node::Word(&rest[..length]));
            }
        }
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    if open.is_empty() { Ok(list) } else { Err((list.line, "this `(` is never closed".into())) }
}

fn word_length(text: &str) -> usize {
    let mut is_escaped = false;
    let ends = |c: char| {
        let ends = !is_escaped && (c.is_whitespace() || matches!(c, '(' | ')'));
        is_escaped = !is_escaped && c == '\\';
        ends
    };
    text.find(ends).unwrap_or(text.len())
}

impl<'a> List<'a> {
    /// Its first word, in lower case.
    pub fn keyword(&self) -> String {
        match self.items.first() {
            Some(Node::Word(word)) => word.to_ascii_lowercase(),
            _ => String::new(),
        }
    }

    /// What follows the keyword.
    pub fn rest(&self) -> &[Node<'a>] {
        self.items.get(1..).unwrap_or_default()
    }

    /// The lists in it that start with a keyword.
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &List<'a>> {
        self.lists().filter(move |list| list.keyword() == keyword)
    }

    pub fn lists(&self) -> impl Iterator<Item = &List<'a>> {
        self.items.iter().filter_map(|item| if let Node::List(list) = item { Some(list) } else { None })
    }

    /// The text of such a list, less its keyword.
    pub fn entry(&self, keyword: &str) -> Option<String> {
        self.all(keyword).next().map(|list| text(list.rest()))
    }
}

/// The words, joined with no space or quote.
pub(super) fn text(nodes: &[Node<'_>]) -> String {
    let text = |node: &Node<'_>| match node {
        Node::Word(word) => word.trim_matches('"').to_owned(),
        Node::List(list) => text(&list.items),
    };
    nodes.iter().map(text).collect()
}
