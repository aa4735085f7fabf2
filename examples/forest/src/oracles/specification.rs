//! Reads the forest's links as lists of children, and specifies each call over those.

use std::iter::successors;

use mantic::spec::{distinct, forall};

use super::nodes;
use crate::{Error, Forest, NodeId, Token};

#[derive(Debug, Default, PartialEq)]
struct Trees {
    tokens: Vec<Token>,
    children: Vec<Vec<NodeId>>,
}

#[mantic::oracle(real = Forest)]
#[invariant(distinct(self.trees().children.concat()), "no node has two parents")]
#[invariant(self.real.roots == self.trees().roots())]
#[invariant(self.has_true_shortcuts(&self.trees()))]
impl Checked {
    #[view]
    fn trees(&self) -> Trees {
        let nodes = &self.real.nodes;
        // The bound makes a cycle of siblings show as a repeated child.
        let siblings = |first: Option<NodeId>| -> Vec<NodeId> {
            successors(first, |id| nodes[*id].next_sibling)
                .take(nodes.len() + 1)
                .collect()
        };
        Trees {
            tokens: nodes.iter().map(|node| node.token.clone()).collect(),
            children: nodes
                .iter()
                .map(|node| siblings(node.first_child))
                .collect(),
        }
    }

    fn has_true_shortcuts(&self, trees: &Trees) -> bool {
        forall(self.real.nodes.iter().enumerate(), |(id, node)| {
            node.parent == trees.parent(id) && node.last_child.as_ref() == trees.children[id].last()
        })
    }

    #[ensures(ret.trees() == Trees::default())]
    pub fn new() -> Self;

    #[ensures(ret == old(self.trees().tokens.len()))]
    #[ensures(self.trees() == old(self.trees().planted(text, kind, line)))]
    pub fn plant(&mut self, text: &str, kind: u8, line: u32) -> NodeId;

    #[ensures(ret.err() == old(self.trees().objection(root, parent)))]
    #[ensures(self.trees() == old(self.trees().grafted(root, parent)))]
    pub fn graft(
        &mut self,
        #[draw(nodes(&self.real))] root: NodeId,
        #[draw(nodes(&self.real))] parent: NodeId,
    ) -> Result<(), Error>;

    #[ensures(ret == self.trees().tokens.len())]
    pub fn size(&self) -> usize;

    #[ensures(ret == self.trees().roots())]
    pub fn roots(&self) -> &[NodeId];

    #[ensures(ret == self.trees().tokens.get(node))]
    pub fn token(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<&Token>;

    #[ensures(ret == self.trees().parent(node))]
    pub fn parent(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;

    #[ensures(ret.as_ref() == self.trees().children.get(node).and_then(|all| all.first()))]
    pub fn first_child(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;

    #[ensures(ret == self.trees().next_sibling(node))]
    pub fn next_sibling(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;

    #[ensures(ret == self.trees().preorder(top, 0))]
    pub fn walk(&self, #[draw(nodes(&self.real))] top: NodeId) -> Vec<(NodeId, usize)>;
}

impl Trees {
    fn planted(mut self, text: &str, kind: u8, line: u32) -> Trees {
        let text = text.to_owned();
        self.tokens.push(Token { text, kind, line });
        self.children.push(Vec::new());
        self
    }

    fn grafted(mut self, root: NodeId, parent: NodeId) -> Trees {
        if self.objection(root, parent).is_none() {
            self.children[parent].push(root);
        }
        self
    }

    fn objection(&self, root: NodeId, parent: NodeId) -> Option<Error> {
        if root.max(parent) >= self.tokens.len() {
            Some(Error::UnknownNode)
        } else if self.parent(root).is_some() {
            Some(Error::NotARoot)
        } else {
            let is_inside = self.preorder(root, 0).iter().any(|visit| visit.0 == parent);
            is_inside.then_some(Error::Cycle)
        }
    }

    fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.children
            .iter()
            .position(|children| children.contains(&node))
    }

    fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        let mut pairs = self.children[self.parent(node)?].windows(2);
        pairs.find(|pair| pair[0] == node).map(|pair| pair[1])
    }

    fn roots(&self) -> Vec<NodeId> {
        (0..self.tokens.len())
            .filter(|node| self.parent(*node).is_none())
            .collect()
    }

    fn preorder(&self, top: NodeId, depth: usize) -> Vec<(NodeId, usize)> {
        let Some(children) = self.children.get(top) else {
            return Vec::new();
        };
        let below = children
            .iter()
            .flat_map(|child| self.preorder(*child, depth + 1));
        [(top, depth)].into_iter().chain(below).collect()
    }
}
