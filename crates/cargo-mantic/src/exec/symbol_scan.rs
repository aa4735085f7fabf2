//! What a test program can do to the machine, judged by the system functions that it links to.

use std::fs::File;
use std::path::Path;

use object::{Object, ObjectSymbol, ReadCache};

/// The functions that claim or free a name which all processes share.
const CLAIMING: &[&str] = &[
    "bind", "connect", "flock", "link", "linkat", "lockf", "mkdir", "mkfifo", "rename", "rmdir",
    "sem_open", "shm_open", "symlink", "unlink", "unlinkat",
];

/// True also if the program cannot be read.
pub(super) fn may_use_shared_state(program: &Path) -> bool {
    let Ok(file) = File::open(program) else {
        return true;
    };
    let bytes = ReadCache::new(file);
    let Ok(parsed) = object::File::parse(&bytes) else {
        return true;
    };
    let imported = parsed.dynamic_symbols().filter(ObjectSymbol::is_undefined);
    let names: Vec<&str> = imported.filter_map(|symbol| symbol.name().ok()).collect();
    names.is_empty() || names.iter().any(|name| CLAIMING.contains(name))
}
