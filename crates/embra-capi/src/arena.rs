//! The storage behind an array that a getter returns, and behind the data that its elements point to.

use std::ffi::c_char;
use std::fmt::Display;

use crate::boundary::write_c_string;

/// A bump allocator. Addresses are stable until [`clear`](Self::clear).
#[derive(Default)]
pub(crate) struct Arena {
    /// Only the spare capacity is used. The chunk is never reallocated, because pointers refer to it.
    current_chunk: Vec<u64>,
    used_word_count: usize,
    full_chunks: Vec<Vec<u64>>,
    format_buffer: Vec<u8>,
}

impl Arena {
    /// Frees all values, and keeps the largest allocation.
    fn clear(&mut self) {
        self.used_word_count = 0;
        self.full_chunks.clear();
    }

    /// Returns uninitialized memory for `count` values.
    fn allocate<T: Copy>(&mut self, count: usize) -> *mut T {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        self.allocate_words((count * size_of::<T>()).div_ceil(size_of::<u64>())).cast()
    }

    fn allocate_words(&mut self, word_count: usize) -> *mut u64 {
        let required_count = self.used_word_count + word_count;
        if required_count > self.current_chunk.capacity() {
            let new_chunk = Vec::with_capacity(2 * required_count);
            self.full_chunks.push(std::mem::replace(&mut self.current_chunk, new_chunk));
            self.used_word_count = 0;
        }
        let memory = self.current_chunk.as_mut_ptr().wrapping_add(self.used_word_count);
        self.used_word_count += word_count;
        memory
    }

    /// Stores the result of `convert` for each of `sources`.
    pub(crate) fn store_array<S, T: Copy>(
        &mut self,
        sources: &[S],
        convert: impl Fn(&S, &mut Self) -> T,
    ) -> *const T {
        let memory = self.allocate::<T>(sources.len());
        for (index, source) in sources.iter().enumerate() {
            let value = convert(source, self);
            // SAFETY: `memory` is aligned, and has an element for each of `sources`.
            unsafe { memory.add(index).write(value) };
        }
        memory
    }

    pub(crate) fn store_slice<T: Copy>(&mut self, values: &[T]) -> *const T {
        let memory = self.allocate::<T>(values.len());
        // SAFETY: `memory` is aligned and newly allocated, and has the length of `values`.
        unsafe { memory.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        memory
    }

    /// Stores `text` as a C string.
    pub(crate) fn store_string(&mut self, text: &dyn Display) -> *const c_char {
        let mut buffer = std::mem::take(&mut self.format_buffer);
        write_c_string(&mut buffer, text);
        let string = self.store_slice(&buffer);
        self.format_buffer = buffer;
        string.cast()
    }
}

pub(crate) struct BorrowedArray<T> {
    items: Vec<T>,
    arena: Arena,
}

impl<T> Default for BorrowedArray<T> {
    fn default() -> Self {
        Self { items: Vec::new(), arena: Arena::default() }
    }
}

impl<T> BorrowedArray<T> {
    /// Replaces the elements with the result of `convert` for each of `sources`, and returns them.
    pub(crate) fn fill<S>(
        &mut self,
        sources: impl IntoIterator<Item = S>,
        mut convert: impl FnMut(S, &mut Arena) -> T,
    ) -> &[T] {
        self.items.clear();
        self.arena.clear();
        for source in sources {
            self.items.push(convert(source, &mut self.arena));
        }
        &self.items
    }
}
