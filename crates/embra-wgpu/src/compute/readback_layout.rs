//! Assigns the requests of one submission to its readback buffer, and merges those that are close together.

use std::ops::Range;

use super::buffers::BufferRange;
use super::commands::BufferCopy;

/// Copying this many unused words costs less than a further copy command.
const MAX_GAP_WORDS: u32 = 512;

/// Identifies a request within its submission.
#[derive(Clone, Copy)]
pub(super) struct ReadbackId(usize);

pub(super) struct ReadbackRequest {
    id: ReadbackId,
    source: BufferRange,
}

#[derive(Default)]
pub(super) struct ReadbackLayout {
    /// Indexed by [`ReadbackId`].
    ranges: Vec<Range<usize>>,
    max_word_count: u64,
    word_count: u64,
}

impl ReadbackLayout {
    pub(super) fn create_request(&mut self, source: BufferRange) -> ReadbackRequest {
        self.max_word_count += u64::from(source.word_count + MAX_GAP_WORDS);
        self.ranges.push(0..0);
        ReadbackRequest { id: ReadbackId(self.ranges.len() - 1), source }
    }

    /// Returns an upper bound on the buffer's size, once all requests are assigned.
    pub(super) fn get_max_word_count(&self) -> u64 {
        self.max_word_count
    }

    /// Returns the size of the requests that have been assigned.
    pub(super) fn get_word_count(&self) -> u64 {
        self.word_count
    }

    /// Assigns each of `requests` a range, and returns the copies that fill those ranges.
    pub(super) fn assign_requests(
        &mut self,
        mut requests: Vec<ReadbackRequest>,
    ) -> Vec<BufferCopy> {
        requests.retain(|request| request.source.word_count > 0);
        requests.sort_unstable_by(|a, b| {
            a.source.buffer.cmp(&b.source.buffer).then(a.source.start.cmp(&b.source.start))
        });
        let mut copies = Vec::<BufferCopy>::new();
        for ReadbackRequest { id, source } in requests {
            let is_near = |copy: &BufferCopy| {
                copy.source.buffer == source.buffer
                    && source.start <= copy.source.start + copy.source.word_count + MAX_GAP_WORDS
            };
            let mut copy = copies.pop_if(|copy| is_near(copy)).unwrap_or_else(|| BufferCopy {
                source: source.clone(),
                destination: None,
                destination_word: self.word_count,
            });
            let offset = source.start - copy.source.start;
            copy.source.word_count = copy.source.word_count.max(offset + source.word_count);
            let start = copy.destination_word as usize + offset as usize;
            self.ranges[id.0] = start..start + source.word_count as usize;
            self.word_count = copy.destination_word + u64::from(copy.source.word_count);
            copies.push(copy);
        }
        copies
    }
}

impl ReadbackRequest {
    pub(super) fn get_id(&self) -> ReadbackId {
        self.id
    }
}

/// The contents of a mapped readback buffer.
#[derive(Clone, Copy)]
pub(super) struct ReadbackData<'a> {
    pub(super) layout: &'a ReadbackLayout,
    pub(super) words: &'a [u32],
}

impl<'a> ReadbackData<'a> {
    /// Returns the words that the request `id` has read.
    pub(super) fn get_words(self, id: ReadbackId) -> &'a [u32] {
        &self.words[self.layout.ranges[id.0].clone()]
    }
}
