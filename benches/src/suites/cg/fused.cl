// An iteration in three launches. Each group of a kernel finishes the previous kernel's dot product for itself.

KERNEL multiply_dot(OUT q, OUT pq_parts, IN(uint) starts, IN(uint) columns, IN(double) values, IN(double) p, uint n) {
    local double scratch[GROUP];
    double sum = 0;
    EACH(i, n) {
        double product = row_product(i, starts, columns, values, p);
        q[i] = product;
        sum += p[i] * product;
    }
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0) pq_parts[get_group_id(0)] = sum;
}

KERNEL advance_dot(OUT x, OUT r, OUT rr_parts, IN(double) p, IN(double) q, IN(double) rr, IN(double) pq_parts, uint n) {
    local double first[GROUP], second[GROUP];
    double alpha = ratio(*rr, parts_sum(pq_parts, get_num_groups(0), first));
    double sum = 0;
    EACH(i, n) {
        x[i] += alpha * p[i];
        double left = r[i] -= alpha * q[i];
        sum += left * left;
    }
    sum = group_sum(sum, second);
    if (get_local_id(0) == 0) rr_parts[get_group_id(0)] = sum;
}

KERNEL total_turn(OUT p, OUT next_rr, IN(double) r, IN(double) rr, IN(double) rr_parts, uint n) {
    local double scratch[GROUP];
    double total = parts_sum(rr_parts, get_num_groups(0), scratch);
    double beta = ratio(total, *rr);
    EACH(i, n) p[i] = r[i] + beta * p[i];
    if (get_global_id(0) == 0) *next_rr = total;
}
