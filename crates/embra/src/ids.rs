//! Ids that are hashes of names, and so are equal in every process and release.

use std::hash::Hasher;

use embra_asset::fold_name;
use embra_kernel::heapsort_ascending;
use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

/// Returns the 64-bit FNV-1a hash of case-folded `name`. Network records store these values, so
/// they must never change.
pub(crate) fn hash_name(name: &str) -> u64 {
    let mut hasher = FnvHasher::default();
    if name.is_ascii() {
        name.bytes().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    } else {
        for character in fold_name(name) {
            hasher.write(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    hasher.finish()
}

/// Combines two hashes or counters into a hash whose every bit depends on both. The order matters.
#[inline]
pub(crate) fn mix_hashes(first: u64, second: u64) -> u64 {
    /// An odd number near 2⁶⁴ divided by the golden ratio.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let scramble = |bits: u64| {
        let product = (bits ^ (bits >> 32)).wrapping_mul(MULTIPLIER);
        product ^ (product >> 29)
    };
    scramble(scramble(scramble(first.wrapping_add(MULTIPLIER)) ^ second))
}

/// The name of a surface, a phase or another condition, as a hash that is equal in every process and release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label(pub u64);

impl Label {
    /// Returns the label of `name`, which is case-insensitive.
    pub fn of(name: &str) -> Self {
        Self(hash_name(name))
    }

    /// Returns `None` if `name` is empty.
    pub(crate) fn of_optional(name: &str) -> Option<Self> {
        (!name.is_empty()).then(|| Self::of(name))
    }
}

impl From<&str> for Label {
    fn from(name: &str) -> Self {
        Self::of(name)
    }
}

/// Identifies an effect. The id is a hash of the effect's path or name, so it is equal in every
/// process and stays valid when the effect is unloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EffectId(pub u64);

impl EffectId {
    pub(crate) fn from_name(name: &str) -> Self {
        Self(hash_name(name))
    }
}

/// Identifies a cue. The id is a hash of the cue's name, so it is equal in every process and release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CueId(pub u32);

impl CueId {
    /// Returns the id of `name`, which is case-insensitive.
    pub fn of(name: &str) -> Self {
        let hash = hash_name(name);
        Self((hash >> 32) as u32 ^ hash as u32)
    }
}

/// The hash of a tag's name. Tag names are not stored, so an unused tag occupies no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TagId(pub(crate) u64);

impl TagId {
    pub(crate) fn from_name(name: &str) -> Self {
        Self(hash_name(name))
    }

    /// Returns the ids of `names`, sorted and without duplicates.
    pub(crate) fn from_names(names: &[String]) -> Vec<Self> {
        let mut ids: Vec<_> = names.iter().map(|name| Self::from_name(name)).collect();
        heapsort_ascending(&mut ids);
        ids.dedup();
        ids
    }
}

#[cfg(test)]
mod tests {
    use super::hash_name;

    #[test]
    fn name_hash_is_fnv1a_of_folded_utf8() {
        assert_eq!(hash_name(""), 0xcbf2_9ce4_8422_2325);
        assert_eq!(hash_name("FooBar"), 0x8594_4171_f739_67e8);
        assert_eq!(hash_name("火A"), 0x200a_e99a_0f92_b6b1);
    }
}
