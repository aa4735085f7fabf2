//! The functions that change one public field of a struct of options.

use super::{Draft, Form, Kind, Planner, TypeIdx};
use crate::api::{DefinitionKind, Ty, raw_name};

/// A literal with no more fields than this is as short as an update.
const FEW_FIELDS: usize = 3;

impl Planner<'_> {
    /// Lets a case start from the default of a struct that some function takes, and set its fields.
    /// Nothing says that every such value is valid, so a failure on one is no sign of a bug.
    pub(crate) fn add_field_updates(&mut self) {
        let mut index = 0;
        // The type of a field may have fields of its own.
        while index < self.table.types.len() {
            if let Some(drafts) = self.field_updates(index) {
                self.omit_whole_literals(index);
                for draft in drafts {
                    self.add_with_constructors(draft);
                }
            }
            index += 1;
        }
    }

    fn omit_whole_literals(&mut self, ty: TypeIdx) {
        for index in 0..self.table.functions.len() {
            let function = &self.table.functions[index];
            if function.kind == Kind::Build
                && function.output == ty
                && function.written.ends_with('}')
            {
                self.table
                    .omit(index, "an update of the default is shorter");
            }
        }
    }

    fn field_updates(&self, index: TypeIdx) -> Option<Vec<Draft>> {
        let ty = self.ty(index);
        let (DefinitionKind::Struct(fields), with) = self.krate.body_of(&ty)? else {
            return None;
        };
        let has_short_literal = fields.is_complete && fields.public.len() <= FEW_FIELDS;
        if has_short_literal
            || fields.public.is_empty()
            || !self.constructed.contains(&index)
            || !self.krate.has_trait(&ty, "Default")
        {
            return None;
        }
        let path = self.as_path(&ty)?;
        let update = |(name, declared): &(String, Ty)| {
            let (name, field) = (raw_name(name), self.krate.resolve(declared, &with));
            let code = format!("{{ let mut changed = $0; changed.{name} = $1; changed }}");
            let draft = Draft::new(Kind::Change(0), &code, [&ty, &field], &ty).exact();
            // Clippy wants a literal wherever one can be written.
            match fields.is_complete {
                true => Draft {
                    kind: Kind::Build,
                    form: Form::Update,
                    ..draft.written(&format!("{path} {{ {name}: $1, ..$0 }}"))
                },
                false => draft.written(&format!("$0.{name} = $1")),
            }
        };
        Some(fields.public.iter().map(update).collect())
    }
}

impl super::Function {
    /// The field that the function sets, if that is all it does.
    pub(crate) fn updated_field(&self) -> Option<&str> {
        let rest = self.code.strip_prefix("{ let mut changed = $0; changed.")?;
        rest.strip_suffix(" = $1; changed }")
    }
}
