//! The functions that call the crate's API.

use std::collections::{BTreeMap, HashSet};

use super::spelling::Call;
use super::{Draft, Form, Item, Kind, Planner};
use crate::api::{
    Bound, Function, Generics, Id, Impl, Name, Parameter, Substitution, Ty, is_of_dependency,
    is_sized,
};

/// More functions than this would take minutes to compile.
const MAX_FUNCTIONS: usize = 6000;
const MAX_CONSTRUCTORS_OF_DEPENDENCY: usize = 4;
const NO_TYPES: &str = "no type was found for its parameters";
/// Their functions are called only by the compiler, or only by code that a test does not write.
const NOT_CALLED: [&str; 4] = ["Drop", "Eq", "Error", "Termination"];

/// An `impl` with a type for each of its parameters.
#[derive(Clone, Debug)]
struct Instance {
    with: Substitution,
    target: Ty,
    of_trait: Option<Bound>,
    /// Whether the `impl` is for any type that has some bounds.
    is_for_any_type: bool,
}

impl<'a> Planner<'a> {
    pub(super) fn add_items(&mut self) {
        let krate = self.krate;
        for (name, function) in &krate.functions {
            let path = name.path.clone().unwrap_or_default();
            let item = self.add_item(
                function,
                Item {
                    name: path.split_once("::").map_or("", |it| it.1).to_owned(),
                    owner: path.rsplit_once("::").map_or("", |it| it.0).to_owned(),
                    paths: self.paths_of(name.local),
                    ..Item::default()
                },
            );
            self.add_calls(item, function, &Substitution::default(), None);
        }
        let mut blocks = Vec::from_iter(
            krate
                .impls
                .iter()
                .filter(|it| !it.is_of_dependency && is_public(it)),
        );
        // If there are too many functions, operators are the ones to lose.
        blocks.sort_by_key(|it| {
            it.of_trait.as_ref().map(|it| {
                it.name
                    .path
                    .as_ref()
                    .is_some_and(|it| it.starts_with("std::ops"))
            })
        });
        let mut known: BTreeMap<Id, Vec<Ty>> = BTreeMap::new();
        let mut planned = Vec::new();
        for block in blocks {
            let id = block
                .target
                .peeled()
                .local()
                .filter(|_| !block.generics.parameters.is_empty());
            let forms = id.map_or(&[][..], |id| {
                known.entry(id).or_insert_with(|| krate.instances(id))
            });
            let mut instances = self.instances(block, forms);
            if instances.is_empty() {
                let ways = krate.choose(&block.generics, &Substitution::default(), 1);
                instances.extend(ways.into_iter().map(|with| self.instance(block, with)));
            }
            let first_item = self.table.items.len();
            for (function, _) in self.functions_of(block) {
                let item = self.add_item(function, self.member(block, function));
                if instances.is_empty() {
                    self.table.items[item]
                        .omission
                        .get_or_insert(NO_TYPES.to_owned());
                }
            }
            instances
                .iter()
                .for_each(|it| self.add_members(block, first_item, it));
            planned.extend(id.map(|id| (id, block, first_item, instances)));
        }
        // A function may give a generic type in another form than the one that was chosen for it.
        for (id, block, first_item, instances) in planned {
            let is_made = |ty: &Ty| self.results().any(|it| it == ty);
            if !instances.iter().any(|it| is_made(it.target.peeled())) {
                let made = self.results().find(|it| it.local() == Some(id)).cloned();
                for instance in self.instances(block, made.as_slice()) {
                    self.add_members(block, first_item, &instance);
                }
            }
        }
    }

    /// The types that calls give, be it inside an `Option` or a `Result`, without taking them.
    fn results(&self) -> impl Iterator<Item = &Ty> {
        let types = &self.table.types;
        self.table
            .functions
            .iter()
            .filter(|it| it.kind == Kind::Call)
            .filter_map(|function| {
                let output = &types[function.output].ty;
                let made = output.success().map_or(output, |it| it.0).peeled();
                function
                    .inputs
                    .iter()
                    .all(|&it| types[it].ty.peeled() != made)
                    .then_some(made)
            })
    }

    /// The functions of `block` have their items from `first_item` on.
    fn add_members(&mut self, block: &'a Impl, first_item: usize, instance: &Instance) {
        for (item, (function, is_provided)) in (first_item..).zip(self.functions_of(block)) {
            let with = if is_provided {
                self.in_trait(instance, block)
            } else {
                instance.with.clone()
            };
            self.add_calls(item, function, &with, Some(instance));
        }
    }

    /// Adds a few functions of a dependency that make a `ty` from literals.
    pub(super) fn add_constructors_of_dependency(&mut self, ty: &Ty) {
        let krate = self.krate;
        let mut found = Vec::new();
        for (block, with) in krate.impls_of(ty) {
            let is_usual = block
                .trait_name()
                .is_none_or(|it| ["From", "FromStr", "Default"].contains(&it));
            for function in block
                .functions
                .iter()
                .filter(|_| is_usual && block.is_of_dependency)
            {
                let output = krate.resolve(&function.output, &with);
                let is_plain = |(_, input): &(String, Ty)| {
                    super::Plain::of(&krate.resolve(input, &with)).is_some()
                };
                // A function without arguments may read the clock.
                if (output == *ty || output.success().is_some_and(|it| it.0 == ty))
                    && function.inputs.iter().all(is_plain)
                    && (!function.inputs.is_empty()
                        || ["new", "default"].contains(&&*function.name))
                    && !function.is_deprecated
                    && function.skip_reason().is_none()
                {
                    found.push((block, function, with.clone()));
                }
            }
        }
        let mut names = HashSet::new();
        // Of several conversions, the one from the widest integer reaches the most values.
        found.sort_by_key(|(block, function, _)| {
            let is_wide = function
                .inputs
                .iter()
                .any(|it| it.1.is_primitive(&["i64", "u64"]));
            (
                block.of_trait.is_some(),
                block.of_trait.is_some() && !is_wide,
            )
        });
        found.retain(|(_, function, _)| names.insert(&function.name));
        let (inherent, of_traits): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| it.0.of_trait.is_none());
        for (block, function, with) in inherent
            .into_iter()
            .take(MAX_CONSTRUCTORS_OF_DEPENDENCY)
            .chain(of_traits)
        {
            let instance = self.instance(block, with);
            let item = self.add_item(function, self.member(block, function));
            (
                self.table.items[item].is_of_dependency,
                self.table.items[item].is_target,
            ) = (true, false);
            self.add_calls(item, function, &instance.with, Some(&instance));
        }
    }

    fn add_item(&mut self, function: &Function, item: Item) -> usize {
        self.table.items.push(Item {
            method: function.name.clone(),
            parameters: function.inputs.iter().map(|it| it.0.clone()).collect(),
            docs: format!("{}{}", item.docs, function.docs),
            is_static: function.is_static.clone(),

            is_deprecated: function.is_deprecated,
            // An unsafe function is not counted among those that could be called.
            is_target: !function.is_unsafe,
            omission: function.skip_reason().map(str::to_owned),
            ..item
        });
        self.table.items.len() - 1
    }

    fn paths_of(&self, id: Option<Id>) -> Vec<String> {
        let own = self.krate.paths.iter().filter(|it| Some(it.1) == id);
        own.map(|it| it.0.clone()).collect()
    }

    /// How a function of `block` is known.
    fn member(&self, block: &Impl, function: &Function) -> Item {
        let of_trait = block.of_trait.as_ref();
        let target = self
            .krate
            .resolve(block.target.peeled(), &Substitution::default());
        let owner = match (&target, of_trait) {
            (Ty::Generic(_), Some(of_trait)) => of_trait.name.name.clone(),
            (Ty::Named(name, _), _) => name.name.clone(),
            _ => target.short_text(),
        };
        let own_text = block.target.peeled().short_text();
        let is_overloaded = of_trait.is_some_and(|it| {
            it.arguments.iter().any(|it| it.short_text() != own_text)
                || block.target.peeled() != &block.target
        });
        let name = match (of_trait, &*function.name) {
            (Some(of_trait), "fmt") => format!("{owner}::fmt ({})", of_trait.name.name),
            (Some(of_trait), method) if is_overloaded => {
                let is_lent = block.target.peeled() != &block.target;
                let types = is_lent
                    .then_some(&block.target)
                    .into_iter()
                    .chain(&of_trait.arguments);
                format!(
                    "{owner}::{method}({})",
                    Vec::from_iter(types.map(Ty::short_text)).join(", ")
                )
            }
            (_, method) => format!("{owner}::{method}"),
        };
        let arguments = of_trait
            .iter()
            .flat_map(|it| &it.arguments)
            .map(|it| it.peeled().local());
        let ids = [target.local(), of_trait.and_then(|it| it.name.local)].into_iter();
        let ids = ids.chain(arguments.filter(|_| target.local().is_none()));
        let declared = of_trait.and_then(|it| self.krate.traits.get(&it.name.local?));
        let declared = declared
            .iter()
            .flat_map(|it| &it.functions)
            .find(|it| it.name == function.name);
        Item {
            name,
            owner,
            of_trait: block.trait_name().map(str::to_owned),
            paths: ids
                .flat_map(|id| self.paths_of(id))
                .map(|it| format!("{it}::{}", function.name))
                .collect(),
            docs: format!("{}{}", block.docs, declared.map_or("", |it| &it.docs)),
            ..Item::default()
        }
    }

    /// Each with whether the crate's own trait provides it.
    fn functions_of(&self, block: &'a Impl) -> Vec<(&'a Function, bool)> {
        let id = block
            .of_trait
            .as_ref()
            .and_then(|it| it.name.local)
            .filter(|&it| !is_of_dependency(it));
        let declared = id
            .and_then(|id| self.krate.traits.get(&id))
            .into_iter()
            .flat_map(|it| &it.functions);
        let provided = declared
            .filter(|it| !block.defines(&it.name))
            .map(|it| (it, true));
        block
            .functions
            .iter()
            .map(|it| (it, false))
            .chain(provided)
            .collect()
    }

    /// `forms` are those in which the `impl`'s type is used.
    fn instances(&self, block: &Impl, forms: &[Ty]) -> Vec<Instance> {
        let krate = self.krate;
        let fitted = forms
            .iter()
            .filter_map(|form| krate.matching_at(block, block.target.peeled(), form));
        let ways = fitted.flat_map(|with| krate.choose(&block.generics, &with, 1));
        ways.map(|with| self.instance(block, with)).collect()
    }

    fn instance(&self, block: &Impl, with: Substitution) -> Instance {
        let mut with = with.with_associated(block.types.clone());
        let target = self.krate.resolve(&block.target, &with);
        with.set("Self", target.clone());
        let of_trait = block
            .of_trait
            .as_ref()
            .map(|it| it.map(&mut |ty| self.krate.resolve(ty, &with)));
        Instance {
            with,
            target,
            of_trait,
            is_for_any_type: matches!(block.target, Ty::Generic(_)),
        }
    }

    /// The same types, under the names that the trait's own definition has for them.
    fn in_trait(&self, instance: &Instance, block: &Impl) -> Substitution {
        let types = block
            .types
            .iter()
            .map(|(name, ty)| (name.clone(), self.krate.resolve(ty, &instance.with)));
        let mut with = Substitution::default().with_associated(types.collect());
        with.set("Self", instance.target.clone());
        if let Some(bound) = &instance.of_trait
            && let Some(declared) = bound.name.local.and_then(|id| self.krate.traits.get(&id))
        {
            with.bind(&declared.generics, &bound.arguments);
        }
        with
    }

    fn add_calls(
        &mut self,
        item: usize,
        function: &Function,
        with: &Substitution,
        instance: Option<&Instance>,
    ) {
        if function.skip_reason().is_some() {
            return;
        }
        if let Some(instance) = instance
            && self.add_formats(item, &instance.target, instance.of_trait.as_ref())
        {
            return;
        }
        let (generics, inputs) = with_named_parameters(function);
        // Each type that has one of the crate's traits is likely to take another path.
        let has_own_bound = generics.bounds.iter().any(|it| it.1.name.local.is_some());
        let ways = self.krate.choose(
            &generics,
            with,
            if has_own_bound && instance.is_none() {
                3
            } else {
                1
            },
        );
        let mut reason = NO_TYPES.to_owned();
        for with in ways {
            let resolve = |ty: &Ty| self.krate.resolve(ty, &with);
            let call = Call {
                function,
                path: self.table.items[item].paths.first().cloned(),
                target: instance.map(|it| &it.target),
                of_trait: instance.and_then(|it| it.of_trait.as_ref()),
                is_for_any_type: instance.is_some_and(|it| it.is_for_any_type),
                inputs: inputs.iter().map(resolve).collect(),
                output: resolve(&function.output),
                type_arguments: function
                    .generics
                    .parameters
                    .iter()
                    .map(|it| resolve(&Ty::Generic(it.name.clone())))
                    .collect(),
                is_exact: inputs
                    .iter()
                    .map(|it| is_exact(it, &resolve(it), &generics))
                    .collect(),
            };
            let unnamed = call.inputs.iter().find(|it| self.code_of(it).is_none());
            match (unnamed, self.spell(&call)) {
                _ if self.table.functions.len() > MAX_FUNCTIONS => {
                    reason = "the API is too large".to_owned()
                }
                (Some(input), _) => reason = format!("it takes `{}`", input.short_text()),
                (None, None) => reason = "a test cannot name its type".to_owned(),
                (None, Some(draft)) => self.add_call(Draft {
                    item: Some(item),
                    ..draft
                }),
            }
        }
        if !self
            .table
            .functions
            .iter()
            .rev()
            .any(|it| it.item == Some(item))
        {
            self.table.items[item].omission = Some(reason);
        }
    }

    /// Adds the call for its result, and for each argument that it can change.
    fn add_call(&mut self, call: Draft) {
        let changes =
            Vec::from_iter((0..call.inputs.len()).filter_map(|at| self.as_change(&call, at)));
        for draft in [self.with_named_result(call)].into_iter().chain(changes) {
            if let Some(function) = self.add_with_constructors(draft) {
                self.add_observers(self.table.functions[function].output);
            }
        }
    }

    /// The call with as much after it as it takes to give a result of a type that has a name.
    fn with_named_result(&self, call: Draft) -> Draft {
        let output = &call.output;
        if self.code_of(output).is_some() {
            return call;
        }
        let then = |code: &str, written: &str, output: Ty| Draft {
            code: code.replace('@', &format!("({})", call.code)),
            written: written.replace('@', &as_receiver(&call)),
            form: Form::Atom,
            output,
            ..call.clone()
        };
        let inner = match output.in_std() {
            Some(("Box", [inner])) => inner,
            _ => output,
        };
        let is_displayed = match inner {
            Ty::Impl(bounds) => bounds
                .iter()
                .any(|it| it.is(&["Display", "ToString", "Error"])),
            other => self.krate.has_trait(other, "Display"),
        };
        let item = self
            .krate
            .item_type(inner)
            .filter(|it| self.code_of(it).is_some());
        match (item, output.success()) {
            (Some(item), _) => then(
                "collected(@.into_iter())?",
                "@.collect::<Vec<_>>()",
                item.vec(),
            ),
            (_, Some((inner, ".ok()"))) if self.code_of(inner).is_some() => {
                then("@.ok()", "@.ok()", inner.optional())
            }
            (_, Some((_, ".ok()"))) => then("@.is_ok()", "@.is_ok()", Ty::primitive("bool")),
            (_, Some(_)) => then("@.is_some()", "@.is_some()", Ty::primitive("bool")),
            _ if is_displayed => then("@.to_string()", "@.to_string()", Ty::string()),
            _ => then("drop(@)", "@", Ty::UNIT),
        }
    }

    /// The call for what it does to the argument at `position`, if it can change that.
    fn as_change(&self, call: &Draft, position: usize) -> Option<Draft> {
        let Ty::RefMut(changed) = &call.inputs[position] else {
            return None;
        };
        let owned = match &**changed {
            Ty::Slice(item) => item.vec(),
            other => Some(other.clone()).filter(is_sized)?,
        };
        let (check, written) = match call.output.is_result() {
            true => (".ok()?", format!("{}.ok().unwrap()", call.written)),
            false => ("", call.written.clone()),
        };
        let written = self.with_plain_unwrap(&written, &call.output);
        // A test must not drop the count of bytes that such a call has moved.
        let item = call.item.map(|it| &self.table.items[it]);
        let (code, written) = match item.map(|it| (it.of_trait.as_deref(), it.method.as_str())) {
            Some((Some("Write"), "write")) => (
                call.code.replace("::write(", "::write_all("),
                written.replace("write($", "write_all($"),
            ),
            Some((Some("Read"), "read")) => (call.code.clone(), format!("let _ = {written}")),
            _ => (call.code.clone(), written),
        };
        let mut inputs = call.inputs.clone();
        let lent = format!(
            "let ${position}: {} = &mut changed",
            self.code_of(&inputs[position])?
        );
        inputs[position] = owned.clone();
        Some(Draft {
            kind: Kind::Change(position),
            code: format!(
                "{{ let mut changed = ${position}; {lent}; let _ = {code}{check}; changed }}"
            ),
            written,
            inputs,
            output: owned,
            ..call.clone()
        })
    }
}

/// Whether a literal needs no suffix to be a `chosen`, where a function has the input `declared`.
fn is_exact(declared: &Ty, chosen: &Ty, generics: &Generics) -> bool {
    let is_own = |ty: &Ty| matches!(ty, Ty::Generic(name) if generics.parameters.iter().any(|it| it.name == *name));
    let is_only_lent = generics
        .bounds
        .iter()
        .any(|(ty, bound)| ty == declared && bound.is(&["AsRef"]));
    let number = match (declared.peeled(), chosen.peeled()) {
        (Ty::Slice(_), Ty::Slice(item)) => item,
        _ => chosen,
    };
    let is_default = number.is_primitive(&["i32", "f64"]);
    !declared.any(&is_own) || is_only_lent || is_default
}

fn as_receiver(call: &Draft) -> String {
    match call.form {
        Form::Operator => format!("({})", call.written),
        _ => call.written.clone(),
    }
}

/// Whether a user can reach the functions of `block`, and has a reason to call them.
fn is_public(block: &Impl) -> bool {
    let is_private = |name: &Name| name.path.is_none();
    let has_private_part =
        |ty: &Ty| ty.any(&|it| matches!(it, Ty::Named(name, _) if is_private(name)));
    block.blanket.is_none()
        && !has_private_part(&block.target)
        && block.of_trait.as_ref().is_none_or(|it| {
            !is_private(&it.name)
                && !it.is(&NOT_CALLED)
                && !it.arguments.iter().any(has_private_part)
        })
}

/// The function's generics and inputs, with a parameter for each `impl Trait` and `dyn Trait`.
fn with_named_parameters(function: &Function) -> (Generics, Vec<Ty>) {
    fn named(ty: &Ty, generics: &mut Generics) -> Ty {
        let Ty::Impl(bounds) = ty else {
            return ty.map(&mut |part| named(part, generics));
        };
        let name = format!("impl{}", generics.parameters.len());
        let parameter = Ty::Generic(name.clone());
        generics.parameters.push(Parameter {
            name,
            default: None,
            is_const: false,
        });
        generics
            .bounds
            .extend(bounds.iter().map(|it| (parameter.clone(), it.clone())));
        parameter
    }

    let mut generics = function.generics.clone();
    let inputs = function
        .inputs
        .iter()
        .map(|it| named(&it.1, &mut generics))
        .collect();
    (generics, inputs)
}
