//! Which functions must not be called: these are real calls, with made-up arguments.

use super::{Planner, Shape};
use crate::discover::api::{Signature, Ty};

impl Planner<'_> {
    /// Why the function must not be called with made-up arguments, if so.
    pub(super) fn hindrance(&self, signature: &Signature<'_>) -> Option<String> {
        const OUTSIDE: [&str; 14] = [
            "Path",
            "PathBuf",
            "File",
            "Command",
            "Child",
            "SocketAddr",
            "ToSocketAddrs",
            "TcpStream",
            "TcpListener",
            "UdpSocket",
            "UnixStream",
            "OsStr",
            "OsString",
            "OpenOptions",
        ];
        const VERBS: [&str; 10] = [
            "connect", "bind", "listen", "spawn", "exec", "execute", "download", "upload", "exit",
            "sleep",
        ];
        let names = |ty: &Ty, wanted: &[&str]| {
            ty.any(&|it| match it {
                Ty::Named(name, _) => name.is_std() && wanted.contains(&name.name.as_str()),
                Ty::Impl(bounds) => bounds.iter().any(|it| it.is(wanted)),
                _ => false,
            })
        };
        let inputs = || signature.inputs.iter();
        let is_io = |ty: &Ty| match ty {
            Ty::Named(name, _) => name.path.iter().any(|it| it.starts_with("std::io::")),
            _ => false,
        };
        let is_in_memory = inputs().any(|it| names(&it.1, &["Read", "BufRead", "Write"]))
            || signature
                .of_trait
                .as_ref()
                .is_some_and(|it| it.is(&["Read", "BufRead", "Write"]));
        let is_named_outside = |(name, ty): &(String, Ty)| {
            let words = [
                "file",
                "filename",
                "dir",
                "directory",
                "address",
                "command",
                "cmd",
                "program",
            ];
            words.contains(&name.as_str())
                && self
                    .argument(ty)
                    .is_ok_and(|it| it.shape == Some(Shape::Text))
        };
        let reaches_outside = inputs().any(|it| names(&it.1, &OUTSIDE) || is_named_outside(it))
            || names(&signature.output, &OUTSIDE)
            || signature.output.any(&is_io) && !is_in_memory
            || signature
                .function
                .name
                .split('_')
                .any(|word| VERBS.contains(&word));
        let reason = if signature.function.is_unsafe {
            "it is unsafe"
        } else if signature.function.is_async {
            "it is async"
        } else if reaches_outside {
            "it may reach a file, a program or the network"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }
}
