// A stripe on a plate. shape: its two ends. extra: half the plate's size, half its width, and then 1 if it
// glows, 0 if it is paint, or else minus the opacity of a fitting, which shows from both sides.

varies vec2 offset;
varies vec2 local;
varies vec3 point;
flat varies vec4 halves;  // of the stripe, then of the plate
flat varies vec4 normal;  // w: whether it glows
flat varies vec4 albedo;

#ifdef VERTEX
void main() {
    vec2 middle = 0.5 * (shape.xy + shape.zw), along = shape.zw - middle + vec2(1e-7, 0.0);
    halves = vec4(length(along), extra.z, extra.xy);
    along = normalize(along);
    normal = vec4(up_of(rotation), abs(sign(extra.w)));
    float above_m = dot(eye - position, normal.xyz);
    vec2 end = middle + along * corner.x * halves.x;
    float away_m = distance(eye, position + rotate(rotation, vec3(end.x, 0.0, end.y)));
    float margin_m = pixel_rad * away_m * min(away_m / abs(above_m), 12.0);  // room for the soft edge
    offset = corner.xy * (halves.xy + margin_m);
    local = middle + along * offset.x + vec2(-along.y, along.x) * offset.y;
    point = position + rotate(rotation, vec3(local.x, 0.0, local.y));
    float fitting = above_m > 0.0 ? 1.0 : smoothstep(1.5, 4.0, -above_m);  // never in a close spectator's way
    albedo = vec4(to_linear(colour.rgb), extra.w < 0.0 ? -extra.w * fitting : above_m > 0.0 ? 1.0 : 0.12);
    gl_Position = above_m > 0.0 || extra.w <= 0.0 ? clip_nearer(point, 0.002 * distance(eye, point)) : NOWHERE;
}
#else
void main() {
    vec2 blur = fwidth(offset) + 1e-6;
    float cover = stripe(offset.x, halves.x, blur.x) * stripe(offset.y, halves.y, blur.y);
    vec2 inset = max(halves.zw - abs(local), 0.0);
    vec3 light = court_light((lamps.xyz - point) / lamps.w, normal.xyz, inset / lamps.w);
    pixel = vec4(to_srgb(albedo.rgb * mix(light, vec3(1.0), normal.w)), cover * albedo.a);
}
#endif
