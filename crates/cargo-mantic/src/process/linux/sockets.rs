//! The kernel's tables of internet sockets.

use std::fs::File;
use std::io::{BufRead, BufReader};

/// About one row. The kernel makes rows only as they are read, and listeners come first, so a
/// search for a listener does not pay for a walk through every bucket of connections.
const READ_SIZE: usize = 128;

const LISTENING: &str = "0A";

/// The forms of 127.0.0.1 and ::1 in the tables, on a little-endian machine.
const LOOPBACK: [&str; 2] = ["0100007F", "00000000000000000000000001000000"];

#[derive(Debug)]
pub(in crate::process) struct Socket {
    pub inode: u64,
    pub port: u16,
    pub is_on_loopback: bool,
    pub is_listening: bool,
    /// Whether sent data has yet to be acknowledged, which the kernel sees to by itself.
    pub has_data_in_flight: bool,
}

/// The sockets in one table, such as `tcp` or `udp6`.
pub(in crate::process) fn sockets_in(table: &str) -> impl Iterator<Item = Socket> + use<> {
    let file = File::open(format!("/proc/net/{table}"));
    let lines = file
        .into_iter()
        .flat_map(|file| BufReader::with_capacity(READ_SIZE, file).lines());
    lines.map_while(Result::ok).filter_map(|row| parse(&row))
}

fn parse(row: &str) -> Option<Socket> {
    let fields: Vec<&str> = row.split_whitespace().collect();
    let [_, local, _, state, queues, _, _, _, _, inode, ..] = fields[..] else {
        return None;
    };
    let (address, port) = local.split_once(':')?;
    let is_listening = state == LISTENING;
    Some(Socket {
        inode: inode.parse().ok()?,
        port: u16::from_str_radix(port, 16).ok()?,
        is_on_loopback: LOOPBACK.contains(&address),
        is_listening,
        has_data_in_flight: !is_listening && !queues.starts_with("00000000:"),
    })
}
