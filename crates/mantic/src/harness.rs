//! The root of the copy of this crate that `cargo mantic discover` builds its harness on.
//!
//! It leaves out the macros and every dependency, so that it builds quickly and with no registry.

#![no_std]
#![allow(unused)]

extern crate alloc;
extern crate std;

mod check;
mod compare;
mod discover;
mod engine {
    pub(crate) mod domain;
    pub(crate) mod entropy;
    pub(crate) mod executor;
    pub(crate) mod fault;
    pub(crate) mod frame;
    pub(crate) mod generate;
    pub(crate) mod input;
    pub(crate) mod runner;
    pub(crate) mod shrink;
    pub(crate) mod simpler;
    pub(crate) mod table;
    pub(crate) mod value;
}
mod wrapper;

pub use discover::harness::*;
