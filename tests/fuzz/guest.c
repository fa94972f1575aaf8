/* A small program with many kinds of variable, for seeds and for expressions to look at. */
typedef float Floats __attribute__((vector_size(16)));

struct node {
    struct node *next;
    enum { RED, GREEN = -2 } colour;
    unsigned low : 3, high : 20;
    union {
        double real;
        short halves[4];
    };
    const char *name;
};

struct node last = {&last, GREEN, 5, 9, {1.5}, "last"}, first = {&last, RED, 1, 2, {-0.0}, "first"};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
Floats floats = {1, 2, 3, 4};

__attribute__((noinline)) int leaf(struct node *node, int depth)
{
    volatile long local = depth + node->low;
    return local + grid[1][depth];
}

__attribute__((noinline)) int descend(struct node *node, int depth)
{
    return depth < 2 ? descend(node->next, depth + 1) * 3 : leaf(node, depth) + 1;
}

int (*pointer)(struct node *, int) = descend;

void start(void)
{
    for (;;)
        grid[0][0] = pointer(&first, 0);
}
