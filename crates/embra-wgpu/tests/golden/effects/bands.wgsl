fn shade(surface: Surface) -> vec4f {
    let band = 0.5 + 0.5 * sin(6.283 * (surface.uv.y * surface.params.bands - surface.time));
    return vec4f(surface.color.rgb * surface.params.heat, surface.color.a * band);
}
