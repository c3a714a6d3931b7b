//! Encodes structs in the memory layout of WGSL uniform blocks.

use encase::internal::WriteInto;
use encase::{ShaderType, UniformBuffer};

/// Returns `block` in the uniform layout, with padding set to 0. `N` is the size of `T` in `f32`s.
pub(crate) fn encode_block<T: ShaderType + WriteInto, const N: usize>(block: &T) -> [f32; N] {
    let mut floats = [0.0; N];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut floats);
    UniformBuffer::new(bytes).write(block).expect("`N` is the size of the block");
    floats
}
