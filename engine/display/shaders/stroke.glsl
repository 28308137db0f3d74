// A smooth line that faces the eye. shape, extra: each end, and the radius there.
// As an EDGE of a plate, it is a seam of its own colour, darker, from the front; from behind, a faint outline.
// An OUTLINE is a thin line in its own colour. A FLOW is a dash that runs from one end to the other, over and
// over: shape.w is its phase, and extra.w how many times a second.
// Otherwise it is part of a trail, which fades as it narrows from the radius in colour.a.

varies vec3 across;  // pixels from the middle, and of the side, times z; Mesa clips `noperspective` wrongly
varies vec4 ink;

#ifdef VERTEX
void main() {
    const float NEAR_M = 0.06;
    vec3 start = position + rotate(rotation, shape.xyz), end = position + rotate(rotation, extra.xyz);
#ifdef FLOW
    float phase = fract(shape.w + clock_s * extra.w);
    vec3 way = end - start;
    end = start + way * (0.35 + 0.65 * phase);
    start = end - 0.35 * way;
#endif
    vec2 depths = vec2(clip(start).w, clip(end).w);
    float crossing = (NEAR_M - depths.x) / (depths.y - depths.x);
    vec3 cut = mix(start, end, crossing);
    vec4 a = clip_nearer(depths.x < NEAR_M ? cut : start, 0.012 * max(depths.x - NEAR_M, 0.0));
    vec4 b = clip_nearer(depths.y < NEAR_M ? cut : end, 0.012 * max(depths.y - NEAR_M, 0.0));
    vec2 span_px = 0.5 * (b.xy / b.w - a.xy / a.w) * picture_px + 1e-6, along = normalize(span_px);
    vec4 here = corner.x < 0.0 ? a : b;
    float radius_m = corner.x < 0.0 ? shape.w : extra.w;
#ifdef EDGE
    float radius_px = max(0.8, picture_px.y / 900.0);
    bool in_front = dot(eye - position, up_of(rotation)) > 0.0;
    ink = in_front ? vec4(colour.rgb * 0.3, colour.a) : vec4(0.62, 0.75, 0.92, 0.10);
#elif defined(OUTLINE)
    float radius_px = max(0.7, picture_px.y / 1000.0);
    ink = vec4(colour.rgb, 0.6);
#elif defined(FLOW)
    float radius_px = max(0.8, picture_px.y / 700.0) * (1.0 + 0.6 * corner.x);
    ink = vec4(colour.rgb, min(4.0 * phase * (1.0 - phase), 0.85) * (0.55 + 0.45 * corner.x));
#else
    float radius_px = radius_m * length(vec2(1.0 / (pixel_rad * here.w), 0.007 * picture_px.y / colour.a));
    ink = vec4(mix(colour.rgb, vec3(1.0), 0.22), 0.6 * radius_m / colour.a);
    ink.a *= saturate(length(span_px) / (radius_px + 1e-3));  // seen end on, its pieces would splay out
#endif
    vec2 offset_px = vec2(corner.y * (radius_px + 0.5), radius_px + 0.5);
    across = vec3(offset_px, 1.0) * here.w;
    here.xy += vec2(-along.y, along.x) * offset_px.x * 2.0 / picture_px * here.w;
    gl_Position = max(depths.x, depths.y) < NEAR_M ? NOWHERE : here;
}
#else
void main() { pixel = vec4(ink.rgb, ink.a * saturate((across.y - abs(across.x)) / across.z)); }
#endif
