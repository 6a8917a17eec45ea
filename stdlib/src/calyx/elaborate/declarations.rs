//! What has a name: primitives, and components with their ports, cells and groups.

use calyx_frontend::{Primitive, ast};
use calyx_ir::{Attribute, BoolAttr, Direction, Id, NumAttr, PortDef, Width};
use calyx_utils::CalyxResult;
use fud3_calyx_syntax::tree::{self, Header, Timing, Wire, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{self, PROTECTED, named};
use super::undefined;
use crate::calyx::messages::error_at;
use crate::calyx::sources::Program;
use crate::calyx::warnings::warn;

pub(in crate::calyx) fn primitive(header: &Header) -> CalyxResult<Primitive> {
    let params: Vec<Id> = header.parameters.iter().map(|parameter| parameter.id).collect();
    let width = |width: &tree::Width| match *width {
        tree::Width::Bits(value) => Ok(Width::Const { value }),
        tree::Width::Parameter(name) if params.contains(&name.id) => Ok(Width::Param { value: name.id }),
        tree::Width::Parameter(name) => Err(undefined("parameter", name, params.iter().copied())),
    };
    Ok(Primitive {
        name: header.name.id,
        signature: ports(header, &mut Names::default(), width)?,
        params,
        attributes: attributes::build(&header.attributes, header.name.at)?,
        is_comb: header.timing == Timing::Comb,
        latency: header.timing.latency(),
        body: None,
    })
}

/// The ports, cells, groups and `fsm`s of a component share one scope.
#[derive(Default)]
struct Names(FxHashMap<Id, &'static str>);

impl Names {
    fn declare(&mut self, name: Word, kind: &'static str) -> CalyxResult<()> {
        match self.0.insert(name.id, kind) {
            Some(first) => Err(error_at(name.at, format!("`{}` is already the name of {first}", name.id))),
            None => Ok(()),
        }
    }
}

fn ports<W>(
    header: &Header,
    names: &mut Names,
    width: impl Fn(&tree::Width) -> CalyxResult<W>,
) -> CalyxResult<Vec<PortDef<W>>> {
    let inputs = header.inputs.iter().map(|port| (port, Direction::Input));
    let outputs = header.outputs.iter().map(|port| (port, Direction::Output));
    let mut ports = Vec::new();
    for (port, direction) in inputs.chain(outputs) {
        names.declare(port.name, "a port")?;
        let attributes = attributes::build(&port.attributes, port.name.at)?;
        ports.push(PortDef::new(port.name.id, width(&port.width)?, direction, attributes));
    }
    Ok(ports)
}

/// The components, with empty groups and no control.
pub(super) fn components(program: &Program, externals_are_refs: bool) -> CalyxResult<Vec<ast::ComponentDef>> {
    let by_name = program.components.iter().map(|component| (component.header.name.id, component)).collect();
    let declarer = Declarer { program, by_name, externals_are_refs };
    let mut finished = FxHashSet::default();
    for component in &program.components {
        declarer.refuse_recursion(component, &mut FxHashSet::default(), &mut finished)?;
    }
    program.components.iter().map(|component| declarer.component(component)).collect()
}

struct Declarer<'a> {
    program: &'a Program,
    by_name: FxHashMap<Id, &'a tree::Component>,
    externals_are_refs: bool,
}

impl Declarer<'_> {
    fn refuse_recursion(
        &self,
        component: &tree::Component,
        started: &mut FxHashSet<Id>,
        finished: &mut FxHashSet<Id>,
    ) -> CalyxResult<()> {
        started.insert(component.header.name.id);
        for prototype in component.cells.iter().map(|cell| cell.prototype) {
            let Some(inner) = self.by_name.get(&prototype.id) else { continue };
            if finished.contains(&prototype.id) {
                continue;
            }
            if started.contains(&prototype.id) {
                return Err(error_at(prototype.at, format!("the component `{}` contains itself", prototype.id)));
            }
            self.refuse_recursion(inner, started, finished)?;
        }
        finished.insert(component.header.name.id);
        Ok(())
    }

    fn component(&self, written: &tree::Component) -> CalyxResult<ast::ComponentDef> {
        let header = &written.header;
        let parametric = |name: Word| error_at(name.at, "only a primitive can have parameters");
        if let Some(&parameter) = header.parameters.first() {
            return Err(parametric(parameter));
        }
        let mut names = Names::default();
        let signature = ports(header, &mut names, |width| match *width {
            tree::Width::Bits(bits) => Ok(bits),
            tree::Width::Parameter(name) => Err(parametric(name)),
        })?;
        let is_comb = header.timing == Timing::Comb;
        let mut component = ast::ComponentDef::new(header.name.id, is_comb, header.timing.latency(), signature);
        component.attributes = attributes::build(&header.attributes, header.name.at)?;
        if !is_comb && !component.attributes.has(BoolAttr::NoInterface) {
            declare_interface(&component.signature, &mut names);
        }
        for cell in &written.cells {
            names.declare(cell.name, "a cell")?;
            component.cells.push(self.cell(cell)?);
        }
        for wire in &written.wires {
            match wire {
                Wire::Continuous(_) => {}
                Wire::Fsm(fsm) => names.declare(fsm.name, "an fsm")?,
                Wire::Group(group) => {
                    names.declare(group.name, "a group")?;
                    add_group(group, &mut component)?;
                }
            }
        }
        Ok(component)
    }

    fn cell(&self, cell: &tree::Cell) -> CalyxResult<ast::Cell> {
        let mut attributes = attributes::build(&cell.attributes, cell.at)?;
        let prototype = cell.prototype;
        if let Some(primitive) = self.program.library.find_primitive(prototype.id) {
            if primitive.params.len() != cell.arguments.len() {
                let names = primitive.params.iter().map(Id::to_string).collect::<Vec<_>>().join(", ");
                return Err(error_at(prototype.at, format!("expected the parameters `{}({names})`", prototype.id)));
            }
            if primitive.attributes.has(named(PROTECTED)) {
                attributes.insert(named(PROTECTED), 1);
            }
        } else if !self.by_name.contains_key(&prototype.id) {
            let primitives = self.program.library.signatures().map(|primitive| primitive.name);
            let components = self.program.components.iter().map(|component| component.header.name.id);
            return Err(undefined("primitive or component", prototype, primitives.chain(components)));
        } else if let Some(argument) = cell.arguments.first() {
            warn(error_at(argument.at, format!("the component `{}` takes no parameters", prototype.id)));
        }
        let becomes_ref = self.externals_are_refs && attributes.has(BoolAttr::External);
        if becomes_ref {
            attributes.remove(BoolAttr::External);
        }
        Ok(ast::Cell::from(cell.name.id, prototype.id, arguments(cell)?, attributes, cell.is_ref || becomes_ref))
    }
}

/// A component gets each port of the usual interface that it does not mark itself.
fn declare_interface(ports: &[PortDef<u64>], names: &mut Names) {
    let interface: [Attribute; 4] =
        [NumAttr::Go.into(), NumAttr::Done.into(), BoolAttr::Clk.into(), BoolAttr::Reset.into()];
    for key in interface.into_iter().filter(|&key| !ports.iter().any(|port| port.attributes.has(key))) {
        names.0.entry(Id::new(key)).or_insert("a port that every component has");
    }
}

fn add_group(group: &tree::Group, component: &mut ast::ComponentDef) -> CalyxResult<()> {
    let name = group.name.id;
    let attributes = attributes::build(&group.attributes, group.at)?;
    match group.timing {
        Timing::Static(latency) => {
            component.static_groups.push(ast::StaticGroup { name, wires: Vec::new(), attributes, latency });
        }
        timing => {
            let is_comb = timing == Timing::Comb;
            component.groups.push(ast::Group { name, wires: Vec::new(), attributes, is_comb });
        }
    }
    Ok(())
}

fn arguments(cell: &tree::Cell) -> CalyxResult<Vec<u64>> {
    let whole = |word: &Word| {
        word.id.as_ref().parse().map_err(|_| error_at(word.at, "a parameter is a whole number of at most 64 bits"))
    };
    match &cell.arguments[..] {
        [representation, width, value] if cell.prototype.id == "std_float_const" => {
            let format = [whole(representation)?, whole(width)?];
            let text = value.id.as_ref();
            let bits = match format {
                [0, 32] => text.parse().ok().filter(|x: &f32| x.is_finite()).map(|x| x.to_bits().into()),
                [0, 64] => text.parse().ok().filter(|x: &f64| x.is_finite()).map(f64::to_bits),
                _ => {
                    return Err(error_at(
                        representation.at,
                        "std_float_const takes the representation 0, and 32 or 64 bits",
                    ));
                }
            };
            let bits = bits.ok_or_else(|| error_at(value.at, format!("this is too large for {} bits", width.id)))?;
            Ok(vec![format[0], format[1], bits])
        }
        arguments => arguments.iter().map(whole).collect(),
    }
}
