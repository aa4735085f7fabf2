//! Reads what a stopped system call asks for, from its arguments and its caller's memory.

use std::ffi::{OsStr, c_int, c_void};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, io};

use super::calls::Follows::{self, Always, If, Never, Unless};
use super::calls::Form::{self, Changes, Executes, Is, Links, Looks, Opens, Renames, Signals};
use super::calls::Place::{self, At, Open, Path};
use super::calls::form_of;
use super::request::ChangeKind::{self, Attributes, Create, Write};
use super::request::{Address, Change, Request, Target};
use super::seccomp::NATIVE_ARCH;

const PAGE: u64 = 4096;

/// An error if it cannot be known what the call asks for.
pub(super) fn decode(stopped: &libc::seccomp_notif) -> io::Result<Request> {
    let known = form_of(stopped.data.nr.into());
    let Some(form) = known.filter(|_| stopped.data.arch == NATIVE_ARCH) else {
        return Err(io::ErrorKind::Unsupported.into());
    };
    let caller = Caller {
        thread: stopped.pid,
        arguments: stopped.data.args,
    };
    match caller.request(form) {
        // The kernel will fail the call for its bad address or file, unless the caller is gone.
        Err(error)
            if matches!(
                error.raw_os_error(),
                Some(libc::EFAULT | libc::ENOENT | libc::ESRCH)
            ) =>
        {
            Ok(Request::Harmless)
        }
        request => request,
    }
}

struct Caller {
    thread: u32,
    arguments: [u64; 6],
}

impl Caller {
    fn request(&self, form: Form) -> io::Result<Request> {
        Ok(match form {
            Looks(place) => self.path(place)?.map_or(Request::Harmless, Request::Look),
            Executes(place) => Request::Execute(self.file(place)?),
            Opens(place, flags) => self.opening(place, self.number(flags))?,
            Form::OpensWithOptions => self.opening(At(1), self.first_field(2)?)?,
            Changes(place, kind, follows) => Request::Change(self.change(place, kind, follows)?),
            Links(from, follows, to) => Request::Link {
                from: self.change(from, Attributes, follows)?.reading(),
                to: self.change(to, Create, Never)?,
            },
            Renames(from, to) => Request::Rename {
                from: self.change(from, ChangeKind::MoveAway, Never)?.reading(),
                to: self.change(to, ChangeKind::Replace, Never)?,
            },
            Form::Binds => self.binding()?,
            Form::Connects => Request::Connect(self.address()?),
            Form::SetsSocketOption => match (self.number(1), self.number(2)) {
                (libc::SOL_SOCKET, libc::SO_RCVTIMEO | libc::SO_SNDTIMEO) => {
                    Request::SetSocketTimeout
                }
                _ => Request::Harmless,
            },
            Form::SetsSignalAction => self.signal_action()?,
            Form::Kills => match self.number(0) {
                0 => Request::Harmless,
                -1 => self.signal(Target::Everyone, 1),
                group @ ..0 => self.signal(Target::Group(group.unsigned_abs()), 1),
                process => self.signal(Target::Process(process as u32), 1),
            },
            Signals(number) => self.signal(Target::Process(self.number(0) as u32), number),
            Form::SignalsHandle => self.signal(Target::Process(self.process_of_handle()?), 1),
            Form::Clones => cloning(self.number(0)),
            Form::ClonesWithOptions => cloning(self.first_field(0)?),
            Is(request) => request(),
        })
    }

    fn number(&self, index: usize) -> c_int {
        self.arguments[index] as c_int
    }

    fn signal(&self, target: Target, index: usize) -> Request {
        let number = self.number(index);
        Request::Signal { target, number }
    }

    fn process_of_handle(&self) -> io::Result<u32> {
        let details =
            fs::read_to_string(format!("/proc/{}/fdinfo/{}", self.thread, self.number(0)))?;
        let id = details.lines().find_map(|line| line.strip_prefix("Pid:"));
        // The id is -1 if the process has been reaped, and no process has that number.
        let id: Option<i32> = id.and_then(|id| id.trim().parse().ok());
        Ok(id.ok_or(io::ErrorKind::Unsupported)? as u32)
    }

    fn opening(&self, place: Place, flags: c_int) -> io::Result<Request> {
        let Some(mut path) = self.path(place)? else {
            return Ok(Request::Harmless);
        };
        let has = |wanted: c_int| flags & wanted == wanted;
        let kind = if has(libc::O_PATH) {
            return Ok(Request::Look(path));
        } else if has(libc::O_TMPFILE) {
            // The file has no name, but is made in the folder as if it had one.
            path.push(format!("(unnamed file {})", self.thread));
            Create
        } else if has(libc::O_CREAT | libc::O_EXCL) {
            Create
        } else if has(libc::O_CREAT) {
            ChangeKind::WriteOrCreate
        } else if flags & (libc::O_ACCMODE | libc::O_TRUNC) != libc::O_RDONLY {
            Write
        } else {
            let is_listing = has(libc::O_DIRECTORY);
            return Ok(Request::Read { path, is_listing });
        };
        let only_writes = kind == ChangeKind::WriteOrCreate && has(libc::O_WRONLY);
        Ok(Request::Change(Change {
            path,
            kind,
            follows: kind != Create && !has(libc::O_NOFOLLOW),
            reads: !only_writes && !has(libc::O_TMPFILE),
        }))
    }

    fn binding(&self) -> io::Result<Request> {
        Ok(match self.address()? {
            Address::Internet(address) => Request::Bind {
                socket: self.number(0),
                port: address.port(),
            },
            // Binding a Unix socket to a path makes a file there.
            Address::Path(path) => Request::Change(Change {
                path,
                kind: Create,
                follows: false,
                reads: false,
            }),
            Address::Other => Request::Share,
        })
    }

    /// The `sockaddr` of `bind` or `connect`.
    fn address(&self) -> io::Result<Address> {
        let mut bytes = [0; size_of::<libc::sockaddr_un>() + 1];
        let length = (self.number(2) as usize).min(size_of::<libc::sockaddr_un>());
        self.read_memory(self.arguments[1], &mut bytes[..length])?;
        let port = u16::from_be_bytes([bytes[2], bytes[3]]);
        let internet = |ip: IpAddr| Address::Internet(SocketAddr::new(ip, port));
        Ok(
            match c_int::from(u16::from_ne_bytes([bytes[0], bytes[1]])) {
                libc::AF_INET => {
                    internet(std::array::from_fn::<u8, 4, _>(|at| bytes[4 + at]).into())
                }
                libc::AF_INET6 => {
                    internet(std::array::from_fn::<u8, 16, _>(|at| bytes[8 + at]).into())
                }
                libc::AF_UNIX if bytes[2] != 0 => {
                    let name = bytes[2..]
                        .split(|byte| *byte == 0)
                        .next()
                        .unwrap_or_default();
                    Address::Path(self.absolute(libc::AT_FDCWD, OsStr::from_bytes(name).into())?)
                }
                _ => Address::Other,
            },
        )
    }

    /// The kernel's `sigaction` starts with the handler and the flags, of eight bytes each.
    fn signal_action(&self) -> io::Result<Request> {
        let (handler_address, flags_address) =
            (self.arguments[1], self.arguments[1].wrapping_add(8));
        let (handler, flags) = (self.word_at(handler_address)?, self.word_at(flags_address)?);
        if handler <= libc::SIG_IGN as u64 || flags & libc::SA_RESTART as u64 != 0 {
            return Ok(Request::Harmless);
        }
        Ok(Request::SetInterruptingHandler {
            flags_address,
            flags,
        })
    }

    fn change(&self, place: Place, kind: ChangeKind, follows: Follows) -> io::Result<Change> {
        let named = self.path(place)?;
        let follows = match follows {
            // An open file is reached through its link in /proc.
            _ if named.is_none() => true,
            Always => true,
            Never => false,
            Unless(flags) => self.number(flags) & libc::AT_SYMLINK_NOFOLLOW == 0,
            If(flags) => self.number(flags) & libc::AT_SYMLINK_FOLLOW != 0,
        };
        let path = match named {
            Some(path) => path,
            None if kind == Attributes => self.file(place)?,
            None => return Err(io::Error::from_raw_os_error(libc::ENOENT)),
        };
        Ok(Change {
            path,
            kind,
            follows,
            reads: false,
        })
    }

    /// A path to the file at `place`, even if the call knows it only as an open file.
    fn file(&self, place: Place) -> io::Result<PathBuf> {
        match (self.path(place)?, place) {
            (Some(path), _) => Ok(path),
            (None, Open(index)) => Ok(self.link_to(self.number(index))),
            (None, At(index)) => Ok(self.link_to(self.number(index - 1))),
            (None, Path(_)) => Err(io::Error::from_raw_os_error(libc::ENOENT)),
        }
    }

    /// `None` if the call has no path at `place`, or an empty one.
    fn path(&self, place: Place) -> io::Result<Option<PathBuf>> {
        let (folder, address) = match place {
            Path(index) => (libc::AT_FDCWD, self.arguments[index]),
            At(index) => (self.number(index - 1), self.arguments[index]),
            Open(_) => return Ok(None),
        };
        if address == 0 {
            return Ok(None);
        }
        let path = self.read_path(address)?;
        if path.as_os_str().is_empty() {
            return Ok(None);
        }
        self.absolute(folder, path).map(Some)
    }

    fn absolute(&self, folder: c_int, path: PathBuf) -> io::Result<PathBuf> {
        if path.is_absolute() {
            return Ok(path);
        }
        Ok(fs::read_link(self.link_to(folder))?.join(path))
    }

    fn link_to(&self, file: c_int) -> PathBuf {
        match file {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread).into(),
            _ => format!("/proc/{}/fd/{file}", self.thread).into(),
        }
    }

    /// The flags at the start of the structure that the argument at `index` points to.
    fn first_field(&self, index: usize) -> io::Result<c_int> {
        Ok(self.word_at(self.arguments[index])? as c_int)
    }

    fn word_at(&self, address: u64) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.read_memory(address, &mut bytes)?;
        Ok(u64::from_ne_bytes(bytes))
    }

    /// The C string at `address`.
    fn read_path(&self, mut address: u64) -> io::Result<PathBuf> {
        let mut path: Vec<u8> = Vec::new();
        let mut page = [0u8; PAGE as usize];
        while path.len() <= libc::PATH_MAX as usize {
            // The next page may not be there.
            let part = &mut page[..(PAGE - address % PAGE) as usize];
            self.read_memory(address, part)?;
            let end = part.iter().position(|byte| *byte == 0);
            path.extend(&part[..end.unwrap_or(part.len())]);
            if end.is_some() {
                break;
            }
            address += part.len() as u64;
        }
        Ok(OsStr::from_bytes(&path).into())
    }

    fn read_memory(&self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        let length = bytes.len();
        let span = |start: *mut c_void| libc::iovec {
            iov_base: start,
            iov_len: length,
        };
        let (here, there) = (
            span(bytes.as_mut_ptr().cast()),
            span(address as *mut c_void),
        );
        // SAFETY: `here` is `bytes`, and the kernel checks `there`.
        if unsafe { libc::process_vm_readv(self.thread as i32, &here, 1, &there, 1, 0) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }
}

fn cloning(flags: c_int) -> Request {
    match flags & libc::CLONE_THREAD {
        0 => Request::NewProcess,
        _ => Request::Harmless,
    }
}
