// Uses the constructs that Godot's language lacks or writes differently. Each check adds a quarter of full green.
var<private> 计数: i32 = -7;

fn increment(value: ptr<function, f32>) {
    *value += 0.25;
}

fn shade(surface: Surface) -> vec4f {
    var green = 0.0;
    let one = i32(surface.params.one);
    let weights = array(0.5, 2.0, 4.0);
    let instance = mat2x3f(vec3f(1.0, 2.0, 3.0), vec3f(4.0, 5.0, 6.0) * surface.params.one) * vec2f(1.0, weights[one]);
    if all(instance == vec3f(9.0, 12.0, 15.0)) { increment(&green); }
    if 计数 % (3 * one) == -1 && -7.5 % (2.0 * surface.params.one) == -1.5 { increment(&green); }
    for (var index = 0; index < 4; index++) {
        if index == 0 { continue; }
        switch index * one {
            case 1, 2: { 计数 += index; }
            default: { 计数 *= 2; }
        }
    }
    if 计数 == -8 { increment(&green); }
    let selected = select(vec2i(1, 2), vec2i(3, 4), vec2i(one) > vec2i(0, 5));
    if dot(selected, vec2i(10, 1)) == 32 && 1e-20 * surface.params.one > 0.0 { increment(&green); }
    return vec4f(0.0, green, 0.0, 1.0);
}
