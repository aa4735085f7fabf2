//! The library's modules, and what a name means in each.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use syn::spanned::Spanned;
use syn::{Attribute, Ident, Item, ItemUse, UseTree};

const CORE: &str = "mantic_core";

/// The names from the crate's root down to a module or an item.
pub(super) type Route = Vec<String>;

pub(super) struct Source(BTreeMap<Route, Module>);

pub(super) struct Module {
    pub(super) route: Route,
    pub(super) text: String,
    pub(super) items: Vec<Item>,
}

impl Source {
    /// Reads every file that the library's root leads to, whatever the features, but no hidden
    /// module. `mantic-core`, which defines some public items, counts as one more module.
    pub(super) fn read(folder: &Path) -> Source {
        let mut modules = BTreeMap::new();
        let core = folder.join("../../mantic-core/src/lib.rs");
        let mut pending = vec![
            (Route::new(), folder.join("lib.rs")),
            (vec![CORE.to_owned()], core),
        ];
        while let Some((route, file)) = pending.pop() {
            let text = fs::read_to_string(&file).unwrap();
            let items = syn::parse_file(&text).unwrap().items;
            for item in &items {
                if let Item::Mod(child) = item
                    && child.content.is_none()
                    && !is_hidden(&child.attrs)
                {
                    let route = [&route[..], &[child.ident.to_string()]].concat();
                    let stem = file.with_file_name(child.ident.to_string());
                    let file = match stem.is_dir() {
                        true => stem.join("mod.rs"),
                        false => stem.with_extension("rs"),
                    };
                    pending.push((route, file));
                }
            }
            modules.insert(route.clone(), Module { route, text, items });
        }
        Source(modules)
    }

    pub(super) fn modules(&self) -> impl Iterator<Item = &Module> {
        self.0.values()
    }

    pub(super) fn module(&self, route: &[String]) -> &Module {
        &self.0[route]
    }

    /// The definition that a path leads to from `module`, unless it is in another crate.
    pub(super) fn resolve<'a>(
        &'a self,
        module: &Module,
        path: &[String],
    ) -> Option<(&'a Module, &'a Item)> {
        let (name, steps) = path.split_last()?;
        let mut route = module.route.clone();
        for step in steps {
            match step.as_str() {
                "crate" => route.truncate(usize::from(module.is_in_core())),
                CORE => route = vec![CORE.to_owned()],
                "super" => route.truncate(route.len() - 1),
                child => route.push(child.to_owned()),
            }
        }
        let home = self.0.get(&route)?;
        home.items.iter().find_map(|item| match item {
            Item::Use(import) => {
                let (_, path) = imports(import).into_iter().find(|(it, _)| it == name)?;
                // A path of one step names a crate.
                (path.len() > 1).then(|| self.resolve(home, &path))?
            }
            _ => (name_of(item)? == name).then_some((home, item)),
        })
    }
}

impl Module {
    pub(super) fn is_in_core(&self) -> bool {
        self.route.first().is_some_and(|name| name == CORE)
    }

    /// The node as it is written, on one line.
    pub(super) fn quote(&self, node: &impl Spanned) -> String {
        let words = Vec::from_iter(self.text[node.span().byte_range()].split_whitespace());
        words.join(" ").replace("( ", "(").replace(", )", ")")
    }
}

/// Each name that a `use` binds, with its path.
pub(super) fn imports(import: &ItemUse) -> Vec<(String, Route)> {
    let mut all = Vec::new();
    let mut pending = vec![(Route::new(), &import.tree)];
    while let Some((start, tree)) = pending.pop() {
        let then = |step: &Ident| [&start[..], &[step.to_string()]].concat();
        match tree {
            UseTree::Path(path) => pending.push((then(&path.ident), &path.tree)),
            UseTree::Group(group) => {
                pending.extend(group.items.iter().map(|it| (start.clone(), it)))
            }
            UseTree::Name(name) => all.push((name.ident.to_string(), then(&name.ident))),
            UseTree::Rename(name) => all.push((name.rename.to_string(), then(&name.ident))),
            UseTree::Glob(_) => all.push(("*".to_owned(), start)),
        }
    }
    all
}

/// The name of a definition that can be imported. A module is none.
pub(super) fn name_of(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

pub(super) fn is_hidden(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let word = attribute.parse_args::<Ident>();
        attribute.path().is_ident("doc") && word.is_ok_and(|word| word == "hidden")
    })
}
