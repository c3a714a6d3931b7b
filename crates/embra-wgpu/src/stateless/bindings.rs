//! The two bind groups that a stateless pipeline has besides the view's and the material's.

use embra_shader::STATELESS_WORD_COUNT;
use wgpu::{BindingType, ShaderStages};

use crate::bindings::{UNIFORMS, create_bind_group, create_buffer_with_contents, create_layout};

const PROGRAM_GROUP: u32 = 2;
const FRAME_GROUP: u32 = 3;

/// The size in bytes of one draw's uniform block.
pub(super) const BLOCK_SIZE: usize = STATELESS_WORD_COUNT * size_of::<u32>();

#[derive(Clone)]
pub(crate) struct StatelessLayouts {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// A draw program's constants and tables.
    pub(crate) program: wgpu::BindGroupLayout,
    /// A draw's uniform block, and the frame's row texture.
    pub(crate) frame: wgpu::BindGroupLayout,
}

impl StatelessLayouts {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let block = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(BLOCK_SIZE as u64),
        };
        let row_texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            program: create_layout(device, [(UNIFORMS, ShaderStages::VERTEX)]),
            frame: create_layout(device, [block, row_texture].map(|ty| (ty, ShaderStages::VERTEX))),
        }
    }

    /// Uploads the uniform block of a draw program.
    pub(crate) fn create_program_group(&self, program_words: &[u32]) -> wgpu::BindGroup {
        let contents = bytemuck::cast_slice(program_words);
        let buffer = create_buffer_with_contents(
            &self.device,
            &self.queue,
            contents,
            wgpu::BufferUsages::UNIFORM,
        );
        create_bind_group(&self.device, &self.program, [buffer.as_entire_binding()])
    }
}

/// The position of one draw's uniform block.
#[derive(Clone)]
pub(crate) struct BlockBinding {
    pub(super) bind_group: wgpu::BindGroup,
    pub(super) offset: u32,
}

/// What a draw call of stateless particles binds.
#[derive(Clone)]
pub(crate) struct StatelessBindings {
    pub(super) program: wgpu::BindGroup,
    pub(super) block: BlockBinding,
    /// The size in bytes of a spawn record.
    pub(crate) record_size: usize,
}

impl StatelessBindings {
    pub(crate) fn record_into(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(PROGRAM_GROUP, &self.program, &[]);
        pass.set_bind_group(FRAME_GROUP, &self.block.bind_group, &[self.block.offset]);
    }
}
