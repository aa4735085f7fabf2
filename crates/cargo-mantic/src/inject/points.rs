//! Observation points: every place and value that a suggested assertion could be about.
//!
//! Most are guesses from syntax. The build drops any point that does not compile.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use syn::{Expr, FnArg, Pat, ReceiverKind, ReturnType, Stmt, Type};

use super::CrateContext;
use super::declaration::Place;
use super::index::FunctionIndex;
use super::items::Function;
use super::locals;
use super::observers::Observers;
use super::statements::{self, StatementKind};
use super::target::TargetFn;
use crate::api::INTEGERS;
use crate::digest::number;
use crate::instrument::Injections;
use crate::syntax::pretty;

/// What `suggest` wants to see.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ObservationPlan {
    /// The names of the test functions.
    pub tests: BTreeSet<String>,
    /// Where the mutants are, as (file, offset). Only their functions show their locals.
    pub mutants: BTreeSet<(String, usize)>,
    pub observers: Observers,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Point {
    pub id: u64,
    pub file: String,
    pub kind: PointKind,
    /// The code whose value is observed. Empty where only a hit counts.
    pub expression: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PointKind {
    /// The start of a test function, whose item starts at this offset after its attributes.
    Test { start: usize },
    /// In a test, after the statement with these bytes.
    Variable { after: Range<usize> },
    /// A statement of a test whose value is dropped.
    Dropped { statement: Range<usize> },
    /// An argument of the function with this path, as it is at the exit.
    Argument { path: String },
    /// In the code under test.
    Inside {
        /// The function's whole path, as a test of this build would write it.
        path: String,
        place: Place,
        /// For a local, the code that only just computed it.
        computed_by: Option<Range<usize>>,
    },
}

/// Injects the points, and returns them. `injections` has an entry for each file of `index`.
pub(super) fn inject(
    context: &CrateContext<'_>,
    plan: &ObservationPlan,
    index: &FunctionIndex<'_>,
    injections: &mut [&mut Injections],
) -> Vec<Point> {
    let root = if context.is_test {
        "crate"
    } else {
        context.name
    };
    let mut observers = plan.observers.clone();
    index.files.iter().for_each(|items| observers.learn(items));
    let mut points = Vec::new();
    for (items, injections) in index.files.iter().zip(injections) {
        for function in items.active_functions() {
            let Range { start, end } = function.inside;
            let line = items.source.line(start);
            let mut production = items.production_lines.iter();
            let target = TargetFn {
                items,
                function,
                injections,
            };
            let mut writer = PointWriter {
                target,
                index,
                points: &mut points,
                root,
            };
            let is_wanted_test =
                function.is_test && context.is_test && plan.tests.contains(&function.name());
            if is_wanted_test && !function.should_panic() {
                writer.watch_test(&observers);
            } else if production.any(|lines| lines.contains(&line))
                && can_be_watched(function)
                && let Some(path) = index.path_of(items, function)
            {
                let body = (items.file.clone(), start)..(items.file.clone(), end);
                let has_mutants = plan.mutants.range(body).next().is_some();
                writer.watch_function(&format!("{root}::{path}"), has_mutants);
            }
        }
    }
    points
}

/// A value that is being dropped, or that `unsafe` code is working on, may not be safe to format.
fn can_be_watched(function: &Function) -> bool {
    let signature = &function.signature;
    signature.constness.is_none()
        && !function.is_unsafe()
        && signature.ident != "drop"
        && !function.body.stmts.is_empty()
}

struct PointWriter<'a> {
    target: TargetFn<'a>,
    index: &'a FunctionIndex<'a>,
    points: &'a mut Vec<Point>,
    root: &'a str,
}

impl PointWriter<'_> {
    /// Lists a point, and returns its id.
    fn list(&mut self, kind: PointKind, expression: &str) -> u64 {
        let file = self.target.items.file.clone();
        let id = number(&[self.root, &file, &format!("{kind:?}"), expression]);
        self.points.push(Point {
            id,
            file,
            kind,
            expression: expression.to_owned(),
        });
        id
    }

    /// A statement that observes `expression` as the point `id`.
    fn code(&self, id: u64, expression: &str) -> String {
        let rt = self.target.rt();
        let text = match expression {
            "" => "None".to_owned(),
            _ => format!("{rt}::Shown(&({expression})).text({rt}::observe::Hit::SHOWN)"),
        };
        let point =
            format!("static POINT: {rt}::observe::Point = {rt}::observe::Point::new({id});");
        format!("for __hit in {{ {point} POINT.hit() }} {{ __hit.note({text}) }};")
    }

    fn watch_function(&mut self, path: &str, has_mutants: bool) {
        let (function, source) = (self.target.function, &self.target.items.source);
        let inside = |place: Place, computed_by: Option<Range<usize>>| PointKind::Inside {
            path: path.to_owned(),
            place,
            computed_by,
        };
        let id = self.list(inside(Place::Entry, None), "");
        self.target.on_entry(id, &self.code(id, ""));
        let mut results = self.results();
        for expression in &results {
            let id = self.list(inside(Place::Returns, None), expression);
            self.target.on_return(id, &self.code(id, expression));
        }
        for name in function
            .signature
            .inputs
            .iter()
            .filter_map(unchanged_argument)
        {
            let id = self.list(
                PointKind::Argument {
                    path: path.to_owned(),
                },
                &name,
            );
            self.target.on_return(id, &self.code(id, &name));
        }
        if !has_mutants {
            return;
        }
        // A result that borrows the state hides it at the exit, so it is also watched on the way.
        results.retain(|expression| expression.contains('.') && !expression.starts_with("ret."));
        let statements = statements::all(source, &function.body);
        for local in locals::worth_watching(source, function, results) {
            let found = statements
                .iter()
                .find(|found| found.range == local.statement);
            let Some(statement) = found else { continue };
            let Some(prefix) = statement.unique_prefix(source, &statements) else {
                continue;
            };
            let place = if local.is_before {
                Place::Before
            } else {
                Place::After
            };
            let id = self.list(inside(place(prefix), Some(local.computed_by)), &local.name);
            let code = self.code(id, &local.name);
            if local.is_before {
                self.target.before(statement, id, &code);
            } else {
                self.target.after(statement, id, &code);
            }
            if let Some(injection) = self.target.injections.code.last_mut() {
                injection.observes = local.name.split('.').next().map(str::to_owned);
            }
        }
    }

    /// What a function gives back or may have changed: its result, and what its `&mut` arguments
    /// lead to, field by field where the type is one of the crate's structs.
    fn results(&self) -> Vec<String> {
        let function = self.target.function;
        let own_type = function.owner.as_ref().map_or("", |owner| &owner.name);
        let with_fields = |name: String, written: &str| -> Vec<String> {
            let bare = written
                .split('<')
                .next()
                .and_then(|path| path.rsplit([':', '&', ' ']).next())
                .unwrap_or_default();
            let bare = if bare == "Self" { own_type } else { bare };
            self.index
                .fields_of(bare)
                .iter()
                .map(|field| format!("{name}.{field}"))
                .chain([name.clone()])
                .collect()
        };
        let mut results = match &function.signature.output {
            ReturnType::Type(_, returned) => with_fields("ret".to_owned(), &pretty(returned)),
            ReturnType::Default => Vec::new(),
        };
        for input in &function.signature.inputs {
            let (name, written) = match input {
                FnArg::Receiver(receiver) => match &receiver.kind {
                    ReceiverKind::Reference(_, _, Some(_)) => ("self".into(), Some("Self".into())),
                    ReceiverKind::Typed(_, written) => ("self".into(), mutable_referent(written)),
                    _ => continue,
                },
                FnArg::Typed(typed) => match &*typed.pat {
                    Pat::Ident(binding) => (binding.ident.to_string(), mutable_referent(&typed.ty)),
                    _ => continue,
                },
            };
            results.extend(written.map_or(Vec::new(), |written| with_fields(name, &written)));
        }
        results
    }

    fn watch_test(&mut self, observers: &Observers) {
        let (function, source) = (self.target.function, &self.target.items.source);
        let start = function.start;
        let id = self.list(PointKind::Test { start }, "");
        let begin = format!("{}::observe::begin({id});", self.target.rt());
        self.target.on_entry(id, &begin);
        let mut statements = statements::all(source, &function.body);
        statements.retain(|statement| statement.kind == StatementKind::Complete);
        for (name, declaration, after) in locals::in_test(source, &function.body) {
            let Some(statement) = statements.iter().find(|found| found.range == after) else {
                continue;
            };
            let methods = observers.for_statement(&source.text[declaration]);
            let calls = methods.iter().map(|method| format!("{name}.{method}()"));
            for expression in calls.chain([name.clone()]) {
                let after = after.clone();
                let id = self.list(PointKind::Variable { after }, &expression);
                self.target
                    .after(statement, id, &self.code(id, &expression));
            }
        }
        for statement in &function.body.stmts {
            if let Some(call) = dropped_call(statement) {
                let (statement, call) = (source.range(statement), source.range(call));
                let id = self.list(PointKind::Dropped { statement }, &source.text[call.clone()]);
                let code = self.code(id, "__value");
                let close = format!(") {{ __value => {{ {code} __value }} }}");
                self.target.surround(call, id, "match (", &close);
            }
        }
    }
}

/// The name of an argument that the function cannot change, and that is a primitive or a `&str`.
fn unchanged_argument(input: &FnArg) -> Option<String> {
    let FnArg::Typed(typed) = input else {
        return None;
    };
    let written = pretty(&typed.ty);
    let is_plain = ["bool", "char", "&str"]
        .iter()
        .chain(&INTEGERS)
        .any(|it| *it == written);
    match &*typed.pat {
        Pat::Ident(binding) if is_plain && binding.mutability.is_none() => {
            Some(binding.ident.to_string())
        }
        _ => None,
    }
}

/// The `T` of `&mut T`.
fn mutable_referent(written: &Type) -> Option<String> {
    match written {
        Type::Reference(reference) => reference.mutability.map(|_| pretty(&reference.elem)),
        _ => None,
    }
}

/// The call of `call();` or `let _ = call();`.
fn dropped_call(statement: &Stmt) -> Option<&Expr> {
    let value = match statement {
        Stmt::Expr(value, Some(_)) => value,
        Stmt::Local(local) if matches!(local.pat, Pat::Wild(_)) => &local.init.as_ref()?.expr,
        _ => return None,
    };
    matches!(
        value,
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_)
    )
    .then_some(value)
}
