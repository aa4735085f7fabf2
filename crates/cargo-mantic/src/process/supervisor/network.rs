//! Tells a run's connections to itself from those to the outside.

use std::collections::HashSet;
use std::fs;
use std::net::SocketAddr;
use std::os::unix::fs::MetadataExt;

use crate::process::os::sockets_in;

/// The sockets that one run has bound to an address, by their inodes.
#[derive(Debug, Default)]
pub(super) struct BoundSockets(HashSet<u64>);

impl BoundSockets {
    /// Notes that `thread` is binding its open file `socket`.
    pub(super) fn add(&mut self, thread: u32, socket: i32) {
        let found = fs::metadata(format!("/proc/{thread}/fd/{socket}"));
        self.0.extend(found.map(|found| found.ino()));
    }

    /// Whether one of these sockets is the one that answers at `address`.
    pub(super) fn has_one_at(&self, address: SocketAddr) -> bool {
        let ip = address.ip().to_canonical();
        if self.0.is_empty() || !(ip.is_loopback() || ip.is_unspecified()) {
            return false;
        }
        let listeners = |table: &str| sockets_in(table).take_while(|socket| socket.is_listening);
        let tables = if ip.is_ipv4() {
            ["tcp", "tcp6"]
        } else {
            ["tcp6", "tcp"]
        };
        let datagram = ["udp", "udp6"].into_iter().flat_map(sockets_in);
        let mut sockets = tables.into_iter().flat_map(listeners).chain(datagram);
        sockets.any(|socket| socket.port == address.port() && self.0.contains(&socket.inode))
    }
}
