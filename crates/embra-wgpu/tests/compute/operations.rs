//! Compares the WGSL of each operation in the kernel's IR with the interpreter.

use embra::effect::kernel::{
    BLOCK, Bool, Column, Input, Kernel, Piece, Rows, Scratch, SimdLevel, Spline, Table, Traced,
    Tracer, Vec3, Wgsl, hash,
};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use crate::support::GPU;
use crate::validation::assert_no_validation_errors;

/// The number of outputs, and the words reserved for constants, in [`HARNESS`].
const OUTPUT_COUNT: usize = 64;
const CONSTANT_WORDS: usize = 2048;

/// Runs `program` on each of 512 lanes. `words` has four columns, the constants and then the data.
const HARNESS: &str = "
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;
var<private> columns: array<u32, 4>;
var<private> uniforms: array<u32, 1>;
var<private> outputs: array<u32, 64>;
fn row(field: u32) -> u32 { return 0u; }
fn constant(index: u32) -> u32 { return words[2048u + index]; }
fn datum(index: u32) -> u32 { return words[4096u + index]; }
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u) {
    for (var column = 0u; column < 4u; column++) { columns[column] = words[column * 512u + id.x]; }
    program();
    for (var output = 0u; output < 64u; output++) { results[output * 512u + id.x] = outputs[output]; }
}";

struct Case<'t> {
    name: &'static str,
    /// The maximum error, relative to one plus the magnitude of the expected value.
    tolerance: f32,
    output: Traced<'t>,
}

/// Traces each operation on the columns of `tracer`: a seed and three floats.
fn trace_cases(tracer: &Tracer) -> Vec<Case<'_>> {
    let seed = tracer.uint(Input::Column(0));
    let [a, b, c] = [1, 2, 3].map(|column| tracer.float(Input::Column(column)));
    let create_piece = |start, coefficients| Piece { start, coefficients };
    let create_linear_spline = |slope| {
        Spline::new(&[
            create_piece(-3.0, [1.0, slope, 0.0, 0.0, 0.0]),
            create_piece(2.0, [4.0, 0.0, 0.0, 0.0, 0.0]),
        ])
    };
    let quartic_spline =
        Spline::new(&Vec::from_iter((0..37).map(|knot| {
            create_piece(knot as f32 * 0.5 - 9.0, [knot as f32, 1.0, -2.0, 0.5, 0.1])
        })));
    let table = Table::new(&[[1.0, 2.0], [3.0, 5.0], [7.0, 11.0], [13.0, 17.0]]);
    let point = Vec3::new(a, b, c * 40.0);
    let select_by = |condition| Bool::select(condition, b, c);
    let exact = [
        ("add", a + b),
        ("subtract", a - b),
        ("multiply", a * b),
        ("min", a.min(b)),
        ("max", a.max(b)),
        ("abs", a.abs()),
        ("floor", a.floor()),
        ("less", select_by(a.lt(b))),
        ("less or equal", select_by(a.floor().le(b.floor()))),
        ("equal", select_by(a.floor().equals(b.floor()))),
        ("logic", select_by(a.lt(b) & !b.lt(c) | c.lt(-5.0))),
        ("finite", select_by(Vec3::new(a * 1e38, b, c).is_finite())),
        ("table lookup", a.look_up(&table, 1)),
        ("table lookup past a record", a.min(2.0).look_up(&table, 2)),
    ];
    let approximate = [
        ("divide", a / b),
        ("multiply and add", a * c + b),
        ("square root", a.sqrt()),
        ("random", seed.random(7, -3.0, 5.0)),
        ("sine", (a * 30.0).sin()),
        ("cosine", (a * 30.0).cos()),
        ("exp", a.exp()),
        ("exp of large negatives", (a * 20.0).min(0.0).exp()),
        ("ln", a.ln()),
        ("atan2", a.atan2(b)),
        ("mean decay", (a * a * 0.05).mean_decay()),
        ("mean decay integral", (a * a * 0.05).mean_decay_integral()),
        ("linear spline", a.sample(&create_linear_spline(0.5)) * b),
        ("quartic spline", a.sample(&quartic_spline)),
        ("noise", point.noise(3)),
        ("noise gradient x", point.noise_gradient(3).x),
        ("noise gradient z", point.noise_gradient(9).z),
    ];
    let sample_linear = |slope| b.floor().sample(&create_linear_spline(slope));
    let integer = [
        ("hash", seed.hash()),
        ("pack halves", (a * 9000.0).pack_halves(b)),
        ("pack sampled halves", sample_linear(0.25).pack_halves(sample_linear(2.0))),
    ];
    let mut cases = Vec::new();
    cases.extend(exact.map(|(name, value)| Case { name, tolerance: 0.0, output: value.into() }));
    cases.extend(integer.map(|(name, value)| Case { name, tolerance: 0.0, output: value.into() }));
    cases.extend(approximate.map(|(name, value)| Case {
        name,
        tolerance: 1e-4,
        output: value.into(),
    }));
    cases
}

/// Runs the function `program` of `wgsl` on `block`. Returns each output's lanes in turn.
fn run_on_gpu(wgsl: Wgsl, block: &[Column; 4]) -> Vec<u32> {
    let device = &GPU.device;
    let mut words = bytemuck::cast_slice::<_, u32>(block).to_vec();
    words.extend(wgsl.constants.iter().chain(std::iter::repeat(&0)).take(CONSTANT_WORDS));
    words.extend(&wgsl.data);
    let create_buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let zeros = vec![0; 4 * OUTPUT_COUNT * BLOCK];
    let inputs = create_buffer(bytemuck::cast_slice(&words), BufferUsages::STORAGE);
    let results = create_buffer(&zeros, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let readback = create_buffer(&zeros, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl((wgsl.source + HARNESS).into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: inputs.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: results.as_entire_binding() },
        ],
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(BLOCK as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &readback, 0, None);
    GPU.queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_no_validation_errors(&GPU);
    bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
}

#[test]
fn wgsl_matches_interpreter_for_every_operation() {
    let tracer = Tracer::new();
    let cases = trace_cases(&tracer);
    let program = tracer.compile(&[], &cases.iter().map(|case| case.output).collect::<Vec<_>>());
    let mut block = [0, 1, 2, 3]
        .map(|column| Column(std::array::from_fn(|lane| hash(hash(column) ^ lane as u32))));
    let [_, float_columns @ ..] = &mut block;
    for word in float_columns.iter_mut().flat_map(|column| &mut column.0) {
        *word = (*word as i32 as f32 / 2e8).to_bits();
    }
    let mut wgsl = Wgsl::default();
    wgsl.add("program", &program);
    let [max_constant_words, max_data_words] = program.count_wgsl_words();
    assert!(wgsl.constants.len() <= max_constant_words && wgsl.data.len() <= max_data_words);
    let gpu_outputs = run_on_gpu(wgsl, &block);

    let mut kernel = Kernel::new(program.into());
    let mut rows = Rows::new(0);
    let mut scratch = Scratch::default();
    kernel.bind(SimdLevel::best(), &[], &mut rows, BLOCK, &mut scratch);
    let mut runner = kernel.runner(&rows, &mut scratch);
    let cpu_outputs = runner.run(&mut block, BLOCK);
    for (output, Case { name, tolerance, .. }) in cases.iter().enumerate() {
        for lane in 0..BLOCK {
            let expected = f32::from_bits(cpu_outputs.lane(output, lane));
            let actual = f32::from_bits(gpu_outputs[output * BLOCK + lane]);
            assert!(
                actual.to_bits() == expected.to_bits()
                    || (actual - expected).abs() < tolerance * (1.0 + expected.abs()),
                "{name}: expected {expected}, got {actual}"
            );
        }
    }
}
