//! Makes each call on a second, simpler forest too, and compares the results.

use super::nodes;
use crate::{Error, Forest, NodeId, Token};

#[mantic::oracle(real = Forest, model = Model)]
impl Checked {
    pub fn new() -> Self;
    pub fn plant(&mut self, text: &str, kind: u8, line: u32) -> NodeId;
    pub fn graft(
        &mut self,
        #[draw(nodes(&self.real))] root: NodeId,
        #[draw(nodes(&self.real))] parent: NodeId,
    ) -> Result<(), Error>;
    pub fn size(&self) -> usize;
    pub fn roots(&self) -> &[NodeId];
    pub fn token(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<&Token>;
    pub fn parent(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;
    pub fn first_child(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;
    pub fn next_sibling(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;
    pub fn walk(&self, #[draw(nodes(&self.real))] top: NodeId) -> Vec<(NodeId, usize)>;
}

#[derive(Debug, Default)]
pub(super) struct Model {
    tokens: Vec<Token>,
    /// Each graft, in order, as (child, parent).
    edges: Vec<(NodeId, NodeId)>,
}

impl Model {
    fn new() -> Model {
        Model::default()
    }

    fn plant(&mut self, text: &str, kind: u8, line: u32) -> NodeId {
        let text = text.to_owned();
        self.tokens.push(Token { text, kind, line });
        self.tokens.len() - 1
    }

    fn graft(&mut self, root: NodeId, parent: NodeId) -> Result<(), Error> {
        if root.max(parent) >= self.size() {
            return Err(Error::UnknownNode);
        }
        if self.parent(root).is_some() {
            return Err(Error::NotARoot);
        }
        if self.walk(root).iter().any(|visit| visit.0 == parent) {
            return Err(Error::Cycle);
        }
        self.edges.push((root, parent));
        Ok(())
    }

    fn size(&self) -> usize {
        self.tokens.len()
    }

    fn roots(&self) -> Vec<NodeId> {
        (0..self.size())
            .filter(|node| self.parent(*node).is_none())
            .collect()
    }

    fn token(&self, node: NodeId) -> Option<&Token> {
        self.tokens.get(node)
    }

    fn parent(&self, node: NodeId) -> Option<NodeId> {
        let edge = self.edges.iter().find(|edge| edge.0 == node);
        edge.map(|edge| edge.1)
    }

    fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.children(node).next()
    }

    fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        let siblings = self.children(self.parent(node)?);
        siblings.skip_while(|sibling| *sibling != node).nth(1)
    }

    fn walk(&self, top: NodeId) -> Vec<(NodeId, usize)> {
        if top >= self.size() {
            return Vec::new();
        }
        let below = self.children(top).flat_map(|child| self.walk(child));
        let deeper = below.map(|(node, depth)| (node, depth + 1));
        [(top, 0)].into_iter().chain(deeper).collect()
    }

    fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let edges = self.edges.iter().filter(move |edge| edge.1 == node);
        edges.map(|edge| edge.0)
    }
}
