// A sphere, drawn on a square that faces the eye. shape: its radius, then the least radius to draw it with
// and the width of its pale outline, as parts of the picture's height.
// HIDDEN is the faint ball that shows through whatever covers it.

varies vec2 offset;  // in radii
flat varies vec3 right, up, back;
flat varies vec3 pole;
flat varies float halo_px;
flat varies vec4 albedo;  // a: the radius in pixels

#ifdef VERTEX
void main() {
    mat3 axes = facing_eye(position);
    right = axes[0], up = axes[1], back = axes[2];
    pole = rotate(rotation, vec3(0.6, 0.64, 0.48));  // along no usual axis of spin
    float away_m = max(distance(eye, position), 1.01 * shape.x);
    float pixel_m = pixel_rad * away_m;
    float outline_m = shape.x * away_m * inversesqrt(away_m * away_m - shape.x * shape.x);
    float radius_px = length(vec2(outline_m / pixel_m, shape.y * picture_px.y));
    halo_px = shape.z * picture_px.y;
    albedo = vec4(to_linear(colour.rgb), radius_px);
    offset = corner.xy * (1.0 + (halo_px + 0.5) / radius_px);
    float drawn_m = radius_px * pixel_m;  // an enlarged ball comes forward, or the floor would cut it
    gl_Position = clip_nearer(position + axes * vec3(offset * drawn_m, 0.0), 4.0 * drawn_m - 3.0 * outline_m);
}
#else
void main() {
    float radius = length(offset), inside_px = (1.0 - radius) * albedo.a;
    float cover = saturate(inside_px + 0.5), with_halo = max(cover, 0.75 * saturate(inside_px + halo_px + 0.5));
    if (with_halo == 0.0) discard;
#ifdef HIDDEN
    pixel = vec4(mix(vec3(1.0), to_srgb(albedo.rgb), cover), 0.7 * with_halo);
#else
    vec3 normal = right * offset.x + up * offset.y + back * sqrt(saturate(1.0 - radius * radius));
    float band = stripe(dot(normal, pole), 0.12, 1.4 / albedo.a);
    vec3 rubber = mix(albedo.rgb, vec3(0.75, 0.85, 1.0), 0.3 * band);
    vec3 lit = to_srgb(shaded(rubber, normal, back, 0.35) + 0.2 * rubber);
    pixel = vec4(mix(lit, vec3(1.0), min(halo_px, 1.0) * (1.0 - cover)), with_halo);
#endif
}
#endif
