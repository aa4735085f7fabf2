//! Small functions, each with contracts and with the same checks by hand. They do next to nothing,
//! so that the checks are most of a call.

pub(crate) mod by_hand {
    #[inline(never)]
    pub(crate) fn halve(n: u64) -> u64 {
        assert!(n > 0);
        let ret = n / 2;
        assert!(ret < n);
        ret
    }

    #[inline(never)]
    pub(crate) fn advance(position: &mut u64, step: u64) {
        assert!(step > 0);
        let old = *position;
        *position += step;
        assert!(*position == old + step);
    }

    #[inline(never)]
    pub(crate) fn largest(values: &[u64]) -> u64 {
        assert!(!values.is_empty());
        let ret = values.iter().copied().max().unwrap_or(0);
        assert!(values.contains(&ret));
        ret
    }

    #[inline(never)]
    pub(crate) fn width(range: &std::ops::Range<u64>) -> u64 {
        assert!(range.start <= range.end);
        let ret = range.end - range.start;
        assert!(ret <= range.end);
        ret
    }

    #[derive(Default)]
    pub(crate) struct Range {
        start: u64,
        end: u64,
    }

    impl Range {
        #[inline(never)]
        pub(crate) fn extend(&mut self, by: u64) {
            assert!(self.start <= self.end);
            self.end += by;
            assert!(self.start <= self.end);
        }
    }
}

pub(crate) mod with_mantic {
    use mantic::{ensures, invariant, requires};

    #[requires(n > 0)]
    #[ensures(ret < n)]
    #[inline(never)]
    pub(crate) fn halve(n: u64) -> u64 {
        n / 2
    }

    #[requires(step > 0)]
    #[ensures(*position == old(*position) + step)]
    #[inline(never)]
    pub(crate) fn advance(position: &mut u64, step: u64) {
        *position += step;
    }

    #[requires(!values.is_empty())]
    #[ensures(values.contains(&ret))]
    #[inline(never)]
    pub(crate) fn largest(values: &[u64]) -> u64 {
        values.iter().copied().max().unwrap_or(0)
    }

    #[requires(range.start <= range.end)]
    #[ensures(ret <= range.end)]
    #[inline(never)]
    pub(crate) fn width(range: &std::ops::Range<u64>) -> u64 {
        range.end - range.start
    }

    #[derive(Default)]
    pub(crate) struct Range {
        start: u64,
        end: u64,
    }

    #[invariant(self.start <= self.end)]
    impl Range {
        #[inline(never)]
        pub(crate) fn extend(&mut self, by: u64) {
            self.end += by;
        }
    }
}
