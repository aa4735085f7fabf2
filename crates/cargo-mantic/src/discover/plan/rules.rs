//! The contracts of std's traits, and other ways to build an object that looks the same.

use super::results::ignored;
use super::{Operation, Plan, Planner, Receiver, Role, Shape, Sight, fill, position};

/// A rule: the traits that it needs, the method that it checks, its text and its code. `$0` and
/// `$1` are other objects, and `HASH(..)` is a value's hash.
type Rule = (
    &'static [&'static str],
    &'static str,
    &'static str,
    &'static str,
);

const CONTRACTS: [Rule; 8] = [
    (
        &["PartialEq"],
        "eq",
        "`==` is symmetric, and `!=` is its opposite",
        "assert_eq!($s == $0, $0 == $s); assert_eq!($s != $0, !($s == $0));",
    ),
    (
        &["Eq"],
        "eq",
        "an object equals itself",
        "assert!($s == $s);",
    ),
    (
        &["Eq", "Clone"],
        "clone",
        "a clone equals its original",
        "assert!($s.clone() == $s);",
    ),
    (
        &["PartialEq", "Hash"],
        "hash",
        "equal objects have equal hashes",
        "if $s == $0 { assert_eq!(HASH(&$s), HASH(&$0)); }",
    ),
    (
        &["PartialOrd"],
        "cmp",
        "`partial_cmp` agrees with `==`, with `<` and with its mirror image",
        "let order = PartialOrd::partial_cmp(&$s, &$0); \
         assert_eq!(order, PartialOrd::partial_cmp(&$0, &$s).map(std::cmp::Ordering::reverse)); \
         assert_eq!(order == Some(std::cmp::Ordering::Equal), $s == $0); \
         assert_eq!(order == Some(std::cmp::Ordering::Less), $s < $0); \
         assert_eq!(order.is_some_and(std::cmp::Ordering::is_ge), $s >= $0);",
    ),
    (
        &["Ord"],
        "cmp",
        "`cmp` agrees with `partial_cmp`",
        "assert_eq!(Some(Ord::cmp(&$s, &$0)), PartialOrd::partial_cmp(&$s, &$0));",
    ),
    (
        &["PartialOrd"],
        "cmp",
        "`<=` is transitive",
        "if $s <= $0 && $0 <= $1 { assert!($s <= $1); }",
    ),
    (
        &["PartialEq"],
        "eq",
        "`==` is transitive",
        "if $s == $0 && $0 == $1 { assert!($s == $1); }",
    ),
];

/// `Shl` tells an integer from a type that rounds.
const CONVENTIONS: [Rule; 3] = [
    (
        &["Clone", "PartialEq", "Shl", "Add", "Mul", "Div", "Rem"],
        "div",
        "a / b * b + a % b == a",
        "assert!($s.clone() / $0.clone() * $0.clone() + $s.clone() % $0.clone() == $s);",
    ),
    (
        &["Clone", "PartialEq", "Shl", "Add", "Mul"],
        "mul",
        "a * (b + c) == a * b + a * c",
        "assert!($s.clone() * ($0.clone() + $1.clone()) == $s.clone() * $0.clone() + $s.clone() \
         * $1.clone());",
    ),
    (
        &["Clone", "PartialEq", "Shl", "Add", "BitAnd", "BitOr"],
        "bitand",
        "(a & b) + (a | b) == a + b",
        "assert!(($s.clone() & $0.clone()) + ($s.clone() | $0.clone()) == $s.clone() + \
         $0.clone());",
    ),
];

const HASH: &str = "std::hash::BuildHasher::hash_one(\
    &std::hash::BuildHasherDefault::<std::collections::hash_map::DefaultHasher>::default(), ";

fn rule(method: &str, role: Role, code: &str) -> Operation {
    let code = code.replace("HASH(", HASH);
    let mut operation = Operation::new(
        &format!("check {method}"),
        Receiver::Shared,
        Sight::new(&code, Shape::Bool),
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
        for (_, method, text, code) in CONTRACTS.iter().filter(|it| has_all(it.0)) {
            rules.push(rule(method, Role::Contract((*text).to_owned()), code));
        }
        for (_, method, text, code) in CONVENTIONS.iter().filter(|it| has_all(it.0)) {
            rules.push(rule(method, Role::Convention((*text).to_owned()), code));
        }
        if has_all(&["Hash"]) {
            rules.extend(self.borrowed_hashes());
        }
        let view = plan
            .operations
            .iter()
            .find(|it| it.role == Role::View)
            .map(|it| it.sight().clone());
        if let Some(view) = &view {
            rules.extend(self.view_rules(view));
            rules.extend(self.rebuilds(view, &plan.operations));
        }
        if has_all(&["Iterator", "Clone"]) {
            // It tells the size of an iterator that is too long to look at.
            let sight = Sight::new("$s.size_hint().0", Shape::Int("usize".to_owned()));
            let mut least = Operation::new("least length", Receiver::Shared, sight);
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
                Role::Contract(format!(
                    "an object has the hash of the `{target}` that it lends"
                )),
                &code,
            )
        };
        targets.map(check).collect()
    }

    fn view_rules(&self, view: &Sight) -> Vec<Operation> {
        let of = |object: &str| view.code.replace("$s", object);
        let mut rules = Vec::new();
        let has_float = view.shape.constant().contains("Float");
        if self.has_trait(self.subject, "Eq") && !has_float {
            let code = format!("if {} == {} {{ assert!($s == $0); }}", of("$s"), of("$0"));
            rules.push(rule(
                "eq",
                Role::Convention("objects that show the same are equal".to_owned()),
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
                Role::Contract("`clone_from` makes a copy".to_owned()),
                &code,
            ));
        }
        rules
    }

    fn rebuilds(&self, view: &Sight, operations: &[Operation]) -> Vec<Operation> {
        let rebuild = |name: &str, code: String, shape: Shape| {
            let mut operation = Operation::new(name, Receiver::Shared, Sight::new(code, shape));
            (operation.role, operation.documents_panic) = (Role::Rebuild, true);
            operation
        };
        let mut rebuilds = Vec::new();
        let takes_view = |it: &&Operation| {
            let is_conversion =
                ["from_iter", "from_str", "from", "parse"].contains(&it.method.as_str());
            it.is_constructor()
                && is_conversion
                && matches!(&it.parameters[..], [(_, shape)] if *shape == view.shape)
        };
        if let Some(constructor) = operations.iter().find(takes_view) {
            let Sight { code, shape } = constructor.sight();
            let name = if view.shape == Shape::Text {
                "reparsed"
            } else {
                "recollected"
            };
            rebuilds.push(rebuild(name, code.replace("$0", &view.code), shape.clone()));
        }
        if let Some(code) = self.reinsertion(view, operations) {
            rebuilds.push(rebuild("reinserted", code, Shape::Object));
        }
        rebuilds
    }

    /// Puts the items of the view into an empty object, one by one.
    fn reinsertion(&self, view: &Sight, operations: &[Operation]) -> Option<String> {
        let Shape::List(item) = &view.shape else {
            return None;
        };
        let named = |name: &'static str| operations.iter().filter(move |it| it.name == name);
        let capacity = named("capacity")
            .chain(named("cap"))
            .next()
            .map(|it| it.sight().code.clone());
        let mut constructors = ["new", "default", "with_capacity"]
            .into_iter()
            .flat_map(named);
        let empty = constructors.find_map(|it| {
            match (&it.parameters[..], it.sight().shape == Shape::Object) {
                ([], true) => Some(it.call.clone()),
                ([(_, Shape::Int(_))], true) => Some(
                    it.call
                        .replace("$0", &format!("{}.min(1 << 12)", capacity.as_ref()?)),
                ),
                _ => None,
            }
        })?;
        // A range is observed as its two ends.
        let argument = |seen: &Shape, place: &str, wanted: &Shape| match wanted {
            _ if seen == wanted => Some(place.to_owned()),
            Shape::Range(end, is_closed) if *seen == Shape::Tuple(vec![(**end).clone(); 2]) => {
                Some(format!(
                    "({place}.0..{}{place}.1)",
                    if *is_closed { "=" } else { "" }
                ))
            }
            _ => None,
        };
        let mut inserters = ["push_back", "push", "insert", "put", "enqueue"]
            .into_iter()
            .flat_map(named);
        let insertion = inserters.find_map(|it| {
            let arguments = match (&it.parameters[..], &**item) {
                ([(_, only)], item) => vec![argument(item, "item", only)?],
                ([(_, key), (_, value)], Shape::Tuple(fields)) if fields.len() == 2 => {
                    vec![
                        argument(&fields[0], "item.0", key)?,
                        argument(&fields[1], "item.1", value)?,
                    ]
                }
                _ => return None,
            };
            let part = |letter| {
                if letter == 's' {
                    "copy".to_owned()
                } else {
                    arguments[position(letter)].clone()
                }
            };
            (it.receiver == Receiver::Exclusive).then(|| fill(&it.call, &part))
        })?;
        Some(format!(
            "({{ let mut copy = {empty}; for item in {} {{ {insertion}; }} copy }})",
            view.code
        ))
    }
}
