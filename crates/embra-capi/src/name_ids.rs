//! Ids that are hashes of the names in a cue file.

use std::ffi::c_char;

use embra::cues::Label;

use crate::boundary::get_str;

/// The id of a surface or of a label in a cue file. The id is a hash of the name, and 0 is null.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LabelId {
    /// Opaque.
    pub bits: u64,
}

impl LabelId {
    pub(crate) fn from_label(label: Option<Label>) -> Self {
        Self { bits: label.map_or(0, |label| label.0) }
    }

    pub(crate) fn to_label(self) -> Option<Label> {
        (self.bits != 0).then_some(Label(self.bits))
    }
}

/// Returns the id of the surface or label `name`, which is case-insensitive. Returns 0 if the name is null
/// or not valid UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_label_id(name: *const c_char) -> LabelId {
    // SAFETY: the caller upholds the crate's pointer contract.
    LabelId::from_label(unsafe { get_str("name", name) }.ok().map(Label::of))
}

/// The id of a cue or a skill. The id is a hash of the name, and 0 is null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CueId {
    /// Opaque.
    pub bits: u32,
}

impl CueId {
    pub(crate) fn from_id(id: Option<embra::cues::CueId>) -> Self {
        Self { bits: id.map_or(0, |id| id.0) }
    }
}

/// Returns the id of the cue or skill `name`, which is case-insensitive, for comparison with the ids in
/// events. Returns 0 if the name is null or not valid UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_cue_id(name: *const c_char) -> CueId {
    // SAFETY: the caller upholds the crate's pointer contract.
    CueId::from_id(unsafe { get_str("name", name) }.ok().map(embra::cues::CueId::of))
}
