// What the stepwise and the hand-fused kernels share.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GROUP 256
#define KERNEL __attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void
#define OUT global double *restrict
#define IN(type) global const type *restrict
#define EACH(i, n) for (uint i = get_global_id(0); i < n; i += get_global_size(0))

double ratio(double above, double below) {
    return below == 0 ? 0 : above / below;
}

double row_product(uint row, IN(uint) starts, IN(uint) columns, IN(double) values, IN(double) p) {
    double sum = 0;
    for (uint entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
        sum += values[entry] * p[columns[entry]];
    }
    return sum;
}

// The sum of every item's value, for all items of the group.
double group_sum(double value, local double *scratch) {
    uint l = get_local_id(0);
    scratch[l] = value;
    for (uint step = GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step) scratch[l] += scratch[l + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}

double parts_sum(IN(double) parts, uint count, local double *scratch) {
    double sum = 0;
    for (uint i = get_local_id(0); i < count; i += GROUP) sum += parts[i];
    return group_sum(sum, scratch);
}

KERNEL start(OUT x, OUT r, OUT p, IN(double) b, uint n) {
    uint i = get_global_id(0);
    if (i < n) x[i] = 0, r[i] = p[i] = b[i];
}

KERNEL dot_parts(OUT parts, global const double *a, global const double *b, uint n) {
    local double scratch[GROUP];
    double sum = 0;
    EACH(i, n) sum += a[i] * b[i];
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0) parts[get_group_id(0)] = sum;
}

KERNEL dot_total(OUT total, IN(double) parts, uint count) {
    local double scratch[GROUP];
    double sum = parts_sum(parts, count, scratch);
    if (get_local_id(0) == 0) *total = sum;
}
