//! `probe!` and `watch`.

use std::cell::Cell;
use std::thread;

use expect_test::expect;
use mantic::probe::Handle;
use mantic::{ensures, probe, watch};

use crate::outcome::{fires, reports};

/// Whether there are more positive numbers than negative ones, as 1 or 0.
fn count(a: &[i32]) -> i32 {
    let positive = a.iter().filter(|n| **n > 0).count();
    let negative = a.iter().filter(|n| **n < 0).count();
    probe!(counted, negative, len = a.len());
    if a.len() > 100 {
        probe!(slow_path);
    }
    for low in 0..negative {
        probe!(step, low);
    }
    i32::from(positive > negative)
}

#[test]
fn true_assertions_on_marks_pass() {
    let (ret, seen) = watch(|| count(&[-2, -1, 0, 1, 2, 3, 4]));
    assert_eq!(ret, 1);
    seen.at("counted").once().eq("negative", 2).eq("len", 7);
    seen.at("slow_path").never();
    assert_eq!(seen.at("step").times(2).values::<usize>("low"), [0, 1]);
}

#[test]
fn false_assertions_on_marks_fire() {
    let (_, seen) = watch(|| count(&[-2, -1]));
    reports(
        || seen.at("step").eq("low", 0).count(),
        expect![[r#"
        Inner oracle at step violated: low == 0
          at FILE:LINE
          hit: 2 of 2
          left:  1
          right: 0"#]],
    );
    reports(
        || seen.at("step").once().count(),
        expect![[r#"
        Inner oracle at step violated: hits == 1
          at FILE:LINE
          hits: 2"#]],
    );
    reports(
        || seen.at("counted").never().count(),
        expect![[r#"
        Inner oracle at counted violated: hits == 0
          at FILE:LINE
          hits: 1"#]],
    );
    fires("Inner oracle at slow_path violated", || {
        seen.at("slow_path").once().count()
    });
}

#[test]
fn eq_fails_if_the_mark_was_never_hit() {
    let (_, seen) = watch(|| count(&[]));
    reports(
        || seen.at("step").eq("low", 0).count(),
        expect![[r#"
        Inner oracle at step violated: low == 0
          at FILE:LINE
          hits: 0"#]],
    );
}

#[test]
fn a_misspelt_mark_or_field_fails_even_without_hits() {
    let ((), seen) = watch(|| {});
    fires("there is no mark `slow_pth`", || {
        seen.at("slow_pth").never().count()
    });
    reports(
        || seen.at("counted").values::<u8>("negatve"),
        expect![[r#"
        mark `counted` has no field `negatve`
          at FILE:LINE
          fields: `len`, `negative`"#]],
    );
}

#[test]
fn values_are_borrowed_and_compared_as_whole_texts() {
    fn greet<T: std::fmt::Debug + ?Sized>(name: String, extra: &T) -> String {
        probe!(greeted, name, extra, r#type = name[..1], long = [7; 500],);
        name
    }
    let (_, seen) = watch(|| greet("Ada".to_owned(), &[1, 2][..]));
    let greeted = seen.at("greeted");
    greeted
        .eq("name", "Ada")
        .eq("extra", [1, 2])
        .eq("type", "A");
    assert_eq!(greeted.values::<String>("name"), ["\"Ada\""]);
    fires("Inner oracle at greeted violated", || {
        greeted.eq("name", "Ad").count()
    });
    fires("Inner oracle at greeted violated", || {
        greeted.eq("long", [7; 499]).count()
    });
    reports(
        || greeted.values::<u8>("name"),
        expect![[
            r#"`name` at mark `greeted` was "Ada", which does not parse as `u8`; `values::<String>` gives the texts"#
        ]],
    );
}

#[test]
fn marks_may_share_a_name() {
    fn sign(n: i8) {
        match n {
            0 => probe!(signed),
            _ => probe!(signed, n),
        }
    }
    watch(|| sign(1)).1.at("signed").once().eq("n", 1);
    let (_, seen) = watch(|| [0, 1].map(sign));
    seen.at("signed").times(2);
    fires("mark `signed` has no field `n`", || {
        seen.at("signed").values::<i8>("n")
    });
}

#[test]
fn a_value_is_evaluated_only_on_a_watched_thread() {
    let evaluations = Cell::new(0);
    let mark = || probe!(lazy, before = evaluations.replace(evaluations.get() + 1));
    mark();
    fires("stopped", || watch(|| panic!("stopped")));
    mark();
    watch(mark).1.at("lazy").once().eq("before", 0);
}

#[test]
fn a_thread_is_recorded_only_if_it_joins() {
    let ((), seen) = watch(|| {
        let handle = Handle::current();
        thread::scope(|scope| {
            scope.spawn(|| count(&[-1, -2, -3]));
            for _ in 0..4 {
                scope.spawn(|| handle.watch(|| count(&[-1])));
            }
        });
        handle.watch(|| count(&[-1]));
    });
    seen.at("counted").times(5).eq("negative", 1);
}

#[test]
fn a_thread_that_has_left_is_recorded_no_more() {
    let ((), seen) = watch(|| {
        let handle = Handle::current();
        let job = || {
            handle.watch(|| count(&[-1]));
            count(&[-1, -2]);
        };
        thread::scope(|scope| drop(scope.spawn(job)));
    });
    seen.at("counted").times(1);
}

#[test]
fn a_handle_outside_its_watch_is_an_error() {
    fires("this thread is not being watched", Handle::current);
    let (handle, _) = watch(Handle::current);
    fires("`mantic::watch` returned before", || {
        handle.watch(|| count(&[]))
    });
}

#[test]
fn an_outer_watch_sees_what_an_inner_one_sees() {
    let (inner, outer) = watch(|| {
        count(&[]);
        watch(|| count(&[1])).1
    });
    assert_eq!(inner.at("counted").values::<u8>("len"), [1]);
    assert_eq!(outer.at("counted").values::<u8>("len"), [0, 1]);
}

#[test]
fn clauses_and_probed_values_hit_no_marks() {
    #[ensures(ret == count(a))]
    fn recount(a: &[i32]) -> i32 {
        probe!(recounting, expected = count(a));
        count(a)
    }
    let (_, seen) = watch(|| recount(&[1]));
    seen.at("recounting").once().eq("expected", 1);
    seen.at("counted").once();
}
