//! Parses declarations, types, values and builtins.

use std::str::FromStr;
use std::sync::Arc;

use serde_json::Value as Json;

use super::parse_code::Parser;
use super::tree::{Kind, Tree};
use super::{Keyword, ParseError, VERSION};
use crate::{
    Bits, Builtin, Class, ClassId, Design, Field, Format, Handle, Instance, Key, LocalId, Location, Logic, Module,
    ModuleId, Parameter, Piece, Process, ProcessKind, Property, Routine, RoutineId, Scope, ScopeId, ScopeKind,
    Sensitivity, Signal, Spec, Type, Value, Var, VarId,
};

pub(super) type Parsed<T> = Result<T, ParseError>;

const MAX_WORDS: usize = 1 << 29;

/// The file of a location that the text leaves out, whose line is then that of the text itself.
pub(super) const UNPLACED: u32 = u32::MAX - 1;

/// The items of a list that have yet to be read.
#[derive(Clone, Copy)]
pub(super) struct Items<'t> {
    rest: &'t [Tree],
    line: u32,
}

impl Tree {
    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(ParseError { line: self.line, message: format!("expected {what}") })
    }

    pub(super) fn as_word(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.kind { Some(word) } else { None }
    }

    /// The word at the start of a list.
    pub(super) fn head(&self) -> Option<&str> {
        if let Kind::List(items) = &self.kind { items.first()?.as_word() } else { None }
    }

    /// Reads all that follows the head of a list.
    pub(super) fn open<T>(&self, what: &str, read: impl FnOnce(&str, &mut Items<'_>) -> Parsed<T>) -> Parsed<T> {
        let (Some(head), Kind::List(items)) = (self.head(), &self.kind) else { return self.expected(what) };
        let mut items = Items { rest: &items[1..], line: self.line };
        let value = read(head, &mut items)?;
        items.rest.first().map_or(Ok(value), |extra| extra.expected("`)`"))
    }

    /// Reads a word.
    pub(super) fn read<T>(&self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        self.as_word().and_then(read).map_or_else(|| self.expected(what), Ok)
    }
}

impl<'t> Items<'t> {
    pub fn next(&mut self) -> Parsed<&'t Tree> {
        self.rest
            .split_off_first()
            .ok_or_else(|| ParseError { line: self.line, message: "this list ends too soon".into() })
    }

    pub fn next_if(&mut self, test: impl FnOnce(&Tree) -> bool) -> Option<&'t Tree> {
        self.rest.first().filter(|item| test(item))?;
        self.rest.split_off_first()
    }

    /// Reads the next item if it is a list with this head.
    pub fn optional<T>(&mut self, head: &str, read: impl FnOnce(&mut Items<'_>) -> Parsed<T>) -> Parsed<Option<T>> {
        self.next_if(|item| item.head() == Some(head)).map(|item| item.open(head, |_, items| read(items))).transpose()
    }

    /// Reads the lists with this head that come next.
    pub fn repeated<T>(&mut self, head: &str, mut read: impl FnMut(&mut Items<'_>) -> Parsed<T>) -> Parsed<Vec<T>> {
        std::iter::from_fn(|| self.optional(head, &mut read).transpose()).collect()
    }

    pub fn all<T>(&mut self, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        std::iter::from_fn(|| (!self.rest.is_empty()).then(|| read(self))).collect()
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.next()?.read("a number", |word| word.parse().ok())
    }

    pub fn keyword<T: Keyword>(&mut self) -> Parsed<T> {
        let words: Vec<_> = T::ALL.iter().map(|(word, _)| *word).collect();
        self.next()?.read(&format!("one of {}", words.join(", ")), T::from_keyword)
    }

    pub fn location(&mut self) -> Parsed<Location> {
        let Some(item) = self.next_if(|item| item.as_word().is_some_and(|word| word.starts_with('@'))) else {
            return Ok(Location { file: UNPLACED, line: self.line, column: 0 });
        };
        item.read("@FILE:LINE or @FILE:LINE:COLUMN", |word| {
            let (file, rest) = word[1..].split_once(':')?;
            let (line, column) = rest.split_once(':').unwrap_or((rest, "0"));
            Some(Location { file: file.parse().ok()?, line: line.parse().ok()?, column: column.parse().ok()? })
        })
    }

    pub fn width(&mut self) -> Parsed<u32> {
        self.next()?.read("a width", width)
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let item = self.next()?;
        match item.as_word() {
            Some("real") => Ok(Type::Real),
            Some("text") => Ok(Type::Text),
            Some("handle") => Ok(Type::Handle),
            Some("unit") => Ok(Type::unit()),
            Some(_) => item.read("a type", width).map(Type::Bits),
            None => item.open("a type", |head, items| match head {
                "array" => match Type::array(items.ty()?, items.number()?) {
                    array if words(&array) <= MAX_WORDS => Ok(array),
                    _ => item.expected("an array of at most 4 GiB"),
                },
                "logic" => items.width().map(Type::Logic),
                "list" => Ok(Type::List(Arc::new(items.ty()?))),
                "map" => Ok(Type::Map(Arc::new(items.ty()?), Arc::new(items.ty()?))),
                "tuple" => Ok(Type::Tuple(items.all(Items::ty)?.into())),
                _ => item.expected("a type"),
            }),
        }
    }

    pub fn string(&mut self) -> Parsed<String> {
        let item = self.next()?;
        match &item.kind {
            Kind::Text(bytes) if let Ok(string) = str::from_utf8(bytes) => Ok(string.into()),
            _ => item.expected("a name in quotes"),
        }
    }

    /// Items are numbered by their order. Their text says the number too, for the reader.
    fn own_id(&mut self, index: usize) -> Parsed<()> {
        self.next()?.read(&format!("#{index}"), |word| (id(word)? as usize == index).then_some(()))
    }

    fn scope_id(&mut self) -> Parsed<Option<ScopeId>> {
        self.optional("in", |items| items.number().map(ScopeId))
    }

    fn locals(&mut self) -> Parsed<Vec<Type>> {
        Ok(self.optional("locals", |items| items.all(Items::ty))?.unwrap_or_default())
    }
}

pub(super) fn design(trees: &[Tree]) -> Parsed<Design> {
    let mut items = Items { rest: trees, line: 1 };
    if !matches!(items.optional("fud3-ir", |items| items.number())?, Some(1..=VERSION)) {
        let message = format!("expected `(fud3-ir {VERSION})`: only versions 1 to {VERSION} can be read");
        return Err(ParseError { line: 1, message });
    }
    let design = declarations(&mut items)?;
    design.verify().map_err(|malformed| {
        let head = if malformed.kind == "variable" { "var" } else { malformed.kind };
        let item = trees.iter().filter(|item| item.head() == Some(head)).nth(malformed.index);
        ParseError { line: item.map_or(1, |item| item.line), message: malformed.problem }
    })?;
    Ok(design)
}

/// Reads all that is left of a text, or of a module in it.
fn declarations(items: &mut Items<'_>) -> Parsed<Design> {
    // An initial value may name a later variable, so the types come first.
    let var_type = |item: &Tree| match &item.kind {
        Kind::List(parts) => Items { rest: parts.get(3..).unwrap_or_default(), line: item.line }.ty(),
        _ => item.expected("a variable"),
    };
    let vars = items.rest.iter().filter(|item| item.head() == Some("var")).map(var_type).collect::<Parsed<Vec<_>>>()?;
    let mut design = Design::default();
    for item in std::mem::take(&mut items.rest) {
        item.open("a declaration", |head, items| {
            match head {
                "precision" => {
                    let exponent = |word: &str| word.parse().ok().filter(|exponent| (-15..=2).contains(exponent));
                    design.precision = items.next()?.read("a power of ten from -15 to 2", exponent)?;
                }
                "file" => design.files.push(items.string()?),
                "import" | "export" => design.prototypes.push(prototype(items, head == "export")?),
                "scope" => design.scopes.push(items.own_id(design.scopes.len()).and_then(|()| scope(items))?),
                "var" => design.vars.push(items.own_id(design.vars.len()).and_then(|()| var(items, &vars))?),
                "routine" => {
                    design.routines.push(items.own_id(design.routines.len()).and_then(|()| routine(items, &vars))?)
                }
                "class" => design.classes.push(items.own_id(design.classes.len()).and_then(|()| class(items))?),
                "process" => design.processes.push(process(items, &vars)?),
                "module" => design.modules.push(items.own_id(design.modules.len()).and_then(|()| module(items))?),
                "instance" => design.instances.push(instance(items)?),
                _ => return item.expected("a declaration"),
            }
            Ok(())
        })?;
    }
    Ok(design)
}

fn prototype(items: &mut Items<'_>, is_export: bool) -> Parsed<crate::foreign::Prototype> {
    let location = items.location()?;
    let item = items.next()?;
    let function = serde_json::from_value(json(item)?).or_else(|_| item.expected("a function of C"))?;
    Ok(crate::foreign::Prototype { function, is_export, location })
}

fn module(items: &mut Items<'_>) -> Parsed<Module> {
    let name = items.string()?;
    let black_boxes = items.optional("black-boxes", |items| items.all(|items| items.number().map(ScopeId)))?;
    let has_timescale = items.rest.iter().any(|item| item.head() == Some("precision"));
    Ok(Module { name, black_boxes: black_boxes.unwrap_or_default(), has_timescale, design: declarations(items)? })
}

fn instance(items: &mut Items<'_>) -> Parsed<Instance> {
    fn pairs<Id>(items: &mut Items<'_>, head: &str, id: fn(u32) -> Id) -> Parsed<Vec<(Id, Id)>> {
        items.repeated(head, |items| Ok((id(items.number()?), id(items.number()?))))
    }
    Ok(Instance {
        module: ModuleId(items.number()?),
        location: items.location()?,
        scopes: pairs(items, "scope", ScopeId)?,
        inputs: pairs(items, "input", VarId)?,
        stand_ins: pairs(items, "stand-in", VarId)?,
    })
}

pub(super) fn parameter(items: &mut Items<'_>) -> Parsed<Parameter> {
    let name = items.string()?;
    let item = items.next()?;
    match value(item)? {
        Value::Items(_) | Value::Map(_) | Value::Handle(_) => item.expected("a number or a string"),
        value => Ok(Parameter { name, value, signed: items.optional("signed", |_| Ok(()))?.is_some(), is_text: false }),
    }
}

/// The least that a value of a type takes.
fn words(ty: &Type) -> usize {
    match ty {
        Type::Array(element, length) => words(element).saturating_mul(*length as usize),
        Type::Tuple(fields) => fields.iter().map(words).fold(1, usize::saturating_add),
        _ => ty.words().unwrap_or(1),
    }
}

fn scope(items: &mut Items<'_>) -> Parsed<Scope> {
    let name = items.string()?;
    let kind = match items.next_if(|item| item.as_word().is_some()) {
        None => ScopeKind::Instance(items.string()?),
        Some(item) => item.read("a kind of scope", |word| match word {
            "package" => Some(ScopeKind::Package),
            "block" => Some(ScopeKind::Block),
            "routine" => Some(ScopeKind::Routine),
            _ => None,
        })?,
    };
    let parent = items.scope_id()?;
    let parameters = items.repeated("parameter", parameter)?;
    Ok(Scope {
        interface_ports: Vec::new(),
        name,
        kind,
        parent,
        parameters,
        signals: items.all(|items| signal(items.next()?))?,
        origin: crate::ScopeOrigin::default(),
    })
}

fn signal(item: &Tree) -> Parsed<Signal> {
    item.open("a signal", |head, items| {
        Ok(Signal {
            kind: Keyword::from_keyword(head).map_or_else(|| item.expected("a kind of signal"), Ok)?,
            name: items.string()?,
            var: VarId(items.next()?.read("a variable", id)?),
            signed: items.optional("signed", |_| Ok(()))?.is_some(),
            range: items.optional("range", |items| Ok((items.number()?, items.number()?)))?,
            first_indices: items.optional("from", |items| items.all(Items::number))?.unwrap_or_default(),
            form: None,
            declared: None,
            is_inout: false,
        })
    })
}

fn var(items: &mut Items<'_>, vars: &[Type]) -> Parsed<Var> {
    Ok(Var {
        name: items.string()?,
        ty: items.ty()?,
        location: items.location()?,
        scope: items.scope_id()?.unwrap_or(ScopeId(0)),
        initial: items.optional("init", |items| Parser { vars, locals: &[] }.expr(items))?,
    })
}

fn class(items: &mut Items<'_>) -> Parsed<Class> {
    let name = items.string()?;
    let bases = items.optional("is", |items| items.all(|items| items.number().map(ClassId)))?.unwrap_or_default();
    let properties = items.repeated("property", |items| {
        Ok(Property {
            name: items.string()?,
            ty: items.ty()?,
            changes: VarId(items.next()?.read("a variable", id)?),
            signed: items.optional("signed", |_| Ok(()))?.is_some(),
        })
    })?;
    Ok(Class { name, bases, properties })
}

fn routine(items: &mut Items<'_>, vars: &[Type]) -> Parsed<Routine> {
    let name = items.string()?;
    let location = items.location()?;
    let locals = items.locals()?;
    let result = items.optional("result", |items| items.number().map(LocalId))?;
    let overrides = items.repeated("override", |items| Ok((ClassId(items.number()?), RoutineId(items.number()?))))?;
    let body = Parser { vars, locals: &locals }.body(items)?;
    Ok(Routine { name, locals, result, overrides, body, location })
}

fn process(items: &mut Items<'_>, vars: &[Type]) -> Parsed<Process> {
    let location = items.location()?;
    let kind = items.next()?;
    let style = items.optional("style", |items| items.keyword())?.unwrap_or_default();
    let scope = items.scope_id()?.unwrap_or(ScopeId(0));
    let locals = items.locals()?;
    let parser = Parser { vars, locals: &locals };
    let triggers = || kind.open("triggers", |_, items| parser.triggers(items));
    let kind = match (kind.as_word(), kind.head()) {
        (Some("comb"), _) => ProcessKind::Comb,
        (Some("always-comb"), _) => ProcessKind::Always(Sensitivity::Inferred),
        (Some("always"), _) => ProcessKind::Always(Sensitivity::Implicit),
        (_, Some("always")) => ProcessKind::Always(Sensitivity::List(triggers()?)),
        (_, Some("level")) => ProcessKind::Level(triggers()?),
        (Some("thread"), _) => ProcessKind::Thread,
        (Some("postponed"), _) => ProcessKind::Postponed,
        (Some("final"), _) => ProcessKind::Final,
        (_, Some("clocked")) => ProcessKind::Clocked(triggers()?),
        _ => return kind.expected("a kind of process"),
    };
    Ok(Process { kind, style, body: parser.body(items)?, locals, scope, location })
}

/// The number in `name#3`.
pub(super) fn id(word: &str) -> Option<u32> {
    word.rsplit_once('#')?.1.parse().ok()
}

fn width(word: &str) -> Option<u32> {
    word.parse().ok().filter(|&width| width <= Bits::MAX_WIDTH)
}

/// In binary, a vector has four states: `4'b10xz`.
fn vector(word: &str) -> Option<Value> {
    let Some((size, digits)) = word.split_once("'b") else { return bits(word).map(Value::Bits) };
    let width = width(size).filter(|&width| digits.len() <= width as usize)?;
    Logic::parse(width, digits, 2).map(Value::Logic)
}

/// In hexadecimal or decimal: `8'h2a` or `8'd42`.
pub(super) fn bits(word: &str) -> Option<Bits> {
    let (width, rest) = word.split_once('\'')?;
    let width = width.parse().ok().filter(|width| (1..=Bits::MAX_WIDTH).contains(width))?;
    let (digits, radix) =
        rest.strip_prefix('h').map(|hex| (hex, 16)).or(rest.strip_prefix('d').map(|decimal| (decimal, 10)))?;
    let exact = Bits::parse(u32::try_from(digits.len()).ok().filter(|&count| count <= width)? * 4, digits, radix)?;
    (exact.significant_bits() <= width).then(|| exact.zero_extend(width))
}

pub(super) fn value(item: &Tree) -> Parsed<Value> {
    let next = |items: &mut Items<'_>| value(items.next()?);
    match &item.kind {
        Kind::Word(word) if word == "null" => Ok(Value::Handle(Handle::NULL)),
        Kind::Word(_) => item.read("a value that fits its width", vector),
        Kind::Text(bytes) => Ok(Value::Text(bytes.clone())),
        Kind::List(_) => item.open("a value", |head, items| match head {
            "real" => items.number().map(Value::Real),
            "nan" => items.number().map(f64::from_bits).map(Value::Real),
            "items" => items.all(next).map(|items| Value::Items(items.into())),
            "entries" => {
                Ok(Value::Map(items.all(|items| Ok((Key(next(items)?), next(items)?)))?.into_iter().collect()))
            }
            _ => item.expected("a value"),
        }),
    }
}

pub(super) fn builtin(item: &Tree) -> Parsed<Builtin> {
    match item.head() {
        Some("print" | "print-to" | "format" | "report") => item.open("a builtin", |head, items| match head {
            "format" => Ok(Builtin::Format(format(items)?)),
            "report" => Ok(Builtin::Report(items.keyword()?, format(items)?)),
            _ => Ok(Builtin::Print { to_file: head == "print-to", when: items.keyword()?, format: format(items)? }),
        }),
        _ => serde_json::from_value(json(item)?).or_else(|_| item.expected("a builtin")),
    }
}

fn json(item: &Tree) -> Parsed<Json> {
    let next = |items: &mut Items<'_>| json(items.next()?);
    match &item.kind {
        Kind::Word(word) => Ok(word.parse().unwrap_or_else(|_| Json::String(word.clone()))),
        Kind::Text(bytes) => Ok(Json::String(String::from_utf8_lossy(bytes).into())),
        Kind::List(_) => item.open("a builtin", |head, items| {
            if head == "*" {
                return items.all(next).map(Json::Array);
            }
            let first = (head.to_owned(), next(items)?);
            let rest = items
                .all(|items| Ok((items.next()?.read("a field's name", |name| Some(name.to_owned()))?, next(items)?)))?;
            Ok(Json::Object(std::iter::once(first).chain(rest).collect()))
        }),
    }
}

fn format(items: &mut Items<'_>) -> Parsed<Box<Format>> {
    let (scope, time_unit) = items.optional("at", |items| Ok((items.string()?, items.number()?)))?.unwrap_or_default();
    Ok(Box::new(Format { pieces: items.all(|items| piece(items.next()?))?, scope, time_unit }))
}

fn piece(item: &Tree) -> Parsed<Piece> {
    match &item.kind {
        Kind::Text(bytes) => Ok(Piece::Text(bytes.clone())),
        Kind::Word(_) => item.read("a conversion", |word| {
            let (word, bare) = word.strip_suffix("/b").map_or((word, false), |word| (word, true));
            let (word, signed) = word.strip_suffix("/s").map_or((word, false), |word| (word, true));
            let [Piece::Value(spec)] = Format::parse(word.as_bytes(), "").ok()?[..] else { return None };
            Some(Piece::Value(Spec { signed, bare, ..spec }))
        }),
        Kind::List(parts) if item.head() == Some("field") => match &parts[1..] {
            [Tree { kind: Kind::Text(text), .. }] if let Some(field) = Field::parse(text) => Ok(Piece::Field(field)),
            _ => item.expected("a field as Yosys spells it"),
        },
        Kind::List(_) if item.head() == Some("run-time") => item.open("a format", |_, items| {
            Ok(Piece::RunTime { bare: items.number()?, signed: items.all(Items::number)? })
        }),
        Kind::List(_) => item.expected("a piece of a format"),
    }
}
