//! The syntax trees of a script, built from the leaves up as a parser finds them.

#[cfg(test)]
mod oracles;

/// A node's identifier. Nodes are numbered from 0 as they are planted.
pub type NodeId = usize;

/// What a node holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// The token as it is written.
    pub text: String,
    /// The lexer's code for its type.
    pub kind: u8,
    /// The line on which it stands.
    pub line: u32,
}

/// Why a tree could not be grafted. The forest is then as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// One of the nodes does not exist.
    UnknownNode,
    /// The node to be moved has a parent already.
    NotARoot,
    /// The new parent is in the tree to be moved.
    Cycle,
}

#[derive(Debug)]
struct Node {
    token: Token,
    parent: Option<NodeId>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    next_sibling: Option<NodeId>,
}

/// Ordered trees of tokens. A question about a node that does not exist gives nothing.
#[derive(Debug, Default)]
pub struct Forest {
    nodes: Vec<Node>,
    roots: Vec<NodeId>,
}

impl Forest {
    /// An empty forest.
    pub fn new() -> Forest {
        Forest::default()
    }

    /// Adds a tree of one node.
    pub fn plant(&mut self, text: &str, kind: u8, line: u32) -> NodeId {
        let text = text.to_owned();
        self.nodes.push(Node {
            token: Token { text, kind, line },
            parent: None,
            first_child: None,
            last_child: None,
            next_sibling: None,
        });
        let id = self.nodes.len() - 1;
        self.roots.push(id);
        id
    }

    /// Makes the tree at `root` the last child of `parent`.
    ///
    /// # Errors
    ///
    /// The first that applies of [`Error::UnknownNode`], [`Error::NotARoot`] and [`Error::Cycle`].
    pub fn graft(&mut self, root: NodeId, parent: NodeId) -> Result<(), Error> {
        if root >= self.size() || parent >= self.size() {
            return Err(Error::UnknownNode);
        }
        if self.nodes[root].parent.is_some() {
            return Err(Error::NotARoot);
        }
        if self.root_of(parent) == root {
            return Err(Error::Cycle);
        }
        if let Some(last) = self.nodes[parent].last_child {
            self.nodes[last].next_sibling = Some(root);
        } else {
            self.nodes[parent].first_child = Some(root);
        }
        self.nodes[parent].last_child = Some(root);
        self.nodes[root].parent = Some(parent);
        self.roots.retain(|other| *other != root);
        Ok(())
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The nodes without a parent, oldest first.
    pub fn roots(&self) -> &[NodeId] {
        &self.roots
    }

    /// What a node holds.
    pub fn token(&self, node: NodeId) -> Option<&Token> {
        Some(&self.nodes.get(node)?.token)
    }

    /// The node above this one.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.nodes.get(node)?.parent
    }

    /// The first node that was grafted onto this one.
    pub fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.nodes.get(node)?.first_child
    }

    /// The node that was grafted onto the same parent next.
    pub fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.nodes.get(node)?.next_sibling
    }

    /// The nodes from `top` down, each before its children, and with its depth below `top`.
    pub fn walk(&self, top: NodeId) -> Vec<(NodeId, usize)> {
        let mut visits = Vec::new();
        let mut next = (top < self.size()).then_some((top, 0));
        while let Some((node, depth)) = next {
            visits.push((node, depth));
            next = match self.first_child(node) {
                Some(child) => Some((child, depth + 1)),
                None => self.after_subtree(node, depth),
            };
        }
        visits
    }

    /// Where a walk goes once it is done with `node` and all below it.
    fn after_subtree(&self, mut node: NodeId, mut depth: usize) -> Option<(NodeId, usize)> {
        while depth > 0 {
            if let Some(sibling) = self.next_sibling(node) {
                return Some((sibling, depth));
            }
            node = self.parent(node)?;
            depth -= 1;
        }
        None
    }

    fn root_of(&self, mut node: NodeId) -> NodeId {
        while let Some(parent) = self.parent(node) {
            node = parent;
        }
        node
    }
}
