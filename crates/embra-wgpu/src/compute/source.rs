//! Generates the WGSL of the kernels.

use std::fmt::Write;
use std::sync::LazyLock;

use embra_asset::kernel::{Program, Wgsl};
use embra_asset::layout::{
    self, column, event_record, probe, retry, ribbon_state, row, spawn_input, substep, uniform,
};
use embra_asset::material::{Across, Wrap};
use embra_asset::{CompiledEmitter, ParticleEventKind, limits};
use embra_sim::gpu::{COARSE_SUBSTEPS, FINE_SUBSTEPS, GpuSpawnBatch, SPAWN_KEY_INCREMENT};

use super::layout::{
    BATCH_WORDS, EVENT_WORDS, MAX_EVENT_KINDS, MAX_POOLS_PER_DISPATCH, NONE, RIBBON_ITEM_WORDS,
    SORT_TILE_SIZE, STEP_PARAMS_BYTES, UNIFORM_BINDING_BYTES, WORKGROUP_SIZE, bounds, header,
};
use super::params::PARAMS_WGSL;

/// The name and the WGSL type of each field of [`GpuSpawnBatch`].
const BATCH_FIELDS: [(&str, &str); BATCH_WORDS as usize] = [
    ("first_spawn", "u32"),
    ("count", "u32"),
    ("skipped_count", "u32"),
    ("total_count", "u32"),
    ("slot", "u32"),
    ("key", "u32"),
    ("age", "f32"),
    ("interval", "f32"),
    ("inverse_step", "f32"),
    ("cycle_time", "f32"),
    ("cycle_duration", "f32"),
    ("is_looping", "u32"),
    ("sequence_index", "u32"),
    ("base_strand", "u32"),
    ("strand_offset", "u32"),
    ("parent_event", "u32"),
    ("expired_count", "u32"),
];

const BURST_PROGRAM_PREFIX: &str = "run_burst_program_";
const DRAW_PROGRAM_PREFIX: &str = "run_draw_program_";

/// Returns WGSL declarations of constants. `$format` writes a value as a WGSL literal.
macro_rules! declare_constants {
    ($format:literal: $($name:ident = $value:expr),+ $(,)?) => {
        [$(format!(concat!("const {} = ", $format, ";\n"), stringify!($name), $value)),+].concat()
    };
}

/// The start of every module.
static PRELUDE: LazyLock<String> = LazyLock::new(|| {
    let integers = declare_constants!("{}u":
        WORKGROUP_SIZE = WORKGROUP_SIZE,
        SORT_TILE_SIZE = SORT_TILE_SIZE,
        CONSTANT_QUAD_COUNT = UNIFORM_BINDING_BYTES / 16,
        STEP_PARAMS_BYTES = STEP_PARAMS_BYTES,
        MAX_POOLS_PER_DISPATCH = MAX_POOLS_PER_DISPATCH,
        NONE = NONE,
        SPAWN_KEY_INCREMENT = SPAWN_KEY_INCREMENT,
        MAX_PARTICLES = limits::PARTICLES,
        MAX_EVENT_KINDS = MAX_EVENT_KINDS,
        BATCH_WORDS = BATCH_WORDS,
        BATCH_FIRST_SPAWN = std::mem::offset_of!(GpuSpawnBatch, first_spawn) / 4,
        RIBBON_ITEM_WORDS = RIBBON_ITEM_WORDS,
        HEADER_LENGTHS = header::LENGTHS,
        HEADER_SURVIVOR_COUNT = header::SURVIVOR_COUNT,
        HEADER_REQUESTED_SPAWNS = header::REQUESTED_SPAWNS,
        HEADER_ADMITTED_SPAWNS = header::ADMITTED_SPAWNS,
        HEADER_SPAWN_COUNT = header::SPAWN_COUNT,
        HEADER_SKIPPED_SPAWNS = header::SKIPPED_SPAWNS,
        HEADER_DRAW_ARGUMENTS = header::DRAW_ARGUMENTS,
        HEADER_DRAW_INSTANCE_COUNT = header::DRAW_ARGUMENTS + 1,
        DRAW_ARGUMENT_WORDS = header::DRAW_ARGUMENT_WORDS,
        HEADER_BOUNDS = header::BOUNDS,
        HEADER_WORDS = header::WORDS,
        BOUNDS_MAX = bounds::MAX,
        BOUNDS_NEGATED_MIN = bounds::NEGATED_MIN,
        BOUNDS_MAX_SIZE = bounds::MAX_SIZE,
        BOUNDS_WORDS = bounds::WORDS,
        COLUMN_INSTANCE = column::INSTANCE,
        COLUMN_SEED = column::SEED,
        OUTPUT_IS_ALIVE = layout::ALIVE,
        ROW_TELEPORT_COUNT = row::TELEPORT_COUNT,
        ROW_TIME_SCALE = row::TIME_SCALE,
        ROW_EXTRA_TIME = row::EXTRA_TIME,
        UNIFORM_COUNT = uniform::COUNT,
        UNIFORM_STEP = uniform::STEP,
        UNIFORM_DURATION = uniform::DURATION,
        UNIFORM_SEED = uniform::SEED,
        UNIFORM_EVENT_COUNTER = uniform::EVENT_COUNTER,
        SPAWN_AGE = spawn_input::AGE,
        SPAWN_STEP_FRACTION = spawn_input::STEP_FRACTION,
        SPAWN_TIME = spawn_input::TIME,
        SPAWN_PROGRESS = spawn_input::PROGRESS,
        SPAWN_INDEX = spawn_input::INDEX,
        SPAWN_BURST_FRACTION = spawn_input::BURST_FRACTION,
        SPAWN_PARENT_EVENT = spawn_input::PARENT,
        SPAWN_INPUT_COUNT = spawn_input::COLUMNS,
        SPAWN_INDEX_PERIOD = spawn_input::INDEX_PERIOD,
        FIRST_EVENT_OUTPUT = event_record::FIRST,
        EVENT_WORDS = EVENT_WORDS,
        EVENT_INHERITED_WORDS = event_record::INHERITED,
        EVENT_AGE = event_record::SECONDS_TO_STEP_END,
        EVENT_PARENT_AGES = event_record::AGES,
        EVENT_COUNTER = event_record::COUNTER,
        EVENT_IMPACT_SPEED = event_record::IMPACT_SPEED,
        EVENT_SLOT = event_record::SLOT,
        EVENT_SEED = event_record::SEED,
        SUBSTEP_SECONDS = substep::SECONDS,
        SUBSTEP_REMAINING = substep::REMAINING,
        SUBSTEP_MAY_RETRY = substep::MAY_RETRY,
        MAX_RETRY_COUNT = retry::MAX_COUNT,
        FINE_SUBSTEPS = FINE_SUBSTEPS,
        COARSE_SUBSTEPS = COARSE_SUBSTEPS,
        RAY_ANCHOR = probe::ANCHOR,
        RAY_WORDS = probe::LEN,
        RAY_IS_IDLE = probe::IS_DISABLED,
        RIBBON_STATE_U = ribbon_state::U,
        RIBBON_STATE_SIDE = ribbon_state::SIDE,
        ALIGNMENT_CAMERA = Across::Camera as u32,
        ALIGNMENT_HORIZONTAL = Across::Horizontal as u32,
        ALIGNMENT_EMITTER = Across::Emitter as u32,
        TEXTURE_MODE_TILE = Wrap::Tile as u32,
        TEXTURE_MODE_LIFE = Wrap::Life as u32,
        TEXTURE_MODE_SEGMENT = Wrap::Segment as u32,
        TEXTURE_MODE_WORLD = Wrap::World as u32,
    );
    let floats = declare_constants!("{:e}f":
        MAX_SUBSTEP_SECONDS = layout::MAX_STEP_SECONDS,
        MAX_SECONDS = limits::NUMBER,
        U_PERIOD = ribbon_state::U_PERIOD,
    );
    let [.., no_plane_offset] = probe::NO_PLANE;
    let no_plane = declare_constants!("vec4f(0.0, 0.0, 0.0, {:e}f)": NO_PLANE = no_plane_offset);
    [&integers, &floats, &no_plane, PARAMS_WGSL, include_str!("shaders/common.wgsl")].concat()
});

/// Returns the text of a module that consists of the common declarations and `parts`.
pub(super) fn assemble_module(parts: &[&str]) -> String {
    PRELUDE.clone() + &parts.concat()
}

/// Returns the declarations of `SpawnBatch` and of the functions that read and write one.
fn generate_batch_accessors() -> String {
    let mut fields = String::new();
    let mut stores = String::new();
    for (word, (name, ty)) in BATCH_FIELDS.iter().enumerate() {
        let _ = write!(fields, "{name}: {ty}, ");
        let _ = write!(
            stores,
            "store_scratch(get_batch_address(list, index) + {word}u, bitcast<u32>(batch.{name})); "
        );
    }
    let mut text = format!(
        "struct SpawnBatch {{ {fields}}}\n\
         fn write_batch(list: BatchList, index: u32, batch: SpawnBatch) {{ {stores}}}\n"
    );
    for reader in ["read_uploaded_batch", "read_batch"] {
        let loads: String = (BATCH_FIELDS.iter().enumerate())
            .map(|(word, (_, ty))| format!("bitcast<{ty}>({reader}_word(list, index, {word}u)), "))
            .collect();
        let _ = writeln!(
            text,
            "fn {reader}(list: BatchList, index: u32) -> SpawnBatch {{ return SpawnBatch({loads}); }}"
        );
    }
    text
}

/// A program, and the name of its WGSL function.
pub(super) struct NamedProgram<'a> {
    function_name: String,
    pub(super) program: &'a Program,
}

/// Returns the programs that the kernels of `emitter` run.
pub(super) fn list_programs(
    emitter: &CompiledEmitter,
    is_interpolated: bool,
) -> Vec<NamedProgram<'_>> {
    let mut programs = Vec::new();
    let mut add_program = |name: &str, program| {
        programs.push(NamedProgram { function_name: name.into(), program });
    };
    add_program("run_spawn_program", &emitter.spawn);
    add_program("run_update_program", emitter.substep.as_ref().unwrap_or(&emitter.update));
    for (index, renderer) in emitter.renderers.iter().enumerate() {
        let draw = if is_interpolated { &renderer.draw_interpolated } else { &renderer.draw };
        add_program(&format!("{DRAW_PROGRAM_PREFIX}{index}"), draw);
    }
    if let Some(probe) = &emitter.probe {
        add_program("run_probe_program", &probe.program);
    }
    if emitter.parent.is_some() {
        add_program("run_rate_program", &emitter.rate);
        for (index, burst) in emitter.bursts.iter().enumerate() {
            add_program(&format!("{BURST_PROGRAM_PREFIX}{index}"), &burst.count);
        }
    }
    programs
}

/// Returns the number of columns in a pool of `emitter`. Interpolation stores the previous position too.
pub(super) fn count_pool_columns(emitter: &CompiledEmitter, is_interpolated: bool) -> u32 {
    emitter.columns as u32 + if is_interpolated { 3 } else { 0 }
}

/// Returns the functions that the shader files call, and whose bodies depend on `emitter`.
fn generate_emitter_functions(emitter: &CompiledEmitter) -> String {
    let position = (emitter.position_columns)
        .map(|column| column.map_or("0u".into(), |column| format!("columns[{column}]")))
        .join(", ");
    let mut text = format!("fn get_position_bits() -> vec3u {{ return vec3u({position}); }}\n");

    let mut draw_calls = String::new();
    let mut hide_calls = String::new();
    let mut first_stream = 0;
    for (index, renderer) in emitter.renderers.iter().enumerate() {
        let arguments = format!("{first_stream}u, {}u, index", renderer.streams.len());
        let _ = write!(draw_calls, "{DRAW_PROGRAM_PREFIX}{index}(); store_records({arguments}); ");
        let _ = write!(hide_calls, "hide_records({arguments}); ");
        first_stream += renderer.streams.len();
    }
    let _ = writeln!(text, "fn draw_particle(index: u32) {{ {draw_calls}}}");
    let _ = writeln!(text, "fn hide_particle(index: u32) {{ {hide_calls}}}");

    text += "fn count_burst_spawns(key: u32, factor: f32) -> u32 {\n    var count = 0u;\n";
    let burst_count = if emitter.parent.is_some() { emitter.bursts.len() } else { 0 };
    for index in 0..burst_count {
        let _ = writeln!(text, "    uniforms[UNIFORM_SEED] = hash(key + {}u);", index + 1);
        let _ = writeln!(text, "    {BURST_PROGRAM_PREFIX}{index}();");
        text += "    count = min(count + \
            scale_spawn_count(bitcast<f32>(outputs[0]), factor, uniforms[UNIFORM_SEED]), MAX_PARTICLES);\n";
    }
    text += "    return count;\n}\n";

    if emitter.parent.is_none() {
        text += "fn run_rate_program() {}\n";
    }
    match &emitter.probe {
        Some(probe) => {
            text += &declare_constants!("{}u": COLUMN_PLANES = probe.planes);
            text += include_str!("shaders/step/depth_collision.wgsl");
        }
        None => text += "fn update_collision_planes() {}\n",
    }
    text
}

/// The module that steps one emitter, and the buffers that its programs read.
pub(super) struct EmitterSource {
    /// Depends only on the emitter's structure, and not on its values.
    pub(super) text: String,
    /// Whether `admit_batches` must run before `spawn_particles`.
    pub(super) has_admission_pass: bool,
    pub(super) constants: Vec<u32>,
    pub(super) data: Vec<u32>,
}

impl EmitterSource {
    pub(super) fn new(emitter: &CompiledEmitter, is_interpolated: bool) -> Self {
        let programs = list_programs(emitter, is_interpolated);
        let mut wgsl = Wgsl::default();
        programs.iter().for_each(|named_program| {
            wgsl.add(&named_program.function_name, named_program.program)
        });

        let output_counts =
            programs.iter().map(|named_program| named_program.program.output_count());
        let spawn_output_count = emitter.spawn.output_count();
        let update_output_count = emitter.update.output_count();
        let integers = declare_constants!("{}u":
            STORED_COLUMN_COUNT = emitter.columns,
            COLUMN_COUNT = count_pool_columns(emitter, is_interpolated),
            RENDERER_COUNT = emitter.renderers.len(),
            OUTPUT_COUNT = output_counts.fold(event_record::FIRST + event_record::LEN, usize::max),
            UPDATE_EVENT_KIND_COUNT = (update_output_count - event_record::FIRST) / event_record::LEN,
            SPAWN_EVENT_KIND_COUNT = (spawn_output_count - event_record::FIRST) / event_record::LEN,
            SPAWN_OUTPUT_IS_ACCEPTED = spawn_output_count.saturating_sub(retry::IS_ACCEPTED),
            UPDATE_OUTPUT_IS_ACCEPTED = update_output_count.saturating_sub(retry::IS_ACCEPTED),
            UPDATE_OUTPUT_RETRY_SECONDS = update_output_count - retry::SECONDS,
        );
        let has_admission_pass = emitter.parent.is_some() || emitter.max_particles.is_some();
        let flags = declare_constants!("{}":
            HAS_SUBSTEPS = emitter.substep.is_some(),
            HAS_STRANDS = emitter.strand_column.is_some(),
            HAS_ADMISSION_PASS = has_admission_pass,
            IS_SUB_EMITTER = emitter.parent.is_some(),
            IS_CONTINUOUS_SUB_EMITTER = matches!(emitter.parent, Some((_, ParticleEventKind::Life))),
        );
        let text = assemble_module(&[
            &integers,
            &flags,
            &generate_emitter_functions(emitter),
            &generate_batch_accessors(),
            include_str!("shaders/step/buffers.wgsl"),
            include_str!("shaders/step/batches.wgsl"),
            include_str!("shaders/step/particle.wgsl"),
            include_str!("shaders/step/update.wgsl"),
            include_str!("shaders/step/admit.wgsl"),
            include_str!("shaders/step/spawn.wgsl"),
            &wgsl.source,
        ]);
        Self { text, has_admission_pass, constants: wgsl.constants, data: wgsl.data }
    }
}
