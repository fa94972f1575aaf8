/* Something of everything for the debugger to look at. Tests find lines by the marks in their comments. */
#include <arm_neon.h>
#include <stdio.h>

#define NOINLINE __attribute__((noipa))

struct node {
    int key;
    unsigned low : 3, high : 5;
    struct node *next;
};

struct node tail = {7, 1, 2, NULL}, head = {-3, 5, 17, &tail};
const char *greeting = "hi\n";
float16_t tiny[8] = {1, 1, 1, 0.0003, 1, 1, 1, 1};
int counter, squares[10];

NOINLINE int factorial(int n)
{
    if (n < 2)
        return 1;
    return n * factorial(n - 1); /* recurse */
}

NOINLINE void fill(int count)
{
    for (int i = 0; i < count; i++) {
        squares[i] = i * i; /* store */
        counter += 2;
    }
}

NOINLINE float16x8_t square(float16x8_t x)
{
    return vmulq_f16(x, x);
}

int main(void)
{
    volatile float16x8_t result;
    fill(10);                 /* first */
    int value = factorial(5); /* second */
    printf("%d\n", value);    /* third */
    result = square(vld1q_f16(tiny));
    result = square(vld1q_f16(tiny));
    (void)result;
    return 3;
}
