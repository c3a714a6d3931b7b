//! Counts the records that lookups visit, so that tests can check complexity without timing.

#[cfg(test)]
thread_local! {
    pub(crate) static VISIT_COUNT: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// Counts one visit in unit tests. Does nothing in other builds.
#[inline(always)]
pub(crate) fn count_visit() {
    #[cfg(test)]
    VISIT_COUNT.set(VISIT_COUNT.get() + 1);
}
