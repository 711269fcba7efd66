// One kernel for each step of an iteration, besides the dot product.

KERNEL multiply(OUT q, IN(uint) starts, IN(uint) columns, IN(double) values, IN(double) p, uint n) {
    uint i = get_global_id(0);
    if (i < n) q[i] = row_product(i, starts, columns, values, p);
}

KERNEL advance(OUT y, IN(double) x, double sign, IN(double) above, IN(double) below, uint n) {
    uint i = get_global_id(0);
    if (i < n) y[i] += sign * ratio(*above, *below) * x[i];
}

KERNEL turn(OUT p, IN(double) r, IN(double) above, IN(double) below, uint n) {
    uint i = get_global_id(0);
    if (i < n) p[i] = r[i] + ratio(*above, *below) * p[i];
}
