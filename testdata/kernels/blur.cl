// A box blur of RADIUS pixels on each side. The image continues with its edge.

#define SIDE (2 * RADIUS + 1)

static float pixel(__global const float *image, int x, int y, int width, int height) {
    return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

// Each work item reads its whole box from global memory.
__kernel void naive(__global const float *image, __global float *blurred, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++) sum += pixel(image, x + dx, y + dy, width, height);
    blurred[y * width + x] = sum / (SIDE * SIDE);
}

// One direction: along the rows with step (1, 0), along the columns with (0, 1).
__kernel void line(__global const float *image, __global float *blurred, int width, int height, int stepX, int stepY) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int d = -RADIUS; d <= RADIUS; d++) sum += pixel(image, x + d * stepX, y + d * stepY, width, height);
    blurred[y * width + x] = sum / SIDE;
}

#ifdef TILE
// A work-group stages its tile and the border around it in local memory, and blurs the rows and then the columns there.
__kernel void tiled(__global const float *image, __global float *blurred, int width, int height,
                    __local float *tile, __local float *rows) {
    const int span = TILE + 2 * RADIUS, x = get_local_id(0), y = get_local_id(1);
    const int left = get_group_id(0) * TILE - RADIUS, top = get_group_id(1) * TILE - RADIUS;
    for (int i = y * TILE + x; i < span * span; i += TILE * TILE)
        tile[i] = pixel(image, left + i % span, top + i / span, width, height);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = y; row < span; row += TILE) {
        float sum = 0;
        for (int d = 0; d < SIDE; d++) sum += tile[row * span + x + d];
        rows[row * TILE + x] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int d = 0; d < SIDE; d++) sum += rows[(y + d) * TILE + x];
    blurred[get_global_id(1) * width + get_global_id(0)] = sum / (SIDE * SIDE);
}
#endif
