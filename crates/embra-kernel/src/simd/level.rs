//! SIMD level detection.

use std::fmt;

use fearless_simd::{Level, Simd};

/// An instruction set that this processor can run kernels with.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(super) Level);

impl SimdLevel {
    /// The widest level that this processor supports.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every level that this processor supports, widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![Self(best)];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(
            [
                best.as_avx2().map(Level::Avx2),
                best.as_sse4_2().map(Level::Sse4_2),
                best.as_sse2().map(Level::Sse2),
            ]
            .into_iter()
            .flatten()
            .map(Self),
        );
        levels.dedup_by_key(|level| level.name());
        levels
    }

    /// The level's name: `avx512`, `avx2`, `sse4.2`, `sse2`, `neon`, `simd128` or `scalar`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "sse2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "simd128",
            _ => "scalar",
        }
    }
}

/// Returns whether `simd` is SSE2. Only processors from before 2011 run that level, so its code is kept small.
#[inline(always)]
pub(super) fn is_baseline_x86<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(_) => true,
        _ => false,
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
