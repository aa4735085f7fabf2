//! Runs tests, each in a process of its own. Nothing else does.
//!
//! A [`Suite`] holds the tests of the latest build, and starts a [`Pool`] of workers for them, which
//! is the real [`Executor`](crate::model::Executor). What to run is for `schedule` to decide.

mod filter;
mod list;
mod pool;
mod program;
mod servers;
mod suite;
mod symbol_scan;
mod watch;
mod worker;

pub(crate) use filter::TestFilter;
pub(crate) use list::test_target;
pub(crate) use pool::{Jobs, Pool};
pub(crate) use suite::Suite;
pub(crate) use worker::table_path;
