//! A depth-first search that needs no stack of the machine's.

/// The nodes of a graph that some roots reach.
pub struct Order {
    /// Each comes after all that it needs, but for cycles.
    pub nodes: Vec<usize>,
    /// The first cycle that was met, if any. Each of its nodes needs the next, and the last needs the first.
    pub cycle: Vec<usize>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    Open,
    Done,
}

impl Order {
    /// The nodes are numbered below `count`.
    pub fn new<Needs: Iterator<Item = usize>>(
        count: usize,
        roots: impl IntoIterator<Item = usize>,
        needs: impl Fn(usize) -> Needs,
    ) -> Self {
        let mut order = Self { nodes: Vec::new(), cycle: Vec::new() };
        let mut states = vec![State::Unseen; count];
        let mut roots = roots.into_iter();
        let mut path = Vec::<(usize, Needs)>::new();
        loop {
            let next = path.last_mut().map_or_else(|| roots.next(), |(_, rest)| rest.next());
            match next.map(|node| (node, states[node])) {
                Some((node, State::Unseen)) => {
                    states[node] = State::Open;
                    path.push((node, needs(node)));
                }
                Some((node, State::Open)) if order.cycle.is_empty() => {
                    order.cycle = path.iter().map(|&(open, _)| open).skip_while(|&open| open != node).collect();
                }
                Some(_) => {}
                None => {
                    let Some((node, _)) = path.pop() else { return order };
                    states[node] = State::Done;
                    order.nodes.push(node);
                }
            }
        }
    }
}
