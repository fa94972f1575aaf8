/* Insertions, searches and removals in an AVL tree. */
#include "bench.h"

enum { KEYS = 16384, OPERATIONS = 2000 };

typedef struct Node {
    struct Node *child[2];
    uint32_t key;
    int height;
} Node;

static Node pool[KEYS], *free_nodes;

static Node *new_node(uint32_t key)
{
    static size_t used;
    Node *node = free_nodes ? free_nodes : &pool[used++];
    free_nodes = node->child[0];
    *node = (Node){.key = key, .height = 1};
    return node;
}

static int height(const Node *node)
{
    return node ? node->height : 0;
}

static Node *measure(Node *node)
{
    int left = height(node->child[0]), right = height(node->child[1]);
    node->height = 1 + (left > right ? left : right);
    return node;
}

static Node *raise_child(Node *node, int side)
{
    Node *child = node->child[side];
    node->child[side] = child->child[!side];
    child->child[!side] = measure(node);
    return measure(child);
}

static Node *balance(Node *node)
{
    int lean = height(node->child[1]) - height(node->child[0]), side = lean > 0;
    if (lean >= -1 && lean <= 1)
        return measure(node);
    Node *heavy = node->child[side];
    if (height(heavy->child[!side]) > height(heavy->child[side]))
        node->child[side] = raise_child(heavy, !side);
    return raise_child(node, side);
}

KERNEL Node *insert(Node *node, uint32_t key)
{
    if (!node)
        return new_node(key);
    if (key < node->key)
        node->child[0] = insert(node->child[0], key);
    else if (key > node->key)
        node->child[1] = insert(node->child[1], key);
    return balance(node);
}

KERNEL const Node *first_at_least(const Node *node, uint32_t key)
{
    const Node *best = NULL;
    while (node) {
        if (node->key >= key)
            best = node;
        node = node->child[node->key < key];
    }
    return best;
}

KERNEL Node *erase(Node *node, uint32_t key)
{
    if (!node)
        return NULL;
    if (key == node->key) {
        if (!node->child[0] || !node->child[1]) {
            Node *heir = node->child[!node->child[0]];
            node->child[0] = free_nodes;
            free_nodes = node;
            return heir;
        }
        key = node->key = first_at_least(node->child[1], key)->key;
    }
    int side = key >= node->key;
    node->child[side] = erase(node->child[side], key);
    return balance(node);
}

int main(void)
{
    Node *root = NULL;
    for (unsigned round = 0; round < rounds(1100); round++)
        for (int i = 0; i < OPERATIONS; i++) {
            uint32_t bits = random_bits(), key = bits % KEYS;
            const Node *found;
            if (bits >> 30 == 0)
                root = insert(root, key);
            else if (bits >> 30 == 1)
                root = erase(root, key);
            else if ((found = first_at_least(root, key)))
                checksum_word(found->key + found->height);
        }
    checksum_print();
}
