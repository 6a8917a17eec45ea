//! An action's key. The walk that makes it also makes the answer to "why did this run?".

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::digest::Digest;
use crate::node::Node;
use crate::{ActionId, Artifact, layout};

/// An action whose inputs are all known.
pub(crate) struct Keyed {
    pub id: ActionId,
    pub key: Digest,
    pub inputs: Vec<Node>,
}

/// What a key was made from, kept to compare with the next build's.
#[derive(Serialize, Deserialize)]
pub(crate) struct Basis {
    pub rule: u128,
    /// Each file's name for the user, and a hash of its share of the key.
    pub files: Vec<(String, u64)>,
}

impl Plan<'_> {
    pub fn key(&self, id: ActionId, inputs: &[Node], project: &Path) -> Digest {
        self.walk(id, inputs, project, |_, _| {})
    }

    pub fn basis(&self, id: ActionId, inputs: &[Node], project: &Path) -> Basis {
        let action = &self.graph[id];
        let mut files = Vec::new();
        self.walk(id, inputs, project, |index, share| {
            let name = match action.inputs.get(index) {
                Some(input) => self.name(input, project),
                None => layout::shown(&action.rule.searches[index - inputs.len()], project).display().to_string(),
            };
            files.push((name, Digest::of(share).short() as u64));
        });
        Basis { rule: self.recipe(id).digest.short(), files }
    }

    /// What to call an artifact in a message.
    pub fn name(&self, artifact: &Artifact, project: &Path) -> String {
        match artifact {
            Artifact::Source(path) => layout::shown(path, project).display().to_string(),
            Artifact::Literal { name, .. } => name.to_string(),
            Artifact::Output(maker, index) => {
                let rule = &self.graph[*maker].rule;
                format!("{}/{}", rule.op, rule.outputs[*index].name)
            }
        }
    }

    /// Hashes the rule and then each file's place and content, showing each file's share of that.
    fn walk(&self, id: ActionId, inputs: &[Node], project: &Path, mut show: impl FnMut(usize, &[u8])) -> Digest {
        let action = &self.graph[id];
        let recipe = self.recipe(id);
        let bytes = &mut Vec::with_capacity(256);
        bytes.extend(recipe.digest.0);
        for (index, place) in layout::places(self.graph, action, project).iter().enumerate() {
            let start = bytes.len();
            bytes.extend_from_slice(place.as_os_str().as_encoded_bytes());
            bytes.push(0);
            let searched = || self.source(&action.rule.searches[index - inputs.len()]);
            match inputs.get(index) {
                Some(node) => node.describe(bytes),
                None if !recipe.starts_programs => bytes.push(b's'),
                None if action.rule.depfile.is_some() => searched().describe_listing(bytes),
                None => searched().describe(bytes),
            }
            show(index, &bytes[start..]);
        }
        Digest::of(bytes)
    }
}
