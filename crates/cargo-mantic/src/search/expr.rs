//! A case: one expression, made of literals and of calls of the table's functions.

use std::borrow::Cow;

use mantic_calls::{Step, Value};

use super::table::{CallTable, FunctionIdx, Kind, TypeIdx};

/// Each value is used once, so a case needs no `Clone` and shares nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Expr {
    pub function: FunctionIdx,
    /// The value, if the function makes a literal.
    pub literal: Option<Value>,
    pub arguments: Vec<Expr>,
}

impl Expr {
    pub(crate) fn call(function: FunctionIdx, arguments: Vec<Expr>) -> Expr {
        Expr {
            function,
            literal: None,
            arguments,
        }
    }

    /// This expression with each of `functions` applied to it in turn.
    pub(crate) fn through(self, functions: &[FunctionIdx]) -> Expr {
        functions
            .iter()
            .fold(self, |inner, &function| Expr::call(function, vec![inner]))
    }

    pub(crate) fn ty(&self, table: &CallTable) -> TypeIdx {
        table.functions[self.function].output
    }

    pub(crate) fn size(&self) -> usize {
        1 + self.arguments.iter().map(Expr::size).sum::<usize>()
    }

    /// This expression, its first argument, the first argument of that, and so on.
    pub(crate) fn spine(&self) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(self), |it| it.arguments.first())
    }

    /// This expression and all inside it, each before its arguments.
    pub(crate) fn nodes(&self) -> Vec<&Expr> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(node.arguments.iter().rev());
        }
        nodes
    }

    /// The node at this position of [`nodes`](Self::nodes).
    pub(super) fn node_mut(&mut self, position: usize) -> &mut Expr {
        let Some(mut rest) = position.checked_sub(1) else {
            return self;
        };
        let mut index = 0;
        while let Some(after) = rest.checked_sub(self.arguments[index].size()) {
            (rest, index) = (after, index + 1);
        }
        self.arguments[index].node_mut(rest)
    }

    /// A copy in which `change` has replaced the outermost nodes that it has something for.
    pub(crate) fn replaced(&self, change: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
        change(self).unwrap_or_else(|| Expr {
            function: self.function,
            literal: self.literal.clone(),
            arguments: self
                .arguments
                .iter()
                .map(|it| it.replaced(change))
                .collect(),
        })
    }

    pub(crate) fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.arguments.iter().any(|it| it.any(test))
    }

    pub(crate) fn literals(&self) -> Vec<&Value> {
        self.nodes()
            .into_iter()
            .filter_map(|it| it.literal.as_ref())
            .collect()
    }

    /// Whether no literal or constant has a number that is huge, tiny or not finite.
    pub(crate) fn is_everyday(&self, table: &CallTable) -> bool {
        !self.any(&|node| {
            let literal = node.literal.as_ref().zip(table.plain_result(node.function));
            table.functions[node.function].is_extreme
                || literal.is_some_and(|(value, plain)| !plain.is_everyday(value))
        })
    }

    /// How hard the expression is to read. Shrinking lowers this.
    pub(crate) fn cost(&self, table: &CallTable) -> usize {
        let function = &table.functions[self.function];
        let own = match (
            function.kind,
            self.literal.as_ref().zip(table.plain_result(self.function)),
        ) {
            (_, Some((value, plain))) => 1 + plain.cost(value),
            (Kind::Borrow | Kind::BorrowMut, _) => 2,
            (Kind::Unwrap | Kind::Demand, _) => 10,
            (Kind::Debug, _) => 300,
            (Kind::Format, _) => 100,
            (Kind::Call | Kind::Change(_), _) => {
                40 + 10 * usize::from(!function.imports.is_empty())
            }
            _ => 30,
        };
        own + self
            .arguments
            .iter()
            .map(|it| it.cost(table))
            .sum::<usize>()
    }

    /// What a harness runs: the calls, and then one that shows the result if it is plain.
    pub(super) fn steps(&self, table: &CallTable) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        self.add_steps(&mut steps);
        let show = table.types[self.ty(table)].show;
        steps.extend(show.map(|function| Step {
            function,
            literal: None,
        }));
        steps
    }

    fn add_steps<'a>(&'a self, steps: &mut Vec<Step<'a>>) {
        for argument in &self.arguments {
            argument.add_steps(steps);
        }
        steps.push(Step {
            function: self.function,
            literal: self.literal.as_ref().map(Cow::Borrowed),
        });
    }
}
