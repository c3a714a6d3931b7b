// Samples one frame of a flipbook. `mips.rs` aligns each frame to whole texels at every mip level.
// A frame's UV bounds therefore differ between levels, so each level is sampled separately.

// Returns the first texel of the frame in column and row `cell`, in a level of `size` texels.
fn get_frame_start(cell: vec2f, size: vec2f) -> vec2f {
    return floor((cell * size - 0.25) / material.sheet_grid + 0.5);
}

fn sample_frame_level(sheet: texture_2d<f32>, sheet_sampler: sampler, uv: vec2f, cell: vec2f, level: f32) -> vec4f {
    let size = vec2f(max(textureDimensions(sheet) >> vec2u(u32(level)), vec2u(1u)));
    let start = get_frame_start(cell, size);
    let extent = max(get_frame_start(cell + 1.0, size) - start, vec2f(1.0));
    // Half a texel inside the frame, so that filtering reads no adjacent frame.
    let texel = start + clamp(uv * extent, vec2f(0.5), extent - 0.5);
    return textureSampleLevel(sheet, sheet_sampler, texel / size, level);
}

fn sample_frame(sheet: texture_2d<f32>, sheet_sampler: sampler, uv: vec2f, frame: f32, lod: f32) -> vec4f {
    let row = floor((frame + 0.5) / material.sheet_grid.x);
    let cell = vec2f(frame - row * material.sheet_grid.x, row);
    let level = floor(lod);
    let finer_texel = sample_frame_level(sheet, sheet_sampler, uv, cell, level);
    if lod == level {
        return finer_texel;
    }
    return mix(finer_texel, sample_frame_level(sheet, sheet_sampler, uv, cell, level + 1.0), lod - level);
}

// Returns the level of detail for `uv`, up to the last level in which each frame has a texel.
fn compute_sheet_lod(sheet: texture_2d<f32>, uv: vec2f) -> f32 {
    let frame_size = vec2f(textureDimensions(sheet)) / material.sheet_grid;
    let dx = dpdx(uv) * frame_size;
    let dy = dpdy(uv) * frame_size;
    let lod = 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 1.0));
    // An axis with a single frame sets no limit. The 0.5 keeps a power of two clear of rounding.
    let limiting_size = select(floor(frame_size + 1e-3), vec2f(1e9), material.sheet_grid < vec2f(1.5));
    let max_lod = floor(log2(max(min(limiting_size.x, limiting_size.y), 1.0) + 0.5));
    return min(select(lod, round(lod), IS_PIXELATED), max_lod);
}

// Returns the frame after the whole number `frame`. The last frame is followed by the first.
fn get_next_frame(frame: f32) -> f32 {
    let first_frame = floor((frame + 0.5) / material.sheet_grid.x) * material.sheet_grid.x * material.is_single_row;
    return select(frame + 1.0, first_frame, frame + 1.5 > first_frame + material.frame_count);
}
