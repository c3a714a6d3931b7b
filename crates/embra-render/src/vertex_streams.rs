//! A batch's records as the bytes of per-instance vertex buffers.

use std::ops::Range;

use bytemuck::cast_slice;
use embra_shader::RECORD_SIZE;
use embra_sim::Batch;

/// A range of records in each vertex stream. A stream that the material does not use is `None`.
#[derive(Clone, Copy, Debug)]
pub struct VertexStreams<'a> {
    /// Stream 0: the sprites.
    pub sprites: &'a [u8],
    /// Stream 1: the links of a strip, or otherwise the forms.
    pub forms_or_links: Option<&'a [u8]>,
    /// Stream 2: the extras.
    pub extras: Option<&'a [u8]>,
    /// Whether the records are the points of strips. Each instance then reads two adjacent records.
    pub is_strip: bool,
}

impl<'a> VertexStreams<'a> {
    /// Returns all records of `batch`.
    pub fn from_batch(batch: &Batch<'a>) -> Self {
        let is_strip = !batch.links.is_empty();
        let forms_or_links =
            if is_strip { cast_slice(batch.links) } else { cast_slice(batch.forms) };
        Self {
            sprites: cast_slice(batch.sprites),
            forms_or_links: Some(forms_or_links).filter(|bytes| !bytes.is_empty()),
            extras: Some(cast_slice(batch.extras)).filter(|bytes| !bytes.is_empty()),
            is_strip,
        }
    }

    /// Returns the records whose indices are in `range`.
    ///
    /// # Panics
    ///
    /// Panics if `range` is out of bounds.
    #[must_use]
    pub fn slice_records(&self, range: Range<usize>) -> Self {
        let slice = |bytes: &'a [u8]| &bytes[range.start * RECORD_SIZE..range.end * RECORD_SIZE];
        Self {
            sprites: slice(self.sprites),
            forms_or_links: self.forms_or_links.map(slice),
            extras: self.extras.map(slice),
            is_strip: self.is_strip,
        }
    }

    /// Returns the bytes of each stream, by stream index.
    pub fn to_array(&self) -> [Option<&'a [u8]>; 3] {
        [Some(self.sprites), self.forms_or_links, self.extras]
    }

    /// Returns the number of records in each stream.
    pub fn get_record_count(&self) -> usize {
        self.sprites.len() / RECORD_SIZE
    }

    /// Returns the number of instances to draw. A strip has one segment fewer than it has points.
    pub fn get_instance_count(&self) -> usize {
        self.get_record_count().saturating_sub(self.is_strip.into())
    }
}
