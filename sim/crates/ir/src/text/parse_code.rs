//! Parses statements and expressions.

use super::Keyword;
use super::parse::{self, Items, Parsed};
use super::tree::{Kind, Tree};
use crate::{
    Argument, Call, Expr, ExprKind, Label, LocalId, Member, Pattern, Place, PlaceKind, RoutineId, Stmt, Trigger, Type,
    Value, VarId,
};

/// Knows the types that the text leaves out.
#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    pub vars: &'a [Type],
    pub locals: &'a [Type],
}

impl Parser<'_> {
    pub fn body(self, items: &mut Items<'_>) -> Parsed<Vec<Stmt>> {
        items.all(|items| self.stmt(items.next()?))
    }

    pub fn triggers(self, items: &mut Items<'_>) -> Parsed<Vec<Trigger>> {
        items.all(|items| {
            let item = items.next()?;
            item.open("a trigger", |head, items| {
                let Some(edge) = Keyword::from_keyword(head) else { return item.expected("a trigger") };
                Ok(Trigger { edge, value: self.expr(items)?, guard: self.optional_expr(items)? })
            })
        })
    }

    fn stmt(self, item: &Tree) -> Parsed<Stmt> {
        let otherwise =
            |items: &mut Items<'_>| Ok(items.optional("else", |items| self.body(items))?.unwrap_or_default());
        item.open("a statement", |head, items| {
            Ok(match head {
                "assign" => Stmt::Assign(self.place(items)?, self.expr(items)?),
                "update" => Stmt::NonBlocking {
                    place: self.place(items)?,
                    value: self.expr(items)?,
                    delay: self.optional_expr(items)?.map(Box::new),
                },
                "inertial" => {
                    Stmt::Inertial { place: self.place(items)?, value: self.expr(items)?, delay: self.operand(items)? }
                }
                "eval" => Stmt::Eval(self.expr(items)?),
                "if" => Stmt::If {
                    arms: items.repeated("when", |items| Ok((self.expr(items)?, self.body(items)?)))?,
                    otherwise: otherwise(items)?,
                },
                "case" => Stmt::Case {
                    subject: self.expr(items)?,
                    arms: items.repeated("when", |items| Ok((patterns(items.next()?)?, self.body(items)?)))?,
                    otherwise: otherwise(items)?,
                },
                "while" => {
                    Stmt::While { location: items.location()?, condition: self.expr(items)?, body: self.body(items)? }
                }
                "block" => Stmt::Block(Label(items.number()?), self.body(items)?),
                "exit" => Stmt::Exit(Label(items.number()?)),
                "disable" => Stmt::Disable(Label(items.number()?)),
                "run" => Stmt::Call(self.call(RoutineId(items.number()?), items)?),
                "spawn" => Stmt::Spawn(self.call(RoutineId(items.number()?), items)?),
                "delay" => Stmt::Delay(self.expr(items)?),
                "await" => Stmt::Await(self.triggers(items)?),
                "wait" => Stmt::Wait(self.expr(items)?),
                "fork" => {
                    let join = items.keyword()?;
                    let own = items.optional("own", |items| items.all(|items| items.number().map(LocalId)))?;
                    Stmt::Fork(items.repeated("branch", |items| self.body(items))?, join, own.unwrap_or_default())
                }
                "wait-fork" => Stmt::WaitFork,
                "disable-fork" => Stmt::DisableFork,
                "hold" => {
                    let hold = items.keyword()?;
                    Stmt::Force(self.place(items)?, self.expr(items)?, hold)
                }
                "release" => {
                    let hold = items.keyword()?;
                    Stmt::Release(self.place(items)?, hold)
                }
                _ => return item.expected("a statement"),
            })
        })
    }

    pub fn expr(self, items: &mut Items<'_>) -> Parsed<Expr> {
        self.tree(items.next()?)
    }

    fn optional_expr(self, items: &mut Items<'_>) -> Parsed<Option<Expr>> {
        items.next_if(|_| true).map(|item| self.tree(item)).transpose()
    }

    fn operand(self, items: &mut Items<'_>) -> Parsed<Box<Expr>> {
        self.expr(items).map(Box::new)
    }

    fn tree(self, item: &Tree) -> Parsed<Expr> {
        match &item.kind {
            Kind::Word(word) if word.contains('#') => item.read("a declared variable", |word| {
                let var = VarId(parse::id(word)?);
                Some(Expr::var(var, self.vars.get(var.index())?.clone()))
            }),
            Kind::Word(word) if word.starts_with('%') => item.read("a declared local", |word| {
                let local = LocalId(word[1..].parse().ok()?);
                Some(Expr::local(local, self.locals.get(local.index())?.clone()))
            }),
            Kind::List(_) if !matches!(item.head(), Some("real" | "nan")) => {
                item.open("an expression", |head, items| self.compound(item, head, items))
            }
            _ => Ok(match parse::value(item)? {
                Value::Bits(bits) => Expr::bits(bits),
                Value::Logic(logic) => Expr::logic(logic),
                real @ Value::Real(_) => Expr::constant(Type::Real, real),
                null @ Value::Handle(_) => Expr::constant(Type::Handle, null),
                text => Expr::constant(Type::Text, text),
            }),
        }
    }

    fn compound(self, item: &Tree, head: &str, items: &mut Items<'_>) -> Parsed<Expr> {
        Ok(match head {
            "const" => Expr::constant(items.ty()?, parse::value(items.next()?)?),
            "element" => self.expr(items)?.element(self.expr(items)?),
            "field" => self.expr(items)?.field(items.number()?),
            "member" => {
                let ty = items.ty()?;
                let member = Member {
                    location: items.location()?,
                    object: self.expr(items)?,
                    index: items.number()?,
                    changes: VarId(items.next()?.read("a variable", parse::id)?),
                };
                Expr::new(ty, ExprKind::Member(member.into()))
            }
            "slice" => Expr::vector(items.width()?, ExprKind::Slice(self.operand(items)?, items.number()?)),
            "select" => Expr::vector(items.width()?, ExprKind::Select(self.operand(items)?, self.operand(items)?)),
            "concat" => Expr::concat(items.all(|items| self.expr(items))?),
            "repeat" => Expr::vector(items.width()?, ExprKind::Repeat(self.operand(items)?)),
            "zext" => Expr::vector(items.width()?, ExprKind::ZeroExtend(self.operand(items)?)),
            "sext" => Expr::vector(items.width()?, ExprKind::SignExtend(self.operand(items)?)),
            "choose" => {
                let arms = items.repeated("when", |items| Ok((self.expr(items)?, self.expr(items)?)))?;
                Expr::choice(arms, self.expr(items)?)
            }
            "four-state" => {
                let bits = self.operand(items)?;
                Expr::vector(bits.width(), ExprKind::FourState(bits))
            }
            "identical" => Expr::vector(1, ExprKind::Identical(self.operand(items)?, self.operand(items)?)),
            _ if let Some(plane) = Keyword::from_keyword(head) => {
                let vector = self.operand(items)?;
                Expr::vector(vector.width(), ExprKind::Plane(plane, vector))
            }
            _ if let Some(wiring) = Keyword::from_keyword(head) => {
                let first = self.operand(items)?;
                Expr::vector(first.width(), ExprKind::Resolve(wiring, first, self.operand(items)?))
            }
            "items" => Expr::new(items.ty()?, ExprKind::Items(items.all(|items| self.expr(items))?)),
            "call" => Expr::new(items.ty()?, ExprKind::Call(self.call(RoutineId(items.number()?), items)?.into())),
            "builtin" => {
                Expr::new(items.ty()?, ExprKind::Builtin(self.call(parse::builtin(items.next()?)?, items)?.into()))
            }
            "after" => {
                let body = items.optional("do", |items| self.body(items))?.unwrap_or_default();
                let value = self.operand(items)?;
                Expr::new(value.ty.clone(), ExprKind::After(body, value))
            }
            _ if let Some(op) = Keyword::from_keyword(head) => Expr::unary(op, self.expr(items)?),
            _ if let Some(op) = Keyword::from_keyword(head) => Expr::binary(op, self.expr(items)?, self.expr(items)?),
            _ => return item.expected("an expression"),
        })
    }

    fn place(self, items: &mut Items<'_>) -> Parsed<Place> {
        let item = items.next()?;
        into_place(self.tree(item)?).map_or_else(|| item.expected("something that can be assigned"), Ok)
    }

    fn call<Callee>(self, callee: Callee, items: &mut Items<'_>) -> Parsed<Call<Callee>> {
        let location = items.location()?;
        let arguments = items.all(|items| {
            let item = items.next()?;
            let place = || item.open("a place", |_, items| self.place(items));
            match item.head() {
                Some("out") => place().map(Argument::Out),
                Some("inout") => place().map(Argument::InOut),
                Some("ref") => place().map(Argument::Ref),
                _ => self.tree(item).map(Argument::In),
            }
        })?;
        Ok(Call { callee, arguments, location })
    }
}

fn into_place(expr: Expr) -> Option<Place> {
    let kind = match expr.kind {
        ExprKind::Var(var) => PlaceKind::Var(var),
        ExprKind::Local(local) => PlaceKind::Local(local),
        ExprKind::Member(member) => PlaceKind::Member(member),
        ExprKind::Choose(arms, otherwise) => {
            let arms = arms.into_iter().map(|(condition, arm)| Some((condition, into_place(arm)?)));
            PlaceKind::Choose(arms.collect::<Option<_>>()?, into_place(*otherwise)?.into())
        }
        ExprKind::Element(base, index) => PlaceKind::Element(into_place(*base)?.into(), index),
        ExprKind::Field(base, field) => PlaceKind::Field(into_place(*base)?.into(), field),
        ExprKind::Slice(base, offset) => PlaceKind::Slice(into_place(*base)?.into(), offset),
        ExprKind::Select(base, offset) => PlaceKind::Select(into_place(*base)?.into(), offset),
        ExprKind::Concat(parts) => PlaceKind::Concat(parts.into_iter().map(into_place).collect::<Option<_>>()?),
        _ => return None,
    };
    Some(Place::new(expr.ty, kind))
}

fn patterns(item: &Tree) -> Parsed<Vec<Pattern>> {
    let pattern = |word: &str| {
        let (word, wildcards) = match word.split_once('/') {
            Some((word, plane)) => (word, Some(Keyword::from_keyword(plane)?)),
            None => (word, None),
        };
        match word.split_once('&') {
            Some((value, care)) => Some(Pattern { value: parse::bits(value)?, care: parse::bits(care)?, wildcards }),
            None => Some(Pattern { wildcards, ..Pattern::exact(parse::bits(word)?) }),
        }
    };
    match item.head() {
        Some("is") => item.open("patterns", |_, items| items.all(|items| items.next()?.read("a pattern", pattern))),
        _ => item.expected("`(is PATTERN…)`"),
    }
}
