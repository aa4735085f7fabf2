//! An operation for each function of the type, and of the traits that it implements.

use super::arguments::MAX_PARAMETERS;
use super::call_syntax::symbol;
use super::formats::FORMATS;
use super::results::{MAX_ITEMS, debugged, ignored};
use super::{Observer, Omission, Operation, Plan, Planner, Receiver, Role, Shape};
use crate::api::{Impl, Signature, Substitution, Ty};

/// Rules cover these, or they are of no use in a test.
const NOT_CALLED: [&str; 5] = ["Hash", "Drop", "Error", "Eq", "Future"];

/// A method of one of these traits should never panic.
const TOTAL_TRAITS: [&str; 6] = [
    "Clone",
    "Default",
    "PartialEq",
    "PartialOrd",
    "Ord",
    "IntoIterator",
];
/// A method whose name has one of these prefixes should never panic.
const TOTAL_PREFIXES: [&str; 5] = [
    "checked_",
    "try_",
    "saturating_",
    "wrapping_",
    "overflowing_",
];

impl Planner<'_> {
    pub(super) fn add_calls(&self, plan: &mut Plan) {
        let blocks = self.krate.impls.iter();
        let mut blocks = Vec::from_iter(blocks.filter_map(|it| Some((it, self.concerns(it)?))));
        blocks.sort_by_key(|(block, _)| block.of_trait.is_some());
        let target = self.krate.associated(self.subject, "Deref", "Target");
        for (block, with) in &blocks {
            self.add_formats(block, plan);
            for (name, ty) in block.constants.iter().filter(|_| block.of_trait.is_none()) {
                if self.krate.resolve(ty, with) == *self.subject {
                    let observer = Observer::new(format!("Subject::{name}"), Shape::Object);
                    plan.operations
                        .push(Operation::new(name, Receiver::Nothing, observer));
                }
            }
            for signature in self.krate.signatures(block, with) {
                self.add_call(&signature, plan);
            }
        }
        // The methods of the crate's own `Deref` target, as if they were the type's.
        let local_target = target.iter().filter(|it| it.local().is_some());
        let inherited = local_target.flat_map(|it| self.krate.functions_of(it));
        for mut signature in inherited.filter(|it| it.of_trait.is_none()) {
            let mut names = plan.operations.iter().map(|it| &it.name);
            if let Some((name, Ty::Ref(own) | Ty::RefMut(own))) = signature.inputs.first_mut()
                && name == "self"
                && !names.any(|it| *it == signature.function.name)
            {
                **own = self.subject.clone();
                self.add_call(&signature, plan);
            }
        }
    }

    /// The `impl`'s parameters, if it is for the type or has the type as its trait's argument.
    fn concerns(&self, block: &Impl) -> Option<Substitution> {
        let argument = block.of_trait.as_ref().and_then(|it| it.arguments.first());
        let mut patterns = [&block.target].into_iter().chain(argument).map(Ty::peeled);
        patterns.find_map(|pattern| {
            self.krate
                .matching_at(block, pattern, self.subject)
                .filter(|_| pattern.local().is_some())
        })
    }

    fn add_call(&self, signature: &Signature<'_>, plan: &mut Plan) {
        if signature.function.is_unsafe || self.is_redundant(signature) {
            return;
        }
        let name = self.name_of(signature);
        match self.operation(signature, &name) {
            Ok((operation, call)) => {
                let derived = self.derived(&operation, signature, &call, &mut plan.explored);
                plan.operations.push(operation);
                plan.operations.extend(derived);
            }
            Err(reason) => plan.omissions.push(Omission { name, reason }),
        }
    }

    /// Whether a user would not see the function as a method of the type, or the function is one of
    /// very many overloads of an operator.
    fn is_redundant(&self, signature: &Signature<'_>) -> bool {
        let Some(of_trait) = &signature.of_trait else {
            return false;
        };
        let operands = Vec::from_iter(signature.inputs.iter().map(|it| &it.1));
        let primitive = operands
            .iter()
            .find(|it| matches!(it.peeled(), Ty::Primitive(_)));
        let is_rare_form = symbol(signature).is_some()
            && primitive.is_some_and(|primitive| {
                let is_common = ["u32", "i32", "u64", "i64", "u128", "i128", "f64", "usize"]
                    .contains(&primitive.short_text().as_str());
                let blocks = self.krate.impls_of(self.subject).into_iter();
                let forms =
                    blocks.filter(|(block, _)| block.trait_name() == signature.block.trait_name());
                forms.count() > 6
                    && (!is_common || operands.iter().any(|it| matches!(it, Ty::Ref(_))))
            });
        let is_format = FORMATS.iter().any(|it| of_trait.is(&[it.0]));
        let is_comparison = of_trait.is(&["PartialEq", "PartialOrd", "Ord"])
            && !["eq", "cmp", "partial_cmp"].contains(&signature.function.name.as_str());
        of_trait.name.path.is_none()
            || of_trait.is(&NOT_CALLED)
            || is_format
            || is_comparison
            || is_rare_form
    }

    /// The operation, and its bare call.
    fn operation(
        &self,
        signature: &Signature<'_>,
        name: &str,
    ) -> Result<(Operation, String), String> {
        if let Some(reason) = signature.skip_reason() {
            return Err(reason.to_owned());
        }
        let mut operation = Operation::new(name, Receiver::Nothing, debugged(""));
        let mut arguments = Vec::new();
        let mut method = signature.function.name.clone();
        for (position, (name, ty)) in signature.inputs.iter().enumerate() {
            let (receiver, code) = match ty {
                _ if ty.peeled() != self.subject || operation.receiver != Receiver::Nothing => {
                    arguments.push(self.pass(&mut operation, name, ty)?);
                    continue;
                }
                Ty::Ref(_) => (Receiver::Shared, "&$s"),
                Ty::RefMut(_) => (Receiver::Exclusive, "&mut $s"),
                _ => (Receiver::Owned, "$s"),
            };
            if position > 0 {
                method = format!("reversed_{method}");
            }
            operation.receiver = receiver;
            arguments.push(code.to_owned());
        }
        let call = self
            .call(signature, &arguments)
            .ok_or("its type has no public name")?;
        let is_builder = matches!(&signature.output, Ty::RefMut(inner) if **inner == *self.subject);
        operation.observers = match signature.output.success() {
            _ if signature.output == *self.subject => vec![Observer::new(&call, Shape::Object)],
            Some((inner, ok)) if inner == self.subject => {
                vec![Observer::new(call.clone() + ok, Shape::Object.optional())]
            }
            _ if is_builder => vec![ignored(&call)],
            _ => self.observers(&signature.output, &call),
        };
        let item = self.item_of(&signature.output);
        operation.call = match item.filter(|_| !operation.makes()) {
            Some(_) => format!("{call}.take({MAX_ITEMS}).for_each(drop)"),
            None => call.clone(),
        };
        let of_trait = signature.block.trait_name().unwrap_or_default();
        let is_guarded = TOTAL_PREFIXES.iter().any(|it| method.starts_with(it));
        let docs = signature.docs.to_lowercase();
        operation.documents_panic =
            docs.contains("# panic") || docs.contains("panic") && !is_guarded;
        operation.is_total = is_guarded
            || signature.output.is_result()
            || signature.output.success().is_some() && method.starts_with("get")
            || TOTAL_TRAITS.contains(&of_trait);
        if symbol(signature).is_some()
            || ["Index", "IndexMut", "Sum", "Product"].contains(&of_trait)
        {
            operation.role = Role::Operator;
        }
        operation.is_clone =
            of_trait == "Clone" && operation.makes() && signature.target == *self.subject;
        operation.function = Some(name.to_owned());
        (operation.method, operation.is_function) = (method, true);
        Ok((operation, call))
    }

    /// Gives the operation a parameter for an argument, and returns the argument's code.
    pub(super) fn pass(
        &self,
        operation: &mut Operation,
        name: &str,
        ty: &Ty,
    ) -> Result<String, String> {
        if operation.parameters.len() == MAX_PARAMETERS {
            return Err("it has too many parameters".to_owned());
        }
        let handle = self
            .handle(ty)
            .filter(|_| matches!(operation.receiver, Receiver::Shared | Receiver::Exclusive));
        let argument = handle.map_or_else(|| self.argument(ty), Ok)?;
        let place = argument.shape.map(|shape| operation.take(name, shape));
        Ok(argument.code.replace('@', &place.unwrap_or_default()))
    }
}
