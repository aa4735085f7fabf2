//! What the runs of `src/wrappers.rs` share. It goes into an example's `oracles`.

fn run(driver: mantic::Driver<'_>) {
    match super::with_usage(driver).try_run() {
        // A short run may never get to some method, and that is no catch.
        Err(failure) if !failure.to_string().contains("it was never chosen") => panic!("{failure}"),
        _ => {}
    }
}
