//! Parameters of values and of types (IEEE 1800-2017 6.20).

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, TypeKind};

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::scope::{Entity, Slot};
use crate::types::Type;

impl Elaborator<'_> {
    pub fn declare_parameter(
        &mut self,
        decl: &ast::ParamDecl,
        declarator: &ast::Declarator,
        before: &Slot,
    ) -> Result<Entity> {
        let name = &self.names[declarator.name.name];
        let (value, scope) = match (before, &declarator.init) {
            (&Slot::Overridden(value, scope), _) => (value, scope),
            (_, Some(value)) => (value, self.scope),
            (_, None) => {
                let path = self.path(self.scope);
                return error(declarator.name.span, format!("parameter `{name}` of `{path}` is given no value"));
            }
        };
        let Some(syntax) = &decl.ty else {
            return match self.within(scope, |this| this.as_type(value))? {
                Some(ty) => Ok(Entity::Type(ty)),
                None => error(value.span, format!("parameter `{name}` needs a type, not a value")),
            };
        };
        let is_untyped = matches!(syntax.kind, TypeKind::Implicit) && syntax.packed.is_empty();
        let constant = if is_untyped && declarator.unpacked.is_empty() {
            let mut constant = self.within(scope, |this| this.constant(value))?;
            if let Type::Packed(packed) = &constant.ty
                && (syntax.signed.is_some() || constant.ty.record().is_none() && constant.ty.enumeration().is_none())
            {
                constant.ty = Type::vector(packed.width, syntax.signed.unwrap_or(packed.signed));
            }
            constant
        } else {
            let ty = if is_untyped {
                self.unpacked(Type::int(), &declarator.unpacked)?
            } else {
                self.declared_type(syntax, declarator)?
            };
            self.within(scope, |this| this.constant_of(value, &ty))?
        };
        Ok(Entity::Constant(Rc::new(constant)))
    }
}
