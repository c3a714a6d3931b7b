//! The limits of the format. Input that exceeds a limit is rejected with an error that names the limit.

/// The version of the format that this release reads and writes.
pub const FORMAT_VERSION: u32 = 1;
/// Bytes in an effect file.
pub const FILE_BYTES: u64 = 16 << 20;
/// Tokens in an effect file, including whitespace and newlines. Parsing allocates hundreds of bytes per
/// token.
pub const FILE_TOKENS: usize = 1 << 22;
/// Operations traced to compile one emitter. A typical emitter has a few thousand.
pub const EMITTER_OPERATIONS: usize = 1 << 21;
/// Operations traced to compile all emitters of an effect.
pub const EFFECT_OPERATIONS: usize = 1 << 25;
/// Operations in the shader of one material. A typical material has under a hundred.
pub const MATERIAL_OPERATIONS: usize = 16_384;
/// Emitters in an effect.
pub const EMITTERS: usize = 1024;
/// Live particles of one emitter, over all instances.
pub const PARTICLES: u32 = 16_000_000;
/// Modules in an emitter, bursts in an emitter, and parameters in an effect.
pub const LIST: usize = 256;
/// Renderers of an emitter.
pub const RENDERERS: usize = 8;
/// Meshes in a renderer's list.
pub const MESHES: usize = 16;
/// Tags of an effect or a cue.
pub const TAGS: usize = 128;
/// Colliders in a module.
pub const SOLIDS: usize = 32;
/// Bursts in an emitter, counting each of their `cycles`.
pub const BURSTS: usize = 1024;
/// Events that one entry of an emitter's `events` reports in a step, over all instances.
pub const EVENTS: usize = 65_536;
/// Events of one kind that an emitter's sub-emitters consume in a step, over all instances.
pub const SUB_EMITTER_EVENTS: usize = 1 << 20;
/// In a longer step, events are guaranteed only for this many final seconds.
pub const EVENT_SECONDS: f32 = 60.0;
/// Effects that one effect includes, directly or transitively.
pub const INCLUDES: usize = 256;
/// The nesting depth of includes.
pub const INCLUDE_DEPTH: usize = 8;
/// Levels of detail after level 0.
pub const LODS: usize = 8;
/// Keys in a curve or gradient.
pub const KEYS: usize = 1024;
/// The nesting depth of an expression.
pub const EXPRESSION_DEPTH: usize = 128;
/// Bytes in an expression.
pub const EXPRESSION_BYTES: usize = 4096;
/// Pixels along a side of a texture.
pub const TEXTURE_SIDE: u32 = 16_384;
/// Bytes in a texture file.
pub const TEXTURE_BYTES: u64 = 2 << 30;
/// Bytes in a model file, or in other data that a module reads.
pub const DATA_BYTES: u64 = 256 << 20;
/// Bytes in a pack that the manager reads from a file.
pub const PACK_BYTES: u64 = 16 << 30;
/// Triangles in a model.
pub const TRIANGLES: usize = 500_000;
/// Points in a vector field, a height field or a file of baked paths.
pub const GRID_POINTS: usize = embra_kernel::Table::MAX_RECORDS;
/// The magnitude of any number.
pub const NUMBER: f32 = 1e9;
/// The minimum cycle duration of a looping emitter, in seconds.
pub const MIN_LOOP_SECONDS: f32 = 0.001;
