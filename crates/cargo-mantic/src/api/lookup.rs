//! Finds what the user has named.

use std::collections::BTreeSet;

use anyhow::Result;
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, Type};

use super::resolve::Substitution;
use super::{Crate, Definition, Name, Ty};
use crate::exit::Exit;

/// Deeper nesting could overflow the parser's stack.
const MAX_TYPE_LEN: usize = 500;
/// Where std keeps the types whose names start so. These may be written without a path.
const STD_MODULES: [(&str, &[&str]); 7] = [
    ("ops", &["Range"]),
    ("num", &["NonZero"]),
    ("time", &["Duration"]),
    ("rc", &["Rc"]),
    ("sync", &["Arc"]),
    ("net", &["IpAddr", "Ipv4Addr", "Ipv6Addr"]),
    ("collections", &["BTree", "HashMap", "HashSet", "VecDeque"]),
];

/// The `PATH` of the command line. The default names the project's library.
pub(crate) struct Request {
    path: syn::Path,
    /// The first segments of all paths in it that have more than one.
    pub roots: BTreeSet<String>,
}

/// What a request names.
#[derive(Debug)]
pub(crate) enum Scope {
    Crate,
    /// A type with all its arguments, and its path as the user's tests will have it.
    Type(Ty, String),
    /// A module, a trait or a function, by its path without the crate.
    Path(Vec<String>),
}

impl Default for Request {
    fn default() -> Request {
        Request {
            path: syn::parse_quote!(crate),
            roots: BTreeSet::new(),
        }
    }
}

impl Scope {
    /// Whether the item with this path is inside the scope.
    pub(crate) fn has(&self, path: &str) -> bool {
        let own = Vec::from_iter(path.split("::").skip(1));
        match self {
            Scope::Crate => true,
            Scope::Type(ty, _) => matches!(ty, Ty::Named(name, _) if own.contains(&&*name.name)),
            Scope::Path(wanted) => own.windows(wanted.len()).any(|it| it == wanted),
        }
    }
}

fn bad(message: String) -> anyhow::Error {
    Exit::BadInput.error(message)
}

fn segments(path: &syn::Path) -> Vec<String> {
    let names = path.segments.iter().map(|it| it.ident.to_string());
    names.collect()
}

impl Request {
    pub(crate) fn parse(text: &str) -> Result<Request> {
        let parsed = (text.len() <= MAX_TYPE_LEN).then(|| syn::parse_str(text).ok());
        let Some(Type::Path(syn::TypePath {
            qself: None, path, ..
        })) = parsed.flatten()
        else {
            let shown: String = text.chars().take(80).collect();
            return Err(bad(format!(
                "`{shown}` is not the name of a type, a function, a module or a crate; write one such as 'lru::LruCache<u8, u8>'"
            )));
        };
        let paths = text.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        let roots = paths.filter_map(|path| Some(path.split_once("::")?.0.to_owned()));
        Ok(Request {
            path,
            roots: roots.collect(),
        })
    }

    /// The first segment, which may name a crate.
    pub(crate) fn first(&self) -> Option<String> {
        segments(&self.path).into_iter().next()
    }

    /// The crate from which `krate` has the type, if it does not define it.
    pub(crate) fn origin<'a>(&self, krate: &'a Crate) -> Option<&'a (String, String)> {
        let name = segments(&self.path).pop()?;
        let ending = |last: &str| {
            krate
                .reexports
                .iter()
                .find(|it| it.0.ends_with(&format!("::{last}")))
        };
        let is_own = krate
            .paths
            .iter()
            .any(|it| it.0.split("::").any(|it| it == name))
            || name == "crate";
        ending(&name).or_else(|| ending("*")).filter(|_| !is_own)
    }
}

impl Crate {
    /// `root` is the crate's name in the user's code.
    pub(crate) fn scope(&self, request: &Request, root: &str) -> Result<Scope> {
        let mut wanted = segments(&request.path);
        if [root, "crate"].contains(&wanted[0].as_str()) {
            wanted.remove(0);
        }
        if wanted.is_empty() {
            return Ok(Scope::Crate);
        }
        let members = self.impls.iter().flat_map(|block| {
            let owners = [
                block.target.local(),
                block.of_trait.as_ref().and_then(|it| it.name.local),
            ];
            let paths = self
                .paths
                .iter()
                .filter(move |it| owners.contains(&Some(it.1)));
            paths.flat_map(|(path, _)| {
                block
                    .functions
                    .iter()
                    .map(move |it| format!("{path}::{}", it.name))
            })
        });
        let scope = Scope::Path(wanted);
        let is_other = self
            .paths
            .iter()
            .map(|it| it.0.clone())
            .chain(members)
            .any(|it| scope.has(&it));
        if is_other && self.matches(&request.path).is_empty() {
            return Ok(scope);
        }
        self.find(request).map(|(ty, code)| Scope::Type(ty, code))
    }

    /// The type with all its arguments, and its path as the user's tests will have it.
    pub(crate) fn find(&self, request: &Request) -> Result<(Ty, String)> {
        let (definition, wanted) = (self.definition(&request.path)?, &request.path);
        let (name, generics) = (&definition.name, &definition.generics);
        let mut arguments = self.arguments(wanted)?;
        let needed = generics.parameters.iter().filter(|it| it.default.is_none());
        if arguments.is_empty()
            && let Some(Ty::Named(own, chosen)) = name
                .local
                .and_then(|id| self.instances(id).into_iter().next())
            && own == *name
        {
            arguments = chosen.into_iter().take(needed.clone().count()).collect();
        }
        if arguments.len() < needed.clone().count() || arguments.len() > generics.parameters.len() {
            let names = Vec::from_iter(needed.clone().map(|it| it.name.as_str()));
            let example = Vec::from_iter(needed.map(|it| if it.is_const { "4" } else { "u8" }));
            let path = segments(wanted).join("::");
            return Err(bad(match names.is_empty() {
                true => format!("`{path}` takes fewer type arguments; try '{path}'"),
                false => format!(
                    "`{path}` needs arguments for <{}>; try '{path}<{}>'",
                    names.join(", "),
                    example.join(", ")
                ),
            }));
        }
        let lifetimes = (0..generics.lifetimes).map(|_| "'static".to_owned());
        let written = Vec::from_iter(lifetimes.chain(arguments.iter().map(Ty::code_or_blank)));
        let mut code = name.path.clone().unwrap_or_default();
        if !written.is_empty() {
            code += &format!("<{}>", written.join(", "));
        }
        let ty = self.resolve(
            &Ty::Named(name.clone(), arguments),
            &Substitution::default(),
        );
        if ty.local().is_none() {
            return Err(bad(format!(
                "`{code}` is another name for `{}`, which this crate does not define; name that \
                 type by its own crate",
                ty.short_text()
            )));
        }
        Ok((ty, code))
    }

    /// The exports whose paths end as `path` does, apart from its crate. An exact one is enough.
    fn matches(&self, path: &syn::Path) -> Vec<&(String, u64)> {
        let wanted = segments(path);
        let inside = |export: &str| Vec::from_iter(export.split("::").skip(1).map(str::to_owned));
        let rest = &wanted[usize::from(wanted.len() > 1)..];
        let having = |fits: &dyn Fn(&[String]) -> bool| {
            Vec::from_iter(self.exports.iter().filter(|it| fits(&inside(&it.0))))
        };
        let mut found = having(&|export| export == rest && wanted.len() > 1 || export == wanted);
        if found.is_empty() {
            found = having(&|export| export.ends_with(&wanted));
        }
        if found.is_empty() {
            found = having(&|export| export.ends_with(rest));
        }
        let mut seen = BTreeSet::new();
        found.retain(|it| seen.insert(it.1));
        found
    }

    fn definition(&self, path: &syn::Path) -> Result<&Definition> {
        let text = segments(path).join("::");
        let list = |paths: Vec<&(String, u64)>| {
            Vec::from_iter(paths.iter().take(8).map(|it| format!("`{}`", it.0))).join(", ")
        };
        match &self.matches(path)[..] {
            [(_, id)] => Ok(&self.types[id]),
            [] if self.paths.is_empty() => Err(bad(format!(
                "there is no `{text}`: the crate has no public item"
            ))),
            [] => {
                let last = |path: &str| path.rsplit("::").next().unwrap_or_default().to_lowercase();
                let mut near = Vec::from_iter(&self.paths);
                near.sort_by_key(|it| strsim::levenshtein(&last(&it.0), &last(&text)));
                near.truncate(3);
                Err(bad(format!(
                    "there is no public `{text}`; the nearest are {}",
                    list(near)
                )))
            }
            several => Err(bad(format!(
                "`{text}` is ambiguous; name one of {}",
                list(several.to_vec())
            ))),
        }
    }

    fn arguments(&self, path: &syn::Path) -> Result<Vec<Ty>> {
        let Some(PathArguments::AngleBracketed(angled)) =
            path.segments.last().map(|it| &it.arguments)
        else {
            return Ok(Vec::new());
        };
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Lifetime(_) => None,
            GenericArgument::Type(ty) => Some(self.convert(ty)),
            other => Some(Ok(Ty::Constant(other.to_token_stream().to_string()))),
        };
        angled.args.iter().filter_map(argument).collect()
    }

    fn convert(&self, ty: &Type) -> Result<Ty> {
        let boxed = |ty: &Type| self.convert(ty).map(Box::new);
        Ok(match ty {
            Type::Reference(reference) => Ty::StaticRef(boxed(&reference.elem)?),
            Type::Slice(slice) => Ty::Slice(boxed(&slice.elem)?),
            Type::Array(array) => {
                let len = Ty::Constant(array.len.to_token_stream().to_string());
                Ty::Array(boxed(&array.elem)?, Box::new(len))
            }
            Type::Tuple(tuple) => {
                let fields = tuple.elems.iter().map(|it| self.convert(it));
                Ty::Tuple(fields.collect::<Result<_>>()?)
            }
            Type::Path(syn::TypePath {
                qself: None, path, ..
            }) => self.convert_path(path)?,
            other => {
                let text = other.to_token_stream().to_string();
                return Err(bad(format!(
                    "`{text}` cannot be a type argument here; name a type, such as `u8`"
                )));
            }
        })
    }

    fn convert_path(&self, path: &syn::Path) -> Result<Ty> {
        let (all, arguments) = (segments(path), self.arguments(path)?);
        let (root, name) = (all[0].as_str(), all[all.len() - 1].clone());
        let own_root = self.exports.first().and_then(|it| it.0.split("::").next());
        let is_prelude = ["String", "Vec", "Option", "Box"].contains(&root);
        if all.len() == 1 && root.starts_with(char::is_lowercase) {
            return Ok(Ty::Primitive(name));
        }
        let is_own = || !self.matches(path).is_empty();
        let mut modules = STD_MODULES.iter().filter(|_| all.len() == 1 && !is_own());
        if let Some((module, _)) =
            modules.find(|(_, starts)| starts.iter().any(|it| name.starts_with(it)))
        {
            let path = format!("std::{module}::{name}");
            return Ok(Ty::Named(Name::foreign(name, path), arguments));
        }
        let name = if !is_prelude && (all.len() == 1 || root == "crate" || Some(root) == own_root) {
            self.definition(path)?.name.clone()
        } else {
            Name::foreign(name, all.join("::"))
        };
        Ok(Ty::Named(name, arguments))
    }
}
