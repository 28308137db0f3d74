// A dark hall behind everything: light spilt on tiles far below the court, and rows of distant lamps.

varies vec3 direction;

#ifdef VERTEX
void main() {
    direction = inverse(mat3(clip_from_room[0].xyw, clip_from_room[1].xyw, clip_from_room[2].xyw))
        * vec3(corner.xy, 1.0);
    gl_Position = vec4(corner.xy, 1.0, 1.0);
}
#else
const float DEPTH = 0.4;  // of the tiles below the lowest plate, in heights of the lamps

void main() {
    float across = inversesqrt(dot(direction.xz, direction.xz) + 1e-9);
    float rise = direction.y * across;
    vec3 hall = mix(vec3(0.035, 0.048, 0.080), vec3(0.13, 0.18, 0.26), 1.0 / (1.0 + 30.0 * rise * rise));

    vec3 from_lamps = (eye - lamps.xyz) / lamps.w;
    vec2 ground = from_lamps.xz + direction.xz * max(from_lamps.y + 1.0 + DEPTH, 0.1) / max(-direction.y, 1e-4);
    vec2 joints = 1.0 - min(abs(fract(2.5 * ground) - 0.5) / (2.5 * fwidth(ground) + 1e-6), 1.0);
    float spill = 1.0 / (1.0 + 0.22 * dot(ground, ground));
    hall += vec3(0.10, 0.16, 0.21) * spill * (spill + 0.55 * max(joints.x, joints.y)) * step(rise, -0.01);

    // The difference of these two runs round the hall nearly as evenly as an arc tangent, and costs far less.
    vec2 level = abs(direction.xz) * across;
    vec2 to_lamp = vec2((fract(7.0 * (level.x - level.y)) - 0.5) / 8.0, abs(rise - 0.075) - 0.022);
    hall += vec3(0.75, 0.66, 0.48) / (1.0 + 1.2e5 * dot(to_lamp, to_lamp));
    pixel = vec4(hall, 1.0);
}
#endif
