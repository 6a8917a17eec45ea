//! Procedural statements.

use fud3_source::Diagnostic;

use super::Parser;
use super::expr::assignment_op;
use super::placement::Place;
use super::recovery::starts_item;
use super::types::starts_type;
use crate::ast::{
    Assign, AssignKind, Block, Case, CaseKind, Decl, Expr, ExprKind, For, Foreach, Ident, If, Join, Qualifier, Stmt,
    StmtKind, ValueRange, VarDecl,
};
use crate::token::Kind;
use crate::{Result, fail};

fn join(kind: Kind) -> Option<Join> {
    match kind {
        Kind::Join => Some(Join::All),
        Kind::JoinAny => Some(Join::Any),
        Kind::JoinNone => Some(Join::None),
        _ => None,
    }
}

fn qualifier(kind: Kind) -> Option<Qualifier> {
    match kind {
        Kind::Unique => Some(Qualifier::Unique),
        Kind::Unique0 => Some(Qualifier::Unique0),
        Kind::Priority => Some(Qualifier::Priority),
        _ => None,
    }
}

fn sequential(name: Option<Ident>, (decls, body): (Vec<Decl>, Vec<Stmt>)) -> StmtKind {
    StmtKind::Block(Box::new(Block { name, join: None, decls, body }))
}

impl Parser<'_> {
    pub(super) fn stmt(&mut self) -> Result<Stmt> {
        self.spanned(|this| this.nested(Self::labelled_stmt))
    }

    fn spanned(&mut self, parse: impl FnOnce(&mut Self) -> Result<StmtKind>) -> Result<Stmt> {
        let start = self.token.span;
        Ok(Stmt { kind: parse(self)?, span: self.since(start) })
    }

    fn body(&mut self) -> Result<Box<Stmt>> {
        self.stmt().map(Box::new)
    }

    pub(super) fn condition(&mut self) -> Result<Expr> {
        self.parenthesized(Self::expr)
    }

    fn labelled_stmt(&mut self) -> Result<StmtKind> {
        if !self.at(Kind::Name) || self.peek(1) != Kind::Colon {
            return self.unlabelled_stmt();
        }
        let label = Some(self.word());
        self.bump();
        if self.at(Kind::Begin) || self.at(Kind::Fork) {
            return self.block(label);
        }
        Ok(sequential(label, (Vec::new(), vec![self.stmt()?])))
    }

    fn unlabelled_stmt(&mut self) -> Result<StmtKind> {
        let qualifier = self.eat_as(qualifier);
        match self.token.kind {
            Kind::If => self.if_stmt(qualifier),
            Kind::Case | Kind::Casez | Kind::Casex => self.case_stmt(qualifier),
            _ if qualifier.is_some() => self.expected("`if` or `case`"),
            Kind::Begin | Kind::Fork => self.block(None),
            Kind::For => self.for_stmt(),
            Kind::Foreach => self.foreach_stmt(),
            _ if self.at_assertion_keyword(0) => self.assertion(),
            Kind::While | Kind::Repeat | Kind::Forever => self.loop_stmt(),
            Kind::Wait if self.peek(1) != Kind::Fork => {
                self.bump();
                Ok(StmtKind::Wait(self.condition()?, self.body()?))
            }
            _ => match self.timing()? {
                Some(timing) => Ok(StmtKind::Timed(timing, self.body()?)),
                None => self.before(Kind::Semicolon, Self::simple_stmt),
            },
        }
    }

    fn loop_stmt(&mut self) -> Result<StmtKind> {
        Ok(match self.bump().kind {
            Kind::While => StmtKind::While(self.condition()?, self.body()?),
            Kind::Repeat => StmtKind::Repeat(self.condition()?, self.body()?),
            _ => StmtKind::Forever(self.body()?),
        })
    }

    /// A statement that ends in a semicolon, up to that.
    fn simple_stmt(&mut self) -> Result<StmtKind> {
        let rest: fn(&mut Self) -> Result<StmtKind> = match self.token.kind {
            Kind::Semicolon => return Ok(StmtKind::Null),
            Kind::Break => |_| Ok(StmtKind::Break),
            Kind::Continue => |_| Ok(StmtKind::Continue),
            Kind::Return if self.place.in_fork => return fail(self.token.span, "`return` cannot leave a `fork`"),
            Kind::Return if self.peek(1) == Kind::Semicolon => |_| Ok(StmtKind::Return(None)),
            Kind::Return => |this| Ok(StmtKind::Return(Some(this.expr()?))),
            Kind::Do => |this| Ok(StmtKind::DoWhile(this.before(Kind::While, Self::body)?, this.condition()?)),
            Kind::Wait => |this| this.expect(Kind::Fork).map(|()| StmtKind::WaitFork),
            Kind::Disable if self.peek(1) == Kind::Fork => {
                |this| this.expect(Kind::Fork).map(|()| StmtKind::DisableFork)
            }
            Kind::Disable => |this| this.target().map(StmtKind::Disable),
            Kind::Arrow => |this| this.target().map(StmtKind::Trigger),
            Kind::LongArrow => {
                |this| Ok(StmtKind::NonblockingTrigger(this.assignment_timing()?.map(Box::new), this.target()?))
            }
            Kind::Force => |this| Ok(StmtKind::Force(Box::new(this.target_and_value()?.into()))),
            Kind::Assign => |this| Ok(StmtKind::ProceduralAssign(Box::new(this.target_and_value()?.into()))),
            Kind::Release => |this| this.target().map(StmtKind::Release),
            Kind::Deassign => |this| this.target().map(StmtKind::Deassign),
            _ => return self.assignment_or_call(),
        };
        self.bump();
        rest(self)
    }

    pub(super) fn target_and_value(&mut self) -> Result<(Expr, Expr)> {
        Ok((self.before(Kind::Eq, Self::target)?, self.expr()?))
    }

    pub(super) fn assignment_or_call(&mut self) -> Result<StmtKind> {
        match self.token.kind {
            Kind::Name | Kind::SystemName | Kind::LBrace | Kind::TickBrace => {}
            Kind::PlusPlus | Kind::MinusMinus | Kind::Void => {}
            kind if starts_type(kind) => {
                return fail(self.token.span, "a declaration cannot stand here; put it in a `begin … end` block");
            }
            _ => return self.expected("a statement"),
        }
        let target = self.target()?;
        let kind = match self.eat_as(assignment_op) {
            Some(op) => op.map_or(AssignKind::Blocking, AssignKind::Compound),
            None if self.eat(Kind::Le) => AssignKind::Nonblocking,
            None if has_effect(&target) => return Ok(StmtKind::Expr(target)),
            None => return self.expected("`=` or `<=`"),
        };
        let timing = self.assignment_timing()?;
        Ok(StmtKind::Assign(Box::new(Assign { target, kind, timing, value: self.expr()? })))
    }

    fn block(&mut self, label: Option<Ident>) -> Result<StmtKind> {
        let forks = self.bump().kind == Kind::Fork;
        let block = self.enclosed(if forks { Kind::Join } else { Kind::End }, |this| {
            let name = this.block_name(label)?;
            if forks {
                return this.within(Place { in_fork: true, ..this.place }, |this| this.fork(name));
            }
            let (decls, body) = this.sequence()?;
            Ok(Block { name, join: None, decls, body })
        })?;
        self.end_label(block.name)?;
        Ok(StmtKind::Block(block.into()))
    }

    /// What is between `fork` and its `join`.
    fn fork(&mut self, name: Option<Ident>) -> Result<Block> {
        let decls = self.decls()?;
        let body = self.stmts()?;
        if self.at_decl() {
            return fail(self.token.span, "the declarations of a `fork` come before its statements");
        }
        Ok(Block { name, join: join(self.token.kind), decls, body })
    }

    /// Declarations and then statements. One that comes after a statement opens a block for the rest.
    pub(super) fn sequence(&mut self) -> Result<(Vec<Decl>, Vec<Stmt>)> {
        let (decls, mut body) = (self.decls()?, self.stmts()?);
        if self.at_decl() {
            body.push(self.spanned(|this| Ok(sequential(None, this.nested(Self::sequence)?)))?);
        }
        Ok((decls, body))
    }

    fn decls(&mut self) -> Result<Vec<Decl>> {
        let mut decls = Vec::new();
        while self.at_decl() {
            self.recovering(|this| this.decl().map(|decl| decls.push(decl)))?;
            while self.eat(Kind::Semicolon) {}
        }
        Ok(decls)
    }

    fn stmts(&mut self) -> Result<Vec<Stmt>> {
        let mut stmts = Vec::new();
        while !self.at_end_of_statements() && !self.at_decl() {
            self.recovering(|this| this.stmt().map(|stmt| stmts.push(stmt)))?;
        }
        Ok(stmts)
    }

    /// An item among statements means that an `end` is missing.
    fn at_end_of_statements(&self) -> bool {
        self.at_end_of_list() || starts_item(self.token.kind)
    }

    fn if_stmt(&mut self, qualifier: Option<Qualifier>) -> Result<StmtKind> {
        let mut arms = Vec::with_capacity(1);
        let otherwise = loop {
            self.bump();
            arms.push((self.condition()?, self.stmt()?));
            if !self.eat(Kind::Else) {
                break None;
            }
            if !self.at(Kind::If) {
                break Some(self.stmt()?);
            }
        };
        Ok(StmtKind::If(Box::new(If { qualifier, arms, otherwise })))
    }

    fn case_stmt(&mut self, qualifier: Option<Qualifier>) -> Result<StmtKind> {
        let keyword = self.bump().kind;
        self.enclosed(Kind::Endcase, |this| this.case_body(keyword, qualifier))
    }

    fn case_body(&mut self, keyword: Kind, qualifier: Option<Qualifier>) -> Result<StmtKind> {
        let subject = self.condition()?;
        let kind = match keyword {
            Kind::Casez => CaseKind::Z,
            Kind::Casex => CaseKind::X,
            _ if self.eat(Kind::Inside) => CaseKind::Inside,
            _ => CaseKind::Exact,
        };
        let label = |this: &mut Self| match kind {
            CaseKind::Inside => this.value_range(),
            _ => this.expr().map(ValueRange::Value),
        };
        let mut items = Vec::new();
        let default = self.case_items(&mut items, label, Self::stmt)?;
        Ok(StmtKind::Case(Box::new(Case { qualifier, kind, subject, items, default })))
    }

    /// Reads up to `endcase`, and returns the default.
    pub(super) fn case_items<Label, Body>(
        &mut self,
        items: &mut Vec<(Vec<Label>, Body)>,
        label: impl Fn(&mut Self) -> Result<Label>,
        body: impl Fn(&mut Self) -> Result<Body>,
    ) -> Result<Option<Body>> {
        let mut default = None;
        while !self.at_end_of_statements() {
            self.recovering(|this| {
                if !this.eat(Kind::Default) {
                    items.push((this.before(Kind::Colon, |this| this.list(&label))?, body(this)?));
                    return Ok(());
                }
                if default.is_some() {
                    this.report(Diagnostic::error(this.previous, "this case already has a default"));
                }
                this.eat(Kind::Colon);
                default = Some(body(this)?);
                Ok(())
            })?;
        }
        Ok(default)
    }

    fn for_stmt(&mut self) -> Result<StmtKind> {
        self.bump();
        self.expect(Kind::LParen)?;
        let assignment = |this: &mut Self| this.spanned(Self::assignment_or_call);
        let (decls, init) = if self.at_decl() {
            (self.before(Kind::Semicolon, Self::loop_variables)?, Vec::new())
        } else {
            (Vec::new(), self.list_until(Kind::Semicolon, assignment)?)
        };
        let condition = if self.at(Kind::Semicolon) { None } else { Some(self.expr()?) };
        self.expect(Kind::Semicolon)?;
        let step = self.list_until(Kind::RParen, assignment)?;
        Ok(StmtKind::For(Box::new(For { decls, init, condition, step, body: self.stmt()? })))
    }

    fn loop_variables(&mut self) -> Result<Vec<VarDecl>> {
        let mut decls: Vec<VarDecl> = Vec::new();
        self.list(|this| {
            match decls.last_mut() {
                Some(last) if !this.at_decl() => last.names.push(this.declarator()?),
                _ => {
                    this.eat(Kind::Var);
                    let (lifetime, ty) = (this.lifetime(), this.data_type()?);
                    decls.push(VarDecl { constant: false, lifetime, ty, names: vec![this.declarator()?] });
                }
            }
            Ok(())
        })?;
        match decls.iter().flat_map(|decl| &decl.names).find(|it| it.init.is_none()) {
            Some(bare) => fail(bare.name.span, "a variable that a `for` declares needs a first value"),
            None => Ok(decls),
        }
    }

    fn foreach_stmt(&mut self) -> Result<StmtKind> {
        self.bump();
        self.expect(Kind::LParen)?;
        let mut array = self.measured(|this| this.path(false))?;
        // In `a[i][j]`, only the last brackets hold the loop's variables.
        while self.at(Kind::LBracket) && self.peek(2) == Kind::RBracket && self.peek(3) == Kind::LBracket {
            let start = array.span;
            let kind = self.selection(array)?;
            self.lengthen_chain()?;
            array = self.node(start, kind);
        }
        self.expect(Kind::LBracket)?;
        let indices = self.list_until(Kind::RBracket, |this| Ok(this.at(Kind::Name).then(|| this.word())))?;
        self.expect(Kind::RParen)?;
        Ok(StmtKind::Foreach(Box::new(Foreach { array, indices, body: self.stmt()? })))
    }
}

/// Whether an expression may stand as a statement.
fn has_effect(expr: &Expr) -> bool {
    use ExprKind::{Call, Cast, Member, Name, Scoped, Step, SystemCall};
    matches!(expr.kind, Name(_) | Scoped(..) | Member(..) | Call(_) | SystemCall(..) | Cast(..) | Step(..))
}
