//! Operations that are no function of the type: its ways to print, and its public fields.

use mantic_discover::Template;

use super::call_syntax::raw;
use super::{Observer, Operation, Plan, Planner, Receiver, Role, Shape};
use crate::discover::api::{DefinitionKind, Impl, Ty};

pub(super) const FORMATS: [(&str, &str); 6] = [
    ("Binary", "b"),
    ("Octal", "o"),
    ("LowerHex", "x"),
    ("UpperHex", "X"),
    ("LowerExp", "e"),
    ("UpperExp", "E"),
];

impl Planner<'_> {
    pub(super) fn add_formats(&self, block: &Impl, plan: &mut Plan) {
        let mut add = |name: &str, role: Role, code: &str| {
            let mut operation =
                Operation::new(name, Receiver::Shared, Observer::new(code, Shape::Text));
            if code.contains("$0") {
                operation.take("width", Shape::Steps);
            }
            (operation.role, operation.is_total) = (role, true);
            plan.operations.push(operation);
        };
        match block
            .trait_name()
            .filter(|_| block.target.peeled() == &block.target)
        {
            Some("Debug") => add("debug", Role::Silent, "format!(\"{:?}\", $s)"),
            Some("Display") => {
                add("to_string", Role::Call, "$s.to_string()");
                add(
                    "to_string with a precision",
                    Role::Silent,
                    "format!(\"{:.*}\", $0, $s)",
                );
                add(
                    "to_string with a width",
                    Role::Silent,
                    "format!(\"{:+012}\", $s)",
                );
            }
            name => {
                for (_, letter) in FORMATS.iter().filter(|it| Some(it.0) == name) {
                    add(
                        &format!("format {{:{letter}}}"),
                        Role::Silent,
                        &format!("format!(\"{{:{letter}}}\", $s)"),
                    );
                }
            }
        }
    }

    /// Public fields are observers, and a literal is a constructor.
    pub(super) fn add_fields(&self, plan: &mut Plan) {
        for Template(code, shapes) in self.literals(self.subject, 1) {
            let name = code
                .trim_start_matches('(')
                .split(' ')
                .next()
                .unwrap_or_default();
            let name = format!("{} {{ .. }}", name.rsplit("::").next().unwrap_or_default());
            let mut operation =
                Operation::new(&name, Receiver::Nothing, Observer::new(code, Shape::Object));
            for shape in shapes {
                operation.take("field", *shape);
            }
            plan.operations.push(operation);
        }
        let Some((DefinitionKind::Struct(fields), with)) = self.krate.body_of(self.subject) else {
            return;
        };
        for (name, ty) in &fields.public {
            let ty = Ty::Ref(Box::new(self.krate.resolve(ty, &with)));
            let observer = self.observer(&ty, &format!("(&$s.{})", raw(name)));
            plan.operations.push(Operation::new(
                &format!("field_{name}"),
                Receiver::Shared,
                observer,
            ));
        }
    }
}
