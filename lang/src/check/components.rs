//! Tarjan's strongly connected components, without recursion.

const UNSEEN: usize = usize::MAX;

/// Groups the nodes `0..edges.len()` that reach each other. A group comes after all that it
/// reaches, and is sorted.
pub fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut order = vec![UNSEEN; edges.len()];
    let mut lowest = vec![UNSEEN; edges.len()];
    let mut grouped = vec![false; edges.len()];
    let mut groups = Vec::new();
    let mut pending = Vec::new();
    let mut seen = 0;
    let mut walk: Vec<(usize, usize)> = Vec::new();
    for root in 0..edges.len() {
        if order[root] == UNSEEN {
            walk.push((root, 0));
        }
        while let Some((node, edge)) = walk.pop() {
            if edge == 0 {
                (order[node], lowest[node]) = (seen, seen);
                seen += 1;
                pending.push(node);
            }
            if let Some(&next) = edges[node].get(edge) {
                walk.push((node, edge + 1));
                if order[next] == UNSEEN {
                    walk.push((next, 0));
                } else if !grouped[next] {
                    lowest[node] = lowest[node].min(order[next]);
                }
            } else if lowest[node] == order[node] {
                let first = pending.partition_point(|&other| order[other] < order[node]);
                let mut group = pending.split_off(first);
                group.iter().for_each(|&member| grouped[member] = true);
                group.sort_unstable();
                groups.push(group);
            } else if let Some(&(parent, _)) = walk.last() {
                lowest[parent] = lowest[parent].min(lowest[node]);
            }
        }
    }
    groups
}
