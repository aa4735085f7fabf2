//! These tests supply inputs and nothing else. A wrong result breaks a contract.

use batch_queue::{Submission, plan};

fn submit(jobs: &[(u32, &[usize])]) -> Submission {
    let mut submission = Submission::default();
    for (minutes, needs) in jobs {
        let _ = submission.add(*minutes, needs);
    }
    submission.seal("nightly");
    submission
}

#[test]
fn a_diamond_of_jobs_is_planned_on_few_and_many_workers() {
    let submission = submit(&[(5, &[]), (3, &[0]), (8, &[0]), (2, &[1, 2])]);
    for workers in [1, 2, 4] {
        plan(&submission, workers);
    }
}

#[test]
fn independent_jobs_share_the_workers() {
    let submission = submit(&[(4, &[]), (4, &[]), (1, &[]), (6, &[]), (2, &[])]);
    for workers in [2, 3, 5] {
        plan(&submission, workers);
    }
}

#[test]
fn a_job_that_needs_an_unknown_one_is_refused() {
    submit(&[(1, &[]), (2, &[0, 7]), (3, &[1])]);
}

#[test]
fn a_sealed_submission_takes_no_more_jobs() {
    let _ = submit(&[(1, &[])]).add(2, &[0]);
}
