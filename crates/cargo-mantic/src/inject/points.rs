//! Observation points: every place and value that a suggested assertion could be about.
//!
//! Most are guesses from syntax. One that does not compile is withdrawn by the build.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use syn::{Expr, FnArg, Pat, ReturnType, Stmt, Type};

use super::code::Host;
use super::declaration::Place;
use super::directory::Directory;
use super::locals::{self, Local};
use super::observers::Observers;
use super::outline::Function;
use super::place::{self, Form};
use super::{Sheet, Unit, Woven};
use crate::digest::number;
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
    pub spot: PointKind,
    /// What is observed. It is empty where only a hit counts.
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
    /// In the code under test.
    Inside {
        /// The function's whole path, as a test of this build would write it.
        path: String,
        place: Place,
        /// For a local, the code that only just computed it.
        computed_by: Option<Range<usize>>,
    },
}

pub(super) fn weave(
    unit: &Unit<'_>,
    observing: &ObservationPlan,
    directory: &Directory<'_>,
    sheets: &mut [Sheet<'_>],
    woven: &mut Woven,
) {
    let outlines = directory.outlines;
    let root = if unit.is_test { "crate" } else { unit.name };
    let mut observers = observing.observers.clone();
    outlines.iter().for_each(|outline| observers.learn(outline));
    for (outline, sheet) in outlines.iter().zip(sheets) {
        for function in outline
            .functions
            .iter()
            .filter(|function| function.is_active)
        {
            let line = outline.source.line(function.inside.start);
            let is_production = sheet
                .subject
                .examined
                .functions
                .iter()
                .any(|lines| lines.contains(&line));
            let mut observer = Observer {
                host: Host {
                    outline,
                    function,
                    subject: sheet.subject,
                },
                directory,
                points: &mut woven.points,
                root,
            };
            if function.is_test
                && unit.is_test
                && observing.tests.contains(&function.name())
                && !function.should_panic()
            {
                observer.watch_test(&observers);
            } else if is_production
                && can_be_watched(function)
                && let Some(path) = directory.path_of(outline, function)
            {
                let range = (outline.file.clone(), function.inside.start)
                    ..(outline.file.clone(), function.inside.end);
                observer.watch_function(
                    &format!("{root}::{path}"),
                    observing.mutants.range(range).next().is_some(),
                );
            }
        }
    }
}

/// A value that is being dropped, or that `unsafe` code is working on, may not bear looking at.
fn can_be_watched(function: &Function) -> bool {
    let signature = &function.signature;
    signature.constness.is_none()
        && signature.unsafety.is_none()
        && signature.ident != "drop"
        && !function.body.stmts.is_empty()
}

struct Observer<'a> {
    host: Host<'a>,
    directory: &'a Directory<'a>,
    points: &'a mut Vec<Point>,
    root: &'a str,
}

impl Observer<'_> {
    /// Lists a point, and returns its id.
    fn list(&mut self, spot: PointKind, expression: &str) -> u64 {
        let file = self.host.outline.file.clone();
        let id = number(&[self.root, &file, &format!("{spot:?}"), expression]);
        self.points.push(Point {
            id,
            file,
            spot,
            expression: expression.to_owned(),
        });
        id
    }

    /// A statement that observes `expression` as the point `id`.
    fn code(&self, id: u64, expression: &str) -> String {
        let rt = self.host.rt();
        let text = match expression {
            "" => "None".to_owned(),
            _ => format!("{rt}::Shown(&({expression})).text({rt}::observe::Sight::SHOWN)"),
        };
        let point =
            format!("static POINT: {rt}::observe::Point = {rt}::observe::Point::new({id});");
        format!("for __sight in {{ {point} POINT.hit() }} {{ __sight.note({text}) }};")
    }

    fn watch_function(&mut self, path: &str, has_mutants: bool) {
        let (function, source) = (self.host.function, &self.host.outline.source);
        let inside = |place: Place, computed_by: Option<Range<usize>>| PointKind::Inside {
            path: path.to_owned(),
            place,
            computed_by,
        };
        let id = self.list(inside(Place::Entry, None), "");
        self.host.on_entry(id, self.code(id, ""));
        let mut results = self.results();
        for expression in &results {
            let id = self.list(inside(Place::Returns, None), expression);
            self.host.on_return(id, self.code(id, expression));
        }
        if !has_mutants {
            return;
        }
        // A result that borrows the state hides it at the exit, so it is also watched on the way.
        results.retain(|expression| expression.contains('.') && !expression.starts_with("ret."));
        let statements = place::statements(source, &function.body);
        for Local {
            name,
            statement,
            is_before,
            computed_by,
        } in locals::worth_watching(source, function, results)
        {
            let Some(statement) = statements.iter().find(|found| found.range == statement) else {
                continue;
            };
            let Some(handle) = statement.handle(source, &statements) else {
                continue;
            };
            let place = if is_before {
                Place::Before(handle)
            } else {
                Place::After(handle)
            };
            let id = self.list(inside(place, Some(computed_by)), &name);
            let code = self.code(id, &name);
            if is_before {
                self.host.before(statement, id, code);
            } else {
                self.host.after(statement, id, code);
            }
        }
    }

    /// What a function gives back or may have changed: its result, and what its `&mut` arguments
    /// lead to, field by field where the type is one of the crate's structs.
    fn results(&self) -> Vec<String> {
        let function = self.host.function;
        let own_type = function.owner.as_ref().map_or("", |owner| &owner.name);
        let with_fields = |name: String, written: &str| -> Vec<String> {
            let bare = written
                .split('<')
                .next()
                .and_then(|path| path.rsplit([':', '&', ' ']).next())
                .unwrap_or_default();
            let bare = if bare == "Self" { own_type } else { bare };
            self.directory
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
                FnArg::Receiver(receiver) => ("self".to_owned(), &*receiver.ty),
                FnArg::Typed(typed) => match &*typed.pat {
                    Pat::Ident(binding) => (binding.ident.to_string(), &*typed.ty),
                    _ => continue,
                },
            };
            if let Type::Reference(reference) = written
                && reference.mutability.is_some()
            {
                results.extend(with_fields(name, &pretty(&reference.elem)));
            }
        }
        results
    }

    fn watch_test(&mut self, observers: &Observers) {
        let (function, source) = (self.host.function, &self.host.outline.source);
        let id = self.list(
            PointKind::Test {
                start: function.start,
            },
            "",
        );
        self.host
            .on_entry(id, format!("{}::observe::begin({id});", self.host.rt()));
        let statements = place::statements(source, &function.body);
        for (name, declaration, after) in locals::in_test(source, &function.body) {
            let Some(statement) = statements
                .iter()
                .find(|found| found.range == after && found.form == Form::Whole)
            else {
                continue;
            };
            let methods = observers.for_statement(&source.text[declaration]);
            for expression in methods
                .iter()
                .map(|method| format!("{name}.{method}()"))
                .chain([name.clone()])
            {
                let id = self.list(
                    PointKind::Variable {
                        after: after.clone(),
                    },
                    &expression,
                );
                self.host.after(statement, id, self.code(id, &expression));
            }
        }
        for statement in &function.body.stmts {
            if let Some(call) = dropped_call(statement) {
                let range = source.range(call);
                let id = self.list(
                    PointKind::Dropped {
                        statement: source.range(statement),
                    },
                    &source.text[range.clone()],
                );
                let close = format!(
                    " {{ __value => {{ {} __value }} }}",
                    self.code(id, "__value")
                );
                self.host
                    .add(range, "match (".to_owned(), format!("){close}"), id, None);
            }
        }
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
