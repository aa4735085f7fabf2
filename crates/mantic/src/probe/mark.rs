//! The marks that are linked into this program. The list lets a misspelt name fail, even in a
//! test that expects no hit.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// One `probe!`. Several may share a name.
#[derive(Debug)]
pub struct Mark {
    /// The first argument.
    pub name: &'static str,
    /// The names of the values.
    pub fields: &'static [&'static str],
    /// The file of the `probe!`.
    pub file: &'static str,
    /// The line of the `probe!`.
    pub line: u32,
}

/// A mark's place in the list. The list is made before `main`, where it must not allocate.
#[derive(Debug)]
pub struct Link {
    mark: Mark,
    earlier: OnceLock<Option<&'static Link>>,
}

impl Link {
    /// A link that is not in the list yet.
    pub const fn new(mark: Mark) -> Link {
        let earlier = OnceLock::new();
        Link { mark, earlier }
    }

    /// Adds the mark to the list, once: WebAssembly may run a constructor again.
    pub fn register(&'static self) {
        let mut latest = latest_link();
        self.earlier.get_or_init(|| latest.replace(self));
    }
}

fn latest_link() -> MutexGuard<'static, Option<&'static Link>> {
    static LATEST: Mutex<Option<&'static Link>> = Mutex::new(None);
    LATEST.lock().unwrap_or_else(PoisonError::into_inner)
}

fn all() -> impl Iterator<Item = &'static Mark> {
    let links = core::iter::successors(*latest_link(), |link| *link.earlier.get()?);
    links.map(|link| &link.mark)
}

/// Has the loader add a mark to the list.
///
/// The `inventory` crate does the same, but its macro names targets that an older compiler does
/// not know. That puts a warning on each `probe!`, which only a crate-wide `allow` can silence.
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_register_mark {
    ($mark:ident) => {
        const _: () = {
            extern "C" fn register() {
                static LINK: $crate::__private::Link = $crate::__private::Link::new($mark);
                LINK.register();
            }

            // SAFETY: these sections hold pointers to C functions, which run before `main`.
            #[used]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
            #[cfg_attr(
                target_vendor = "apple",
                unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
            )]
            #[cfg_attr(
                not(any(windows, target_vendor = "apple")),
                unsafe(link_section = ".init_array")
            )]
            static CONSTRUCTOR: extern "C" fn() = register;
        };
    };
}

/// One pass through a mark.
#[derive(Debug)]
pub(super) struct Hit {
    pub(super) mark: &'static Mark,
    /// The `Debug` text of each of the mark's fields.
    pub(super) texts: Vec<String>,
}

/// The marks with this name, in the order of the source. There is at least one.
#[track_caller]
pub(super) fn named(name: &str) -> Vec<&'static Mark> {
    let mut marks: Vec<&Mark> = all().filter(|mark| mark.name == name).collect();
    assert!(
        !marks.is_empty(),
        "there is no mark `{name}` in this program\n  marks: {}\n  \
         `probe!` is compiled out of a crate without debug assertions, as under `--release`",
        list(all().map(|mark| mark.name)),
    );
    marks.sort_by_key(|mark| (mark.file, mark.line));
    marks
}

/// Names for a message, sorted and each once.
pub(super) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let quoted: BTreeSet<String> = names.map(|name| format!("`{name}`")).collect();
    if quoted.is_empty() {
        return String::from("none");
    }
    Vec::from_iter(quoted).join(", ")
}
