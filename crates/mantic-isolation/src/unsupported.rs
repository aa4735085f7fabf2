//! On other systems there is never a child.

use std::io;

use crate::Fork;

/// Fails, since a child could not be confined here.
pub fn fork() -> io::Result<Fork> {
    Err(unsupported())
}

/// Fails.
pub fn confine() -> io::Result<()> {
    Err(unsupported())
}

/// `false`.
pub fn is_child() -> bool {
    false
}

/// Does nothing.
pub fn send(_bytes: &[u8]) {}

/// Only a child may call this.
pub fn exit() -> ! {
    unreachable!("this system has no children")
}

fn unsupported() -> io::Error {
    let message = "that needs Linux on x86-64 or AArch64";
    io::Error::new(io::ErrorKind::Unsupported, message)
}
