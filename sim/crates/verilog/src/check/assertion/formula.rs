//! Turns the syntax of a property into a formula, with named sequences and properties put in.
//!
//! A clock flows from left to right, into parentheses and instances but not out of them (IEEE 1800-2017 16.13.3).

use fud3_sim_automata::{self as automata, Abort, Bounds, Property, Sequence, Strength};
use fud3_sim_verilog_syntax::ast::{self, Count, Direction, PrefixOp, Repetition, Temporal, TemporalOp};
use fud3_source::Span;

use super::arguments::{self, Instance};
use crate::check::context::{Binding, Bound};
use crate::check::declare::{data_type, variable};
use crate::check::draft::ScopeKind;
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, constant, convert, operator};
use crate::check::{Context, call, clocking, stmt};
use crate::error::{Result, Rule, unsupported};
use crate::typed::{
    Assign, BinaryOp, Clocking, Condition, Expr, Formula, Stmt, StmtKind, Type, VariableId, VariableKind,
};

/// Which of the two a piece of syntax is shows only once its names are known.
enum Operand {
    Sequence(Sequence),
    Property(Property),
}

pub(super) struct Builder<'a> {
    /// That of a sequence which is used as a property.
    strength: Strength,
    /// Each clock that is written, and its condition once something is sampled by it.
    clocks: Vec<(Clocking, Option<automata::Condition>)>,
    /// The one that flows to the syntax at hand.
    clock: usize,
    conditions: Vec<Condition>,
    locals: Vec<VariableId>,
    /// The local that each assignment so far writes.
    assigned: Vec<u32>,
    /// The properties that are being put in, each with its number if it has turned out to be recursive.
    open: Vec<(&'a ast::NamedTemporal, Option<u32>)>,
    definitions: Vec<Property>,
    /// Whether nothing but clocks, names and parentheses lies around the syntax at hand.
    is_outermost: bool,
    disable: Option<Expr>,
}

impl<'a> Builder<'a> {
    pub fn new(cx: Context<'a>, strength: Strength) -> Result<Self> {
        Ok(Self {
            strength,
            clocks: vec![(Clocking::Inferred(clocking::default_events(cx)?), None)],
            clock: 0,
            conditions: Vec::new(),
            locals: Vec::new(),
            assigned: Vec::new(),
            open: Vec::new(),
            definitions: Vec::new(),
            is_outermost: true,
            disable: None,
        })
    }

    /// Also gives its `disable iff`.
    pub fn finish(self, property: Property, span: Span) -> (Formula, Option<Expr>) {
        let logic = automata::Formula { property, definitions: self.definitions };
        (Formula { logic, conditions: self.conditions, locals: self.locals, span }, self.disable)
    }

    pub fn each_match(&mut self, cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Property> {
        self.sequence(cx, syntax).map(Property::EachMatch)
    }

    pub fn property(&mut self, cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Property> {
        let operand = self.operand(cx, syntax)?;
        self.as_property(operand, syntax.span)
    }

    fn as_property(&self, operand: Operand, span: Span) -> Result<Property> {
        match operand {
            Operand::Property(property) => Ok(property),
            Operand::Sequence(sequence) if sequence.admits_empty() => {
                Rule::Range.fail(span, "a sequence that can match without a tick cannot be a property")
            }
            Operand::Sequence(sequence) => Ok(Property::Sequence(sequence, self.strength)),
        }
    }

    fn sequence(&mut self, cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Sequence> {
        match self.operand(cx, syntax)? {
            Operand::Sequence(sequence) => Ok(sequence),
            Operand::Property(_) => Rule::Kind.fail(syntax.span, "a sequence is needed here, and this is a property"),
        }
    }

    fn operand(&mut self, cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Operand> {
        let (cx, syntax) = arguments::actual(cx, syntax);
        cx.compilation.count_expansion(syntax.span)?;
        if let ast::ExprKind::Temporal(temporal) = &syntax.kind {
            return self.temporal(cx, temporal, syntax.span);
        }
        if let Some(instance) = arguments::instance(cx, syntax) {
            return self.enclosed(|this| this.instance(cx, instance, syntax.span));
        }
        let test = self.test(cx, syntax)?;
        Ok(Operand::Sequence(Sequence::Boolean(self.tick(), test)))
    }

    /// Builds something that no clock flows out of.
    fn enclosed<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let clock = self.clock;
        let built = build(self);
        self.clock = clock;
        built
    }

    fn switch_clock(&mut self, clock: Clocking) {
        self.clock = self.clocks.len();
        self.clocks.push((clock, None));
    }

    fn tick(&mut self) -> automata::Condition {
        let (clock, condition) = &mut self.clocks[self.clock];
        *condition.get_or_insert_with(|| {
            self.conditions.push(Condition::Tick(clock.clone()));
            automata::Condition(self.conditions.len() as u32 - 1)
        })
    }

    fn add(&mut self, condition: impl FnOnce(automata::Condition) -> Condition) -> automata::Condition {
        let condition = condition(self.tick());
        self.conditions.push(condition);
        automata::Condition(self.conditions.len() as u32 - 1)
    }

    fn test(&mut self, cx: Context<'a>, syntax: &'a ast::Expr) -> Result<automata::Condition> {
        let test = expr::condition(cx.continuous(), syntax)?;
        Ok(self.add(|clock| Condition::Test(clock, test)))
    }

    fn temporal(&mut self, cx: Context<'a>, syntax: &'a Temporal, span: Span) -> Result<Operand> {
        self.is_outermost &=
            matches!(syntax, Temporal::Clocked(..) | Temporal::Disabled(..) | Temporal::Parenthesized(..));
        Ok(match syntax {
            Temporal::Parenthesized(inner, items) if items.is_empty() => {
                self.enclosed(|this| this.operand(cx, inner))?
            }
            Temporal::Parenthesized(inner, items) => Operand::Sequence(self.enclosed(|this| {
                let inner = this.sequence(cx, inner)?;
                this.with_items(cx, inner, items.iter().map(|item| stmt::check(cx, item)).collect(), span)
            })?),
            Temporal::Clocked(events, operand) => {
                if !arguments::is_inferred_clock(cx, events) {
                    self.switch_clock(Clocking::Stated(arguments::clock_events(cx, events)?));
                }
                self.operand(cx, operand)?
            }
            Temporal::Disabled(condition, operand) => {
                if !self.is_outermost || self.disable.replace(expr::condition(cx, condition)?).is_some() {
                    return Rule::Kind.fail(condition.span, "`disable iff` can only be around a whole assertion, once");
                }
                self.operand(cx, operand)?
            }
            Temporal::Delay(left, count, right) => {
                let left = left.as_ref().map(|left| self.sequence(cx, left)).transpose()?;
                let clock = self.tick();
                let left = left.unwrap_or(Sequence::Tick(clock));
                let bounds = bounds(cx, count)?;
                Operand::Sequence(Sequence::Delay(clock, left.into(), bounds, self.sequence(cx, right)?.into()))
            }
            Temporal::Repeat(repetition, operand, count) => Operand::Sequence(match repetition {
                Repetition::Consecutive => Sequence::Repeat(self.sequence(cx, operand)?.into(), bounds(cx, count)?),
                Repetition::Goto => Sequence::Goto(self.tick(), self.test(cx, operand)?, bounds(cx, count)?),
                Repetition::Nonconsecutive => {
                    Sequence::Nonconsecutive(self.tick(), self.test(cx, operand)?, bounds(cx, count)?)
                }
            }),
            Temporal::Binary(op, left, right) => self.binary(cx, *op, left, right)?,
            Temporal::Prefix(op, count, operand) => self.prefix(cx, *op, count.as_ref(), operand, span)?,
            Temporal::If(condition, then, otherwise) => {
                let test = self.test(cx, condition)?;
                let then = self.branch(cx, then)?;
                let otherwise = otherwise.as_ref().map(|otherwise| self.branch(cx, otherwise)).transpose()?;
                Operand::Property(Property::If(self.tick(), test, then, otherwise))
            }
            Temporal::Case(subject, items, default) => {
                Operand::Property(self.case(cx, subject, items, default.as_ref())?)
            }
            &Temporal::Abort { accepts, is_synchronous, ref condition, ref operand } => {
                let operand = self.property(cx, operand)?;
                let condition = expr::condition(cx.continuous(), condition)?;
                let first = self.add(|clock| Condition::Test(clock, condition.clone()));
                let later = if is_synchronous { first } else { self.add(|clock| Condition::Since(clock, condition)) };
                let clock = is_synchronous.then(|| self.tick());
                Operand::Property(Property::Abort(Abort { accepts, first, later, clock }, operand.into()))
            }
            Temporal::Event(_) => return Rule::Kind.fail(span, "a clock needs a sequence or a property after it"),
        })
    }

    fn branch(&mut self, cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Box<Property>> {
        self.enclosed(|this| this.property(cx, syntax).map(Box::new))
    }

    fn binary(
        &mut self,
        cx: Context<'a>,
        op: TemporalOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Result<Operand> {
        Ok(Operand::Property(match op {
            TemporalOp::Throughout => {
                let test = self.test(cx, left)?;
                return Ok(Operand::Sequence(Sequence::Throughout(
                    self.tick(),
                    test,
                    self.sequence(cx, right)?.into(),
                )));
            }
            TemporalOp::Within | TemporalOp::Intersect | TemporalOp::And | TemporalOp::Or => {
                return self.parallel(cx, op, left, right);
            }
            TemporalOp::Iff => Property::Iff(self.branch(cx, left)?, self.branch(cx, right)?),
            TemporalOp::Implies => Property::Implies(self.branch(cx, left)?, self.branch(cx, right)?),
            TemporalOp::Until { is_strong, overlaps } => Property::Until {
                clock: self.tick(),
                left: self.branch(cx, left)?,
                right: self.branch(cx, right)?,
                strength: strength(is_strong),
                overlaps,
            },
            TemporalOp::Implication { overlaps } => Property::Implication {
                antecedent: self.sequence(cx, left)?,
                overlaps,
                consequent: self.branch(cx, right)?,
            },
            TemporalOp::FollowedBy { overlaps } => Property::FollowedBy {
                antecedent: self.sequence(cx, left)?,
                overlaps,
                consequent: self.branch(cx, right)?,
            },
        }))
    }

    /// The operators whose operands start together. `and` and `or` make a sequence only of two sequences.
    fn parallel(
        &mut self,
        cx: Context<'a>,
        op: TemporalOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Result<Operand> {
        let first = self.enclosed(|this| this.operand(cx, left))?;
        let mark = self.assigned.len();
        let second = self.enclosed(|this| this.operand(cx, right))?;
        let assigned = self.assigned[mark..].to_vec();
        Ok(match (first, second) {
            (Operand::Sequence(first), Operand::Sequence(second)) => Operand::Sequence(match op {
                TemporalOp::Within => Sequence::Within(self.tick(), first.into(), second.into(), assigned),
                TemporalOp::Intersect => Sequence::Intersect(first.into(), second.into(), assigned),
                TemporalOp::And => Sequence::And(first.into(), second.into(), assigned),
                _ => Sequence::Or(first.into(), second.into()),
            }),
            (first, second) if matches!(op, TemporalOp::And | TemporalOp::Or) => {
                let join = if op == TemporalOp::And { Property::And } else { Property::Or };
                Operand::Property(join(
                    self.as_property(first, left.span)?.into(),
                    self.as_property(second, right.span)?.into(),
                ))
            }
            _ => return Rule::Kind.fail(left.span, "`intersect` and `within` join sequences, and not properties"),
        })
    }

    fn prefix(
        &mut self,
        cx: Context<'a>,
        op: PrefixOp,
        count: Option<&'a Count>,
        operand: &'a ast::Expr,
        span: Span,
    ) -> Result<Operand> {
        let window = count.map(|count| bounds(cx, count)).transpose()?;
        let is_bounded = window.is_some_and(|window| window.max.is_some());
        Ok(Operand::Property(match op {
            PrefixOp::FirstMatch => {
                let inner = self.enclosed(|this| this.sequence(cx, operand))?;
                return Ok(Operand::Sequence(Sequence::FirstMatch(inner.into())));
            }
            PrefixOp::Strong | PrefixOp::Weak => {
                let inner = self.enclosed(|this| this.sequence(cx, operand))?;
                Property::Sequence(inner, strength(op == PrefixOp::Strong))
            }
            PrefixOp::Not => Property::Not(self.branch(cx, operand)?),
            PrefixOp::NextTime { .. } if !matches!(count, None | Some(Count::Exactly(_))) => {
                return Rule::Range.fail(span, "`nexttime` takes one number, and no range");
            }
            PrefixOp::Always { is_strong: true } | PrefixOp::Eventually { is_strong: false } if !is_bounded => {
                return Rule::Range.fail(span, "`s_always` and `eventually` need a range that ends");
            }
            PrefixOp::NextTime { is_strong } => {
                let window = window.unwrap_or(Bounds::exactly(1));
                Property::Always(self.tick(), window, strength(is_strong), self.branch(cx, operand)?)
            }
            PrefixOp::Always { is_strong } => Property::Always(
                self.tick(),
                window.unwrap_or(Bounds::ANY),
                strength(is_strong),
                self.branch(cx, operand)?,
            ),
            PrefixOp::Eventually { is_strong } => {
                let window = window.unwrap_or(Bounds::ANY);
                Property::Eventually(self.tick(), window, strength(is_strong), self.branch(cx, operand)?)
            }
        }))
    }

    fn case(
        &mut self,
        cx: Context<'a>,
        subject: &'a ast::Expr,
        items: &'a [(Vec<ast::Expr>, ast::Expr)],
        default: Option<&'a ast::Expr>,
    ) -> Result<Property> {
        let clock = self.tick();
        let mut rest = default.map(|default| self.branch(cx, default)).transpose()?;
        for (labels, arm) in items.iter().rev() {
            let mut any = Expr::constant(Type::BIT, false, subject.span);
            for label in labels {
                let (subject, value) = cx.both(expr::operand(cx, subject), expr::operand(cx, label))?;
                let matches = operator::binary(cx, BinaryOp::CaseEq, subject, value, label.span)?;
                any = operator::binary(cx, BinaryOp::LogicalOr, any, matches, label.span)?;
            }
            let test = self.add(|clock| Condition::Test(clock, any));
            rest = Some(Property::If(clock, test, self.branch(cx, arm)?, rest).into());
        }
        rest.map_or_else(|| Rule::Kind.fail(subject.span, "a `case` needs at least one item"), |first| Ok(*first))
    }

    fn with_items(&mut self, cx: Context<'a>, sequence: Sequence, items: Vec<Stmt>, span: Span) -> Result<Sequence> {
        if sequence.admits_empty() {
            return Rule::Range.fail(span, "a sequence that can match without a tick cannot have items");
        }
        for item in &items {
            if let StmtKind::Assign(assign) = &item.kind {
                let variable = assign.target.variable().filter(|variable| variable.route.is_none());
                let Some(number) = variable.and_then(|it| self.locals.iter().position(|&local| local == it.id)) else {
                    let message = format!("`{}` is no local variable of a sequence", cx.text(assign.target.span));
                    return Rule::Assignment.fail(assign.target.span, message);
                };
                self.assigned.push(number as u32);
            }
        }
        Ok(Sequence::Action(sequence.into(), self.add(|clock| Condition::Items(clock, items))))
    }

    fn instance(&mut self, cx: Context<'a>, instance: Instance<'a>, span: Span) -> Result<Operand> {
        let Instance { named, owner, .. } = instance;
        if is_within(cx.bindings, named) {
            return self.recursion(cx, instance, span);
        }
        if let ScopeKind::Clocking(_) = owner.scope.kind {
            self.switch_clock(Clocking::Stated(clocking::clock_of(cx, owner)?));
        }
        let Expansion { inside, on_entry, on_exit } = expand(cx, instance, &mut self.locals, span)?;
        self.open.push((named, None));
        let body = self.started_by(inside, on_entry, &named.body);
        let (_, definition) = self.open.pop().expect("it has just been pushed");
        Ok(match body? {
            Operand::Sequence(body) if !named.is_property && on_exit.is_empty() => Operand::Sequence(body),
            Operand::Sequence(body) if !named.is_property => {
                Operand::Sequence(self.with_items(cx, body, on_exit, span)?)
            }
            Operand::Property(_) if !named.is_property => {
                return Rule::Kind.fail(named.body.span, "the body of a sequence cannot be a property");
            }
            body => {
                let body = self.as_property(body, named.body.span)?;
                definition.into_iter().for_each(|number| self.definitions[number as usize] = body.clone());
                Operand::Property(body)
            }
        })
    }

    /// A body whose local variables get their first values at its first tick.
    fn started_by(&mut self, cx: Context<'a>, items: Vec<Stmt>, body: &'a ast::Expr) -> Result<Operand> {
        if items.is_empty() {
            return self.operand(cx, body);
        }
        let mark = self.conditions.len();
        let operand = self.operand(cx, body)?;
        let clock = match self.conditions.get(mark) {
            Some(Condition::Test(clock, _) | Condition::Since(clock, _) | Condition::Items(clock, _)) => *clock,
            Some(Condition::Tick(_)) => automata::Condition(mark as u32),
            None => self.tick(),
        };
        self.clock = self.clocks.iter().position(|(_, tick)| *tick == Some(clock)).unwrap_or(self.clock);
        let start = self.with_items(cx, Sequence::Tick(clock), items, body.span)?;
        Ok(match operand {
            Operand::Sequence(it) => {
                Operand::Sequence(Sequence::Delay(clock, start.into(), Bounds::exactly(0), it.into()))
            }
            Operand::Property(it) => {
                Operand::Property(Property::Implication { antecedent: start, overlaps: true, consequent: it.into() })
            }
        })
    }

    /// A property within itself goes back to its start, which is right only if it is given what it had.
    fn recursion(
        &mut self,
        cx: Context<'a>,
        Instance { named, args, .. }: Instance<'a>,
        span: Span,
    ) -> Result<Operand> {
        let name = cx.name(named.name.name);
        let Some(position) = self.open.iter().rposition(|(open, _)| named.is_property && std::ptr::eq(*open, named))
        else {
            return Rule::Circular.fail(span, format!("`{name}` is defined in terms of itself"));
        };
        let formals = named.formals.iter().map(|formal| formal.declarator.name.name);
        let given = call::actuals(cx, name, formals.clone(), args)?;
        let is_passed_on = |(formal, actual): (_, Option<&ast::Expr>)| {
            actual.is_some_and(|actual| matches!(actual.kind, ast::ExprKind::Name(name) if name == formal))
        };
        if !formals.zip(given).all(is_passed_on) || named.formals.iter().any(|formal| formal.is_local) {
            return unsupported(span, "a recursive property that changes its arguments");
        }
        let number = *self.open[position].1.get_or_insert(self.definitions.len() as u32);
        self.definitions.resize(self.definitions.len().max(number as usize + 1), Property::Recursion(number));
        Ok(Operand::Property(Property::Recursion(number)))
    }
}

/// The inside of a sequence or a property, and the assignments of its local variables as it starts and ends.
struct Expansion<'a> {
    inside: Context<'a>,
    on_entry: Vec<Stmt>,
    on_exit: Vec<Stmt>,
}

fn expand<'a>(
    cx: Context<'a>,
    instance: Instance<'a>,
    locals: &mut Vec<VariableId>,
    span: Span,
) -> Result<Expansion<'a>> {
    let Instance { named, owner, args } = instance;
    let name = cx.name(named.name.name);
    let given = call::actuals(cx, name, named.formals.iter().map(|formal| formal.declarator.name.name), args)?;
    let inside = cx.at(owner).bind(named.name.name, Bound::Temporal(named, cx.bindings));
    let mut expansion = Expansion { inside, on_entry: Vec::new(), on_exit: Vec::new() };
    let mut add_local = |inside: Context<'a>, ast::Ident { name, span }, ty| {
        let id = variable::add(inside, cx.name(name), span, ty, VariableKind::Automatic);
        locals.push(id);
        let local = variable::read(inside, None, id, span);
        (inside.bind(name, Bound::Value(local.clone())), local)
    };
    for (ast::Formal { is_local, direction, ty, declarator }, given) in named.formals.iter().zip(given) {
        let inside = expansion.inside;
        let (actual, from) = match (given, &declarator.init) {
            (Some(actual), _) => (actual, cx),
            (None, Some(default)) => (default, inside),
            (None, None) => return call::no_actual(cx, name, declarator.name.name, span),
        };
        match ty.as_ref().map(|ty| data_type::declared(inside, ty, declarator)).transpose()? {
            Some(ty) if *is_local => {
                let (inside, local) = add_local(inside, declarator.name, ty);
                expansion.inside = inside;
                if *direction != Direction::Output {
                    expansion.on_entry.push(assignment(local.clone(), expr::assigned(from, actual, &local.ty)?));
                }
                if *direction != Direction::Input {
                    let target = target::target(from, actual, Writer::Statement)?;
                    let value = convert::assign(inside, local, &target.ty)?;
                    expansion.on_exit.push(assignment(target, value));
                }
            }
            None if *is_local => return Rule::Type.fail(declarator.name.span, "a `local` argument needs a type"),
            ty => expansion.inside = inside.bind(declarator.name.name, Bound::Actual(actual, from, ty)),
        }
    }
    for (decl, declarator) in named.locals.iter().flat_map(|decl| decl.names.iter().map(move |it| (decl, it))) {
        let ty = data_type::declared(expansion.inside, &decl.ty, declarator)?;
        let first = declarator.init.as_ref().map(|value| expr::assigned(expansion.inside, value, &ty)).transpose()?;
        let (inside, local) = add_local(expansion.inside, declarator.name, ty);
        expansion.inside = inside;
        expansion.on_entry.extend(first.map(|value| assignment(local, value)));
    }
    Ok(expansion)
}

fn assignment(target: Expr, value: Expr) -> Stmt {
    let span = target.span;
    Stmt { kind: StmtKind::Assign(Assign { target, value, is_nonblocking: false, timing: None }.into()), span }
}

/// Whether the text with these bindings is, however indirectly, part of the body of `named`.
fn is_within(bindings: Option<&Binding>, named: &ast::NamedTemporal) -> bool {
    std::iter::successors(bindings, |binding| binding.outer).any(|binding| match binding.bound {
        Bound::Temporal(other, user) => std::ptr::eq(other, named) || is_within(user, named),
        _ => false,
    })
}

fn strength(is_strong: bool) -> Strength {
    if is_strong { Strength::Strong } else { Strength::Weak }
}

fn bounds<'a>(cx: Context<'a>, count: &'a Count) -> Result<Bounds> {
    let number = |syntax: &'a ast::Expr| match constant::integer(cx, syntax)? {
        number @ 0..=0x7fff_ffff => Ok(number as u32),
        number => Rule::Range.fail(syntax.span, format!("a count of ticks or of repetitions cannot be {number}")),
    };
    match count {
        Count::AtLeast(min) => Ok(Bounds { min: *min, max: None }),
        Count::Exactly(count) => number(count).map(Bounds::exactly),
        Count::Range(min, max) if matches!(arguments::actual(cx, max).1.kind, ast::ExprKind::Dollar) => {
            Ok(Bounds { min: number(min)?, max: None })
        }
        Count::Range(first, last) => match cx.both(number(first), number(last))? {
            (min, max) if min > max => Rule::Range.fail(last.span, format!("the range {min}:{max} runs backwards")),
            (min, max) => Ok(Bounds { min, max: Some(max) }),
        },
    }
}
