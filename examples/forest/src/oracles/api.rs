//! Checks each call by other calls of the public API. It needs no access to the forest's insides.

use std::iter::successors;

use mantic::spec::forall;

use super::nodes;
use crate::{Error, Forest, NodeId, Token};

#[mantic::oracle(real = Forest)]
impl Checked {
    #[ensures(ret.real.size() == 0, ret.real.roots().is_empty())]
    pub fn new() -> Self;

    #[ensures(self.real.size() == old(self.real.size()) + 1)]
    #[ensures(self.real.roots().last() == Some(&ret))]
    #[ensures(self.real.token(ret) == Some(&Token { text: text.to_owned(), kind, line }))]
    pub fn plant(&mut self, text: &str, kind: u8, line: u32) -> NodeId;

    #[ensures(ret.is_ok() == old(self.can_graft(root, parent)))]
    #[ensures(ret.is_ok() -> self.real.parent(root) == Some(parent))]
    #[ensures(ret.is_ok() -> self.children(parent).last() == Some(&root))]
    #[ensures(self.children(parent).starts_with(&old(self.children(parent))))]
    #[ensures(self.real.roots().len() + usize::from(ret.is_ok()) == old(self.real.roots().len()))]
    pub fn graft(
        &mut self,
        #[draw(nodes(&self.real))] root: NodeId,
        #[draw(nodes(&self.real))] parent: NodeId,
    ) -> Result<(), Error>;

    #[ensures(ret == self.real.roots().iter().flat_map(|root| self.real.walk(*root)).count())]
    pub fn size(&self) -> usize;

    #[ensures(forall(ret, |root| self.real.parent(*root).is_none()))]
    pub fn roots(&self) -> &[NodeId];

    #[ensures(ret.is_some() == (node < self.real.size()))]
    pub fn token(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<&Token>;

    #[ensures(forall(ret, |parent| self.children(parent).contains(&node)))]
    pub fn parent(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;

    #[ensures(forall(ret, |child| self.real.parent(child) == Some(node)))]
    pub fn first_child(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;

    #[ensures(forall(ret, |sibling| self.real.parent(sibling) == self.real.parent(node)))]
    pub fn next_sibling(&self, #[draw(nodes(&self.real))] node: NodeId) -> Option<NodeId>;

    #[ensures(ret.first() == self.real.token(top).and(Some(&(top, 0))))]
    #[ensures(ret.iter().filter(|visit| visit.1 == 1).map(|visit| visit.0).eq(self.children(top)))]
    pub fn walk(&self, #[draw(nodes(&self.real))] top: NodeId) -> Vec<(NodeId, usize)>;

    fn children(&self, node: NodeId) -> Vec<NodeId> {
        successors(self.real.first_child(node), |child| {
            self.real.next_sibling(*child)
        })
        .collect()
    }

    fn can_graft(&self, root: NodeId, parent: NodeId) -> bool {
        self.real.roots().contains(&root)
            && parent < self.real.size()
            && forall(self.real.walk(root), |visit| visit.0 != parent)
    }
}
