//! UVM's back door: reads, writes and forces a signal by a name that is known only in the run.

use fud3_sim_ir::{Backdoor, Bits, Design, Expr, ExprKind, Hold, Place, ScopeId, Signal, Stmt, Type, Value};

use super::{Flow, Interpreter};
use crate::system::Arguments;

impl Interpreter<'_> {
    pub(super) fn backdoor(&mut self, access: Backdoor, arguments: &Arguments<'_>) -> Flow<Value> {
        let path = String::from_utf8_lossy(&arguments.text(0)).into_owned();
        let Some(place) = find(&self.program.design, None, path.strip_prefix("$root.").unwrap_or(&path)) else {
            if access != Backdoor::Check {
                self.with_system(|cx| cx.warn(arguments.location, &format!("there is no vector `{path}`")))?;
            }
            return Ok(Bits::zero(32).into());
        };
        let given = arguments.values.get(1).and_then(Value::to_logic).map(|logic| {
            let value = Value::from(logic.resize(place.width(), false)).with_states_of(&place.ty);
            Expr::new(place.ty.clone(), ExprKind::Const(value))
        });
        match (access, given) {
            (Backdoor::Deposit, Some(value)) => self.stmt(&Stmt::Assign(place.clone(), value))?,
            (Backdoor::Force, Some(value)) => self.stmt(&Stmt::Force(place.clone(), value, Hold::Force))?,
            (Backdoor::Release | Backdoor::ReleaseAndRead, _) => {
                self.stmt(&Stmt::Release(place.clone(), Hold::Force))?
            }
            _ => {}
        }
        if let Some((address, ty)) = arguments.places.first() {
            let value = self.logic(&place.to_expr())?.resize(ty.width().unwrap_or(1), false);
            self.state.store.write(self.program, address, value.into());
        }
        Ok(Bits::from_u64(32, 1).into())
    }
}

/// The vector that a path leads to from a scope, or from above all of them.
fn find(design: &Design, from: Option<ScopeId>, path: &str) -> Option<Place> {
    let mut signals = from.iter().flat_map(|scope| &design.scopes[scope.index()].signals);
    let mut below = (0..).map(ScopeId).zip(&design.scopes).filter(|(_, scope)| scope.parent == from);
    signals.find_map(|signal| select(design, signal, path.strip_prefix(&signal.name)?)).or_else(|| {
        below.find_map(|(id, scope)| {
            let rest = path.strip_prefix(&scope.name)?;
            find(design, Some(id), rest.strip_prefix('.').or(rest.strip_prefix("::"))?)
        })
    })
}

/// The part of a signal that selects such as `[3][7:4]` name.
fn select(design: &Design, signal: &Signal, selects: &str) -> Option<Place> {
    let mut place = Place::var(signal.var, design.vars[signal.var.index()].ty.clone());
    let mut first_indices = signal.first_indices.iter();
    let mut range = signal.range;
    for select in selects.split_inclusive(']') {
        let inside = select.strip_prefix('[')?.strip_suffix(']')?;
        let (left, right) = inside.split_once(':').unwrap_or((inside, inside));
        let [left, right] = [left.trim().parse::<i32>().ok()?, right.trim().parse().ok()?];
        place = match place.ty {
            Type::Array(_, length) => {
                let position = u32::try_from(left.checked_sub(*first_indices.next()?)?)
                    .ok()
                    .filter(|&it| it < length && left == right)?;
                place.element(Expr::number(32, position.into()))
            }
            _ => {
                let (first, last) = range.take()?;
                let is_inside = |index| (first.min(last)..=first.max(last)).contains(&index);
                (is_inside(left) && is_inside(right))
                    .then(|| place.slice(last.abs_diff(left).min(last.abs_diff(right)), left.abs_diff(right) + 1))?
            }
        };
    }
    (place.width() > 0).then_some(place)
}
