// A lit mesh: a BODY on the bones of the skeleton, or else instances that shape.xyz stretches.
// Without multisampling, see-through copies that swell by `fringe.x` pixels soften its outline.

uniform vec2 fringe;  // y: opacity

varies vec3 normal;
varies vec3 to_eye;
varies vec4 albedo;  // a: gloss

#ifdef VERTEX
struct Bone {
    vec4 position;  // w: 1 if it is drawn
    vec4 rotation;
    vec4 stretch;
};

layout(std140) uniform Skeleton { Bone bones[9]; };

void main() {
#ifdef BODY
    Bone placed = bones[int(bone)];
    albedo = vec4(to_linear(paint.rgb), 0.035);
#else
    Bone placed = Bone(vec4(position, 1.0), rotation, shape);
    albedo = vec4(to_linear(mix(colour.rgb, paint.rgb, paint.a)), 0.3);
#endif
    vec3 point = placed.position.xyz + rotate(placed.rotation, corner * placed.stretch.xyz);
    normal = normalize(rotate(placed.rotation, corner_normal / placed.stretch.xyz));
    to_eye = normalize(eye - point);
    vec3 outward = normalize(normal - to_eye * dot(normal, to_eye) + 1e-6);
    point += outward * (fringe.x * pixel_rad * distance(eye, point));
    gl_Position = placed.position.w > 0.0 ? clip(point) : NOWHERE;
}
#else
void main() { pixel = vec4(to_srgb(shaded(albedo.rgb, normalize(normal), to_eye, albedo.a)), fringe.y); }
#endif
