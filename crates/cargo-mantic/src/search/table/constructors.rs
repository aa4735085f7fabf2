//! The functions that make an argument without calling the crate's API.

use super::{Draft, Kind, Planner, TypeIdx, placeholders, with_plain_references};
use crate::api::{
    DefinitionKind, Fields, INTEGERS, Substitution, Ty, is_of_dependency, is_sized, raw_name,
};

const MAX_FIELDS: usize = 10;
const MAX_VARIANTS: usize = 64;
const MAX_CONSTANTS: usize = 16;
/// A buffer with room for what most functions write.
pub(super) const BUFFER: &str = "vec![0_u8; 160]";

impl Planner<'_> {
    pub(super) fn add_constructors(&mut self, index: TypeIdx) {
        if !self.constructed.insert(index) {
            return;
        }
        let ty = self.ty(index);
        let drafts = match &ty {
            Ty::Ref(_) | Ty::RefMut(_) => self.loans(&ty),
            _ if self.table.types[index].plain.is_some() => Vec::new(),
            Ty::Function(inputs, output) => {
                let closures = self.closures(inputs, output).into_iter();
                closures.map(|code| build(&code, [], &ty)).collect()
            }
            Ty::Tuple(fields) => {
                let code = mantic_discover::tuple((0..fields.len()).map(|at| format!("${at}")));
                vec![build(&code, [], &ty).taking(fields.clone())]
            }
            Ty::Array(item, length) => {
                let length = length
                    .short_text()
                    .parse()
                    .ok()
                    .filter(|it| *it <= MAX_FIELDS);
                Vec::from_iter(length.map(|length| list("", item, length, &ty)))
            }
            _ if ty.local().is_some() => self.literals(&ty),
            _ => of_std(&ty),
        };
        for draft in drafts {
            self.add_with_constructors(draft);
        }
        if ty.local().is_some_and(is_of_dependency) {
            self.add_constructors_of_dependency(&ty);
        }
    }

    /// The ways to make a reference.
    fn loans(&self, reference: &Ty) -> Vec<Draft> {
        let (Ty::Ref(inner) | Ty::RefMut(inner)) = reference else {
            return Vec::new();
        };
        let text = Ty::primitive("str").borrowed();
        let mut drafts = match (&**inner, inner.in_std()) {
            (Ty::Slice(item), _) => vec![loan(&item.vec(), reference)],
            (_, Some(("Path", _))) => vec![build("std::path::Path::new($0)", [&text], reference)],
            (_, Some(("OsStr", _))) => vec![build("std::ffi::OsStr::new($0)", [&text], reference)],
            _ if inner.is_primitive(&["str"]) => vec![loan(&Ty::string(), reference)],
            _ => Vec::from_iter(is_sized(inner).then(|| loan(inner, reference))),
        };
        if *reference == Ty::RefMut(Box::new(Ty::primitive("u8").slice())) {
            drafts.push(build(BUFFER, [], &Ty::primitive("u8").vec()));
        }
        if inner.local().is_some() {
            drafts.extend(self.constants(reference));
        }
        drafts
    }

    /// The values of one of the crate's types that a user can write: literals and constants.
    fn literals(&self, ty: &Ty) -> Vec<Draft> {
        let (Some((body, with)), Some(path)) = (self.krate.body_of(ty), self.as_path(ty)) else {
            return Vec::new();
        };
        let literal = |path: String, fields: &Fields| {
            let names = Vec::from_iter(fields.public.iter().map(|it| it.0.as_str()));
            let named = names
                .iter()
                .enumerate()
                .map(|(at, name)| format!("{}: ${at}", raw_name(name)));
            let code = match names.first() {
                None => path,
                Some(&"0") => format!("{path}({})", placeholders(0..names.len())),
                Some(_) => format!("{path} {{ {} }}", Vec::from_iter(named).join(", ")),
            };
            let types = fields
                .public
                .iter()
                .map(|it| self.krate.resolve(&it.1, &with));
            (fields.is_complete && names.len() <= MAX_FIELDS)
                .then(|| build(&code, [], ty).taking(types.collect()).exact())
        };
        let mut drafts = match body {
            DefinitionKind::Struct(fields) => Vec::from_iter(literal(path.clone(), fields)),
            DefinitionKind::Enum(variants) => {
                let variants = variants.iter().take(MAX_VARIANTS);
                variants
                    .filter_map(|(name, fields)| literal(format!("{path}::{name}"), fields))
                    .collect()
            }
            DefinitionKind::Alias(_) => Vec::new(),
        };
        drafts.extend(self.constants(ty));
        drafts
    }

    /// The constants whose type is `ty`, which is one of the crate's or a reference to one.
    fn constants(&self, ty: &Ty) -> Vec<Draft> {
        let fits = |declared: &Ty, with: &Substitution| {
            with_plain_references(&self.krate.resolve(declared, with)) == *ty
        };
        let mut constants = Vec::new();
        let blocks = self.krate.impls_of(ty.peeled());
        for (block, with) in blocks.iter().filter(|it| it.0.of_trait.is_none()) {
            let own = block.constants.iter().filter(|it| fits(&it.1, with));
            constants.extend(
                own.filter_map(|it| Some(format!("{}::{}", self.as_path(ty.peeled())?, it.0))),
            );
        }
        let free = self.krate.constants.iter();
        let free = free.filter(|it| fits(&it.1, &Substitution::default()));
        constants.extend(free.filter_map(|it| it.0.path.clone()));
        constants.truncate(MAX_CONSTANTS);
        constants.iter().map(|it| build(it, [], ty)).collect()
    }

    /// Closures that capture nothing, and so are also function pointers.
    fn closures(&self, inputs: &[Ty], output: &Ty) -> Vec<String> {
        let ignoring = |body: &str| format!("|{}| {body}", vec!["_"; inputs.len()].join(", "));
        let is = |ty: &Ty, name: &str| self.krate.has_trait(ty.peeled(), name);
        let is_ordering = output.in_std().is_some_and(|it| it.0 == "Ordering");
        let is_bool = output.is_primitive(&["bool"]);
        let mut closures = Vec::new();
        match inputs {
            [only] if only == output => closures.push("|x| x".to_owned()),
            [only] if *only == output.borrowed() && is(only, "Clone") => {
                closures.push("|x| x.clone()".to_owned())
            }
            [only] if is_bool && only.peeled().is_primitive(&["char"]) => {
                closures.push("|c| c.is_alphabetic()".to_owned())
            }
            [first, rest @ ..]
                if is_bool && first.peeled().is_primitive(&INTEGERS) && first.peeled() != first =>
            {
                closures.push(format!("|x{}| *x % 2 == 0", ", _".repeat(rest.len())));
            }
            [a, b] if a == b && is_ordering && is(a, "Ord") => {
                closures.push("|a, b| Ord::cmp(&a, &b)".to_owned())
            }
            [a, b] if a == b && is_bool && is(a, "PartialEq") => {
                closures.push("|a, b| a == b".to_owned())
            }
            _ => {}
        }
        closures.extend(match output.success() {
            _ if *output == Ty::UNIT => vec![ignoring("{}")],
            _ if is_bool => vec![ignoring("true"), ignoring("false")],
            _ if is_ordering => vec![ignoring("std::cmp::Ordering::Equal")],
            Some((inner, ".ok()")) if is(inner, "Default") => Vec::from_iter(
                self.code_of(output)
                    .map(|code| ignoring(&format!("<{code}>::Ok(Default::default())"))),
            ),
            _ if is(output, "Default") => Vec::from_iter(
                self.as_path(output)
                    .map(|path| ignoring(&format!("{path}::default()"))),
            ),
            _ => Vec::new(),
        });
        closures
    }
}

fn build<const N: usize>(code: &str, inputs: [&Ty; N], output: &Ty) -> Draft {
    Draft::new(Kind::Build, code, inputs, output)
}

fn list(prefix: &str, item: &Ty, length: usize, output: &Ty) -> Draft {
    let code = format!("{prefix}[{}]", placeholders(0..length));
    build(&code, [], output).taking(vec![item.clone(); length])
}

/// Lends an `owner` as `reference`, which may take a deref coercion.
pub(super) fn loan(owner: &Ty, reference: &Ty) -> Draft {
    let kind = if matches!(reference, Ty::RefMut(_)) {
        Kind::BorrowMut
    } else {
        Kind::Borrow
    };
    Draft::new(kind, "leak($0)", [owner], reference)
}

/// The ways to make a type of std that is not plain.
fn of_std(ty: &Ty) -> Vec<Draft> {
    let (Some((name, arguments)), Ty::Named(full, _)) = (ty.in_std(), ty) else {
        return Vec::new();
    };
    let path = full.path.as_deref().unwrap_or_default();
    let made = |code: &str, inputs: &[&Ty]| {
        build(&code.replace('@', path), [], ty).taking(inputs.iter().copied().cloned().collect())
    };
    let exactly = |code: &str, primitives: &[&str]| {
        made(code, &[])
            .taking(primitives.iter().map(|it| Ty::primitive(it)).collect())
            .exact()
    };
    let (text, port) = (Ty::primitive("str").borrowed(), Ty::primitive("u16"));
    let net = |name: &str| Ty::of_std(&format!("net::{name}"), Vec::new());
    let not_zero = |number: &Ty| {
        vec![made("@::new($0)?", &[number]).written(&format!("{path}::new($0).unwrap()"))]
    };
    match (name, arguments) {
        ("Option", [inner]) => vec![made("None", &[]), made("Some($0)", &[inner])],
        ("Result", [value, error]) => vec![made("Ok($0)", &[value]), made("Err($0)", &[error])],
        ("Vec", [item]) => (1..=3)
            .map(|length| list("vec!", item, length, ty))
            .chain([made("Vec::new()", &[])])
            .collect(),
        ("Box" | "Rc" | "Arc" | "Cow", [Ty::Slice(item)]) => {
            vec![made("@::<[_]>::from($0)", &[&item.vec()])]
        }
        ("Box" | "Rc" | "Arc", [inner]) if inner.is_primitive(&["str"]) => {
            vec![made("@::<str>::from($0)", &[&text])]
        }
        ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex" | "Cursor", [inner]) => {
            vec![made("@::new($0)", &[inner])]
        }
        ("Wrapping" | "Reverse" | "Saturating", [inner]) => vec![made("@($0)", &[inner])],
        ("VecDeque" | "BTreeSet" | "HashSet" | "BinaryHeap" | "LinkedList", [item, ..]) => {
            vec![made("$0.into_iter().collect::<@<_>>()", &[&item.vec()])]
        }
        ("BTreeMap" | "HashMap", [key, value, ..]) => {
            vec![made(
                "$0.into_iter().collect::<@<_, _>>()",
                &[&Ty::Tuple(vec![key.clone(), value.clone()]).vec()],
            )]
        }
        ("IntoIter", [item]) => vec![made("$0.into_iter()", &[&item.vec()])],
        ("Iter", [item]) => vec![made("$0.iter()", &[&item.slice().borrowed()])],
        ("Chars", []) => vec![made("$0.chars()", &[&text])],
        ("Range", [end]) => vec![made("$0..$1", &[end, end]).operator()],
        ("RangeInclusive", [end]) => vec![made("$0..=$1", &[end, end]).operator()],
        ("RangeFrom", [end]) => vec![made("$0..", &[end]).operator()],
        ("RangeTo", [end]) => vec![made("..$0", &[end]).operator()],
        ("RangeToInclusive", [end]) => vec![made("..=$0", &[end]).operator()],
        ("RangeFull", []) => vec![made("..", &[]).operator()],
        ("Bound", [end]) => vec![
            made("@::Included($0)", &[end]),
            made("@::Excluded($0)", &[end]),
        ],
        ("NonZero", [number]) => not_zero(number),
        (_, []) if name.starts_with("NonZero") => {
            not_zero(&Ty::primitive(&name["NonZero".len()..].to_lowercase()))
        }
        ("Duration", []) => vec![
            exactly("@::from_secs($0)", &["u64"]),
            exactly("@::from_millis($0)", &["u64"]),
            exactly("@::new($0, $1)", &["u64", "u32"]),
        ],
        ("SystemTime", []) => vec![
            made(
                "@::UNIX_EPOCH + $0",
                &[&Ty::of_std("time::Duration", Vec::new())],
            )
            .operator(),
        ],
        ("Ipv4Addr", []) => vec![exactly("@::new($0, $1, $2, $3)", &["u8"; 4])],
        ("Ipv6Addr", []) => vec![made("@::from($0)", &[&Ty::primitive("u128")])],
        ("IpAddr", []) => vec![
            made("@::V4($0)", &[&net("Ipv4Addr")]),
            made("@::V6($0)", &[&net("Ipv6Addr")]),
        ],
        ("SocketAddr", []) => vec![made("@::new($0, $1)", &[&net("IpAddr"), &port]).exact()],
        ("PathBuf" | "OsString", []) => vec![made("@::from($0)", &[&text])],
        ("RandomState" | "DefaultHasher", []) => vec![made("@::new()", &[])],
        ("PhantomData", _) => vec![made("@", &[])],
        ("Error", []) if path == "std::fmt::Error" => vec![made("@", &[])],
        ("Error", []) if path == "std::io::Error" => vec![made("@::other($0)", &[&text])],
        _ => Vec::new(),
    }
}
