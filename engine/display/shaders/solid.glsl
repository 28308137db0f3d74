// A lit mesh: a BODY on the bones of the skeleton, or else instances that shape.xyz stretches.
// An instance is hidden if shape.w is 1, and glows by extra.x.
// Without multisampling, see-through copies that swell by `fringe.x` pixels soften its outline.

uniform vec2 fringe;  // y: opacity

varies vec3 normal;
varies vec3 to_eye;
varies vec4 albedo;  // a: gloss

#ifdef VERTEX
struct Bone {
    vec4 position;  // w: 1 if it is drawn
    vec4 rotation;
    vec4 stretch;  // for a leg: where its ankle is from its hip, then its size
};

const int FIRST_LEG = 9;
const float ANKLE_M = 0.1, KNEE_M = 0.49, HIP_M = 0.88;  // above the sole of a straight leg

layout(std140) uniform Skeleton {
    vec4 shirt;
    Bone bones[FIRST_LEG + 2];
};

// Thigh and shin are equally long, and the knee points forward. A leg too short for its ankle stretches.
void bend(inout vec3 point, inout vec3 facing, vec3 ankle) {
    float reach_m = 0.5 * length(ankle), thigh_m = HIP_M - KNEE_M;
    vec3 forward = normalize(cross(ankle, cross(vec3(0.6 * ankle.x, 0.5, -1.0), ankle)));
    vec3 knee = 0.5 * ankle + forward * sqrt(max(thigh_m * thigh_m - reach_m * reach_m, 0.0));
    float level = (point.y - KNEE_M) / thigh_m;  // -1 at the ankle, 1 at the hip
    vec3 middle = level > 0.0 ? knee * (1.0 - level) : mix(knee, ankle, min(-level, 1.0));
    vec3 up = mix(normalize(knee - ankle), -normalize(knee), smoothstep(-0.2, 0.2, level));
    up = normalize(mix(vec3(0.0, 1.0, 0.0), up, 0.2 + 0.8 * smoothstep(-1.0, -0.8, level)));
    vec3 back = normalize(cross(vec3(1.0, 0.0, 0.0), up));
    mat3 axes = mat3(cross(up, back), up, back);
    point = middle + axes * vec3(point.x, min(point.y - ANKLE_M, 0.0), point.z);
    facing = axes * facing;
}

void main() {
    vec3 local = corner, facing = corner_normal;
#ifdef BODY
    Bone placed = bones[int(bone)];
    albedo = vec4(to_linear(mix(shirt.rgb, paint.rgb, paint.a)), 0.035);
    if (int(bone) >= FIRST_LEG) {
        bend(local, facing, placed.stretch.xyz);
        placed.stretch = placed.stretch.w * vec4(sign(bones[0].stretch.x), 1.0, 1.0, 1.0);
    }
#else
    Bone placed = Bone(vec4(position, 1.0 - shape.w), rotation, shape);
    albedo = vec4(to_linear(mix(colour.rgb, paint.rgb, paint.a)) + 0.8 * extra.x, 0.3);
#endif
    vec3 point = placed.position.xyz + rotate(placed.rotation, local * placed.stretch.xyz);
    normal = normalize(rotate(placed.rotation, facing / placed.stretch.xyz));
    to_eye = normalize(eye - point);
    vec3 outward = normalize(normal - to_eye * dot(normal, to_eye) + 1e-6);
    point += outward * (fringe.x * pixel_rad * distance(eye, point));
    gl_Position = placed.position.w > 0.0 ? clip(point) : NOWHERE;
}
#else
void main() { pixel = vec4(to_srgb(shaded(albedo.rgb, normalize(normal), to_eye, albedo.a)), fringe.y); }
#endif
