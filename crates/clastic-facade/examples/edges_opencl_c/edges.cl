// Every kernel runs over a width x height picture, on a launch that may be rounded up to whole groups.
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define OUTSIDE (X >= width || Y >= height)
#define HERE ((size_t)Y * width + X)

// The pixel dx to the right of this item's and dy below it. The border's pixels continue outwards.
#define NEAR(dx, dy) image[(size_t)clamp(Y + (dy), 0, height - 1) * width + clamp(X + (dx), 0, width - 1)]

// Luminance, over a mid-grey background so that both black and white shapes show against transparency.
kernel void grey(global uchar *out, global const uchar4 *pixels, int width, int height) {
    if (OUTSIDE) return;
    uchar4 pixel = pixels[HERE];
    int luma = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z + 128) / 256;
    out[HERE] = (luma * pixel.w + 128 * (255 - pixel.w)) / 255;
}

// A binomial blur along the direction dx, dy.
kernel void blur(global uchar *out, global const uchar *image, int width, int height, int dx, int dy) {
    if (OUTSIDE) return;
    int inner = NEAR(-dx, -dy) + NEAR(dx, dy);
    int outer = NEAR(-2 * dx, -2 * dy) + NEAR(2 * dx, 2 * dy);
    out[HERE] = (6 * NEAR(0, 0) + 4 * inner + outer + 8) / 16;
}

kernel void sobel(global uchar *out, global const uchar *image, int width, int height) {
    if (OUTSIDE) return;
    int falling = NEAR(1, 1) - NEAR(-1, -1);
    int rising = NEAR(1, -1) - NEAR(-1, 1);
    int across = falling + rising + 2 * (NEAR(1, 0) - NEAR(-1, 0));
    int down = falling - rising + 2 * (NEAR(0, 1) - NEAR(0, -1));
    out[HERE] = convert_uchar_sat(sqrt((float)(across * across + down * down)));
}

kernel void mandelbrot(global uchar4 *pixels, int width, int height) {
    if (OUTSIDE) return;
    float scale = 3.6f / width;
    float2 c = (float2)(X * scale - 2.4f, (Y - 0.5f * height) * scale);
    float2 z = 0;
    int steps = 0;
    for (; steps < 64 && dot(z, z) < 4; steps++) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }
    pixels[HERE] = (uchar4)((uchar)(steps * 36), (uchar)(steps * 20), (uchar)(steps * 52), (uchar)255);
}
