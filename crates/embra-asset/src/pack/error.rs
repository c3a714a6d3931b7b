//! The errors of reading a pack.

/// The reason why bytes could not be read as a pack.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// The bytes do not start with the signature of a pack.
    #[error("the file is not an Embra pack: create one with `embra cook`")]
    NotAPack,
    /// The bytes are a Git LFS pointer.
    #[error("the file is a Git LFS pointer, not a pack: run `git lfs pull`")]
    LfsPointer,
    /// Another release of Embra cooked the pack.
    #[error("the pack is from Embra {found}, but this is Embra {expected}: cook it again")]
    OtherRelease {
        /// The release that cooked the pack.
        found: String,
        /// This release.
        expected: String,
    },
    /// The file is shorter or longer than its header states.
    #[error(
        "the pack is damaged: expected {expected} bytes, found {found}. Copy it or cook it again"
    )]
    WrongLength {
        /// The length that the header states, or the header's own length if the header is incomplete.
        expected: u64,
        /// The length of the file.
        found: u64,
    },
    /// The contents do not match the checksum.
    #[error("the pack is damaged: its checksum does not match. Copy it or cook it again")]
    WrongChecksum,
    /// The contents match the checksum, but are inconsistent.
    #[error("the pack is damaged: {0}. Cook it again")]
    InvalidContents(String),
}
