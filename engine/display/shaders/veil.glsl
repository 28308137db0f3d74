// One colour over the whole picture.

flat varies vec4 ink;

#ifdef VERTEX
void main() {
    ink = colour;
    gl_Position = vec4(corner.xy, 0.0, 1.0);
}
#else
void main() { pixel = ink; }
#endif
