//! Other ways to build an object that looks the same, and so should behave the same.

use mantic_discover::fill;

use super::{Observer, Operation, Planner, Receiver, Role, Shape};

impl Planner<'_> {
    pub(super) fn rebuilds(&self, view: &Observer, operations: &[Operation]) -> Vec<Operation> {
        let rebuild = |name: &str, code: String, shape: Shape| {
            let mut operation = Operation::new(name, Receiver::Shared, Observer::new(code, shape));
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
            let Observer { code, shape } = constructor.observer();
            let name = if view.shape == Shape::Text {
                "reparsed"
            } else {
                "recollected"
            };
            rebuilds.push(rebuild(name, code.replace("$0", &view.code), *shape));
        }
        if let Some(code) = self.reinsertion(view, operations) {
            rebuilds.push(rebuild("reinserted", code, Shape::Object));
        }
        rebuilds
    }

    /// Puts the items of the view into an empty object, one by one.
    fn reinsertion(&self, view: &Observer, operations: &[Operation]) -> Option<String> {
        let Shape::List(item) = &view.shape else {
            return None;
        };
        let named = |name: &'static str| operations.iter().filter(move |it| it.name == name);
        let capacity = named("capacity")
            .chain(named("cap"))
            .next()
            .map(|it| it.observer().code.clone());
        let mut constructors = ["new", "default", "with_capacity"]
            .into_iter()
            .flat_map(named);
        let empty = constructors.find_map(|it| {
            match (&it.parameters[..], it.observer().shape == Shape::Object) {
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
            Shape::Range(end, is_closed) if *seen == Shape::Tuple(vec![**end; 2].leak()) => {
                let dots = if *is_closed { "..=" } else { ".." };
                Some(format!("({place}.0{dots}{place}.1)"))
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
            (it.receiver == Receiver::Exclusive).then(|| fill(&it.call, "copy", &arguments))
        })?;
        Some(format!(
            "({{ let mut copy = {empty}; for item in {} {{ {insertion}; }} copy }})",
            view.code
        ))
    }
}
