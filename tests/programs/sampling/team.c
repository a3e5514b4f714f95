/* A parallel loop. */
int main(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
    for (long i = 1; i < 50000000; i++)
        sum += 1 / (sum + (double)i);
    return sum < 1;
}
