// The soft shadow of a capsule, on the nearest floor straight below it.
// shape: one end, and the radius. extra: the other end, and how fast it blurs with height.

varies vec2 offset;
varies vec2 local;
flat varies vec4 form;  // half its length, radius, blur, darkness
flat varies vec2 half_size;

#ifdef VERTEX
void main() {
    vec3 start = position + rotate(rotation, shape.xyz), end = position + rotate(rotation, extra.xyz);
    vec3 middle = 0.5 * (start + end);
    const float NO_FLOOR_M = 1e6;
    float height_m = NO_FLOOR_M;
    Floor below = floors[0];
    for (int i = 0; i < FLOORS; i++) {
        vec3 normal = up_of(floors[i].rotation), from_centre = middle - floors[i].centre.xyz;
        float drop_m = dot(from_centre, normal) / max(normal.y, 0.01);
        vec2 at = unrotate(floors[i].rotation, from_centre - vec3(0.0, drop_m, 0.0)).xz;
        bool over = all(lessThan(abs(at), floors[i].half_size.xy * 1.1));
        if (over && drop_m > -shape.w && drop_m < height_m) {
            height_m = drop_m;
            below = floors[i];
        }
    }
    vec2 along = unrotate(below.rotation, (end - middle) * vec3(1.0, 0.0, 1.0)).xz + vec2(1e-6, 0.0);
    float lift_m = clamp(height_m, 0.0, 3.0);
    float blur_m = max(0.35 * shape.w + extra.w * lift_m, 3.0 * pixel_rad * distance(eye, middle));
    form = vec4(length(along), shape.w + 0.4 * blur_m, blur_m, colour.a / (1.0 + 5.0 * extra.w * lift_m));
    along = normalize(along);
    offset = corner.xy * (vec2(form.x, 0.0) + form.y + form.z);
    local = unrotate(below.rotation, middle - vec3(0.0, height_m, 0.0) - below.centre.xyz).xz
        + along * offset.x + vec2(-along.y, along.x) * offset.y;
    half_size = below.half_size.xy;
    vec3 point = below.centre.xyz + rotate(below.rotation, vec3(local.x, 0.0, local.y));
    bool seen = height_m < NO_FLOOR_M && colour.a > 0.0;
    gl_Position = seen ? clip_nearer(point, 0.002 * distance(eye, point)) : NOWHERE;
}
#else
void main() {
    float outside_m = length(vec2(max(abs(offset.x) - form.x, 0.0), offset.y)) - form.y;
    float on_floor = float(all(lessThan(abs(local), half_size)));
    pixel = vec4(0.05, 0.03, 0.04, form.w * on_floor * (1.0 - smoothstep(-form.z, form.z, outside_m)));
}
#endif
