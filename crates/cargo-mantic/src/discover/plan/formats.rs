//! Operations that are no function of the type: its ways to print, and its public fields.

use mantic_discover::Template;

use super::{Observer, Operation, Plan, Planner, Receiver, Role, Shape};
use crate::api::{DefinitionKind, Impl, raw_name};

/// The calls of formatting traits that are only checked for panics: the trait, the operation's
/// name, and the first arguments of `format!`.
pub(super) const FORMATS: [(&str, &str, &str); 9] = [
    ("Debug", "debug", r#""{:?}""#),
    ("Display", "to_string with a precision", r#""{:.*}", $0"#),
    ("Display", "to_string with a width", r#""{:+012}""#),
    ("Binary", "format {:b}", r#""{:b}""#),
    ("Octal", "format {:o}", r#""{:o}""#),
    ("LowerHex", "format {:x}", r#""{:x}""#),
    ("UpperHex", "format {:X}", r#""{:X}""#),
    ("LowerExp", "format {:e}", r#""{:e}""#),
    ("UpperExp", "format {:E}", r#""{:E}""#),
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
        let of_trait = block
            .trait_name()
            .filter(|_| block.target.peeled() == &block.target);
        if of_trait == Some("Display") {
            add("to_string", Role::Call, "$s.to_string()");
        }
        for (_, name, arguments) in FORMATS.iter().filter(|it| Some(it.0) == of_trait) {
            add(name, Role::Silent, &format!("format!({arguments}, $s)"));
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
            let ty = self.krate.resolve(ty, &with).borrowed();
            let observer = self.observer(&ty, &format!("(&$s.{})", raw_name(name)));
            let operation = Operation::new(&format!("field_{name}"), Receiver::Shared, observer);
            plan.operations.push(operation);
        }
    }
}
