// Rounds a strip's tight corners. The constants and the method are those of `strips/corners.rs`.

const MIN_TIGHTNESS = 0.7;
const MAX_TIGHTNESS = 1.2;
const MAX_WINDOW_POINTS = 64u;

// Returns the position of `point` before rounding (xyz) and its arc length (w). `round_corners` stores
// these in the link records, which are written later.
fn read_node(point: u32) -> vec4f {
    return read_output_quad(OUTPUT_LINKS, point, 0u);
}

// Integrates the strip's offset from `point`, over the arc length `window` in the direction of `end`.
fn integrate_window(point: u32, end: u32, window: f32) -> vec3f {
    let center = read_node(point);
    var sum = vec3f();
    var near = vec4f();
    for (var index = point; index != end && abs(near.w) < window;) {
        index = select(index - 1u, index + 1u, end > point);
        let far = read_node(index) - center;
        let arc_length = min(abs(far.w), window) - abs(near.w);
        sum += mix(near.xyz, far.xyz, 0.5 * arc_length / max(abs(far.w - near.w), 1e-12)) * arc_length;
        near = far;
    }
    return sum;
}

// Returns the window that the tightest corner from `first` to `last` needs, as a fraction of the width.
fn measure_strength(first: u32, last: u32) -> f32 {
    var previous_direction = vec3f();
    var previous_length = 0.0;
    var strength = 0.0;
    for (var point = first; point < last; point++) {
        let node = read_node(point);
        let segment = read_node(point + 1u).xyz - node.xyz;
        let segment_length = length(segment);
        if segment_length > 1e-6 {
            let half_width = max(read_output_size(point) * params.half_width_scale, 1e-9);
            let curvature = 2.0 * distance(segment / segment_length, previous_direction) / (segment_length + previous_length);
            let required_strength = (half_width * curvature - MIN_TIGHTNESS) / (MAX_TIGHTNESS - MIN_TIGHTNESS);
            let distance_to_end = min(node.w, read_node(last).w - node.w);
            strength = max(strength, min(required_strength, distance_to_end / half_width));
            previous_direction = segment / segment_length;
            previous_length = segment_length;
        }
    }
    return min(strength, 1.0);
}

// Limits `window` smoothly to the `available` arc length.
fn limit_window(window: f32, available: f32) -> f32 {
    return select(window, available * (1.0 - available / (4.0 * window)), available < 2.0 * window);
}

fn round_corners(first: u32, last: u32) {
    var previous_node = vec4f(read_output_position(first), 0.0);
    for (var point = first; point <= last; point++) {
        let position = read_output_position(point);
        previous_node = vec4f(position, previous_node.w + distance(position, previous_node.xyz));
        write_output_quad(OUTPUT_LINKS, point, 0u, previous_node);
    }
    let strength = measure_strength(first, last);
    for (var point = first + 1u; point < last && strength > 0.0; point++) {
        let node = read_node(point);
        let start = point - min(point - first, MAX_WINDOW_POINTS);
        let end = min(point + MAX_WINDOW_POINTS, last);
        let size = read_output_size(point);
        let available = min(node.w - read_node(start).w, read_node(end).w - node.w);
        let window = limit_window(strength * 2.0 * size * params.half_width_scale, available);
        if window > 1e-6 {
            let sum = integrate_window(point, start, window) + integrate_window(point, end, window);
            write_output_quad(OUTPUT_SPRITES, point, 0u, vec4f(node.xyz + sum / (2.0 * window), size));
        }
    }
}
