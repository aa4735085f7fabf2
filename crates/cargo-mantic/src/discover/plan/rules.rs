//! The contracts and conventions of std's traits.

use super::results::ignored;
use super::{Observer, Operation, Plan, Planner, Receiver, Role, Shape};

struct Rule {
    /// The traits that the type must have.
    traits: &'static [&'static str],
    /// The method that it checks.
    method: &'static str,
    text: &'static str,
    /// `$0` and `$1` are other objects, and `HASH(..)` is a value's hash.
    code: &'static str,
}

const CONTRACTS: [Rule; 8] = [
    Rule {
        traits: &["PartialEq"],
        method: "eq",
        text: "`==` is symmetric, and `!=` is its opposite",
        code: "assert_eq!($s == $0, $0 == $s); assert_eq!($s != $0, !($s == $0));",
    },
    Rule {
        traits: &["Eq"],
        method: "eq",
        text: "an object equals itself",
        code: "assert!($s == $s);",
    },
    Rule {
        traits: &["Eq", "Clone"],
        method: "clone",
        text: "a clone equals its original",
        code: "assert!($s.clone() == $s);",
    },
    Rule {
        traits: &["PartialEq", "Hash"],
        method: "hash",
        text: "equal objects have equal hashes",
        code: "if $s == $0 { assert_eq!(HASH(&$s), HASH(&$0)); }",
    },
    Rule {
        traits: &["PartialOrd"],
        method: "cmp",
        text: "`partial_cmp` agrees with `==`, with `<` and with its mirror image",
        code: "let order = PartialOrd::partial_cmp(&$s, &$0); \
         assert_eq!(order, PartialOrd::partial_cmp(&$0, &$s).map(std::cmp::Ordering::reverse)); \
         assert_eq!(order == Some(std::cmp::Ordering::Equal), $s == $0); \
         assert_eq!(order == Some(std::cmp::Ordering::Less), $s < $0); \
         assert_eq!(order.is_some_and(std::cmp::Ordering::is_ge), $s >= $0);",
    },
    Rule {
        traits: &["Ord"],
        method: "cmp",
        text: "`cmp` agrees with `partial_cmp`",
        code: "assert_eq!(Some(Ord::cmp(&$s, &$0)), PartialOrd::partial_cmp(&$s, &$0));",
    },
    Rule {
        traits: &["PartialOrd"],
        method: "cmp",
        text: "`<=` is transitive",
        code: "if $s <= $0 && $0 <= $1 { assert!($s <= $1); }",
    },
    Rule {
        traits: &["PartialEq"],
        method: "eq",
        text: "`==` is transitive",
        code: "if $s == $0 && $0 == $1 { assert!($s == $1); }",
    },
];

/// `Shl` tells an integer from a type that rounds.
const CONVENTIONS: [Rule; 3] = [
    Rule {
        traits: &["Clone", "PartialEq", "Shl", "Add", "Mul", "Div", "Rem"],
        method: "div",
        text: "a / b * b + a % b == a",
        code: "assert!($s.clone() / $0.clone() * $0.clone() + $s.clone() % $0.clone() == $s);",
    },
    Rule {
        traits: &["Clone", "PartialEq", "Shl", "Add", "Mul"],
        method: "mul",
        text: "a * (b + c) == a * b + a * c",
        code: "assert!($s.clone() * ($0.clone() + $1.clone()) == $s.clone() * $0.clone() + $s.clone() \
         * $1.clone());",
    },
    Rule {
        traits: &["Clone", "PartialEq", "Shl", "Add", "BitAnd", "BitOr"],
        method: "bitand",
        text: "(a & b) + (a | b) == a + b",
        code: "assert!(($s.clone() & $0.clone()) + ($s.clone() | $0.clone()) == $s.clone() + \
         $0.clone());",
    },
];

const HASH: &str = "std::hash::BuildHasher::hash_one(\
    &std::hash::BuildHasherDefault::<std::collections::hash_map::DefaultHasher>::default(), ";

fn rule(method: &str, role: Role, code: &str) -> Operation {
    let code = code.replace("HASH(", HASH);
    let mut operation = Operation::new(
        &format!("check {method}"),
        Receiver::Shared,
        Observer::new(&code, Shape::Bool),
    );
    for (_, name) in [("$0", "b"), ("$1", "c")]
        .iter()
        .filter(|it| code.contains(it.0))
    {
        operation.take(name, Shape::Object);
    }
    // Arithmetic may overflow, or divide by zero.
    operation.is_total = matches!(role, Role::Contract(_));
    operation.documents_panic = !operation.is_total;
    (operation.method, operation.role) = (method.to_owned(), role);
    operation
}

impl Planner<'_> {
    pub(super) fn add_rules(&self, plan: &mut Plan) {
        let has_all = |traits: &[&str]| traits.iter().all(|it| self.has_trait(self.subject, it));
        let mut rules = Vec::new();
        for known in CONTRACTS.iter().filter(|it| has_all(it.traits)) {
            let role = Role::Contract(known.text);
            rules.push(rule(known.method, role, known.code));
        }
        for known in CONVENTIONS.iter().filter(|it| has_all(it.traits)) {
            let role = Role::Convention(known.text);
            rules.push(rule(known.method, role, known.code));
        }
        if has_all(&["Hash"]) {
            rules.extend(self.borrowed_hashes());
        }
        let view = plan
            .operations
            .iter()
            .find(|it| it.role == Role::View)
            .map(|it| it.observer().clone());
        if let Some(view) = &view {
            rules.extend(self.view_rules(view));
            rules.extend(self.rebuilds(view, &plan.operations));
        }
        if has_all(&["Iterator", "Clone"]) {
            // `size_hint` gives the size of an iterator that is too long to collect.
            let observer = Observer::new("$s.size_hint().0", Shape::Int("usize"));
            let mut least = Operation::new("least length", Receiver::Shared, observer);
            (least.role, least.documents_panic) = (Role::Silent, true);
            rules.push(least);
            let copying = Operation::new("clone", Receiver::Shared, ignored("$s"));
            rules.extend(self.iterator_rules(&copying, self.subject, "$s.clone()"));
        }
        let mut dropping = Operation::new("drop", Receiver::Owned, ignored("$s"));
        (dropping.role, dropping.is_total) = (Role::Silent, true);
        plan.operations.push(dropping);
        plan.operations.extend(rules);
    }

    fn borrowed_hashes(&self) -> Vec<Operation> {
        let blocks = self.krate.impls_of(self.subject).into_iter();
        let borrows = blocks.filter(|(block, _)| block.trait_name() == Some("Borrow"));
        let targets = borrows.filter_map(|(block, with)| {
            self.krate
                .resolve(block.of_trait.as_ref()?.arguments.first()?, &with)
                .code()
        });
        let check = |target: String| {
            let code = format!(
                "assert_eq!(HASH(&$s), HASH(<Subject as \
                 std::borrow::Borrow<{target}>>::borrow(&$s)));"
            );
            rule(
                "borrow",
                Role::Contract(
                    format!("an object has the hash of the `{target}` that it lends").leak(),
                ),
                &code,
            )
        };
        targets.map(check).collect()
    }

    fn view_rules(&self, view: &Observer) -> Vec<Operation> {
        let of = |object: &str| view.code.replace("$s", object);
        let mut rules = Vec::new();
        let has_float = view.shape.any(|it| matches!(it, Shape::Float(_)));
        if self.has_trait(self.subject, "Eq") && !has_float {
            let code = format!("if {} == {} {{ assert!($s == $0); }}", of("$s"), of("$0"));
            rules.push(rule(
                "eq",
                Role::Convention("objects that show the same are equal"),
                &code,
            ));
        }
        let clone = self.krate.implementation(self.subject, "Clone");
        if clone.is_some_and(|(block, _)| block.defines("clone_from")) && !has_float {
            let sorted = |object: &str| match view.shape {
                Shape::List(_) => format!("sorted({})", of(object)),
                _ => of(object),
            };
            let code = format!(
                "let mut copy = $s.clone(); copy.clone_from(&$0); assert_eq!({}, {});",
                sorted("copy"),
                sorted("$0")
            );
            rules.push(rule(
                "clone_from",
                Role::Contract("`clone_from` makes a copy"),
                &code,
            ));
        }
        rules
    }
}
