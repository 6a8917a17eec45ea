//! The circuit and its declarations.

use fud3_sim_link::structural::json::Json;
use fud3_source::{Diagnostic, Span};

use super::Parser;
use crate::ast::{Body, Circuit, Module, Name, Port, Reference};
use crate::lexer::TokenKind;
use crate::{Result, fail};

impl<'a> Parser<'a> {
    pub(super) fn circuit(mut self) -> Result<Circuit<'a>> {
        let version = self.version()?;
        if !self.eat("circuit") {
            let error = Diagnostic::error(self.token().span, "this is not a FIRRTL circuit");
            return Err(error.help("one begins with `circuit Name :`, after an optional `FIRRTL version 4.0.0`"));
        }
        let name = self.name()?;
        self.expect(":")?;
        let annotations = (self.token().kind == TokenKind::Annotations).then(|| {
            let whole = self.advance();
            let span = Span { start: whole.start + 2, end: whole.end - 1, ..whole };
            Json { text: self.slice(span), span }
        });
        let mut modules = Vec::new();
        while self.token().kind != TokenKind::End {
            self.is_within(0)?;
            modules.extend(self.declaration()?);
        }
        let is_from_calyx = version == 0 && self.text.contains("; COMPONENT START: ");
        Ok(Circuit { name, text: self.text, version, is_from_calyx, annotations, modules })
    }

    fn version(&mut self) -> Result<u64> {
        if !self.eat("FIRRTL") {
            return Ok(0);
        }
        self.expect("version")?;
        let major = self.count()?;
        for _ in 0..2 {
            self.expect(".")?;
            self.count()?;
        }
        Ok(major)
    }

    fn declaration(&mut self) -> Result<Option<Module<'a>>> {
        let indent = self.token().indent;
        self.eat("public");
        match self.peek() {
            "module" | "extmodule" | "intmodule" => return self.module(indent).map(Some),
            "type" => self.alias()?,
            "layer" | "declgroup" | "class" | "extclass" | "formal" | "simulation" | "option" => {
                self.advance();
                self.skip_block(indent);
            }
            "domain" => return fail(self.token().span, "a `domain` is not supported"),
            _ => return self.misplaced("a module or another declaration"),
        }
        Ok(None)
    }

    fn alias(&mut self) -> Result<()> {
        self.advance();
        let name = self.name()?;
        self.expect("=")?;
        let ty = self.ty()?;
        match self.aliases.insert(name.text, ty) {
            Some(_) => fail(name.span, format!("the type `{}` is declared twice", name.text)),
            None => Ok(()),
        }
    }

    fn module(&mut self, indent: u32) -> Result<Module<'a>> {
        let keyword = self.peek();
        self.advance();
        let name = self.name()?;
        while self.eat("enablelayer") || self.eat("knownlayer") {
            self.layers()?;
        }
        // These name what a build must link, which is the business of the black box's source.
        if self.eat("requires") {
            while self.token().kind == TokenKind::Text {
                self.advance();
            }
        }
        self.expect(":")?;
        let mut ports = Vec::new();
        while self.is_within(indent)? && matches!(self.peek(), "input" | "output") && !self.is_at_reference() {
            let is_input = self.peek() == "input";
            self.advance();
            let name = self.name()?;
            self.expect(":")?;
            ports.push(Port { name, is_input, ty: self.ty()? });
        }
        let body = match keyword {
            "extmodule" => Body::External(self.reference(name, "defname", indent)?),
            "intmodule" => Body::Intrinsic(self.reference(name, "intrinsic", indent)?),
            _ => {
                let mut statements = Vec::new();
                while self.is_within(indent)? {
                    statements.push(self.statement()?);
                }
                Body::Statements(statements)
            }
        };
        Ok(Module { name, ports, body })
    }

    /// One or more paths such as `A.B`.
    pub(super) fn layers(&mut self) -> Result<()> {
        self.name()?;
        while self.eat(".") || self.is_at_layer() {
            self.name()?;
        }
        Ok(())
    }

    /// Commas are white space, so only the end of the line or the next clause ends a list of layers.
    fn is_at_layer(&self) -> bool {
        let token = self.token();
        token.kind == TokenKind::Word && !token.starts_line && self.peek() != "requires"
    }

    /// The lines after the ports. The one that begins with `keyword` gives a name other than the module's own.
    fn reference(&mut self, name: Name<'a>, keyword: &str, indent: u32) -> Result<Reference<'a>> {
        let mut reference = Reference { name, parameters: Vec::new() };
        while self.is_within(indent)? {
            if self.eat(keyword) {
                self.expect("=")?;
                reference.name = self.name()?;
            } else if self.eat("parameter") {
                reference.parameters.push(self.parameter()?);
            } else if self.peek() == "ref" {
                return fail(self.token().span, "a `ref` into an external module is not supported");
            } else {
                return self.misplaced(&format!("`{keyword}` or `parameter`"));
            }
        }
        Ok(reference)
    }
}
