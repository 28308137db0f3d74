// Put after every other shader. With STEREO each instance is drawn twice, once into each half of the picture.

#if defined(VERTEX) && defined(STEREO)
#undef main
void main() {
    main_for_one_eye();
    float side = float(2 * SIDE - 1);
    gl_ClipDistance[0] = gl_Position.w + side * gl_Position.x;
    gl_Position.x = 0.5 * (gl_Position.x + side * gl_Position.w);
}
#endif
