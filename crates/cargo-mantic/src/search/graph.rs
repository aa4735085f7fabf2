//! Which functions of a table lead to each type, and which lead from it to something visible.

use std::collections::VecDeque;

use super::expr::Expr;
use super::table::{CallTable, Function, FunctionIdx, Kind, TypeIdx};

const MAX_VIEW_LENGTH: usize = 5;
const MAX_VIEWS: usize = 40;
/// Bounds the search for views in a crate whose types all lead to each other.
const MAX_VIEW_STEPS: usize = 400;

/// Only functions that compile, and whose arguments can be made, are in here.
#[derive(Debug)]
pub(crate) struct Graph<'a> {
    pub table: &'a CallTable,
    /// By type.
    pub(super) producers: Vec<Vec<FunctionIdx>>,
    /// By type, each with the position of the argument.
    pub(super) consumers: Vec<Vec<(FunctionIdx, usize)>>,
    /// By function: how deep its shallowest call is.
    depths: Vec<Option<usize>>,
    simplest: Vec<Option<Expr>>,
    views: Vec<Vec<Vec<FunctionIdx>>>,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(table: &'a CallTable) -> Graph<'a> {
        let types = table.types.len();
        let mut graph = Graph {
            table,
            producers: vec![Vec::new(); types],
            consumers: vec![Vec::new(); types],
            depths: vec![None; table.functions.len()],
            simplest: vec![None; types],
            views: Vec::new(),
        };
        for depth in 0.. {
            let calls =
                Vec::from_iter((0..table.functions.len()).filter_map(|it| graph.first_call(it)));
            if calls.is_empty() {
                break;
            }
            calls.into_iter().for_each(|call| graph.add(call, depth));
        }
        graph.views = (0..types).map(|ty| graph.find_views(ty)).collect();
        graph
    }

    /// The simplest call of a function that has none yet, if its arguments can now be made.
    fn first_call(&self, index: FunctionIdx) -> Option<Expr> {
        let function = &self.table.functions[index];
        let is_for_laws = matches!(
            function.kind,
            Kind::Show | Kind::Demand | Kind::Law | Kind::Variable(_)
        );
        if self.depths[index].is_some() || is_for_laws || !function.is_usable {
            return None;
        }
        let arguments = function.inputs.iter().map(|&it| self.simplest[it].clone());
        let plain = self
            .table
            .plain_result(index)
            .filter(|_| function.kind == Kind::Literal);
        Some(Expr {
            function: index,
            literal: plain.map(|it| it.simplest()),
            arguments: arguments.collect::<Option<_>>()?,
        })
    }

    fn add(&mut self, call: Expr, depth: usize) {
        let (table, index) = (self.table, call.function);
        let function = &table.functions[index];
        self.depths[index] = Some(depth);
        for (position, &input) in function.inputs.iter().enumerate() {
            self.consumers[input].push((index, position));
        }
        if !matches!(function.kind, Kind::Format | Kind::Debug) {
            self.producers[function.output].push(index);
        }
        let simplest = &mut self.simplest[function.output];
        if simplest
            .as_ref()
            .is_none_or(|known| known.literal.is_none() && call.cost(table) < known.cost(table))
        {
            *simplest = Some(call);
        }
    }

    /// Breadth first, so that the most direct views come first.
    fn find_views(&self, ty: TypeIdx) -> Vec<Vec<FunctionIdx>> {
        let (mut views, mut queue) = (Vec::new(), VecDeque::from([(ty, Vec::new())]));
        for _ in 0..MAX_VIEW_STEPS {
            let Some((now, path)) = queue.pop_front().filter(|_| views.len() < MAX_VIEWS) else {
                break;
            };
            if self.table.types[now]
                .show
                .is_some_and(|it| self.table.functions[it].is_usable)
            {
                views.push(path);
                continue;
            }
            let is_visited = |output: TypeIdx| {
                output == ty
                    || path
                        .iter()
                        .any(|&it: &FunctionIdx| self.table.functions[it].output == output)
            };
            let mut steps =
                Vec::from_iter(self.consumers[now].iter().map(|it| it.0).filter(|&it| {
                    let function = &self.table.functions[it];
                    path.len() < MAX_VIEW_LENGTH
                        && self.is_view(function)
                        && !is_visited(function.output)
                }));
            steps.sort_by_key(|&it| self.table.functions[it].kind == Kind::Call);
            queue.extend(
                steps
                    .into_iter()
                    .map(|it| (self.table.functions[it].output, [&path[..], &[it]].concat())),
            );
        }
        views
    }

    fn is_view(&self, function: &Function) -> bool {
        let is_getter = || {
            let item = function.item.map(|it| &self.table.items[it]);
            item.is_some_and(|it| it.parameters.first().is_some_and(|it| it == "self"))
                && self.table.types[function.output].ty != crate::api::Ty::UNIT
        };
        function.inputs.len() == 1
            && match function.kind {
                Kind::Call => is_getter(),
                Kind::Build | Kind::Change(_) | Kind::BorrowMut => false,
                _ => true,
            }
    }

    pub(crate) fn can_call(&self, function: FunctionIdx) -> bool {
        self.depths[function].is_some()
    }

    pub(super) fn depth(&self, function: FunctionIdx) -> usize {
        self.depths[function].unwrap_or(usize::MAX)
    }

    /// `None` if no value of the type can be made.
    pub(crate) fn simplest(&self, ty: TypeIdx) -> Option<&Expr> {
        self.simplest[ty].as_ref()
    }

    /// The chains of functions that turn a `ty` into a plain value. A plain type has the empty one.
    pub(crate) fn views(&self, ty: TypeIdx) -> &[Vec<FunctionIdx>] {
        &self.views[ty]
    }

    /// `expr` under each of its views.
    pub(crate) fn viewed(&self, expr: &Expr) -> impl Iterator<Item = Expr> {
        self.views(expr.ty(self.table))
            .iter()
            .map(|view| expr.clone().through(view))
    }

    /// Why no function of the item can be called, or `None` if one can.
    pub(crate) fn omission(&self, item: usize) -> Option<String> {
        let functions = || {
            self.table
                .functions
                .iter()
                .enumerate()
                .filter(|it| it.1.item == Some(item))
        };
        if functions().any(|it| self.can_call(it.0)) {
            return None;
        }
        let mut inputs = functions()
            .filter(|it| it.1.is_usable)
            .flat_map(|it| &it.1.inputs);
        let lacking = inputs.find(|&&it| self.simplest[it].is_none());
        let lacking = lacking.map(|&it| {
            format!(
                "no `{}` can be made",
                self.table.types[it].ty.peeled().short_text()
            )
        });
        Some(
            lacking
                .or(self.table.items[item].omission.clone())
                .unwrap_or("its types have no name".to_owned()),
        )
    }
}
