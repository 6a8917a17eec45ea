//! A declaration in one line, for the REPL and for editors.

use fud3_evaluator::{Declaration, DeclarationKind, Port};

/// The declaration much as it is written, with types in place of bodies.
pub(crate) fn outline(declaration: &Declaration) -> String {
    let Declaration { name, signature, .. } = declaration;
    let base = declaration.base.as_deref().unwrap_or("_");
    let tags: String = declaration.tags.iter().map(|(tag, value)| format!("{tag} = {value}; ")).collect();
    match declaration.kind {
        DeclarationKind::State => {
            let tags = if tags.is_empty() { tags } else { format!("tags = {{ {tags}}}; ") };
            format!("state {name} {{ extensions = {:?}; {tags}}}", declaration.extensions)
        }
        DeclarationKind::StateAlias => format!("state {name} = {base} {{ {tags}}}"),
        DeclarationKind::Op | DeclarationKind::OpAlias => {
            let inputs: Vec<_> = declaration.inputs.iter().map(port).chain(declaration.parameters.clone()).collect();
            let outputs: Vec<_> = declaration.outputs.iter().map(port).collect();
            format!("op {name} ({}) -> ({})", inputs.join(", "), outputs.join(", "))
        }
        DeclarationKind::Option => match &declaration.default {
            Some(default) => format!("option {name} : {signature} = {default}"),
            None => format!("option {name} : {signature}"),
        },
        DeclarationKind::Tool => format!("tool {name}"),
        DeclarationKind::Target => format!("target {name} : {signature}"),
        DeclarationKind::Test => format!("test {name} : {signature}"),
        DeclarationKind::Package => format!("package {name}"),
        DeclarationKind::Environment => format!("environment {name}"),
        DeclarationKind::Native => format!("native.{name} : {signature}"),
        _ => format!("{name} : {signature}"),
    }
}

fn port(port: &Port) -> String {
    format!("{} : {}", port.name, port.state)
}
