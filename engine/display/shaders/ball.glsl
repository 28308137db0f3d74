// A sphere, drawn on a square that faces the eye. shape: its radius, and the least radius to draw it with,
// as a part of the picture's height. HIDDEN is the faint ball that shows through whatever covers it.

varies vec2 offset;  // in radii
flat varies vec3 right, up, back;
flat varies vec3 pole;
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
    albedo = vec4(to_linear(colour.rgb), radius_px);
    offset = corner.xy * (1.0 + 0.5 / radius_px);
    gl_Position = clip_nearer(position + axes * vec3(offset * radius_px * pixel_m, 0.0), radius_px * pixel_m);
}
#else
void main() {
    float radius = length(offset), cover = saturate((1.0 - radius) * albedo.a + 0.5);
    if (cover == 0.0) discard;
#ifdef HIDDEN
    pixel = vec4(mix(to_srgb(albedo.rgb), vec3(1.0), smoothstep(0.55, 0.85, radius)), 0.7 * cover);
#else
    vec3 normal = right * offset.x + up * offset.y + back * sqrt(saturate(1.0 - radius * radius));
    float band = stripe(dot(normal, pole), 0.13, 1.4 / albedo.a);
    vec3 rubber = mix(albedo.rgb, vec3(0.75, 0.85, 1.0), 0.42 * band);
    pixel = vec4(to_srgb(shaded(rubber, normal, back, 0.45) + 0.25 * rubber), cover);
#endif
}
#endif
