//! Packs: the compiled effects, cues, models and textures of a game in one file.
//!
//! A pack has three sections. The header identifies the release and holds a checksum. The bulk section
//! holds pixels, vertices and indices, each aligned to 16 bytes, and pixels stay in place. The index, in
//! postcard's encoding, holds everything else.

mod decoder;
mod error;
mod header;
mod index;
mod reader;
mod validate;
mod writer;

pub use crate::texture::MipBand;
pub use bytes::Bytes;
pub use decoder::decode_postcard;
pub use error::PackError;
pub use header::{PACK_REVISION, get_checksum, has_pack_extension, update_checksum};
pub use reader::{PackContents, PackedEffect, read_pack};
pub use writer::PackWriter;
