//! The preprocessor and parser, through their public interface.

mod grammar;
mod includes;
mod literals;
mod macros;
mod mistakes;
mod recovery;
mod robustness;
mod rules;

use std::cell::RefCell;
use std::path::Path;

use fud3_sim_verilog_syntax::ast::{Decl, Expr, ExprKind, IntBits, ItemKind, Module, SyntaxTree};
use fud3_sim_verilog_syntax::{Files, Names, Options, Parsed, parse};
use fud3_source::Sources;

/// Files in memory, which remember the paths that were asked for.
#[derive(Default)]
struct Folder<'a> {
    files: Vec<(&'a str, &'a [u8])>,
    asked: RefCell<Vec<String>>,
}

impl<'a> Folder<'a> {
    fn of(files: &[(&'a str, &'a str)]) -> Self {
        Self { files: files.iter().map(|(name, text)| (*name, text.as_bytes())).collect(), ..Self::default() }
    }

    /// Parses the first file. A mistake comes back as it is drawn.
    fn parse(&self, options: Options) -> Result<SyntaxTree, String> {
        let options = Options { files: vec![self.files[0].0.into()], ..options };
        let mut sources = Sources::default();
        let Parsed { tree, mistakes, .. } = parse(&options, self, &mut sources);
        if let Some(first) = mistakes.first() {
            return Err(sources.render(first, false));
        }
        let refusal = modules(&tree).iter().find_map(|module| module.refusal.clone());
        refusal.map_or(Ok(tree), |refusal| Err(sources.render(&refusal, false)))
    }
}

impl Files for Folder<'_> {
    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        self.asked.borrow_mut().push(path.display().to_string());
        Ok(self.files.iter().find(|(name, _)| Path::new(name) == path).map(|(_, bytes)| bytes.to_vec()))
    }
}

fn parsed(text: &str) -> Result<SyntaxTree, String> {
    Folder::of(&[("t.sv", text)]).parse(Options::default())
}

#[track_caller]
fn tree(text: &str) -> SyntaxTree {
    parsed(text).unwrap_or_else(|mistake| panic!("{mistake}"))
}

#[track_caller]
fn refused(text: &str, wanted: &[&str]) {
    let mistake = parsed(text).expect_err(text);
    assert!(wanted.iter().all(|wanted| mistake.contains(wanted)), "{mistake}does not say {wanted:?}");
}

fn modules(tree: &SyntaxTree) -> Vec<&Module> {
    let modules = tree.items.iter().filter_map(|item| match &item.kind {
        ItemKind::Module(module) => Some(&**module),
        _ => None,
    });
    modules.collect()
}

/// The value of the parameter that the tree ends with.
fn last_value(tree: &SyntaxTree) -> &Expr {
    match &tree.items.last().unwrap().kind {
        ItemKind::Decl(decl) if let Decl::Param(param) = &**decl => param.names[0].init.as_ref().unwrap(),
        other => panic!("not a parameter: {other:?}"),
    }
}

/// An expression with its structure in parentheses.
fn shape(expr: &Expr, names: &Names) -> String {
    let show = |expr: &Expr| shape(expr, names);
    let list = |exprs: &[Expr]| exprs.iter().map(show).collect::<Vec<_>>().join(" ");
    match &expr.kind {
        ExprKind::Name(name) => names[*name].to_owned(),
        ExprKind::Int(literal) if let IntBits::Small(value) = literal.bits => match literal.sized {
            true => format!("{}'{value}", literal.width),
            false => value.to_string(),
        },
        ExprKind::Str(bytes) => format!("<{}>", bytes.escape_ascii()),
        ExprKind::Unary(op, operand) => format!("({op:?} {})", show(operand)),
        ExprKind::Binary(op, left, right) => format!("({op:?} {} {})", show(left), show(right)),
        ExprKind::Conditional(parts) => format!("(? {})", list(&**parts)),
        ExprKind::Concat(items) => format!("{{{}}}", list(items)),
        ExprKind::Replicate(count, items) => format!("{{{} of {}}}", show(count), list(items)),
        ExprKind::Index(base, index) => format!("{}[{}]", show(base), show(index)),
        ExprKind::Member(base, name) => format!("{}.{}", show(base), &names[name.name]),
        ExprKind::Cast(target, value) => format!("(cast {} {})", show(target), show(value)),
        ExprKind::Inside(value, ranges) => format!("(inside {} of {})", show(value), ranges.len()),
        other => format!("{other:?}"),
    }
}

/// The shape of `expr`, which follows `prelude`.
#[track_caller]
fn value(prelude: &str, expr: &str) -> String {
    let tree = tree(&format!("{prelude}\nlocalparam P = {expr};"));
    shape(last_value(&tree), &tree.names)
}
