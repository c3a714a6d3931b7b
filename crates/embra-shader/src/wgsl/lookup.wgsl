// Interpolates the 64-entry tables in `material.values`. `start` is the index of a table's first vector.

fn look_up_vector(start: i32, fraction: f32) -> vec4f {
    let position = saturate(fraction) * f32(LAST_TABLE_INDEX);
    let index = min(i32(position), LAST_TABLE_INDEX - 1);
    return mix(material.values[start + index], material.values[start + index + 1], position - f32(index));
}

fn look_up_scalar(start: i32, fraction: f32) -> f32 {
    let position = saturate(fraction) * f32(LAST_TABLE_INDEX);
    let index = min(i32(position), LAST_TABLE_INDEX - 1);
    let next_index = index + 1;
    let value = material.values[start + (index >> 2u)][index & 3];
    return mix(value, material.values[start + (next_index >> 2u)][next_index & 3], position - f32(index));
}
