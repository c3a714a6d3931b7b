//! An emitter's stateless pool, which exists from the first step that allows stateless particles.

use embra_asset::{CompiledEmitter, StatelessPrograms};

use super::stateless_pool::StatelessPool;

/// Without the feature, every access to a pool is constant, so a program links none of its code.
pub(super) const HAS_STATELESS: bool = cfg!(feature = "stateless");

#[derive(Default)]
pub(crate) struct LazyStatelessPool(Option<Box<StatelessPool>>);

impl Clone for LazyStatelessPool {
    fn clone(&self) -> Self {
        Self(self.get().map(|pool| Box::new(pool.clone())))
    }

    fn clone_from(&mut self, source: &Self) {
        if HAS_STATELESS {
            self.0.clone_from(&source.0);
        }
    }
}

impl LazyStatelessPool {
    #[inline(always)]
    pub(crate) fn get(&self) -> Option<&StatelessPool> {
        self.0.as_deref().filter(|_| HAS_STATELESS)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> Option<&mut StatelessPool> {
        self.0.as_deref_mut().filter(|_| HAS_STATELESS)
    }

    #[inline]
    pub(super) fn get_or_create(
        &mut self,
        compiled: &CompiledEmitter,
        programs: &StatelessPrograms,
    ) -> &mut StatelessPool {
        self.0.get_or_insert_with(|| StatelessPool::new(compiled, programs))
    }
}
