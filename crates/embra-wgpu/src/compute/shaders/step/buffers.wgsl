// The buffers of the step kernels. `layout.rs` describes the contents of a pool's range in each. The
// functions below take addresses within the range of the workgroup's pool.

struct StepSlot {
    @size(STEP_PARAMS_BYTES) params: StepParams,
}

@group(0) @binding(3) var<uniform> steps: array<StepSlot, MAX_POOLS_PER_DISPATCH>;
@group(1) @binding(0) var<uniform> program_constants: array<vec4u, CONSTANT_QUAD_COUNT>;
// The curves and tables of the emitter's programs.
@group(1) @binding(1) var<storage> program_data: array<u32>;
@group(1) @binding(2) var<storage> parent_scratch: array<u32>;
@group(1) @binding(3) var<storage, read_write> state: array<u32>;
@group(1) @binding(4) var<storage, read_write> records: array<vec4u>;
@group(1) @binding(5) var<storage, read_write> metadata: array<atomic<u32>>;
@group(1) @binding(6) var<storage, read_write> instance_counts: array<atomic<u32>>;
@group(1) @binding(7) var<storage, read_write> scratch: array<atomic<u32>>;

// The index in `steps` of the workgroup's pool, and its `starts`.
var<private> step_index: u32;
var<private> starts: RangeStarts;

// Every kernel calls this function first.
fn select_pool(workgroup: vec3u) {
    step_index = workgroup.y;
    starts = steps[workgroup.y].params.starts;
}

fn load_metadata(address: u32) -> u32 {
    return atomicLoad(&metadata[starts.metadata + address]);
}

fn store_metadata(address: u32, value: u32) {
    atomicStore(&metadata[starts.metadata + address], value);
}

fn add_to_metadata(address: u32, value: u32) {
    atomicAdd(&metadata[starts.metadata + address], value);
}

fn load_scratch(address: u32) -> u32 {
    return atomicLoad(&scratch[starts.scratch + address]);
}

fn store_scratch(address: u32, value: u32) {
    atomicStore(&scratch[starts.scratch + address], value);
}

// A sub-emitter has one batch for each event of its parent.
fn get_batch_count(list: BatchList) -> u32 {
    if list.parent_event_kind == NONE {
        return list.capacity;
    }
    return min(parent_scratch[starts.parent_scratch + list.parent_event_kind], list.capacity);
}
