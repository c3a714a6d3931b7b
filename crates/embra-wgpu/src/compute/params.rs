//! The uniform parameters of each kernel, declared once for Rust and WGSL.
//!
//! A field whose name ends in `_offset` is a word offset into the uploaded inputs unless its comment
//! says otherwise, and is [`NONE`](super::layout::NONE) for an empty list. A field whose name ends in
//! `_start` is the index of a stream's first draw record, or `NONE`. A flag is 0 or 1.

use embra_asset::layout::uniform;
use embra_asset::limits;
use encase::internal::WriteInto;
use encase::{DynamicUniformBuffer, ShaderSize, ShaderType};
use glam::{IVec4, Vec4};

use super::layout::STEP_PARAMS_BYTES;

/// The size of the binding for one kernel's parameters. No device needs a greater alignment for a dynamic offset.
pub(super) const PARAMS_BINDING_BYTES: u64 = 256;
const _: () = assert!(
    StepParams::SHADER_SIZE.get().next_multiple_of(PARAMS_BINDING_BYTES) == STEP_PARAMS_BYTES
);

/// The parameters of one submission's dispatches.
pub(super) struct ParamsBuffer(DynamicUniformBuffer<Vec<u8>>);

impl Default for ParamsBuffer {
    fn default() -> Self {
        Self(DynamicUniformBuffer::new_with_alignment(Vec::new(), PARAMS_BINDING_BYTES))
    }
}

impl ParamsBuffer {
    /// Appends `params`, and returns their dynamic offset.
    pub(super) fn write_params(&mut self, params: &(impl ShaderType + WriteInto)) -> u32 {
        self.0.write(params).expect("a `Vec` grows to fit the parameters") as u32
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        self.0.as_ref()
    }

    pub(super) fn clear(&mut self) {
        self.0.as_mut().clear();
        self.0.set_offset(0);
    }
}

/// An array in a uniform buffer needs a stride of 16 bytes. WGSL reads the same bits as `vec4u`, which
/// this build of glam has no type for.
type EightWords = [IVec4; 2];
const _: () = assert!(uniform::COUNT <= 8 && limits::RENDERERS <= 8);

/// Packs the first eight `words`. Missing words are 0.
pub(super) fn pack_words(words: impl IntoIterator<Item = u32>) -> EightWords {
    let mut quads = EightWords::default();
    let targets: &mut [u32] = bytemuck::cast_slice_mut(&mut quads);
    targets.iter_mut().zip(words).for_each(|(target, word)| *target = word);
    quads
}

/// Declares structs, and `PARAMS_WGSL` with their WGSL declarations. Each struct is aligned to 16 bytes,
/// so that it can be a field of another struct in a uniform buffer.
macro_rules! declare_params {
    ($(
        $(#[$struct_doc:meta])*
        struct $name:ident {
            $(#[doc = $first_doc:literal])* $first_field:ident: $first_type:ident,
            $($(#[doc = $doc:literal])* $field:ident: $type:ident,)*
        }
    )+) => {
        $(
            $(#[$struct_doc])*
            #[derive(Clone, Copy, ShaderType)]
            pub(super) struct $name {
                $(#[doc = $first_doc])*
                #[shader(align(16))]
                pub(super) $first_field: $first_type,
                $($(#[doc = $doc])* pub(super) $field: $type,)*
            }
        )+

        pub(super) const PARAMS_WGSL: &str = concat!(
            "alias Vec4 = vec4f;\nalias EightWords = array<vec4u, 2>;\n",
            $(
                "struct ", stringify!($name), " { @align(16) ",
                stringify!($first_field), ": ", stringify!($first_type), ", ",
                $(stringify!($field), ": ", stringify!($type), ", ",)*
                "}\n",
            )+
        );
    };
}

declare_params! {
    /// Addresses one of a pool's two state buffers.
    struct PoolLayout {
        capacity: u32,
        column_count: u32,
        buffer_index: u32,
    }

    /// The uploaded rows of a simulation's instances.
    struct InstanceRows {
        offset: u32,
        /// The words in a row.
        width: u32,
    }

    /// How an emitter numbers its ribbon strands.
    struct StrandLayout {
        count: u32,
        /// The amount that each teleport of an instance adds to its strand ids.
        teleport_increment: u32,
    }

    /// The location of a step's spawn batches.
    struct BatchList {
        /// The batches that the CPU has scheduled.
        input_offset: u32,
        /// The offset into the step scratch buffer at which `admit_batches` writes.
        scratch_offset: u32,
        /// The number of batches. For a sub-emitter, an upper bound on that number.
        capacity: u32,
        /// The index of the triggering event among the parent's event kinds, or `NONE`.
        parent_event_kind: u32,
        /// The parent's `StepParams::event_capacity`.
        parent_event_capacity: u32,
    }

    /// The first word of a pool's range in each buffer of `step/buffers.wgsl`.
    struct RangeStarts {
        program_constants: u32,
        program_data: u32,
        parent_scratch: u32,
        state: u32,
        records: u32,
        metadata: u32,
        instance_counts: u32,
        scratch: u32,
    }

    /// The parameters of one pool, for all kernels of its step.
    struct StepParams {
        uniforms: EightWords,
        starts: RangeStarts,
        /// The state buffer that the step reads.
        pool: PoolLayout,
        rows: InstanceRows,
        batches: BatchList,
        update: UpdateParams,
        admit: AdmitParams,
        spawn: SpawnParams,
        writes_draw_data: u32,
        /// The maximum number of event records of each kind.
        event_capacity: u32,
        /// The number of slots in the instance counts buffer.
        slot_capacity: u32,
    }

    /// For `update_particles`.
    struct UpdateParams {
        /// An upper bound on the pool's length before the step.
        max_count: u32,
        updates_particles: u32,
        killed_slots_offset: u32,
        /// The camera of the scene's depth texture.
        camera_offset: u32,
        /// The `thickness` of the `depth` collider.
        depth_thickness: f32,
        look_ahead_seconds: f32,
    }

    /// For `admit_batches`.
    struct AdmitParams {
        strands: StrandLayout,
        /// The emitter's `max_particles`, or `NONE`.
        max_instance_particles: u32,
        /// Each slot's factor on a sub-emitter's spawn counts.
        rate_factors_offset: u32,
        /// Separates the random keys of sub-emitters that share a parent.
        salt: u32,
        /// Whether one parent particle can raise the triggering event more than once.
        is_event_recurring: u32,
        /// The parent's age at which continuous emission starts.
        min_parent_age: f32,
        /// The parent's age at which continuous emission ends.
        max_parent_age: f32,
        /// A slower collision triggers no spawn.
        min_impact_speed: f32,
        /// The children of an older event, and their descendants, expire within the step.
        max_event_age: f32,
    }

    /// For `spawn_particles`.
    struct SpawnParams {
        /// The vertex count of each renderer's indirect draw.
        vertex_counts: EightWords,
        /// An upper bound on the spawns.
        max_count: u32,
        /// Spawns that would make the pool longer than this are dropped.
        max_length: u32,
        /// The bits of `f32::INFINITY`, which a WGSL constant cannot hold.
        infinity_bits: u32,
    }

    /// For `offset_particles`.
    struct OffsetParticlesParams {
        pool: PoolLayout,
        /// A column index and an axis for each column to change.
        columns_offset: u32,
        column_count: u32,
        /// Three floats for each slot.
        vectors_offset: u32,
        slot_count: u32,
    }

    /// For `count_migrating`.
    struct CountMigratingParams {
        source: PoolLayout,
        /// The destination slot of each source slot, or `NONE`.
        slot_map_offset: u32,
    }

    /// For `scan_migrating`.
    struct ScanMigratingParams {
        source: PoolLayout,
        destination: PoolLayout,
        max_source_length: u32,
        max_destination_length: u32,
    }

    /// For `copy_migrating`.
    struct CopyMigratingParams {
        source: PoolLayout,
        destination: PoolLayout,
        slot_map_offset: u32,
        max_destination_length: u32,
    }

    /// For `count_digits`, `scan_digits` and `scatter_items`, which together are one radix pass, and for
    /// `sort_single_tile`.
    struct RadixPassParams {
        item_count: u32,
        /// The byte of the keys to sort by. `sort_single_tile` first sorts by each lower byte.
        byte_index: u32,
    }

    /// For `compute_depth_keys`.
    struct DepthKeyParams {
        /// The dot product of this plane with a homogeneous position is the position's depth.
        depth_plane: Vec4,
        /// If 0, the key of every drawn record is 0.
        has_depth_plane: u32,
        item_count: u32,
        sprites_start: u32,
        /// For a list of meshes, the mesh whose records are drawn. Otherwise `NONE`.
        mesh_index: u32,
        /// The stream whose positions are sorted.
        positions_start: u32,
        /// Whether records of equal depth are drawn youngest first.
        is_reversed: u32,
        is_strip: u32,
    }

    /// For `gather_records`.
    struct GatherRecordsParams {
        item_count: u32,
        sprites_start: u32,
        /// For strips, the links.
        forms_start: u32,
        extras_start: u32,
        /// The start and the end of each draw's key range.
        key_ranges_offset: u32,
        draw_count: u32,
        vertex_count: u32,
        is_indexed: u32,
    }

    /// For `list_emitter_heads`.
    struct EmitterHeadsParams {
        rows: InstanceRows,
        strands: StrandLayout,
        item_count: u32,
        head_count: u32,
        /// For each slot, nonzero if its ribbons are attached to the emitter.
        attachment_flags_offset: u32,
    }

    /// For `list_parent_heads`.
    struct ParentHeadsParams {
        parent_pool: PoolLayout,
        rows: InstanceRows,
        strands: StrandLayout,
        item_count: u32,
        head_count: u32,
    }

    /// For `list_ribbon_points`.
    struct RibbonPointsParams {
        pool: PoolLayout,
        item_count: u32,
        head_count: u32,
        strand_column: u32,
        sprites_start: u32,
    }

    /// For `build_strips`.
    struct BuildStripsParams {
        pool: PoolLayout,
        /// The first column of the ribbon state, or `NONE`.
        state_column: u32,
        /// Whether the ribbon's `profile` is `flat`.
        is_flat: u32,
        item_count: u32,
        head_count: u32,
        sprites_start: u32,
        forms_start: u32,
        extras_start: u32,
        anchors_start: u32,
        has_parent: u32,
        /// The ribbon's `across`.
        alignment: u32,
        /// The ribbon's `wrap`.
        texture_mode: u32,
        /// The ratio of a point's half width to its size.
        half_width_scale: f32,
    }
}
