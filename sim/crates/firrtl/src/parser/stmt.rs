//! Statements, and the blocks that indentation makes of them.

use super::Parser;
use crate::ast::{Arm, Name, Stmt, StmtKind};
use crate::lexer::TokenKind;
use crate::{Result, fail};

impl<'a> Parser<'a> {
    /// Whether the next word begins a reference, whatever it would mean as a keyword: `reg.in <= x`.
    pub(super) fn is_at_reference(&self) -> bool {
        matches!((self.peek_at(1), self.peek_at(2)), ("." | "[" | "<=" | "<-", _) | ("is", "invalid"))
    }

    pub(super) fn statement(&mut self) -> Result<Stmt<'a>> {
        let first = self.token();
        let kind = match self.peek() {
            _ if self.is_at_reference() => self.old_connect()?,
            "intrinsic" => StmtKind::Intrinsic(self.intrinsic()?),
            _ if first.kind != TokenKind::Word => return self.misplaced("a statement"),
            _ => {
                let keyword = self.name()?;
                self.after_keyword(keyword, first.indent)?
            }
        };
        Ok(Stmt { kind, span: first.span })
    }

    fn after_keyword(&mut self, keyword: Name<'a>, indent: u32) -> Result<StmtKind<'a>> {
        Ok(match keyword.text {
            "wire" => StmtKind::Wire(self.name_before(":")?, self.ty()?),
            "node" => StmtKind::Node(self.name_before("=")?, self.expr()?),
            "reg" | "regreset" => self.register(keyword.text == "regreset")?,
            "inst" => StmtKind::Instance { name: self.name_before("of")?, module: self.name()? },
            "instchoice" => {
                let default = StmtKind::Instance { name: self.name_before("of")?, module: self.name()? };
                self.skip_block(indent);
                default
            }
            "mem" => StmtKind::Memory(self.memory(indent)?),
            "cmem" | "smem" => StmtKind::Memory(self.chisel_memory(keyword.text == "smem")?),
            "infer" | "read" | "write" | "rdwr" => self.memory_port(keyword.text != "read")?,
            "connect" => StmtKind::Connect { sink: self.expr()?, source: self.expr()?, is_partial: false },
            "invalidate" => StmtKind::Invalidate(self.expr()?),
            "define" => StmtKind::Define(self.expr()?, self.expect("=").and_then(|()| self.expr())?),
            "when" => self.nested(|this| this.when(indent))?,
            "match" => self.nested(|this| this.match_arms(indent))?,
            "layerblock" | "group" => {
                self.name_before(":")?;
                StmtKind::Block(self.nested(|this| this.block(indent))?)
            }
            "printf" | "fprintf" | "fflush" | "stop" | "assert" | "assume" | "cover" | "force" | "force_initial"
            | "release" | "release_initial" => {
                let arguments = self.arguments()?;
                if self.eat_on_line(":") {
                    self.name()?;
                }
                StmtKind::Command(keyword, arguments)
            }
            "skip" => StmtKind::Skip,
            "object" | "propassign" | "propassert" => {
                self.skip_block(indent);
                StmtKind::Skip
            }
            "attach" | "contract" | "domain_define" => {
                return fail(keyword.span, format!("`{}` is not supported", keyword.text));
            }
            "input" | "output" => return fail(keyword.span, "ports must come before all statements"),
            "else" => return fail(keyword.span, "this `else` is not indented like any `when`"),
            unknown => return fail(keyword.span, format!("expected a statement, but found `{unknown:.40}`")),
        })
    }

    pub(super) fn name_before(&mut self, next: &str) -> Result<Name<'a>> {
        let name = self.name()?;
        self.expect(next).map(|()| name)
    }

    /// `<=`, `<-` and `is invalid`.
    fn old_connect(&mut self) -> Result<StmtKind<'a>> {
        let sink = self.expr()?;
        if self.eat("is") {
            return self.expect("invalid").map(|()| StmtKind::Invalidate(sink));
        }
        let is_partial = self.eat("<-");
        if !is_partial {
            self.expect("<=")?;
        }
        Ok(StmtKind::Connect { sink, source: self.expr()?, is_partial })
    }

    fn register(&mut self, has_reset: bool) -> Result<StmtKind<'a>> {
        let name = self.name_before(":")?;
        let ty = self.ty()?;
        let clock = self.expr()?;
        let mut reset = None;
        if has_reset {
            reset = Some((self.expr()?, self.expr()?).into());
        } else if self.eat_on_line("with") {
            self.expect(":")?;
            let is_bracketed = self.eat("(");
            ["reset", "=>", "("].into_iter().try_for_each(|text| self.expect(text))?;
            reset = Some((self.expr()?, self.expr()?).into());
            (0..=u8::from(is_bracketed)).try_for_each(|_| self.expect(")"))?;
        }
        Ok(StmtKind::Register { name, ty, clock, reset })
    }

    fn when(&mut self, indent: u32) -> Result<StmtKind<'a>> {
        let condition = self.expr()?;
        self.expect(":")?;
        let then = self.block(indent)?;
        let otherwise = if self.token().indent != indent || self.is_at_reference() || !self.eat("else") {
            Vec::new()
        } else if self.peek() == "when" {
            vec![self.statement()?]
        } else {
            self.expect(":")?;
            self.block(indent)?
        };
        Ok(StmtKind::When(condition, then, otherwise))
    }

    fn match_arms(&mut self, indent: u32) -> Result<StmtKind<'a>> {
        let subject = self.expr()?;
        self.expect(":")?;
        let mut arms = Vec::new();
        while self.is_within(indent)? {
            let indent = self.token().indent;
            let variant = self.field_name()?;
            let binder = if self.eat("(") { Some(self.name_before(")")?) } else { None };
            self.expect(":")?;
            arms.push(Arm { variant, binder, body: self.block(indent)? });
        }
        Ok(StmtKind::Match(subject, arms))
    }

    /// One statement on the same line, or the lines that are indented further than `indent`.
    fn block(&mut self, indent: u32) -> Result<Vec<Stmt<'a>>> {
        if !self.token().starts_line {
            return Ok(vec![self.statement()?]);
        }
        let mut statements = Vec::new();
        let level = self.token().indent;
        while self.is_within(indent)? {
            if self.token().indent != level {
                return fail(self.token().span, "this line is not indented like the others of its block");
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }
}
