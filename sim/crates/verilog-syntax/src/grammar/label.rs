//! The names around blocks, and before `::`.

use fud3_source::Diagnostic;

use crate::Result;
use crate::ast::Ident;
use crate::parser::Parser;
use crate::token::Kind;

/// Checks the `: name` that may follow the keyword that ends something.
pub(super) fn end_label(p: &mut Parser<'_>, name: Option<Ident>) -> Result<()> {
    let Some(label) = p.after(Kind::Colon, super::class::name_or_new)? else {
        return Ok(());
    };
    let text = &p.names()[label.name];
    let mistake = match name {
        Some(name) if name.name == label.name => return Ok(()),
        Some(name) => {
            let message = format!("`{text}` does not match the name `{}`", &p.names()[name.name]);
            Diagnostic::error(label.span, message).label(name.span, "named here")
        }
        None => Diagnostic::error(label.span, format!("`{text}` ends a block that has no name")),
    };
    p.report(mistake);
    Ok(())
}

/// The name of a block, which stands either before its `begin` or after it.
pub(super) fn block_name(p: &mut Parser<'_>, label: Option<Ident>) -> Result<Option<Ident>> {
    let name = p.after(Kind::Colon, Parser::name)?;
    if let (Some(label), Some(name)) = (label, name) {
        let mistake = Diagnostic::error(name.span, "a block cannot have both a label and a name");
        p.report(mistake.label(label.span, "the label"));
    }
    Ok(name.or(label))
}

/// Takes `package::`.
pub(super) fn package_name(p: &mut Parser<'_>) -> Ident {
    let package = p.word();
    p.bump();
    if !p.unit.defined.contains(&package.name) && !p.names()[package.name].starts_with('$') {
        p.unit.needed.push(package.name);
    }
    package
}
