//! A particle's age, and values that grow with the age.

use embra_kernel::{Bool, Float, Interval};

use super::Particle;

/// How an emitter's particles age and expire.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lifespan {
    /// An upper bound on the age of a particle.
    pub(crate) max_age: f32,
    /// Whether particles never expire.
    pub(crate) is_persistent: bool,
    /// Whether particles store a [`SplitAge`].
    pub(crate) splits_age: bool,
    /// Whether a particle expires in the same step as a spawn that is due at the same time.
    pub(crate) is_synchronized: bool,
    /// A particle that expires undrawn is kept for one frame if it spawned less than this many
    /// seconds ago. `None` if no particle can expire undrawn.
    pub(crate) max_expired_age: Option<f32>,
}

/// An age as whole seconds plus a fraction. A single `f32` would run 12% fast after five hours at
/// 144 Hz.
#[derive(Clone, Copy)]
pub(crate) struct SplitAge<'t> {
    pub(crate) whole: Float<'t>,
    pub(crate) fraction: Float<'t>,
}

impl<'t> SplitAge<'t> {
    pub(crate) fn new(age: Float<'t>) -> Self {
        let whole = age.floor();
        Self { whole, fraction: age - whole }
    }

    /// Returns the age advanced by `seconds`.
    pub(crate) fn plus(self, seconds: Float<'t>) -> Self {
        let sum = Self::new(self.fraction + seconds);
        Self { whole: self.whole + sum.whole, fraction: sum.fraction }
    }

    pub(crate) fn total(self) -> Float<'t> {
        self.whole + self.fraction
    }
}

/// Returns `value` modulo `period`, from 0 to `period`.
fn wrap(value: Float<'_>, period: f32) -> Float<'_> {
    value - (value * (1.0 / period)).floor() * period
}

impl<'t> Particle<'t> {
    /// The normalized age: the age divided by the lifetime, from 0 to 1.
    pub fn life(&self) -> Float<'t> {
        self.life_override.unwrap_or_else(|| {
            let life = self.age / self.lifetime;
            let Lifespan { is_persistent, is_synchronized, .. } = self.context.lifespan.get();
            let life = if is_persistent || is_synchronized { life.min(1.0) } else { life };
            life.assume(Interval::UNIT)
        })
    }

    /// The age at which the particle is removed. For a persistent particle this is not `lifetime`.
    pub(crate) fn get_max_age(&self) -> Float<'t> {
        let lifespan = self.context.lifespan.get();
        if lifespan.is_persistent {
            self.tracer().constant(lifespan.max_age)
        } else {
            self.lifetime
        }
    }

    /// Returns `rate` times the age, up to a multiple of `period`. Unlike the direct product, the
    /// result still advances smoothly when the particle is days old.
    pub fn phase(&self, rate: Float<'t>, period: f32) -> Float<'t> {
        (self.operations.phase)(self, rate, period)
    }

    /// [`phase`](Self::phase) for the simulation, which uses the split age if there is one.
    pub(super) fn trace_precise_phase(&self, rate: Float<'t>, period: f32) -> Float<'t> {
        /// Whole seconds are split into two digits of this radix, so that each product stays small.
        const RADIX: f32 = 1024.0;
        if !self.context.lifespan.get().splits_age {
            return rate * self.age;
        }
        let high = (self.split_age.whole * (1.0 / RADIX)).floor();
        let low = self.split_age.whole - high * RADIX;
        let whole = wrap(wrap(rate * RADIX, period) * high, period) + wrap(rate * low, period);
        wrap(whole, period) + rate * self.split_age.fraction
    }

    /// Adds `seconds`, which may be negative, to the age.
    pub(crate) fn add_age(&mut self, seconds: Float<'t>) {
        if self.context.lifespan.get().splits_age {
            self.split_age = self.split_age.plus(seconds);
            self.age = self.split_age.total();
        } else {
            self.age += seconds;
        }
    }

    /// Whether the particle has expired and is kept only to be drawn once.
    pub(crate) fn is_expired(&self) -> Bool<'t> {
        self.expired_age.gt(0.0)
    }
}
