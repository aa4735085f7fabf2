//! Proposes cases, and keeps those that reach new code in order to vary them. No I/O.

use std::collections::{BTreeMap, HashSet, VecDeque};

use mantic_calls::{Ending, Record, Value};

use super::expr::Expr;
use super::graph::Graph;
use super::literals::{Hints, Literals};
use super::seeds::Seeds;
use super::table::{FunctionIdx, Kind, TypeIdx};

const MAX_SIZE: usize = 48;
const MAX_SIZE_OF_VALUE: usize = 20;
const MAX_VALUES_OF_TYPE: usize = 300;
/// A case that takes more steps than this is not varied.
const MAX_STEPS_OF_KEPT: u64 = 200_000;
/// This many steps of the crate's code count as one more call.
const STEPS_PER_CALL: u64 = 400;
/// What it costs to start a process again, in calls.
const CALLS_PER_RESTART: u64 = 3000;

#[derive(Debug)]
pub(crate) struct Explorer<'a> {
    pub graph: &'a Graph<'a>,
    pub literals: Literals,
    /// The calls so far. Costly ones count for more.
    pub calls: u64,
    /// The functions to call, in groups of one name, so that overloads do not crowd out the rest.
    targets: Vec<Vec<FunctionIdx>>,
    corpus: Vec<Entry>,
    /// Positions in the corpus. One that is here several times is varied more often.
    turns: Vec<usize>,
    /// Cases to try before any other.
    queue: VecDeque<Expr>,
    features: HashSet<(usize, u32)>,
    /// By type: expressions that are known to give a value.
    values: Vec<Vec<Expr>>,
    /// By item: whether a call of it has been made.
    pub is_called: Vec<bool>,
    /// By item: whether it is to be searched first.
    is_preferred: Vec<bool>,
}

#[derive(Debug)]
struct Entry {
    case: Expr,
    operands: Vec<(u64, u64)>,
}

impl<'a> Explorer<'a> {
    pub(crate) fn new(graph: &'a Graph<'a>, seeds: &Seeds, seed: u64) -> Explorer<'a> {
        let table = graph.table;
        let mut groups: BTreeMap<(&str, &str), Vec<FunctionIdx>> = BTreeMap::new();
        for function in (0..table.functions.len()).filter(|&it| graph.can_call(it)) {
            if let Some(item) = table.item_of(function).filter(|it| it.is_target) {
                groups
                    .entry((&item.owner, &item.method))
                    .or_default()
                    .push(function);
            }
        }
        let mut explorer = Explorer {
            graph,
            literals: Literals::new(seeds, seed),
            calls: 0,
            targets: groups.into_values().collect(),
            corpus: Vec::new(),
            turns: Vec::new(),
            queue: VecDeque::new(),
            features: HashSet::new(),
            values: vec![Vec::new(); table.types.len()],
            is_called: vec![false; table.items.len()],
            is_preferred: vec![false; table.items.len()],
        };
        explorer.queue_seeds(seeds);
        explorer
    }

    /// Gives every string of the crate to each function that takes nothing else, such as a parser.
    fn queue_seeds(&mut self, seeds: &Seeds) {
        const MAX_CASES: usize = 10_000;
        let table = self.graph.table;
        for &function in self.targets.iter().flatten() {
            if let [input] = table.functions[function].inputs[..]
                && let Some(literal) = table.types[input].literal
                && table.types[input]
                    .plain
                    .as_ref()
                    .is_some_and(|it| it.is_text())
            {
                let texts = seeds.texts.iter().map(|it| Some(Value::Text(it.clone())));
                let literals = texts.map(|text| Expr {
                    literal: text,
                    ..Expr::call(literal, Vec::new())
                });
                self.queue
                    .extend(literals.map(|it| it.through(&[function])));
            }
        }
        self.literals.random.shuffle(self.queue.make_contiguous());
        self.queue.truncate(MAX_CASES);
    }

    pub(crate) fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    /// Spends about half of the search on the items that pass the test.
    pub(crate) fn prefer(&mut self, is_preferred: impl Fn(&super::Item) -> bool) {
        let table = self.graph.table;
        self.is_preferred = table.items.iter().map(is_preferred).collect();
        let is_wanted = |group: &&Vec<FunctionIdx>| {
            table.functions[group[0]]
                .item
                .is_some_and(|it| self.is_preferred[it])
        };
        let preferred = Vec::from_iter(self.targets.iter().filter(is_wanted).cloned());
        let count = self.targets.len();
        self.targets
            .extend(preferred.into_iter().cycle().take(count));
    }

    /// A case near `case`, with a view of its result.
    pub(crate) fn propose_near(&mut self, case: &Expr) -> Option<Expr> {
        let call = if self.literals.chance(40) {
            self.without_view(case)
        } else {
            case
        };
        let varied = Some(self.vary(call, &[])).filter(|it| it.size() <= MAX_SIZE)?;
        Some(self.with_view(varied))
    }

    pub(crate) fn propose(&mut self, count: usize) -> Vec<Expr> {
        let queued = self.queue.len().min(count / 2);
        let mut cases = Vec::from_iter(self.queue.drain(..queued));
        cases = cases.into_iter().map(|it| self.with_view(it)).collect();
        for _ in queued..count {
            let case = match self.turns.is_empty() || self.literals.chance(30) {
                true => self.new_case(),
                false => {
                    // What has been found lately has been varied least.
                    let [first, second] =
                        [(); 2].map(|()| self.literals.random.usize(..self.turns.len()));
                    let entry = &self.corpus[self.turns[first.max(second)]];
                    let (case, operands) = (entry.case.clone(), entry.operands.clone());
                    Some(self.vary(&case, &operands))
                }
            };
            cases.extend(
                case.filter(|it| it.size() <= MAX_SIZE)
                    .map(|it| self.with_view(it)),
            );
        }
        cases
    }

    /// Takes in what a case has shown in the program with this number. Returns whether it is kept.
    pub(crate) fn learn(&mut self, case: &Expr, record: &Record, program: usize) -> bool {
        let table = self.graph.table;
        self.count(case, record);
        let mut is_new = false;
        for &feature in &record.features {
            is_new |= self.features.insert((program, feature));
        }
        let nodes = case.nodes();
        match &record.ending {
            Ending::Value(value) => {
                let (plain, is_cheap) = (
                    table.plain_result(case.function),
                    record.steps <= MAX_STEPS_OF_KEPT,
                );
                if let Some(plain) =
                    plain.filter(|_| is_new && table.functions[case.function].kind != Kind::Debug)
                {
                    self.literals.learn(plain, value);
                }
                for node in nodes.iter().filter(|_| is_cheap) {
                    self.keep_value(node, is_new);
                }
                nodes.iter().for_each(|it| self.note_called(it.function));
            }
            Ending::Rejected(_) => {}
            ending => ending
                .function()
                .into_iter()
                .for_each(|it| self.note_called(it)),
        }
        let is_kept = is_new && record.steps <= MAX_STEPS_OF_KEPT;
        if is_kept {
            let is_preferred = nodes.iter().any(|it| {
                table.functions[it.function]
                    .item
                    .is_some_and(|it| self.is_preferred[it])
            });
            self.turns
                .extend(vec![self.corpus.len(); if is_preferred { 4 } else { 1 }]);
            self.corpus.push(Entry {
                case: case.clone(),
                operands: record.operands.clone(),
            });
            self.queue_hard_texts(self.without_view(case));
        }
        is_kept
    }

    /// Queues the case with each edit of a string that parsers most often get wrong.
    fn queue_hard_texts(&mut self, case: &Expr) {
        for (position, node) in case.nodes().into_iter().enumerate() {
            let Some(Value::Text(text)) = &node.literal else {
                continue;
            };
            for hard in self.literals.hard_variants(text) {
                let mut varied = case.clone();
                varied.node_mut(position).literal = Some(Value::Text(hard));
                self.queue.push_back(varied);
            }
        }
    }

    /// Has `case` proposed next.
    pub(crate) fn queue(&mut self, case: Expr) {
        self.queue.push_front(case);
    }

    /// Charges a case to the budget.
    pub(crate) fn count(&mut self, case: &Expr, record: &Record) {
        let restart = if record.ending.is_fatal() {
            CALLS_PER_RESTART
        } else {
            0
        };
        self.calls += case.size() as u64 + record.steps / STEPS_PER_CALL + restart;
    }

    /// Has the next proposals show all that can be seen of the result of the case's last call.
    pub(crate) fn queue_views(&mut self, case: &Expr) {
        let graph = self.graph;
        self.queue.extend(
            graph
                .viewed(self.without_view(case))
                .filter(|it| it != case),
        );
    }

    /// The case without the functions round it that only look at a result.
    pub(crate) fn without_view<'e>(&self, case: &'e Expr) -> &'e Expr {
        match (
            self.graph.table.functions[case.function].kind,
            &case.arguments[..],
        ) {
            (Kind::Call | Kind::Change(_) | Kind::Build, _) => case,
            (_, [inner]) => self.without_view(inner),
            _ => case,
        }
    }

    fn note_called(&mut self, function: FunctionIdx) {
        if let Some(item) = self.graph.table.functions[function].item {
            self.is_called[item] = true;
        }
    }

    fn keep_value(&mut self, expr: &Expr, is_new: bool) {
        let ty = &self.graph.table.types[expr.ty(self.graph.table)];
        let values = &mut self.values[expr.ty(self.graph.table)];
        // A dependency's code gives no feedback, so the first values of each type are kept anyway.
        let is_wanted = is_new || values.len() < MAX_VALUES_OF_TYPE / 8;
        if is_wanted
            && ty.plain.is_some() == expr.literal.is_some()
            && expr.size() <= MAX_SIZE_OF_VALUE
            && !values.contains(expr)
        {
            if values.len() == MAX_VALUES_OF_TYPE {
                values.swap_remove(self.literals.random.usize(..MAX_VALUES_OF_TYPE));
            }
            values.push(expr.clone());
        }
    }

    fn new_case(&mut self) -> Option<Expr> {
        let group = self.literals.random.choice(&self.targets)?;
        let function = *self.literals.random.choice(group)?;
        self.call(function, self.graph.depth(function) + 2, None)
    }

    fn with_view(&mut self, case: Expr) -> Expr {
        let graph = self.graph;
        match self
            .literals
            .random
            .choice(graph.views(case.ty(graph.table)))
        {
            Some(view) => case.through(view),
            None => case,
        }
    }

    /// A value of the type, unless none can be made.
    pub(crate) fn value(&mut self, ty: TypeIdx) -> Option<Expr> {
        let depth = self.graph.depth(self.graph.simplest(ty)?.function);
        self.value_within(ty, depth + 2)
    }

    fn value_within(&mut self, ty: TypeIdx, depth: usize) -> Option<Expr> {
        let (graph, is_plain) = (self.graph, self.graph.table.types[ty].plain.is_some());
        if self.literals.chance(if is_plain { 25 } else { 55 })
            && let Some(known) = self.literals.random.choice(&self.values[ty]).cloned()
        {
            return Some(if self.literals.chance(50) {
                self.vary_literal(&known, &[])
            } else {
                known
            });
        }
        let producers = &graph.producers[ty];
        if is_plain && self.literals.chance(92) {
            return self.call(*producers.first()?, 0, None);
        }
        // The producers are in the order of their depth.
        let shallow = producers
            .partition_point(|&it| graph.depth(it) <= depth)
            .max(1);
        let [first, second] = [(); 2].map(|()| self.literals.random.usize(..shallow));
        self.call(*producers.get(first.min(second))?, depth, None)
    }

    /// A call of `function`. `given` is one of its arguments, with its position.
    fn call(
        &mut self,
        function: FunctionIdx,
        depth: usize,
        given: Option<(usize, &Expr)>,
    ) -> Option<Expr> {
        let table = self.graph.table;
        let mut call = Expr::call(function, Vec::new());
        if table.functions[function].kind == Kind::Literal {
            call.literal = Some(self.literals.draw(table.plain_result(function)?));
        }
        for (position, &input) in table.functions[function].inputs.iter().enumerate() {
            let mut known = given.map(|it| it.1).into_iter().chain(&call.arguments);
            let argument = match (given, known.find(|it| it.ty(table) == input)) {
                (Some((at, argument)), _) if at == position => argument.clone(),
                (_, Some(alike)) if self.literals.chance(40) => self.relative_of(&alike.clone()),
                _ => self.value_within(input, depth.saturating_sub(1))?,
            };
            call.arguments.push(argument);
        }
        Some(call)
    }

    /// The same value, or one near it. Two such values take a comparison furthest.
    pub(crate) fn relative_of(&mut self, expr: &Expr) -> Expr {
        if self.literals.chance(20) {
            expr.clone()
        } else {
            self.vary_literal(expr, &[])
        }
    }

    /// A case near `case`, which has compared `operands`.
    fn vary(&mut self, case: &Expr, operands: &[(u64, u64)]) -> Expr {
        let mut varied = case.clone();
        loop {
            varied = match self.literals.chance(60) {
                true => self.vary_literal(&varied, operands),
                false => self.vary_calls(&varied).unwrap_or(varied),
            };
            if !self.literals.chance(35) {
                return varied;
            }
        }
    }

    fn vary_literal(&mut self, expr: &Expr, operands: &[(u64, u64)]) -> Expr {
        let nodes = expr.nodes();
        let literals = Vec::from_iter(nodes.iter().enumerate().filter(|it| it.1.literal.is_some()));
        let mut varied = expr.clone();
        if let Some((position, node)) = self.literals.random.choice(literals)
            && let Some((value, plain)) = node
                .literal
                .as_ref()
                .zip(self.graph.table.plain_result(node.function))
        {
            let hints = Hints {
                others: &expr.literals(),
                operands,
            };
            varied.node_mut(position).literal = Some(self.literals.vary(plain, value, hints));
        }
        varied
    }

    fn vary_calls(&mut self, case: &Expr) -> Option<Expr> {
        let (graph, nodes) = (self.graph, case.nodes());
        let position = self.literals.random.usize(..nodes.len());
        let (node, mut varied) = (nodes[position], case.clone());
        let ty = node.ty(graph.table);
        *varied.node_mut(position) = match self.literals.random.u32(..10) {
            0..=3 => return self.pass_on(node),
            4..=5 if position > 0 => self.value(ty)?,
            6 => {
                let alike = Vec::from_iter(
                    nodes
                        .iter()
                        .filter(|it| it.ty(graph.table) == ty && **it != node),
                );
                let other = self.literals.random.choice(alike)?;
                self.relative_of(other)
            }
            7 if node.arguments.len() == 2
                && node.arguments[0].ty(graph.table) == node.arguments[1].ty(graph.table) =>
            {
                Expr::call(
                    node.function,
                    node.arguments.iter().rev().cloned().collect(),
                )
            }
            _ => {
                let keeps_type = graph.consumers[ty]
                    .iter()
                    .filter(|it| graph.table.functions[it.0].output == ty);
                let &(function, at) = self.literals.random.choice(Vec::from_iter(keeps_type))?;
                self.call(function, 3, Some((at, node)))?
            }
        };
        Some(varied)
    }

    /// A call of one of the items that can take `expr`, be it lent or unwrapped.
    fn pass_on(&mut self, expr: &Expr) -> Option<Expr> {
        let (graph, mut expr) = (self.graph, expr.clone());
        for _ in 0..3 {
            let &(function, at) = self
                .literals
                .random
                .choice(&graph.consumers[expr.ty(graph.table)])?;
            expr = self.call(function, 3, Some((at, &expr)))?;
            if graph.table.functions[function].item.is_some() {
                return Some(expr);
            }
        }
        None
    }
}
